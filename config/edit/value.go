package edit

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Value is something to write into a document, or to keep for putting back.
type Value struct {
	// JSON is the meaning, as compact JSON, in every format. Equal meanings
	// give equal strings; the order of an object's members is part of it.
	JSON string `json:"json"`
	// Text, if set, is the source text to write, so that 'x' or [ ] comes back
	// as it was. It is ignored where it would not mean what JSON says.
	Text string `json:"text,omitempty"`
}

// Field is a member to write into an object.
type Field struct {
	Name  string
	Value Value
}

// Of returns v as encoding/json sees it. If that fails the Value is zero,
// which every edit refuses.
func Of(v any) Value {
	if value, ok := v.(Value); ok {
		return value
	}
	raw, err := json.Marshal(v)
	if err != nil {
		return Value{}
	}
	n, err := Value{JSON: string(raw)}.draft(false)
	if err != nil {
		return Value{}
	}
	return Value{JSON: n.meaning()}
}

// draft parses a value into a node that an editor can write.
func (v Value) draft(spelled bool) (*Node, error) {
	d, err := Parse(JSON, []byte(v.JSON))
	if err != nil || d.root.form == implied {
		return nil, errors.New("the value to write is not JSON")
	}
	if spelled {
		d.root.spelling = v.Text
	}
	return d.root, nil
}

func (n *Node) meaning() string { return oneLine(n, "", "", (*Node).scalarJSON, jsonMember(":")) }

// scalarJSON spells a scalar in the one way that this package uses.
func (n *Node) scalarJSON() string {
	switch n.kind {
	case String:
		return quote(n.Str())
	case Number:
		return n.number()
	case Bool:
		return n.Str()
	}
	return "null"
}

// number gives 60, 60.0, 6e1 and 0x3c the same spelling. Whole numbers keep
// every digit, and what JSON cannot hold is null.
func (n *Node) number() string {
	s := strings.ReplaceAll(n.Str(), "_", "")
	if i, err := strconv.ParseInt(s, 0, 64); err == nil {
		return strconv.FormatInt(i, 10)
	}
	if digits := strings.TrimPrefix(s, "-"); strings.Trim(digits, "0123456789") == "" && !strings.HasPrefix(digits, "0") {
		return s
	}
	f, err := strconv.ParseFloat(s, 64)
	switch {
	case err != nil || math.IsInf(f, 0) || math.IsNaN(f):
		return "null"
	case f == 0:
		return "0"
	case f == math.Trunc(f) && math.Abs(f) < 1e15:
		return strconv.FormatFloat(f, 'f', -1, 64)
	}
	raw, _ := json.Marshal(f) // a finite number always marshals
	return string(raw)
}

func jsonMember(colon string) func(string) string {
	return func(name string) string { return quote(name) + colon }
}

// oneLine writes a value in brackets and braces, which all three formats
// share: gap follows each comma, and pad lines the braces.
func oneLine(n *Node, gap, pad string, scalar func(*Node) string, key func(string) string) string {
	var b strings.Builder
	var write func(*Node)
	write = func(n *Node) {
		switch {
		case n.spelling != "":
			b.WriteString(n.spelling)
		case n.kind == List:
			b.WriteByte('[')
			for i, item := range n.Items() {
				if i > 0 {
					b.WriteString("," + gap)
				}
				write(item)
			}
			b.WriteByte(']')
		case n.kind == Object && len(n.children()) == 0:
			b.WriteString("{}")
		case n.kind == Object:
			b.WriteString("{" + pad)
			for i, m := range n.Members() {
				if i > 0 {
					b.WriteString("," + gap)
				}
				b.WriteString(key(m.Name))
				write(m.Node)
			}
			b.WriteString(pad + "}")
		default:
			b.WriteString(scalar(n))
		}
	}
	write(n)
	return b.String()
}

// quote spells a string so that JSON, TOML and YAML all read it back.
func quote(s string) string {
	b := append(make([]byte, 0, len(s)+2), '"')
	for _, r := range s {
		switch i := strings.IndexRune("\"\\\n\r\t", r); {
		case i >= 0:
			b = append(b, '\\', `"\nrt`[i])
		case r < ' ', r >= 0x7f && r < 0xa0, r == 0x2028, r == 0x2029, r == 0xfeff, r == 0xfffe, r == 0xffff:
			b = fmt.Appendf(b, `\u%04x`, r)
		default:
			b = utf8.AppendRune(b, r)
		}
	}
	return string(append(b, '"'))
}

// unquote reads a JSON string that the scanner has accepted.
func unquote(raw []byte) string {
	if bytes.IndexByte(raw, '\\') < 0 && utf8.Valid(raw) {
		return string(raw[1 : len(raw)-1])
	}
	var s string
	_ = json.Unmarshal(raw, &s)
	return s
}

// same reports whether two values mean the same. It ignores the order of
// members, because TOML must put a table's values before its sub-tables.
func same(a, b *Node) bool {
	switch {
	case a == nil || b == nil:
		return a == b
	case a.kind < List && b.kind < List:
		return sameJSONText(a, b) || a.scalarJSON() == b.scalarJSON()
	case a.kind != b.kind:
		return false
	case sameJSONText(a, b):
		return true
	case a.kind == List:
		return slices.EqualFunc(a.Items(), b.Items(), same)
	}
	members := a.Members()
	return len(members) == len(b.Members()) &&
		!slices.ContainsFunc(members, func(m Member) bool { return !same(m.Node, b.Get(m.Name)) })
}

func sameJSONText(a, b *Node) bool {
	return a.doc != nil && b.doc != nil && a.doc.format == JSON && b.doc.format == JSON &&
		bytes.Equal(a.doc.src[a.start:a.end], b.doc.src[b.start:b.end])
}
