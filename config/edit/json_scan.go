package edit

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math/bits"
	"slices"
)

// checkedSize is the size from which a container's extent is kept, so that
// listing its parent, or parsing after an edit elsewhere, steps over it.
const checkedSize = 256

// jsonScanner validates JSON with comments in place. Its methods take an
// offset and return the one after what they read, or -1 with err set.
type jsonScanner struct {
	*Doc
	known  []span // containers ahead that need no second look
	found  []span
	record bool // fill found and note quirks: the first scan of a Doc
	quirks int  // comments and trailing commas so far
	values int
	err    error
}

func (e jsonEditor) parse() error {
	s := jsonScanner{Doc: e.Doc, known: e.checked, found: make([]span, 0, len(e.checked)), record: true}
	start := s.space(e.textStart())
	if start == len(e.src) {
		e.root = &Node{doc: e.Doc, kind: Object, form: implied}
		return nil
	}
	end := s.value(start, 0)
	if end < 0 {
		return s.err
	}
	if rest := s.space(end); rest < len(e.src) {
		s.fail(rest, "there is more text after the end of the document")
		return s.err
	}
	e.checked = s.found
	e.root = &Node{doc: e.Doc, kind: jsonKind(e.src[start]), span: span{start, end}, at: start}
	return nil
}

// jsonEntries lists a container of a document that has passed the scan.
func jsonEntries(n *Node) []entry {
	from, _ := slices.BinarySearchFunc(n.doc.checked, n.start+1, startsAt)
	s := jsonScanner{Doc: n.doc, known: n.doc.checked[from:]}
	var entries []entry
	for at := s.space(n.start + 1); at < n.end-1; {
		e := entry{span: span{start: at}}
		if n.kind == Object {
			e.keyEnd = s.string(at)
			e.name = unquote(s.src[at:e.keyEnd])
			at = s.space(s.space(e.keyEnd) + 1)
		}
		e.end = s.value(at, 0)
		e.node = &Node{doc: n.doc, kind: jsonKind(s.src[at]), span: span{at, e.end}, at: e.start}
		entries = append(entries, e)
		at = s.space(s.space(e.end) + 1)
	}
	return entries
}

func startsAt(s span, at int) int { return cmp.Compare(s.start, at) }

func jsonKind(first byte) Kind {
	switch first {
	case '{':
		return Object
	case '[':
		return List
	case '"':
		return String
	case 't', 'f':
		return Bool
	case 'n':
		return Null
	}
	return Number
}

func (s *jsonScanner) fail(at int, cause string) int {
	switch {
	case at >= len(s.src):
		at, cause = s.backBreak(len(s.src)), "the file ends in the middle of a value"
	case s.src[at] == '/' && s.byteAt(at+1) == '*':
		cause = "a comment is never closed"
	}
	s.err = s.errorAt(at, cause)
	return -1
}

// space skips white space and comments. It never fails.
func (s *jsonScanner) space(at int) int {
	src := s.src
	for at < len(src) {
		switch c := src[at]; {
		case c > '/':
			return at
		case c == '\n' && at+9 <= len(src):
			at += 1 + bits.TrailingZeros64(binary.LittleEndian.Uint64(src[at+1:])^eachByte*' ')/8
		case isBlank(c) || isBreak(c):
			at++
		case c == '/' && s.skipComment(at) > at:
			s.note(&s.comment, at)
			at = s.skipComment(at)
		default:
			return at
		}
	}
	return at
}

func (s *jsonScanner) note(first *int, at int) {
	s.quirks++
	if s.record && *first == 0 {
		*first = at + 1
	}
}

func (s *jsonScanner) value(at, depth int) int {
	switch c := s.byteAt(at); c {
	case '"':
		return s.string(at)
	case '{', '[':
		return s.container(at, depth+1)
	case 't':
		return s.word(at, "true")
	case 'f':
		return s.word(at, "false")
	case 'n':
		return s.word(at, "null")
	}
	return s.number(at)
}

// skipKnown steps over a container that an earlier scan accepted.
func (s *jsonScanner) skipKnown() int {
	end, inside := s.known[0].end, 1
	for inside < len(s.known) && s.known[inside].start < end {
		inside++
	}
	if s.record {
		s.found = append(s.found, s.known[:inside]...)
	}
	s.known = s.known[inside:]
	return end
}

