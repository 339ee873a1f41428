package ui

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

	"mcptrim/internal/text"
)

// page is what a screen or a pane draws: lines, some runs of which are items that the cursor can rest on.
type page struct {
	width int
	lines []line
	items []extent
	// edgeToEdge is the lines that have no margin.
	edgeToEdge extent
}

// extent is the lines from first up to, and not including, end.
type extent struct{ first, end int }

func (e extent) has(at int) bool { return e.first <= at && at < e.end }

func (p *page) add(pieces ...line) { p.lines = append(p.lines, join(pieces...)) }

// gap leaves one empty line, unless the page starts or has one there.
func (p *page) gap() {
	if len(p.lines) > 0 && len(p.lines[len(p.lines)-1]) > 0 {
		p.add()
	}
}

func (p *page) section(title string) {
	p.gap()
	p.add(heading.of(title))
}

// say adds wrapped text.
func (p *page) say(l look, words string) { p.hang(nil, l, words) }

// hang adds wrapped text that starts after a label and stays clear of it.
func (p *page) hang(label line, l look, words string) {
	indent := label.width()
	words = strings.ReplaceAll(text.Block(strings.TrimSpace(words)), "\t", "  ")
	room := max(p.width-indent, 1)
	if len(words) <= room && !strings.Contains(words, "\n") {
		p.add(label, l.of(words))
		return
	}
	// Wrap can leave a line too long, as where a hyphen falls on the edge, and no text may be lost to that.
	for row := range strings.SplitSeq(ansi.Hardwrap(ansi.Wrap(words, room, ""), room, true), "\n") {
		p.add(label, l.of(row))
		label = blank(indent)
	}
}

// item makes what draw adds one stop for the cursor.
func (p *page) item(draw func()) {
	first := len(p.lines)
	draw()
	p.items = append(p.items, extent{first, len(p.lines)})
}

// table adds rows in columns. align has one letter a column, l or r.
func (p *page) table(align string, rows [][]line) {
	p.lines = append(p.lines, p.columns(align, rows)...)
}

// choices is table for a heading and rows that are items.
func (p *page) choices(align string, rows [][]line) {
	lines := p.columns(align, rows)
	p.add(lines[0])
	for _, l := range lines[1:] {
		p.item(func() { p.add(l) })
	}
}

// columns lines rows up. Where they are too wide for the page, the widest column gives way.
func (p *page) columns(align string, rows [][]line) []line {
	const between = 2
	widths, total := make([]int, len(align)), -between
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = min(max(widths[i], cell.width()), p.width)
		}
	}
	for _, width := range widths {
		total += width + between
	}
	for ; total > p.width; total-- {
		widest := 0
		for i, width := range widths {
			if width >= widths[widest] {
				widest = i
			}
		}
		widths[widest]--
	}
	lines := make([]line, len(rows))
	for n, row := range rows {
		for i, cell := range row {
			if i > 0 {
				lines[n] = append(lines[n], blank(between)...)
			}
			if align[i] == 'r' {
				lines[n] = append(lines[n], cell.right(widths[i])...)
			} else {
				lines[n] = append(lines[n], cell.left(widths[i])...)
			}
		}
	}
	return lines
}

// headings makes the first row of a table.
func headings(titles ...string) []line {
	row := make([]line, len(titles))
	for i, title := range titles {
		row[i] = dim.of(title)
	}
	return row
}

// sentence gives a message a capital and a full stop.
func sentence(message string) string {
	message = strings.TrimSuffix(strings.TrimSpace(message), ".")
	if message != "" && message[0] >= 'a' && message[0] <= 'z' {
		message = strings.ToUpper(message[:1]) + message[1:]
	}
	return message + "."
}

// flush adds text that runs from edge to edge of the terminal, so that selecting it takes in no margin.
func (p *page) flush(l look, words string, width int) {
	first := len(p.lines)
	for row := range strings.SplitSeq(ansi.Hardwrap(text.Line(words), max(width, 1), true), "\n") {
		p.add(l.of(row))
	}
	p.edgeToEdge = extent{first, len(p.lines)}
}

// excerpt is say for a text that may be long. With most above 0, it takes no more lines than that.
func (p *page) excerpt(l look, words string, most int) {
	first := len(p.lines)
	if most > 0 {
		const bytesPerCell = 8
		words = strings.Join(strings.Fields(strings.ToValidUTF8(words[:min(len(words), (most+1)*p.width*bytesPerCell)], "")), " ")
	}
	if p.say(l, words); most > 0 && len(p.lines) > first+most {
		p.lines = p.lines[:first+most]
		p.lines[first+most-1] = join(p.lines[first+most-1], l.of("…"))
	}
}

// either returns yes if a condition holds, and else no.
func either[T any](holds bool, yes, no T) T {
	if holds {
		return yes
	}
	return no
}
