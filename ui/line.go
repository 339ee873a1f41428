package ui

import (
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"mcptrim/internal/text"
)

// span is text in one look. All that reaches the screen is made by look.of, so no name can carry an escape code there.
type span struct {
	text string
	look look
}

// line is one row of cells, or a piece of one.
type line []span

func (l look) of(s string) line { return line{{text.Line(s), l}} }

func (l look) f(format string, args ...any) line { return l.of(fmt.Sprintf(format, args...)) }

func join(pieces ...line) line { return slices.Concat(pieces...) }

func blank(width int) line { return line{{text: strings.Repeat(" ", max(0, width))}} }

func (l line) width() int {
	total := 0
	for _, s := range l {
		total += ansi.StringWidth(s.text)
	}
	return total
}

// cut shortens a line to a width, with an ellipsis.
func (l line) cut(width int) line {
	if l.width() <= width {
		return l
	}
	var kept line
	for _, s := range l {
		cells := ansi.StringWidth(s.text)
		if cells >= width && width > 0 {
			return append(kept, span{ansi.Truncate(s.text, width-1, "") + "…", s.look})
		} else if width <= 0 {
			break
		}
		kept, width = append(kept, s), width-cells
	}
	return kept
}

// left and right make a line exactly a width, with its text on that side.
func (l line) left(width int) line {
	l = l.cut(width)
	return join(l, blank(width-l.width()))
}

func (l line) right(width int) line {
	l = l.cut(width)
	return join(blank(width-l.width()), l)
}

// spread puts one piece at each end of a width. The left one gives way.
func spread(left, right line, width int) line {
	right = right.cut(width)
	return join(left.left(width-right.width()), right)
}

// rule is a horizontal line with a title in it.
func rule(title line, width int) line {
	if title.width() > 0 {
		title = join(dim.of("─ "), title.cut(width-4), blank(1))
	}
	return join(title, dim.of(strings.Repeat("─", max(0, width-title.width()))))
}

// gauge draws a whole of some cells, solid as far as part goes.
func gauge(part, whole, cells int, solid look) line {
	filled := 0
	if part > 0 && whole > 0 {
		filled = max(1, (min(part, whole)*cells+whole/2)/whole)
	}
	return join(solid.of(strings.Repeat("━", filled)), dim.of(strings.Repeat("─", max(0, cells-filled))))
}

func (s *styles) render(l line, selected bool) string {
	var out strings.Builder
	for _, piece := range l {
		switch {
		case piece.text == "":
		case selected:
			out.WriteString(s.selected[piece.look].Render(piece.text))
		case piece.look == plain:
			out.WriteString(piece.text)
		default:
			out.WriteString(s.normal[piece.look].Render(piece.text))
		}
	}
	return out.String()
}