func (s *jsonScanner) container(start, depth int) int {
	if len(s.known) > 0 && s.known[0].start == start {
		return s.skipKnown()
	}
	if depth > MaxDepth {
		return s.fail(start, tooDeep())
	}
	if !s.record {
		return s.contents(start, depth)
	}
	slot, quirks := len(s.found), s.quirks
	s.found = append(s.found, span{start, start})
	end := s.contents(start, depth)
	if end-start >= checkedSize && s.quirks == quirks {
		s.found[slot].end = end
	} else {
		s.found = slices.Delete(s.found, slot, slot+1)
	}
	return end
}

func (s *jsonScanner) contents(start, depth int) int {
	isObject := s.src[start] == '{'
	closer := s.src[start] + 2 // in ASCII, for both pairs
	at := s.space(start + 1)
	for s.byteAt(at) != closer {
		if isObject {
			if s.byteAt(at) != '"' {
				return s.fail(at, "a name in double quotes is expected")
			}
			if at = s.string(at); at < 0 {
				return -1
			}
			if at = s.space(at); s.byteAt(at) != ':' {
				return s.fail(at, "a colon is expected after the name")
			}
			at = s.space(at + 1)
		}
		if s.values++; s.values > MaxValues && s.record {
			return s.fail(at, fmt.Sprintf("the file holds more than %d values", MaxValues))
		}
		if at = s.value(at, depth); at < 0 {
			return -1
		}
		if at = s.space(at); s.byteAt(at) == closer {
			break
		}
		if s.byteAt(at) != ',' {
			return s.fail(at, "a comma or "+string(closer)+" is missing before this point")
		}
		comma := at
		if at = s.space(at + 1); s.byteAt(at) == closer {
			s.note(&s.comma, comma)
		}
	}
	return at + 1
}

const (
	eachByte = 0x0101010101010101
	highBits = eachByte * 0x80
)

func (s *jsonScanner) string(at int) int {
	src := s.src
	for at++; at < len(src); at++ {
		// Strings are most of a large file, so look at eight bytes at a time for
		// a quote, a backslash or a control character.
		for ; at+8 < len(src); at += 8 {
			w := binary.LittleEndian.Uint64(src[at:])
			stops := ((w ^ eachByte*'"' - eachByte) | (w ^ eachByte*'\\' - eachByte) | (w - eachByte*' ')) &^ w & highBits
			if stops != 0 {
				at += bits.TrailingZeros64(stops) / 8
				break
			}
		}
		switch c := src[at]; {
		case c == '"':
			return at + 1
		case c == '\\':
			if at = s.escape(at + 1); at < 0 {
				return -1
			}
		case isBreak(c):
			return s.fail(at, "a string is not closed on its line")
		case c < ' ':
			return s.fail(at, "a string holds a tab or another control character that is not escaped")
		}
	}
	return s.fail(at, "")
}

// escape returns the offset of an escape's last byte.
func (s *jsonScanner) escape(at int) int {
	switch s.byteAt(at) {
	case '"', '\\', '/', 'b', 'f', 'n', 'r', 't':
		return at
	case 'u':
		for range 4 {
			at++
			if c := s.byteAt(at); !isDigit(c) && (c|0x20 < 'a' || c|0x20 > 'f') {
				return s.fail(at, `\u needs four hex digits; in a path, write each backslash twice`)
			}
		}
		return at
	}
	return s.fail(at, "a string holds an unknown escape; in a path, write each backslash twice")
}

const valueExpected = "a value is expected; text needs double quotes"

func (s *jsonScanner) word(at int, word string) int {
	if end := at + len(word); end <= len(s.src) && string(s.src[at:end]) == word {
		return end
	}
	return s.fail(at, valueExpected)
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

func (s *jsonScanner) number(at int) int {
	if s.byteAt(at) == '-' {
		at++
	}
	if s.byteAt(at) == '0' {
		at++
	} else {
		at = s.digits(at)
	}
	if s.byteAt(at) == '.' {
		at = s.digits(at + 1)
	}
	if s.byteAt(at)|0x20 == 'e' {
		if at++; s.byteAt(at) == '+' || s.byteAt(at) == '-' {
			at++
		}
		at = s.digits(at)
	}
	return at
}

func (s *jsonScanner) digits(at int) int {
	if !isDigit(s.byteAt(at)) {
		return s.fail(at, valueExpected)
	}
	for isDigit(s.byteAt(at)) {
		at++
	}
	return at
}
