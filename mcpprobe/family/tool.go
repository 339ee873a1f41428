package family

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// Only the start of each text is read, so that the time for a tool does not grow with its definition.
const (
	maxNameBytes     = 256
	maxSentenceBytes = 160
	maxParameters    = 12
)

// tool is what the grouping reads from one definition. Words are held as keys.
type tool struct {
	definition json.RawMessage
	name       string
	action     string   // the verb of the name, if it has a known one
	nouns      []string // the other words of the name that mean something, in order
	namespaced bool     // the name is dotted or slashed, so its first noun is the author's own choice
	described  []string // the words of the description's first sentence
	parameters []string // the words of the required parameters' names
	readOnly   bool
	declared   [sources][]string
	family     string
}

func readTool(definition json.RawMessage, words *vocabulary) *tool {
	t := &tool{definition: definition}
	gjson.ParseBytes(definition).ForEach(func(key, value gjson.Result) bool {
		switch key.Str {
		case "name":
			t.name = value.Str
		case "description":
			sentence := firstSentence(value.Str)
			t.described = meaningful(sentence, words)
			t.declareHeading(sentence)
		case "inputSchema":
			required := value.Get("required").Array()
			for _, parameter := range required[:min(len(required), maxParameters)] {
				keys := meaningful(clip(parameter.Str, maxNameBytes), words)
				if at := slices.Index(keys, "id"); at > 0 {
					words.identified[keys[at-1]] = true
				}
				t.parameters = append(t.parameters, keys...)
			}
		case "annotations":
			t.readOnly = value.Get("readOnlyHint").Bool()
			fallthrough
		default:
			t.declare(key.Str, value, 0)
		}
		return true
	})
	t.readName(words)
	return t
}

func (t *tool) readName(words *vocabulary) {
	name := strings.ReplaceAll(clip(t.name, maxNameBytes), "__", ".")
	if end := strings.LastIndexAny(name, "./:"); end > 0 {
		for _, word := range slices.DeleteFunc(split(name[:end]), isNumber) {
			t.nouns = append(t.nouns, words.key(spelling{word, true}))
		}
		name, t.namespaced = name[end:], len(t.nouns) > 0
	}
	parts := split(name)
	at := slices.IndexFunc(parts, func(word string) bool { return is(word, verb) })
	if at < 0 {
		at = slices.IndexFunc(parts, func(word string) bool { return is(word, nounOrVerb) })
	}
	for i, word := range parts {
		switch {
		case i == at:
			t.action = words.key(spelling{word, true})
		case !is(word, verb|filler|link) && !isNumber(word):
			t.nouns = append(t.nouns, words.key(spelling{word, true}))
		}
	}
}

// forget drops words that a whole family shares, to see what tells its tools apart.
func (t *tool) forget(keys []string) {
	shared := func(key string) bool { return slices.Contains(keys, key) }
	t.nouns = slices.DeleteFunc(t.nouns, shared)
	t.described = slices.DeleteFunc(t.described, shared)
	t.parameters = slices.DeleteFunc(t.parameters, shared)
}

func firstSentence(description string) string {
	sentence := clip(strings.TrimSpace(description), maxSentenceBytes)
	for _, end := range []string{". ", ".\n", "\n\n", "。"} {
		sentence, _, _ = strings.Cut(sentence, end)
	}
	return sentence
}

// clip may cut a character in two; split takes the remains for punctuation.
func clip(s string, maxBytes int) string { return s[:min(len(s), maxBytes)] }

func meaningful(text string, words *vocabulary) []string {
	var keys []string
	for i, word := range split(text) {
		// A description often opens with a verb in the third person, which must not pass for a plural.
		if i == 0 && is(strings.TrimSuffix(word, "s"), verb|nounOrVerb) {
			word = strings.TrimSuffix(word, "s")
		}
		if len(word) > 1 && !is(word, verb|filler|link) && !isNumber(word) {
			keys = append(keys, words.key(spelling{word: word}))
		}
	}
	return keys
}

// isNumber also holds for a version such as v2.
func isNumber(word string) bool {
	digits := strings.TrimPrefix(word, "v")
	return digits != "" && strings.Trim(digits, "0123456789") == ""
}

// dropLearnedVerbs finds the verbs that the lexicon lacks, in any language: a verb opens names that have no known one,
// appears nowhere else, and is mostly followed by words that other names have too.
func dropLearnedVerbs(tools []*tool) {
	type opener struct{ names, sharedObjects int }
	opens := func(t *tool) bool { return t.action == "" && !t.namespaced && len(t.nouns) > 1 }
	elsewhere, pairs, openers := map[string]int{}, map[[2]string]int{}, map[string]opener{}
	for _, t := range tools {
		nouns := t.nouns
		if opens(t) {
			pairs[[2]string(nouns)]++
			nouns = nouns[1:]
		}
		for _, noun := range nouns {
			elsewhere[noun]++
		}
	}
	for pair, count := range pairs {
		o := openers[pair[0]]
		o.names += count
		if elsewhere[pair[1]] > count && !is(pair[1], vague) {
			o.sharedObjects += count
		}
		openers[pair[0]] = o
	}
	for _, t := range tools {
		if !opens(t) || elsewhere[t.nouns[0]] > 0 {
			continue
		}
		if o := openers[t.nouns[0]]; 2*o.sharedObjects > o.names {
			t.nouns = t.nouns[1:]
		}
	}
}
