package slim

import (
	"index/suffixarray"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"mcptrim/internal/catalogdiff"
	"mcptrim/internal/sentence"
	"mcptrim/mcpprobe"
)

// Fault is something of an original tool that its rewrite and the manuals do not carry.
type Fault struct {
	Tool    string `json:"tool"`
	Problem string `json:"problem"`
}

// Check compares a rewrite with its original. Each tool must accept the same input, and each sentence that left its place
// must stand word for word in a manual; line wrapping may differ. It reads only the results, with none of the slimmer's
// schema code, so it serves for a rewrite by hand too.
func Check(original, rewrite []mcpprobe.Tool, manuals []string) []Fault {
	faults := []Fault{}
	report := catalogdiff.Compare(original, rewrite)
	for _, tool := range report.Removed {
		faults = append(faults, Fault{tool.Name, "the tool is gone"})
	}
	for _, change := range report.Lost {
		faults = append(faults, Fault{change.Tool, "lost " + change.String()})
	}
	for _, change := range report.Gained {
		faults = append(faults, Fault{change.Tool, "gained " + change.String()})
	}

	index := suffixarray.New([]byte(spaced(strings.Join(manuals, "\x00"))))
	rewritten := map[string]*mcpprobe.Tool{}
	for i := range rewrite {
		rewritten[rewrite[i].Name] = &rewrite[i]
	}
	for i := range original {
		tool := &original[i]
		if rewritten[tool.Name] == nil {
			continue
		}
		kept := map[string][]string{}
		for _, p := range proseOf(rewritten[tool.Name]) {
			kept[p.owner] = append(kept[p.owner], spaced(p.text))
		}
		for _, p := range proseOf(tool) {
			stands := func(s string) bool {
				s = spaced(s)
				return len(index.Lookup([]byte(s), 1)) > 0 ||
					slices.ContainsFunc(kept[p.owner], func(k string) bool { return strings.Contains(k, s) })
			}
			if stands(p.text) || p.plain != "" && stands(p.plain) {
				continue
			}
			for _, s := range sentence.Split(p.text) {
				if !stands(s) {
					faults = append(faults, Fault{tool.Name, "in no manual: " + strings.TrimPrefix(p.owner+": ", ": ") + s})
				}
			}
		}
	}
	return faults
}

// spaced sets every word and sign between single spaces, so that a search ignores wrapping and matches whole words only.
func spaced(s string) string {
	var out strings.Builder
	out.Grow(len(s) + len(s)/4)
	inWord := false
	for _, r := range s {
		letter := unicode.IsLetter(r) || unicode.IsDigit(r)
		if !unicode.IsSpace(r) {
			if !letter || !inWord {
				out.WriteByte(' ')
			}
			out.WriteRune(r)
		}
		inWord = letter
	}
	return out.String() + " "
}

// passage is a text and the key of what it describes. An example's text is JSON, and plain is the string that it holds.
type passage struct{ owner, text, plain string }

// proseOf finds prose by its key alone, wherever it stands. That takes in too much, such as a default that has a
// description, which does no harm: the rewrite must hold those unchanged.
func proseOf(tool *mcpprobe.Tool) []passage {
	found := []passage{{text: tool.Description}}
	var scan func(value gjson.Result, names []string)
	scan = func(value gjson.Result, names []string) {
		owner := names[len(names)-1]
		for key, member := range value.ForEach {
			switch {
			case key.Str == "title" && member.Type == gjson.String && slices.ContainsFunc(names, func(name string) bool {
				return letters(strings.TrimSuffix(member.Str, "Arguments")) == letters(name)
			}):
			case member.Type == gjson.String && (key.Str == "description" || key.Str == "title" || key.Str == "$comment"):
				found = append(found, passage{owner: owner, text: member.Str})
			case key.Str == "examples" && member.IsArray():
				for _, example := range member.Array() {
					found = append(found, passage{owner, example.Raw, example.Str})
				}
			case member.Type == gjson.JSON && value.IsArray():
				scan(member, names)
			case member.Type == gjson.JSON && (len(names) > 2 || key.Str != "$defs" && key.Str != "definitions"):
				scan(member, append(slices.Clip(names), key.Str))
			}
		}
	}
	root := gjson.ParseBytes(tool.InputSchema)
	scan(root, []string{tool.Name, "inputSchema"})
	defs := definitionsInUse(root)
	for _, name := range slices.Sorted(maps.Keys(defs)) {
		scan(defs[name], []string{tool.Name, "inputSchema", name})
	}
	return slices.DeleteFunc(found, func(p passage) bool { return strings.TrimSpace(p.text) == "" })
}

// definitionsInUse returns the root's definitions whose name occurs after a slash in the schema, or in one that is in use.
func definitionsInUse(root gjson.Result) map[string]gjson.Result {
	waiting, used := map[string]gjson.Result{}, map[string]gjson.Result{}
	var texts []string
	for key, member := range root.ForEach {
		if key.Str == "$defs" || key.Str == "definitions" {
			maps.Copy(waiting, member.Map())
		} else {
			texts = append(texts, member.Raw)
		}
	}
	for ; len(texts) > 0 && len(waiting) > 0; texts = texts[1:] {
		for step := range strings.SplitSeq(texts[0], "/") {
			name, _, _ := strings.Cut(step, `"`)
			if def, ok := waiting[name]; ok {
				used[name], texts = def, append(texts, def.Raw)
				delete(waiting, name)
			}
		}
	}
	return used
}

func letters(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, s)
}
