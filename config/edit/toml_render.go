package edit

import "strings"

const (
	bareKeyBytes = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
	// lineWidth is the length past which a new TOML list gets a line an item.
	lineWidth = 80
)

func tomlKey(name string) string {
	if name != "" && strings.Trim(name, bareKeyBytes) == "" {
		return name
	}
	return quote(name)
}

func tomlInline(n *Node) string {
	return oneLine(n, " ", " ", (*Node).scalarJSON, func(name string) string { return tomlKey(name) + " = " })
}

func tomlItems(entries []entry) []string {
	texts := make([]string, len(entries))
	for i, e := range entries {
		texts[i] = tomlInline(e.node)
	}
	return texts
}

// tomlStyle is how a file writes its pairs.
type tomlStyle struct {
	indent, equals, unit, newline string
}

// value writes the right side of a pair that has a line to itself.
func (st tomlStyle) value(n *Node) string {
	text := tomlInline(n)
	if n.kind != List || n.spelling != "" || len(text) <= lineWidth {
		return text
	}
	lead := st.newline + st.indent + st.unit
	return "[" + lead + strings.Join(tomlItems(n.children()), ","+lead) + "," + st.newline + st.indent + "]"
}

// pairs writes a member as pairs: one, or with dots one for each value in it.
func (st tomlStyle) pairs(key Key, n *Node, dots bool) []string {
	switch {
	case spelledForm(n) == dotted:
		return splitLines(st.indent + n.spelling)
	case !dots || n.spelling != "" || len(n.Members()) == 0:
		return []string{st.indent + key.String() + st.equals + st.value(n)}
	}
	var lines []string
	for _, m := range n.Members() {
		lines = append(lines, st.pairs(key.Child(m.Name), m.Node, true)...)
	}
	return lines
}

// spelledForm tells from an old spelling how a table was written.
func spelledForm(n *Node) form {
	switch {
	case n.spelling == "":
		return implied
	case n.kind == Object && n.spelling[0] == '[':
		return header
	case n.kind == Object && n.spelling[0] != '{':
		return dotted
	case n.kind == List && strings.HasPrefix(n.spelling, "[[") && len(n.Items()) > 0 && n.Items()[0].kind == Object:
		return header
	}
	return inline
}

// isSection reports whether a new member is written under its own header,
// where the file uses headers.
func isSection(n *Node) bool {
	return spelledForm(n) == header || n.kind == Object && n.spelling == ""
}

// sections writes a table and its sub-tables, with a blank line before each
// header. A table that holds only tables needs no header of its own.
func (st tomlStyle) sections(key Key, n *Node, isItem bool) []string {
	if spelledForm(n) == header {
		return splitLines("\n" + n.spelling)
	}
	var pairs, below []string
	for _, m := range n.Members() {
		if isSection(m.Node) {
			below = append(below, st.sections(key.Child(m.Name), m.Node, false)...)
		} else {
			pairs = append(pairs, st.pairs(Key{m.Name}, m.Node, false)...)
		}
	}
	title := "[" + key.String() + "]"
	if isItem {
		title = "[" + title + "]"
	} else if len(pairs) == 0 && len(below) > 0 {
		return below
	}
	return append(append([]string{"", title}, pairs...), below...)
}
