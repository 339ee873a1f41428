package edit

import (
	"slices"
	"strings"
)

type yamlEditor struct{ *Doc }

// isBelow reports whether a value starts on a line after its key.
func (e yamlEditor) isBelow(n *Node) bool {
	return n.form != implied && n.start < n.end && n.at < n.start && e.beginsLine(n.start)
}

// spelling starts with a line end for a value that is written below its key.
// An item of a comma string carries that string's quotes.
func (e yamlEditor) spelling(n *Node) string {
	if n.parent != nil {
		mark := quoteMark(e.src[n.parent.start])
		return mark + e.text(n.start, n.end) + mark
	}
	if e.isBelow(n) {
		return "\n" + e.text(e.lineStart(n.start), n.end)
	}
	return e.text(n.start, n.end)
}

// style follows the first nested map and list at the top level.
func (e yamlEditor) style() yamlStyle {
	st := yamlStyle{"  ", "  "}
	for _, m := range slices.Backward(e.root.entries) {
		if m.node.form != block {
			continue
		}
		switch unit := strings.TrimPrefix(e.indent(m.node.start), e.indent(m.start)); {
		case unit == "\t":
			return yamlStyle{unit, unit}
		case m.node.kind == List:
			st.listUnit = unit
		default:
			st.unit = unit
		}
	}
	return st
}

func (e yamlEditor) replacer(p place) func(entry, *Node) []splice {
	st := e.style()
	return func(old entry, value *Node) []splice {
		if p.form != block {
			return []splice{{old.node.span, yamlFlow(value)}}
		}
		return e.replace(st, old, value)
	}
}

// replace writes a member of a block map anew. Brackets stay brackets.
func (e yamlEditor) replace(st yamlStyle, old entry, value *Node) []splice {
	text, below := st.value(value, e.indent(old.start))
	if old.node.form == inline && old.node.kind == value.kind && value.spelling == "" && value.kind >= List && !e.isBelow(old.node) {
		text, below = yamlFlow(value), nil
	}
	var splices []splice
	next := e.nextLine(old.end)
	switch {
	case e.isBelow(old.node):
		next = e.lineStart(old.node.start)
		splices = append(splices, splice{span: e.wholeLines(old.node.span)})
	case text != "" && old.node.start < old.end:
		return []splice{{old.node.span, text}}
	default:
		splices = append(splices, cut(e.backBlanks(old.node.start), old.end))
	}
	if text != "" {
		return append(splices, put(old.keyEnd, " "+text))
	}
	if len(below) > 0 {
		return append([]splice{e.putLines(next, below)}, splices...)
	}
	return splices
}

func (e yamlEditor) add(p place, index int, entries []entry) []splice {
	st := e.style()
	switch {
	case p.form == alias:
		return nil
	case p.form == implied:
		return e.addFirst(st.lines(Object, entries, ""))
	case isCommaString(p.Node):
		return e.addToCommas(p, index, entries)
	case p.form == block:
		at := e.lineStart(p.start)
		if index > 0 {
			at = e.nextLine(p.entries[index-1].end)
		}
		return []splice{e.putLines(at, st.lines(p.kind, entries, e.indent(p.start)))}
	case p.end-p.start == len("[]") && e.isBelow(p.Node):
		// An emptied block, as drop leaves it.
		indent := e.indent(p.start)
		if p.kind == List && indent == e.indent(p.at)+" " {
			indent = e.indent(p.at)
		}
		return []splice{{span{e.lineStart(p.start), p.end}, strings.Join(st.lines(p.kind, entries, indent), e.newline)}}
	}
	texts := make([]string, len(entries))
	for i, item := range entries {
		if texts[i] = yamlFlow(item.node); p.kind == Object {
			texts[i] = yamlKey(item.name) + texts[i]
		}
	}
	return e.brackets(p.Node).slot(index, style{unit: st.unit, gap: " "}).fill(texts)
}

// addFirst writes the first keys, and the fences if there are none. Between
// fences that were empty it leaves a blank line, so that drop spares them.
func (e yamlEditor) addFirst(lines []string) []splice {
	switch {
	case e.head.start == 0:
		return []splice{e.putLines(e.textStart(), slices.Concat([]string{fence}, lines, []string{fence}))}
	case e.onlySpace(e.head.start, e.head.end):
		return []splice{e.putLines(e.head.start, append(lines, ""))}
	}
	return []splice{e.putLines(e.head.end, lines)}
}

func (e yamlEditor) drop(p place, indexes []int) []splice {
	switch {
	case p.form == alias:
		return nil
	case p.kind == String:
		return e.dropFromCommas(p, indexes)
	case p.form == inline:
		cuts := e.brackets(p.Node).drop(indexes)
		if c := cuts[0]; e.text(p.start, c.start)+e.text(c.end, p.end) == emptyCommaString {
			return []splice{{p.span, "[ ]"}}
		}
		return cuts
	}
	spans := make([]span, len(indexes))
	for i, index := range indexes {
		spans[i] = e.wholeLines(p.entries[index].span)
	}
	cuts := e.cutLines(spans)
	if len(indexes) < len(p.entries) {
		return cuts
	}
	if len(p.key) == 0 {
		return e.dropLast(cuts)
	}
	// A key with nothing below it is null, which to an agent means every tool.
	// Brackets on a line of their own mean none, and keep the block's indent.
	empty := e.indent(p.start) + yamlFlow(&Node{kind: p.kind})
	if e.indent(p.start) == e.indent(p.at) {
		empty = " " + empty
	}
	return append([]splice{e.putLines(e.lineStart(p.start), []string{empty})}, cuts...)
}

// dropLast undoes addFirst.
func (e yamlEditor) dropLast(cuts []splice) []splice {
	switch c := cuts[0]; {
	case c.span == e.head:
		return []splice{cut(e.textStart(), e.nextLine(e.head.end))}
	case c.start == e.head.start && e.onlySpace(c.end, e.head.end):
		return []splice{cut(c.start, e.nextLine(c.end))}
	}
	return cuts
}
