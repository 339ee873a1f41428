package family

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	maxLabelWords = 3
	maxWordRunes  = 24
)

// split cuts a name or a sentence into lower-case words: at punctuation, at changes of case or script, and, since
// most Chinese and Japanese words are that long, after every second Han character.
func split(s string) []string {
	var words []string
	for field := range strings.FieldsFuncSeq(s, isSeparator) {
		runes, start := []rune(field), 0
		for i := 1; i <= len(runes); i++ {
			if i == len(runes) || startsWord(runes[start:], i-start) {
				words = append(words, strings.ToLower(string(runes[start:min(i, start+maxWordRunes)])))
				start = i
			}
		}
	}
	return words
}

func isSeparator(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && (r < utf8.RuneSelf || !unicode.IsMark(r))
}

// startsWord reports whether runes[i] begins a new word, given that runes[0] began the current one.
func startsWord(runes []rune, i int) bool {
	before, here := runes[i-1], runes[i]
	if isHan(before) || isHan(here) {
		return isHan(before) != isHan(here) || i == 2
	}
	if !unicode.IsUpper(here) {
		return false
	}
	if !unicode.IsUpper(before) {
		return true
	}
	// The last capital of a run starts the next word (HTTPServer), unless only a plural follows (URLs) or it is the
	// second letter (OAuth).
	after := runes[i+1:]
	plural := len(after) > 0 && after[0] == 's' && (len(after) == 1 || !unicode.IsLower(after[1]))
	return i > 1 && len(after) > 0 && unicode.IsLower(after[0]) && !plural
}

func isHan(r rune) bool { return r >= utf8.RuneSelf && unicode.Is(unicode.Han, r) }

// singular gives the singular and the plural of an English noun one form. That form is a key and never shown: it drops
// a final e, since nothing in "caches" and "branches" tells which of them had one.
func singular(word string) string {
	if len(word) <= 3 {
		return word
	}
	if stem, ok := strings.CutSuffix(word, "ies"); ok && len(stem) > 1 {
		return stem + "y"
	}
	if stem, ok := strings.CutSuffix(word, "ie"); ok {
		return stem + "y"
	}
	if isPlural(word) {
		word = word[:len(word)-1]
	}
	if hasSuffix(word, "se", "xe", "che", "she") {
		word = word[:len(word)-1]
	}
	return word
}

func isPlural(word string) bool {
	return len(word) > 3 && strings.HasSuffix(word, "s") && !hasSuffix(word, "ss", "us", "sis", "alias", "canvas")
}

func hasSuffix(word string, suffixes ...string) bool {
	for _, suffix := range suffixes {
		if strings.HasSuffix(word, suffix) {
			return true
		}
	}
	return false
}

// keyOf returns what a word is compared by.
func keyOf(word string) string {
	key := singular(word)
	if full, ok := english().abbreviations[key]; ok {
		return full
	}
	return key
}
