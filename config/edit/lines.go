package edit

import "strings"

// putLines inserts whole lines at the start of a line. At the end of a file
// that has no final line end, it keeps that so.
func (d *Doc) putLines(at int, lines []string) splice {
	text := strings.Join(lines, d.newline)
	if at > d.textStart() && d.src[at-1] != '\n' {
		return put(at, d.newline+text)
	}
	return put(at, text+d.newline)
}

// wholeLines widens an entry to its lines. If a comment follows it, the
// comment keeps the line.
func (d *Doc) wholeLines(s span) span {
	if after := d.skipBlanks(s.end); d.byteAt(after) == '#' {
		return span{s.start, after}
	}
	return span{d.lineStart(s.start), d.nextLine(s.end)}
}

// cutLines cuts spans of whole lines, given in order. It undoes putLines.
func (d *Doc) cutLines(spans []span) []splice {
	var cuts []splice
	for _, s := range spans {
		if last := len(cuts) - 1; last >= 0 && s.start <= cuts[last].end {
			cuts[last].end = max(cuts[last].end, s.end)
		} else {
			cuts = append(cuts, splice{span: s})
		}
	}
	if last := len(cuts) - 1; last >= 0 && cuts[last].end == len(d.src) && d.byteAt(len(d.src)-1) != '\n' {
		cuts[last].start = d.backBreak(cuts[last].start)
	}
	return cuts
}

func (d *Doc) isBlankLine(start int) bool { return isBreak(d.byteAt(d.skipBlanks(start))) }

// splitLines splits a spelling, so that it takes the line ends of its new file.
func splitLines(text string) []string {
	return strings.Split(strings.ReplaceAll(text, "\r\n", "\n"), "\n")
}
