package edit

import (
	"cmp"
	"slices"
	"strings"
)

type tomlEditor struct{ *Doc }

func (e entry) isHeader() bool { return e.node.form == header }

// within returns a test for the statements that belong to any of the entries.
func within(entries ...entry) func(entry) bool {
	owners := make(map[*Node]bool, len(entries))
	for _, e := range entries {
		owners[e.node] = true
	}
	return func(e entry) bool {
		n := e.node
		for n != nil && !owners[n] {
			n = n.parent
		}
		return n != nil
	}
}

func lastIndex(entries []entry, match func(entry) bool) int {
	i := len(entries) - 1
	for i >= 0 && !match(entries[i]) {
		i--
	}
	return i
}

// host returns the section or inline table that holds a table's pairs, and
// the dotted key from there to the table.
func (p place) host() (*Node, Key) {
	n, from := p.Node, len(p.key)
	for n.form == dotted {
		n, from = n.parent, from-1
	}
	return n, p.key[from:]
}

// spelling gives a table that is spread over lines as its statements, without
// the comments, which stay in the file when it is deleted.
func (e tomlEditor) spelling(n *Node) string {
	if n.form == inline {
		return e.text(n.start, n.end)
	}
	var b strings.Builder
	inside, end := within(entry{node: n}), -1
	for _, s := range e.statements {
		if !inside(s) {
			continue
		}
		if end >= 0 && e.onlySpace(end, s.start) {
			b.Write(e.src[end:s.start])
		} else if end >= 0 {
			b.WriteString(e.newline + e.indent(s.start))
		}
		b.Write(e.src[s.start:s.end])
		end = s.end
	}
	return b.String()
}

// styleOf follows a pair, or with none the file's last.
func (e tomlEditor) styleOf(pairs []entry, index int) tomlStyle {
	st := tomlStyle{equals: " = ", unit: e.listUnit(), newline: e.newline}
	if len(pairs) == 0 {
		pairs, index = e.statements, lastIndex(e.statements, func(s entry) bool { return !s.isHeader() })
		if index < 0 {
			return st
		}
	}
	pair := pairs[max(index, 0)]
	if equals := e.text(pair.keyEnd, pair.node.start); len(equals) <= len(st.equals) {
		st.equals = equals
	}
	if e.beginsLine(pair.start) {
		st.indent = e.indent(pair.start)
	}
	return st
}

// listUnit is the indent of the first list that the file spreads over lines.
func (e tomlEditor) listUnit() string {
	for _, s := range e.statements {
		if items := s.node.entries; s.node.kind == List && len(items) > 0 && e.beginsLine(items[0].start) {
			return cmp.Or(strings.TrimPrefix(e.indent(items[0].start), e.indent(s.start)), "  ")
		}
	}
	return "  "
}

func (e tomlEditor) replacer(p place) func(entry, *Node) []splice {
	host, _ := p.host()
	write := tomlInline
	if host.form != inline {
		write = e.styleOf(host.pairs, 0).value
	}
	return func(old entry, value *Node) []splice { return []splice{{old.node.span, write(value)}} }
}

func (e tomlEditor) add(p place, index int, entries []entry) []splice {
	host, prefix := p.host()
	if p.kind == List && p.form == inline {
		texts := tomlItems(entries)
		long := len(strings.Join(texts, ", ")) > lineWidth && e.beginsLine(p.at)
		fresh := slices.ContainsFunc(entries, func(e entry) bool { return e.node.spelling == "" })
		return e.brackets(p.Node).slot(index, style{unit: e.listUnit(), gap: " ", expand: long && fresh, trailingComma: true}).fill(texts)
	}
	after := lastIndex(host.pairs, within(p.entries[:index]...))
	if after < 0 && p.form == dotted {
		after = slices.IndexFunc(host.pairs, within(entry{node: p.Node})) - 1
	}
	st := e.styleOf(host.pairs, after)
	if host.form == inline {
		texts := make([]string, len(entries))
		for i, m := range entries {
			texts[i] = prefix.Child(m.name).String() + st.equals + tomlInline(m.node)
		}
		return e.brackets(host).slot(after+1, style{unit: st.unit, gap: " "}).fill(texts)
	}

	var pairs, sections []string
	usual := p.tableForm()
	for _, m := range entries {
		switch {
		case p.form == tables:
			sections = append(sections, st.sections(p.key, m.node, true)...)
		case spelledForm(m.node) == header, usual == header && isSection(m.node):
			sections = append(sections, st.sections(p.key.Child(m.name), m.node, false)...)
		default:
			pairs = append(pairs, st.pairs(prefix.Child(m.name), m.node, usual == dotted)...)
		}
	}
	if len(pairs) > 0 && p.form == implied {
		// The header goes after its sub-tables, which is how drop knows to take
		// it away again.
		sections = slices.Concat([]string{"", "[" + p.key.String() + "]"}, pairs, sections)
		pairs, index = nil, len(p.entries)
	}
	var splices []splice
	if len(pairs) > 0 {
		splices = append(splices, e.putLines(e.pairsPlace(host, after), pairs))
	}
	if len(sections) > 0 {
		at := e.sectionsPlace(p, index)
		if at == e.textStart() && len(pairs) == 0 || len(e.statements) > 0 && at <= e.statements[0].start {
			// Nothing comes before, so the blank line goes after.
			if sections = sections[1:]; at < len(e.src) {
				sections = append(sections, "")
			}
		}
		splices = append(splices, e.putLines(at, sections))
	}
	return splices
}

