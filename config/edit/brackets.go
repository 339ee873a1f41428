package edit

import "strings"

// brackets edits comma-separated entries between brackets or braces, which
// all three formats have.
//
// A new entry goes either on a line of its own, with the line end before it,
// or right after its neighbour, with the comma before it. Dropping an entry
// takes out the same pieces, so additions come out again in any order.
type brackets struct {
	*Doc
	span
	entries []entry
}

func (d *Doc) brackets(n *Node) brackets {
	if d.format == TOML && n.kind == Object {
		return brackets{d, n.span, n.pairs}
	}
	return brackets{d, n.span, n.children()}
}

// slot is where and how new entries are written.
type slot struct {
	at      int
	ownLine bool
	indent  string // of the line that the entries go on
	before  string // ahead of the first entry
	between string
	after   string
	comma   int // where the entry before needs a comma; 0 for nowhere
}

func (s slot) fill(texts []string) []splice {
	entries := put(s.at, s.before+strings.Join(texts, s.between)+s.after)
	if s.comma > 0 {
		return []splice{put(s.comma, ","), entries}
	}
	return []splice{entries}
}

// style is what an empty container or a single entry cannot show.
type style struct {
	unit          string // one level of indent
	gap           string // after a comma
	expand        bool   // break an empty one-line container over lines
	trailingComma bool
}

func (b brackets) closer() int { return b.end - 1 }

// commaAfter returns the offset of the comma that follows an entry, or -1.
func (b brackets) commaAfter(e entry) int {
	if at := b.skipTrivia(e.end); b.byteAt(at) == ',' {
		return at
	}
	return -1
}

// endOfLine returns the line end if only comments lie before it, or else -1.
func (b brackets) endOfLine(at int) int {
	if at = b.skipBlanks(b.skipComments(at)); isBreak(b.byteAt(at)) {
		return at
	}
	return -1
}

func (b brackets) lineSlot(at int, indent, after string) slot {
	lead := b.newline + indent
	return slot{at: at, ownLine: true, indent: indent, before: lead, between: "," + lead, after: after}
}

func (b brackets) slot(index int, st style) slot {
	entries := b.entries
	if len(entries) == 0 {
		return b.emptySlot(st)
	}
	separator := "," + b.gap(st)
	if index == 0 {
		if eol := b.endOfLine(b.start + 1); eol >= 0 {
			return b.lineSlot(eol, b.indent(entries[0].start), ",")
		}
		return slot{at: b.skipBlanks(b.start + 1), between: separator, after: separator}
	}
	prev := entries[index-1]
	if s, ok := b.slotBelow(prev); ok {
		return s
	}
	at := prev.end
	if end := b.skipComments(at); b.endOfLine(at) < 0 {
		at = end
	}
	return slot{at: at, before: separator, between: separator}
}

// slotBelow returns a slot on the next line, if prev has a line to itself.
func (b brackets) slotBelow(prev entry) (slot, bool) {
	end, after, needsComma := prev.end, "", prev.end
	if comma := b.commaAfter(prev); comma >= 0 {
		if b.endOfLine(prev.end) >= 0 {
			return slot{}, false
		}
		end, after, needsComma = comma+1, ",", 0
	}
	at := b.endOfLine(end)
	if last := b.skipComments(end); b.skipBlanks(last) == b.closer() {
		at = last
	}
	if at < 0 || !b.beginsLine(prev.start) {
		return slot{}, false
	}
	s := b.lineSlot(at, b.indent(prev.start), after)
	s.comma = needsComma
	return s, true
}

func (b brackets) emptySlot(st style) slot {
	open, after := b.start+1, ""
	if st.trailingComma {
		after = ","
	}
	if eol := b.endOfLine(open); eol >= 0 {
		return b.lineSlot(eol, b.indent(b.closer())+st.unit, after)
	}
	if st.expand && open == b.closer() {
		outer := b.indent(b.start)
		return b.lineSlot(open, outer+st.unit, after+b.newline+outer)
	}
	at := b.skipComments(open)
	return slot{at: at, before: b.text(at, b.closer()), between: "," + st.gap}
}

// gap is the white space that this container has after a comma within a line.
func (b brackets) gap(st style) string {
	if entries := b.entries; len(entries) > 1 {
		if from := b.commaAfter(entries[0]) + 1; b.skipBlanks(from) == entries[1].start {
			return b.text(from, entries[1].start)
		}
	}
	return st.gap
}

// drop cuts entries, given in rising order, and keeps every comment.
func (b brackets) drop(indexes []int) []splice {
	entries := b.entries
	gone := make([]bool, len(entries)+1)
	for _, i := range indexes {
		gone[i] = true
	}
	var cuts []splice
	kept := -1
	for i := 0; i < len(entries); i++ {
		if !gone[i] {
			kept = i
			continue
		}
		first, run := i, entries[i]
		for gone[i+1] && b.adjacent(entries[i], entries[i+1]) {
			i++
			run.end = entries[i].end
		}
		// Within a line, the comma before goes, and any comma after serves instead.
		if kept >= 0 && kept == first-1 && !gone[i+1] && !b.beginsLine(run.start) {
			if comma := b.commaAfter(entries[kept]); b.skipBlanks(comma+1) == run.start {
				cuts = append(cuts, cut(comma, run.end))
				continue
			}
		}
		switch comma := b.commaAfter(run); {
		case comma == b.skipBlanks(run.end):
			run.end = comma + 1
		case comma >= 0:
			cuts = append(cuts, cut(comma, comma+1))
		case kept >= 0:
			comma = b.commaAfter(entries[kept])
			cuts = append(cuts, cut(comma, comma+1))
		}
		gapStart := b.start + 1
		if first > 0 {
			gapStart = b.commaAfter(entries[first-1]) + 1
		}
		cuts = append(cuts, b.withSpace(run.span, gapStart))
	}
	return cuts
}

// adjacent reports whether no comment lies between two entries.
func (b brackets) adjacent(first, second entry) bool {
	comma := b.commaAfter(first)
	return b.onlySpace(first.end, comma) && b.onlySpace(comma+1, second.start)
}

// withSpace cuts a span with the white space that belongs to it. gapStart is
// just past the bracket or comma before it.
func (b brackets) withSpace(s span, gapStart int) splice {
	before, after := b.backBlanks(s.start), b.skipBlanks(s.end)
	atEnd, atCloser := isBreak(b.byteAt(after)), after == b.closer()
	switch begins := b.beginsLine(s.start); {
	case begins && atEnd:
		return cut(b.backBreak(before), after)
	case begins && atCloser && !b.endsInLineComment(gapStart, b.backBreak(before)):
		return cut(b.backBreak(before), s.end)
	case !begins && (atEnd || atCloser || b.isLineComment(after)):
		return cut(before, s.end)
	}
	return cut(s.start, after)
}

// endsInLineComment reports whether a range of trivia ends inside a comment
// that would swallow whatever came next.
func (b brackets) endsInLineComment(at, end int) bool {
	for at < end {
		next := b.skipComment(at)
		if next == end {
			return b.isLineComment(at)
		}
		at = max(next, at+1)
	}
	return false
}
