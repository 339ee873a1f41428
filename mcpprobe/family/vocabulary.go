package family

import (
	"cmp"
	"strings"
)

// spelling is one way that a server writes a key.
type spelling struct {
	word   string
	inName bool
}

// betterThan prefers what names use to what prose uses, then the full word to its short form.
func (s spelling) betterThan(other spelling) bool {
	if s.inName != other.inName {
		return s.inName
	}
	return len(s.word) > len(other.word) || len(s.word) == len(other.word) && s.word < other.word
}

// vocabulary remembers how a server spells each key, so that a family is named in the server's own words.
type vocabulary struct {
	singulars, plurals map[string]spelling
	identified         map[string]bool // keys that have an id, and so are things that can be counted
}

func newVocabulary() *vocabulary {
	return &vocabulary{singulars: map[string]spelling{}, plurals: map[string]spelling{}, identified: map[string]bool{}}
}

// key notes a spelling and returns its key.
func (v *vocabulary) key(s spelling) string {
	key, forms := keyOf(s.word), v.singulars
	if isPlural(s.word) {
		forms = v.plurals
	}
	if s.betterThan(forms[key]) {
		forms[key] = s
	}
	return key
}

// spell writes keys as words, in the singular where the server has one.
func (v *vocabulary) spell(keys []string) string {
	words := make([]string, len(keys))
	for i, key := range keys {
		words[i] = cmp.Or(v.singulars[key].word, v.plurals[key].word, key)
	}
	return strings.Join(words, " ")
}

// label is spell with the last word in the plural, where it is known to have one.
func (v *vocabulary) label(keys []string) string {
	if !v.countable(keys) {
		return v.spell(keys)
	}
	last := len(keys) - 1
	return join(v.spell(keys[:last]), cmp.Or(v.plurals[keys[last]].word, plural(v.spell(keys[last:]))))
}

func (v *vocabulary) countable(keys []string) bool {
	if len(keys) == 0 {
		return false
	}
	last := keys[len(keys)-1]
	return (v.identified[last] || v.plurals[last].word != "") && !is(last, activity)
}

// plural leaves alone a word that is not English by its last letter, or that names an activity.
func plural(word string) string {
	switch last := word[len(word)-1]; {
	case last < 'a' || last > 'z' || hasSuffix(word, "ing", "data", "media"):
		return word
	case hasSuffix(word, "s", "x", "ch", "sh"):
		return word + "es"
	case last == 'y' && !hasSuffix(word, "ay", "ey", "oy"):
		return word[:len(word)-1] + "ies"
	}
	return word + "s"
}
