// Package sentence splits the descriptions of tools into sentences. They are loose Markdown, often hard-wrapped,
// so list items and code blocks count as sentences, and a heading belongs to the sentence after it.
package sentence

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Split returns the sentences of a text, word for word. Only the space between them is left out.
func Split(text string) []string {
	var sentences []string
	for _, s := range spans(text) {
		sentences = append(sentences, text[s.start:s.end])
	}
	return sentences
}

// First returns the opening of a text, up to n sentences. It stops before a list rather than inside it,
// because half a list reads as a whole one.
func First(text string, n int) string {
	all := spans(text)
	if len(all) == 0 || n < 1 {
		return ""
	}
	n = min(n, len(all))
	for n > 1 && n < len(all) && (all[n].inList && all[n-1].inList || text[all[n-1].end-1] == ':') {
		n--
	}
	return text[all[0].start:all[n-1].end]
}

// Words returns the lower-case words of a name or a text: getHTTPUrl and "get http_url" give the same three.
func Words(s string) []string {
	var words []string
	for field := range strings.FieldsFuncSeq(s, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		runes, start := []rune(field), 0
		for i := 1; i < len(runes); i++ {
			opensWord := i+2 < len(runes) && unicode.IsLower(runes[i+1]) // not the s of IDs
			if unicode.IsUpper(runes[i]) && (!unicode.IsUpper(runes[i-1]) || opensWord) {
				words, start = append(words, strings.ToLower(string(runes[start:i]))), i
			}
		}
		words = append(words, strings.ToLower(string(runes[start:])))
	}
	return words
}

type span struct {
	start, end   int
	inList, code bool
}

func spans(text string) []span {
	var all []span
	for _, block := range blocks(text) {
		for start := block.start; start < block.end; {
			end := block.end
			if !block.code {
				end = start + firstEnd(text[start:block.end])
			}
			if last := len(all) - 1; last >= 0 && isLabel(text[all[last].start:all[last].end]) {
				all[last].end, all[last].inList = end, block.inList
			} else {
				all = append(all, span{start: start, end: end, inList: block.inList})
			}
			start = block.end - len(strings.TrimLeftFunc(text[end:block.end], unicode.IsSpace))
		}
	}
	return all
}

// blocks finds the paragraphs, list items and code blocks, without the space around them.
func blocks(text string) []span {
	var all []span
	offset, previous, inCode := 0, "", false
	for raw := range strings.Lines(text) {
		line := strings.TrimSpace(raw)
		start := offset + strings.Index(raw, line)
		offset += len(raw)
		fence := strings.HasPrefix(line, "```") && strings.Count(line, "```") == 1
		switch {
		case line == "":
		case inCode || !fence && continues(previous, line):
			all[len(all)-1].end = start + len(line)
		default:
			all = append(all, span{start: start, end: start + len(line), inList: isItem(line), code: fence})
		}
		previous = line
		if fence {
			inCode, previous = !inCode, ""
		}
	}
	return all
}

// wrapWidth is the shortest line that is taken to be hard-wrapped when a capital follows it.
const wrapWidth = 60

func continues(previous, line string) bool {
	if previous == "" || previous[0] == '#' || line[0] == '#' || isItem(line) || strings.HasSuffix(previous, ":") {
		return false
	}
	if first, _ := utf8.DecodeRuneInString(strings.TrimLeft(line, "*_")); !unicode.IsUpper(first) {
		return true
	}
	if label, _, ok := strings.Cut(line, ":"); ok && strings.Count(label, " ") < 3 {
		return false
	}
	return len(previous) >= wrapWidth || strings.HasSuffix(previous, ",")
}

func isItem(line string) bool {
	marker, _, ok := strings.Cut(line, " ")
	afterNumber := strings.TrimLeft(marker, "0123456789")
	return ok && (slices.Contains([]string{"-", "*", "+", "•", "|"}, marker) ||
		afterNumber != marker && (afterNumber == "." || afterNumber == ")"))
}

// isLabel reports a heading, a tag, or a word or two that only announce what follows: "Usage:", "🎯 Purpose".
func isLabel(s string) bool {
	const longest = 200
	if len(s) > longest || strings.Contains(s, "\n") || isItem(s) {
		return false
	}
	if s[0] == '#' {
		return true
	}
	bare := strings.TrimRight(s, "*_")
	last, _ := utf8.DecodeLastRuneInString(bare)
	return strings.Count(s, " ") < 2 && (last == ':' || last == '>' || unicode.IsLetter(last))
}

// asideReach is how far a closing bracket or backtick is looked for, so that a stray opening one hides no full stop.
const asideReach = 300

// firstEnd returns where the first sentence of a paragraph ends.
func firstEnd(s string) int {
	skipTo := 0
	for i, r := range s {
		if i < skipTo {
			continue
		}
		switch r {
		case '(', '`':
			closer := byte('`')
			if r == '(' {
				closer = ')'
			}
			skipTo = i + 2 + strings.IndexByte(s[i+1:min(len(s), i+asideReach)], closer)
		case '。', '！', '？':
			return i + utf8.RuneLen(r)
		case '.', '!', '?':
			rest := strings.TrimLeft(s[i+1:], `"')]*_”’`)
			next := strings.TrimLeftFunc(rest, unicode.IsSpace)
			if len(next) < len(rest) && (r != '.' || !abbreviated(s[:i], next)) {
				return len(s) - len(rest)
			}
		}
	}
	return len(s)
}

// abbreviated reports whether a full stop after before belongs to a word or a list number.
func abbreviated(before, next string) bool {
	word := before[strings.LastIndexAny(before, " \t\n([")+1:]
	first, _ := utf8.DecodeRuneInString(next)
	switch strings.ToLower(word) {
	case "e.g", "i.e", "eg", "ie", "ex", "vs", "cf", "incl", "approx", "a.k.a", "z.b":
		return true
	case "etc", "no", "max", "min", "inc", "..", "":
		return !unicode.IsUpper(first)
	}
	if strings.Trim(before, "0123456789") == "" {
		return true
	}
	return len(word) == 3 && word[1] == '.' && unicode.IsLetter(rune(word[0])) // U.S.
}
