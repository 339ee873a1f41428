package edit

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
)

type jsonEditor struct{ *Doc }

// jsonStyle is how a file lays out its values.
type jsonStyle struct {
	style
	colon   string
	newline string
}

func (e jsonEditor) spelling(n *Node) string { return e.text(n.start, n.end) }

// styleAt learns from the containers on the way to p, the nearest last.
func (e jsonEditor) styleAt(p place) jsonStyle {
	st := jsonStyle{style{unit: "  ", gap: " ", expand: true}, ": ", e.newline}
	for _, n := range append(slices.Clip(p.parents), p.Node) {
		if len(n.children()) == 0 {
			continue
		}
		first, last := n.entries[0], n.entries[len(n.entries)-1]
		if st.expand = e.beginsLine(first.start) || e.beginsLine(last.start); e.beginsLine(first.start) {
			unit, _ := strings.CutPrefix(e.indent(first.start), e.indent(n.start))
			st.unit = cmp.Or(unit, st.unit)
			st.trailingComma = e.brackets(n).commaAfter(last) >= 0
		}
		if n.kind == Object {
			st.colon, st.gap = ": ", " "
			if e.src[first.node.start-1] == ':' {
				st.colon, st.gap = ":", ""
			}
		}
	}
	return st
}

// render writes a value on one line, or over lines below one with that indent.
// The items of a list each stay on one line.
func (st jsonStyle) render(n *Node, overLines bool, indent string) string {
	if !overLines || n.spelling != "" || len(n.children()) == 0 {
		return oneLine(n, st.gap, "", (*Node).scalarJSON, jsonMember(st.colon))
	}
	pair, inner := "[]", indent+st.unit
	if n.kind == Object {
		pair = "{}"
	}
	lead := st.newline + inner
	body := strings.Join(st.renderEntries(n.kind, n.entries, true, inner), ","+lead)
	if st.trailingComma {
		body += ","
	}
	return pair[:1] + lead + body + st.newline + indent + pair[1:]
}

func (st jsonStyle) renderEntries(parent Kind, entries []entry, overLines bool, indent string) []string {
	texts := make([]string, len(entries))
	for i, e := range entries {
		if parent == Object {
			texts[i] = quote(e.name) + st.colon
		}
		texts[i] += st.render(e.node, overLines && parent == Object, indent)
	}
	return texts
}

func (e jsonEditor) replacer(p place) func(entry, *Node) []splice {
	st := e.styleAt(p)
	return func(old entry, value *Node) []splice { return e.replace(st, old, value) }
}

func (e jsonEditor) replace(st jsonStyle, old entry, value *Node) []splice {
	overLines, indent := e.beginsLine(old.start), ""
	if old.node.kind >= List && !e.onlySpace(old.node.start+1, old.end-1) {
		overLines = bytes.IndexByte(e.src[old.node.start:old.end], '\n') >= 0
	}
	if overLines {
		indent = e.indent(old.start)
	}
	return []splice{{old.node.span, st.render(value, overLines, indent)}}
}

func (e jsonEditor) add(p place, index int, entries []entry) []splice {
	st, b := e.styleAt(p), e.brackets(p.Node)
	if p.form == implied {
		return e.addRoot(st.render(&Node{kind: Object, entries: entries}, true, ""))
	}
	// A container that lost its last entry keeps its line ends. So one that has
	// none, and gets old values back, was on one line.
	st.expand = st.expand && slices.ContainsFunc(entries, func(e entry) bool { return e.node.spelling == "" })
	s := b.slot(index, st.style)
	if len(p.key) == 0 && len(p.entries) == 0 && e.onlySpace(p.start+1, b.closer()) {
		// The root's own white space stays whole behind the new lines, so that
		// drop can tell {} from a pair of braces on two lines.
		st.unit = cmp.Or(closingIndent(entries[0].node.spelling), st.unit)
		s = b.lineSlot(p.start+1, st.unit, st.newline)
	}
	return s.fill(st.renderEntries(p.kind, entries, s.ownLine, s.indent))
}

// closingIndent is the indent of a spelling's last line, which for a member of
// the root is the file's unit.
func closingIndent(spelling string) string {
	last := spelling[strings.LastIndexByte(spelling, '\n')+1:]
	return strings.TrimSuffix(last, strings.TrimLeft(last, " \t"))
}

func (e jsonEditor) addRoot(root string) []splice {
	end := len(e.src)
	if end > e.textStart() && e.src[end-1] != '\n' {
		return []splice{put(end, e.newline+root)}
	}
	return []splice{put(end, root+e.newline)}
}

func (e jsonEditor) drop(p place, indexes []int) []splice {
	b := e.brackets(p.Node)
	cuts := b.drop(indexes)
	if len(p.key) == 0 && len(indexes) == len(p.entries) && len(cuts) == 1 {
		if c := &cuts[0]; c.start == p.start+1 && isBreak(e.src[c.end]) && e.onlySpace(c.end, b.closer()) {
			c.end = min(e.nextLine(c.end), b.closer())
		}
	}
	return cuts
}
