package move

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"mcptrim/config/edit"
)

var stringOrComment = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`"(?:[^"\\]|\\.)*"|'[^']*'|((?:#|//).*|/\*(?s:.*?)\*/)`)
})

// comments lists those in a piece of JSON or TOML.
func comments(text string) []string {
	var found []string
	for _, match := range stringOrComment().FindAllStringSubmatch(text, -1) {
		if match[1] != "" {
			found = append(found, match[1])
		}
	}
	return found
}

// paste writes a value at a key as it was spelled, with the indent and line ends of its new place.
func paste(doc *edit.Doc, key edit.Key, index int, value edit.Value) (*edit.Doc, error) {
	put := func(value edit.Value) (*edit.Doc, error) {
		return doc.SetAt(key[:len(key)-1], index, edit.Field{Name: key[len(key)-1], Value: value})
	}
	if !strings.HasPrefix(value.Text, "{") || !strings.Contains(value.Text, "\n") {
		return put(value)
	}
	plain, err := put(edit.Value{JSON: value.JSON})
	if err != nil {
		return nil, err
	}
	if model := plain.Get(key...).Value().Text; strings.Contains(model, "\n") {
		value.Text = layoutOf(value.Text).convert(value.Text, layoutOf(model))
	}
	return put(value)
}

// layout is how an object that takes several lines is set: its own indent, and what its members add to that.
type layout struct{ base, unit, newline string }

func indentOf(line string) string { return strings.TrimSuffix(line, strings.TrimLeft(line, " \t")) }

func layoutOf(object string) layout {
	lines := strings.Split(object, "\n")
	l := layout{base: indentOf(lines[len(lines)-1]), newline: "\n"}
	if l.unit = strings.TrimPrefix(indentOf(lines[1]), l.base); strings.HasSuffix(lines[0], "\r") {
		l.newline = "\r\n"
	}
	return l
}

func (l layout) convert(object string, to layout) string {
	lines := strings.Split(strings.ReplaceAll(object, "\r\n", "\n"), "\n")
	for i, line := range lines[1:] {
		if rest, ok := strings.CutPrefix(line, l.base); ok && rest != "" {
			indent := indentOf(rest)
			if rest = rest[len(indent):]; l.unit != "" {
				indent = strings.ReplaceAll(indent, l.unit, to.unit)
			}
			lines[i+1] = to.base + indent + rest
		}
	}
	return strings.Join(lines, to.newline)
}

// bare reports whether a document says nothing beyond the text that a new file starts with.
func bare(doc *edit.Doc, seed *edit.Doc) bool {
	return len(comments(string(doc.Bytes()))) == 0 && !slices.ContainsFunc(doc.Root().Members(), func(m edit.Member) bool {
		return m.Node.Value().JSON != "{}" && m.Node.Value().JSON != seed.Get(m.Name).Value().JSON
	})
}
