package lint

import (
	"cmp"
	"slices"
	"strings"

	"mcptrim/config"
	"mcptrim/internal/schema"
	"mcptrim/internal/sentence"
	"mcptrim/internal/slim"
	"mcptrim/internal/text"
	"mcptrim/mcpprobe"
)

// parameter is what is taken to be the same parameter in two tools.
type parameter struct{ name, kind string }

type wording struct{ tool, text string }

func (l *linter) inputSchema(tool *mcpprobe.Tool) {
	if len(tool.InputSchema) == 0 {
		return
	}
	root := schema.Parse(string(tool.InputSchema))
	var unused []string
	for _, def := range root.DropUnusedDefs() {
		unused = append(unused, def.Name)
	}
	if len(unused) > 0 {
		l.add(UnusedDefs, tool.Name, "", len(tool.InputSchema)-len(root.String()), "nothing refers to %s", text.Some(unused, 3))
	}
	root.Walk(func(at schema.Place, s *schema.Schema) bool {
		description := s.Get("description").Str
		if description == "" || at.Path == "" {
			return true
		}
		if saysNothingNew(description, at.Name, s) {
			saves := len(`"description":"",`) + config.TextBytes(description)
			l.add(RedundantParameter, tool.Name, at.Path, saves, "says only %q", opening(description))
		} else {
			l.length(LongParameter, tool.Name, at.Path, description, slim.ParameterSentences)
		}
		if at.Path == at.Name {
			key := parameter{at.Name, s.Get("type").String()}
			l.wordings[key] = append(l.wordings[key], wording{tool.Name, strings.TrimSpace(description)})
		}
		return true
	})
}

// emptyWords carry nothing by themselves in a parameter's description.
const emptyWords = " a an the of or and to is be must can one either for optional required parameter param argument field value" +
	" allowed valid possible option are "

func saysNothingNew(description, name string, s *schema.Schema) bool {
	kind := s.Get("type").String()
	stated := []string{name, kind, s.Get("enum").Raw, s.Get("const").Raw}
	for word, synonyms := range map[string]string{"array": "list", "integer": "number int", "boolean": "true false flag bool"} {
		if strings.Contains(kind, word) {
			stated = append(stated, synonyms)
		}
	}
	if value := s.Get("default"); value.Exists() {
		stated = append(stated, "default", value.Raw)
	}
	known := map[string]bool{}
	for _, word := range sentence.Words(strings.Join(stated, " ") + emptyWords) {
		known[strings.TrimSuffix(word, "s")] = true
	}
	return !slices.ContainsFunc(sentence.Words(description), func(word string) bool {
		return word != "s" && !known[strings.TrimSuffix(word, "s")]
	})
}

// inconsistencies reports each parameter with several wordings, and what the shortest would save if all tools used it.
func (l *linter) inconsistencies() {
	for key, all := range l.wordings {
		byLength := func(a, b wording) int { return cmp.Or(len(a.text)-len(b.text), cmp.Compare(a.text, b.text)) }
		shortest, longest := slices.MinFunc(all, byLength), slices.MaxFunc(all, byLength)
		distinct, saves := map[string]bool{}, 0
		for _, w := range all {
			distinct[w.text] = true
			saves += max(0, config.TextBytes(w.text)-config.TextBytes(shortest.text))
		}
		if len(distinct) > 1 {
			l.add(InconsistentParameter, "", key.name, saves, "has %d wordings in %d tools, from %q in %s to %q in %s",
				len(distinct), len(all), opening(shortest.text), shortest.tool, opening(longest.text), longest.tool)
		}
	}
}
