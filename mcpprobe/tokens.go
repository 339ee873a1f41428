package mcpprobe

import (
	"sync"
	"unicode/utf8"

	"github.com/tiktoken-go/tokenizer/codec"
)

var o200k = sync.OnceValue(codec.NewO200kBase)

// maxRunBytes bounds what the tokenizer sees at once, so that its time stays in line with the input.
// Only a run of this length with no space in it is cut, which can shift its count by one.
const maxRunBytes = 2048

// CountTokens returns the number of o200k tokens in s. The first call loads the vocabulary.
func CountTokens(s string) int {
	return tokenCounter{}.count(s)
}

// tokenCounter remembers the count of each word. Definitions repeat theirs so often that few reach the tokenizer.
type tokenCounter map[string]int

func (seen tokenCounter) count(s string) int {
	total := 0
	for s != "" {
		word := s[:wordEnd(s)]
		s = s[len(word):]
		count, known := seen[word]
		if !known {
			// Count fails only on a match timeout or in strict mode, and neither is set.
			count, _ = o200k().Count(word)
			seen[word] = count
		}
		total += count
	}
	return total
}

// wordEnd returns the first place where o200k's own pattern is sure to cut s: before a space that follows a visible
// character, or before a quote that follows a letter.
func wordEnd(s string) int {
	for i := 1; i < len(s); i++ {
		before := s[i-1]
		switch {
		case s[i] == ' ' && before > ' ' && before < utf8.RuneSelf,
			s[i] == '"' && before >= 'a' && before <= 'z',
			i >= maxRunBytes && (utf8.RuneStart(s[i]) || i >= maxRunBytes+utf8.UTFMax):
			return i
		}
	}
	return len(s)
}
