package edit

import (
	"bytes"
	"cmp"
	"slices"
)

// span is a half-open range of bytes in a document.
type span struct{ start, end int }

// splice puts text in the place of a span.
type splice struct {
	span
	text string
}

func put(at int, text string) splice { return splice{span{at, at}, text} }
func cut(start, end int) splice      { return splice{span: span{start, end}} }

// spliced parses the source with the splices made. Cuts may overlap.
func (d *Doc) spliced(splices []splice) (*Doc, error) {
	slices.SortStableFunc(splices, func(a, b splice) int { return cmp.Compare(a.start, b.start) })
	var pieces [][]byte
	checked := make([]span, 0, len(d.checked))
	from, size, next := 0, 0, 0
	for _, s := range append(splices, put(len(d.src), "")) {
		upTo := max(from, s.start)
		for ; next < len(d.checked) && d.checked[next].start < upTo; next++ {
			if c := d.checked[next]; c.start >= from && c.end <= upTo {
				checked = append(checked, span{c.start - from + size, c.end - from + size})
			}
		}
		pieces = append(pieces, d.src[from:upTo], []byte(s.text))
		size += upTo - from + len(s.text)
		from = max(from, s.end)
	}
	return parse(d.format, bytes.Join(pieces, nil), checked)
}

func (d *Doc) text(start, end int) string { return string(d.src[start:end]) }

// byteAt is 0 outside the source.
func (d *Doc) byteAt(at int) byte {
	if at < 0 || at >= len(d.src) {
		return 0
	}
	return d.src[at]
}

func isBlank(c byte) bool { return c == ' ' || c == '\t' }
func isBreak(c byte) bool { return c == '\n' || c == '\r' }

func (d *Doc) skipBlanks(at int) int {
	for isBlank(d.byteAt(at)) {
		at++
	}
	return at
}

func (d *Doc) backBlanks(at int) int {
	for isBlank(d.byteAt(at - 1)) {
		at--
	}
	return at
}

// backBreak steps back over one line end, if one ends at the offset.
func (d *Doc) backBreak(at int) int {
	if d.byteAt(at-1) == '\n' {
		at--
	}
	if d.byteAt(at-1) == '\r' {
		at--
	}
	return at
}

func (d *Doc) lineStart(at int) int {
	return max(bytes.LastIndexByte(d.src[:at], '\n')+1, d.textStart())
}

// lineEnd is the offset of the line's break, or the end of the source.
func (d *Doc) lineEnd(at int) int {
	for at < len(d.src) && !isBreak(d.src[at]) {
		at++
	}
	return at
}

// nextLine is the start of the following line, or the end of the source.
func (d *Doc) nextLine(at int) int {
	if n := bytes.IndexByte(d.src[at:], '\n'); n >= 0 {
		return at + n + 1
	}
	return len(d.src)
}

func (d *Doc) beginsLine(at int) bool { return isBreak(d.byteAt(d.backBlanks(at) - 1)) }

// indent is the white space that opens the line holding the offset.
func (d *Doc) indent(at int) string {
	start := d.lineStart(at)
	return d.text(start, d.skipBlanks(start))
}

// onlySpace reports whether a range holds nothing but blanks and line ends.
func (d *Doc) onlySpace(start, end int) bool {
	return len(bytes.TrimLeft(d.src[start:end], " \t\r\n")) == 0
}

func (d *Doc) isLineComment(at int) bool {
	if d.format == JSON {
		return d.byteAt(at) == '/' && d.byteAt(at+1) == '/'
	}
	return d.byteAt(at) == '#'
}

// skipComment returns the end of the comment that starts at the offset, short
// of any line end, or the offset itself. An unclosed comment is not skipped.
func (d *Doc) skipComment(at int) int {
	if d.isLineComment(at) {
		return d.lineEnd(at)
	}
	if d.format == JSON && d.byteAt(at) == '/' && d.byteAt(at+1) == '*' {
		if n := bytes.Index(d.src[at+2:], []byte("*/")); n >= 0 {
			return at + n + 4
		}
	}
	return at
}

// skipComments returns the end of the comments that follow on the same line,
// or the offset itself if there are none.
func (d *Doc) skipComments(at int) int {
	for {
		start := d.skipBlanks(at)
		end := d.skipComment(start)
		if end == start {
			return at
		}
		at = end
	}
}

// skipTrivia returns the next offset that is neither white space nor comment.
func (d *Doc) skipTrivia(at int) int {
	for {
		at = d.skipBlanks(d.skipComments(at))
		if !isBreak(d.byteAt(at)) {
			return at
		}
		at++
	}
}

// skipComma returns the start of whatever follows an entry in brackets.
func (d *Doc) skipComma(at int) int {
	if at = d.skipTrivia(at); d.byteAt(at) == ',' {
		return d.skipTrivia(at + 1)
	}
	return at
}