// tableForm is the form that a table's own tables are written in.
func (p place) tableForm() form {
	last := lastIndex(p.entries, func(e entry) bool { return e.node.kind == Object })
	switch {
	case len(p.key) == 0:
		return header
	case last >= 0 && p.entries[last].node.form != implied:
		return p.entries[last].node.form
	case p.form == dotted:
		return dotted
	}
	return header
}

// pairsPlace is the line after a section's pair; -1 stands for its header.
func (e tomlEditor) pairsPlace(host *Node, after int) int {
	switch {
	case after >= 0:
		return e.nextLine(host.pairs[after].end)
	case len(host.pairs) > 0 && host == e.root:
		return e.lineStart(host.pairs[0].start)
	case host == e.root:
		return e.pastComments(e.textStart())
	}
	return e.nextLine(host.end)
}

// sectionsPlace is the end of the section that a table's new member follows.
func (e tomlEditor) sectionsPlace(p place, index int) int {
	last := lastIndex(e.statements, within(entry{node: p.Node}))
	if index < len(p.entries) {
		last = lastIndex(e.statements, within(p.entries[:index]...))
		next := slices.IndexFunc(e.statements, within(p.entries[index:]...))
		if last < 0 || p.entries[index-1].node.form == inline {
			last = max(last, next-1)
		}
	}
	for last+1 < len(e.statements) && !e.statements[last+1].isHeader() {
		last++
	}
	switch {
	case last >= 0:
		return e.pastComments(e.nextLine(e.statements[last].end))
	case len(e.statements) > 0:
		return e.textStart()
	}
	return len(e.src)
}

// pastComments steps over comment lines, unless they introduce a header.
func (e tomlEditor) pastComments(at int) int {
	end := at
	for e.byteAt(e.skipBlanks(end)) == '#' {
		end = e.nextLine(end)
	}
	if e.byteAt(e.skipBlanks(end)) == '[' {
		return at
	}
	return end
}

func (e tomlEditor) drop(p place, indexes []int) []splice {
	if p.kind == List && p.form == inline {
		return e.brackets(p.Node).drop(indexes)
	}
	gone := make([]entry, len(indexes))
	for i, index := range indexes {
		gone[i] = p.entries[index]
	}
	isGone := within(gone...)
	if host, _ := p.host(); host.form == inline {
		var pairs []int
		for i, pair := range host.pairs {
			if isGone(pair) {
				pairs = append(pairs, i)
			}
		}
		return e.brackets(host).drop(pairs)
	}
	return e.dropStatements(func(s entry) bool { return isGone(s) || s.node == p.Node && e.isSpareHeader(p, isGone) })
}

// isSpareHeader reports whether a table's header follows a sub-table that
// stays, and is losing its last pair.
func (e tomlEditor) isSpareHeader(p place, isGone func(entry) bool) bool {
	stays := func(s entry) bool { return !isGone(s) }
	return len(p.pairs) > 0 && !slices.ContainsFunc(p.pairs, stays) &&
		slices.ContainsFunc(p.entries, func(m entry) bool { return stays(m) && m.node.at < p.start })
}

func (e tomlEditor) dropStatements(isGone func(entry) bool) []splice {
	var spans []span
	firstHeader := slices.IndexFunc(e.statements, entry.isHeader)
	blankAfter := -1 // the span that takes the blank line after it, having none before
	for i, s := range e.statements {
		if !isGone(s) {
			continue
		}
		lines, last := e.wholeLines(s.span), len(spans)-1
		joins := last >= 0 && e.onlySpace(spans[last].end, s.start)
		if joins && (!s.isHeader() || blankAfter == last) {
			spans[last].end = lines.end
			continue
		}
		if s.isHeader() && lines.end == e.nextLine(s.end) {
			if above := e.lineStart(max(lines.start-1, 0)); above < lines.start && e.isBlankLine(above) {
				lines.start = above
			} else if i == firstHeader {
				blankAfter = len(spans)
			}
		}
		spans = append(spans, lines)
	}
	if blankAfter >= 0 && e.isBlankLine(spans[blankAfter].end) {
		spans[blankAfter].end = e.nextLine(spans[blankAfter].end)
	}
	return e.cutLines(spans)
}
