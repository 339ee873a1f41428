package edit

import (
	"slices"
	"strings"
)

// yamlString leaves a string unquoted only if no version of YAML, in a block
// or in brackets, could read it as anything else.
func yamlString(s string) string {
	words := []string{"true", "false", "null", "yes", "no", "on", "off", "y", "n"}
	if s == "" || s[0]|0x20 < 'a' || s[0]|0x20 > 'z' || strings.Trim(s, bareKeyBytes+"./") != "" || slices.Contains(words, strings.ToLower(s)) {
		return quote(s)
	}
	return s
}

func yamlScalar(n *Node) string {
	if n.kind == String {
		return yamlString(n.Str())
	}
	return n.scalarJSON()
}

func yamlKey(name string) string { return yamlString(name) + ": " }

func yamlFlow(n *Node) string { return oneLine(n, " ", "", yamlScalar, yamlKey) }

// yamlStyle is how a file indents a nested map and a nested list.
type yamlStyle struct{ unit, listUnit string }

// value writes what follows a key whose line has the given indent: either
// text for the same line, or the lines below it.
func (st yamlStyle) value(n *Node, indent string) (text string, below []string) {
	switch {
	case strings.HasPrefix(n.spelling, "\n"):
		return "", splitLines(n.spelling[1:])
	case n.spelling == "" && n.kind == Null:
		return "", nil
	case n.spelling != "" || len(n.children()) == 0:
		return yamlFlow(n), nil
	case n.kind == List:
		return "", st.lines(List, n.entries, indent+st.listUnit)
	}
	return "", st.lines(Object, n.entries, indent+st.unit)
}

// lines writes the entries of a block list or map.
func (st yamlStyle) lines(parent Kind, entries []entry, indent string) []string {
	var lines []string
	for _, e := range entries {
		switch {
		case parent == Object:
			text, below := st.value(e.node, indent)
			lines = append(append(lines, strings.TrimSuffix(indent+yamlKey(e.name)+text, " ")), below...)
		case e.node.spelling == "" && len(e.node.children()) > 0:
			nested := st.lines(e.node.kind, e.node.entries, indent+"  ")
			nested[0] = indent + "-" + nested[0][len(indent)+1:]
			lines = append(lines, nested...)
		default:
			lines = append(lines, indent+"- "+yamlFlow(e.node))
		}
	}
	return lines
}
