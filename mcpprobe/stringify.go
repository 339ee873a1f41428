package mcpprobe

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/tidwall/gjson"
	"golang.org/x/text/encoding/unicode"
)

// Stringify returns what JavaScript's JSON.stringify(JSON.parse(raw)) would. Text that is not JSON, or that nests past
// MaxDepth, comes back as it is.
func Stringify(raw []byte) []byte {
	if checkJSON(raw) != nil {
		return raw
	}
	return stringifyValid(raw)
}

func checkJSON(raw []byte) error {
	switch {
	case tooDeep(raw):
		return errTooDeep()
	case !gjson.ValidBytes(raw):
		return errors.New("not valid JSON")
	}
	return nil
}

func stringifyValid(raw []byte) []byte {
	if !utf8.Valid(raw) {
		// This decoder puts U+FFFD where JavaScript's does; Go's own conversion writes more of them.
		raw, _ = unicode.UTF8.NewDecoder().Bytes(raw)
	}
	w := stringifier{in: raw, out: make([]byte, 0, len(raw))}
	w.value()
	return w.out
}

// Quote returns s as JSON.stringify writes a string.
func Quote(s string) []byte {
	out := append(make([]byte, 0, len(s)+2), '"')
	for _, r := range s {
		out = appendEscaped(out, r)
	}
	return append(out, '"')
}

// QuotedLen is len(Quote(s)), without the allocation.
func QuotedLen(s string) int {
	length := len(`""`)
	var scratch [6]byte
	for _, r := range s {
		if r >= ' ' && r < utf8.RuneSelf && r != '"' && r != '\\' {
			length++
		} else {
			length += len(appendEscaped(scratch[:0], r))
		}
	}
	return length
}

func appendEscaped(out []byte, r rune) []byte {
	const hex = "0123456789abcdef"
	switch {
	case r == '"' || r == '\\':
		return append(out, '\\', byte(r))
	case r >= '\b' && r <= '\r' && r != '\v':
		return append(out, '\\', "btn_fr"[r-'\b'])
	case r < ' ' || utf16.IsSurrogate(r):
		return append(out, '\\', 'u', hex[r>>12], hex[r>>8&15], hex[r>>4&15], hex[r&15])
	}
	return utf8.AppendRune(out, r)
}

// stringEnd returns the index after the string that opens at data[start].
func stringEnd(data []byte, start int) int {
	for i := start + 1; i < len(data); i++ {
		switch data[i] {
		case '\\':
			i++
		case '"':
			return i + 1
		}
	}
	return len(data)
}

// stringifier rewrites valid JSON in one pass.
type stringifier struct {
	in, out []byte
	at      int
	members []member // of every object that is open
}

// member locates `"key":value` in the output.
type member struct{ start, colon, end int }

// next skips white space and separators, and returns the byte that follows.
func (w *stringifier) next() byte {
	for w.in[w.at] <= ' ' || w.in[w.at] == ',' || w.in[w.at] == ':' {
		w.at++
	}
	return w.in[w.at]
}

func (w *stringifier) value() {
	switch w.next() {
	case '{':
		w.object()
	case '[':
		w.at++
		w.out = append(w.out, '[')
		for first := true; w.next() != ']'; first = false {
			if !first {
				w.out = append(w.out, ',')
			}
			w.value()
		}
		w.at++
		w.out = append(w.out, ']')
	case '"':
		w.text()
	default:
		length := bytes.IndexAny(w.in[w.at:], ",]} \t\r\n")
		if length < 0 {
			length = len(w.in) - w.at
		}
		w.out = appendLiteral(w.out, w.in[w.at:w.at+length])
		w.at += length
	}
}

func appendLiteral(out, literal []byte) []byte {
	if literal[0] > '9' {
		return append(out, literal...)
	}
	number, _ := strconv.ParseFloat(string(literal), 64)
	switch {
	case number == 0:
		return append(out, '0')
	case math.IsInf(number, 0):
		return append(out, "null"...)
	}
	// encoding/json prints floats by JavaScript's rules.
	printed, _ := json.Marshal(number)
	return append(out, printed...)
}

func (w *stringifier) text() {
	end := stringEnd(w.in, w.at)
	rest := w.in[w.at:end]
	w.at = end
	for {
		plain, escaped, found := bytes.Cut(rest, []byte{'\\'})
		w.out = append(w.out, plain...)
		switch {
		case !found:
			return
		case escaped[0] == '/':
			w.out, rest = append(w.out, '/'), escaped[1:]
		case escaped[0] != 'u':
			w.out, rest = append(w.out, '\\', escaped[0]), escaped[1:]
		default:
			r := hexRune(escaped[1:5])
			rest = escaped[5:]
			if utf16.IsSurrogate(r) && bytes.HasPrefix(rest, []byte(`\u`)) {
				if pair := utf16.DecodeRune(r, hexRune(rest[2:6])); pair != utf8.RuneError {
					r, rest = pair, rest[6:]
				}
			}
			w.out = appendEscaped(w.out, r)
		}
	}
}

func hexRune(digits []byte) rune {
	code, _ := strconv.ParseUint(string(digits), 16, 16)
	return rune(code)
}

func (w *stringifier) object() {
	w.at++
	w.out = append(w.out, '{')
	base := len(w.members)
	for w.next() != '}' {
		if len(w.members) > base {
			w.out = append(w.out, ',')
		}
		m := member{start: len(w.out)}
		w.text()
		m.colon = len(w.out)
		w.out = append(w.out, ':')
		w.value()
		m.end = len(w.out)
		w.members = append(w.members, m)
	}
	w.at++
	if members := w.members[base:]; w.mayMove(members) {
		w.reorder(members)
	}
	w.members = w.members[:base]
	w.out = append(w.out, '}')
}

func (w *stringifier) key(m member) []byte { return w.out[m.start+1 : m.colon-1] }

// mayMove is false for the usual object: small, with no key that repeats or starts with a digit.
func (w *stringifier) mayMove(members []member) bool {
	const mostToCompare = 24
	for i, m := range members {
		if first := w.out[m.start+1]; i == mostToCompare || first >= '0' && first <= '9' {
			return true
		}
		for _, earlier := range members[:i] {
			if bytes.Equal(w.key(earlier), w.key(m)) {
				return true
			}
		}
	}
	return false
}

// reorder applies JavaScript's rules: a repeated key keeps its first place and last value, and array indexes lead.
func (w *stringifier) reorder(members []member) {
	places := make(map[string]int, len(members))
	var kept []member
	for _, m := range members {
		if place, repeated := places[string(w.key(m))]; repeated {
			kept[place] = m
			continue
		}
		places[string(w.key(m))] = len(kept)
		kept = append(kept, m)
	}
	slices.SortStableFunc(kept, func(a, b member) int { return cmp.Compare(arrayIndex(w.key(a)), arrayIndex(w.key(b))) })
	var body []byte
	for _, m := range kept {
		body = append(append(body, w.out[m.start:m.end]...), ',')
	}
	w.out = append(w.out[:members[0].start], body[:len(body)-1]...)
}

// arrayIndex returns the index that a key spells, or a number past every index.
func arrayIndex(key []byte) uint64 {
	if len(key) > 0 && key[0] <= '9' {
		if index, err := strconv.ParseUint(string(key), 10, 32); err == nil && fmt.Sprint(index) == string(key) {
			return index
		}
	}
	return math.MaxUint32
}
