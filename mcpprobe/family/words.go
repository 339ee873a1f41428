package family

import (
	"strings"
	"unicode"
)

// split cuts a name or a sentence into lower-case words at punctuation and at changes of case.
func split(s string) []string {
	var words []string
	for field := range strings.FieldsFuncSeq(s, func(r rune) bool { return !unicode.In(r, unicode.L, unicode.N, unicode.M) }) {
		runes, start := []rune(field), 0
		for i := 1; i <= len(runes); i++ {
			if i == len(runes) || unicode.IsUpper(runes[i]) && !unicode.IsUpper(runes[i-1]) {
				words = append(words, strings.ToLower(string(runes[start:i])))
				start = i
			}
		}
	}
	return words
}
