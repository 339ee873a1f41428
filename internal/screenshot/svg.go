package main

import (
	"bytes"
	"fmt"
	"html"
	"image/color"
	"unicode"

	"github.com/charmbracelet/x/cellbuf"
)

// The size of a cell, and of the margin around the screen, in pixels.
const cellWidth, cellHeight, margin = 9, 20, 16

// strokes are the characters that must join their neighbours, which no font can be trusted to do. Each is rectangles of
// x, y, width and height within its cell.
var strokes = map[rune][][4]int{
	'─': {{0, 10, 9, 1}}, '│': {{4, 0, 1, 20}}, '┬': {{0, 10, 9, 1}, {4, 10, 1, 10}}, '┴': {{0, 10, 9, 1}, {4, 0, 1, 10}},
	'━': {{0, 8, 9, 4}}, '╸': {{0, 8, 5, 4}}, '█': {{0, 0, 9, 20}},
}

type canvas struct {
	bytes.Buffer
	ink string
}

// draw turns a screen with colour codes into a picture.
func draw(screen string, width, height int, light bool) []byte {
	cells := cellbuf.NewBuffer(width, height)
	cellbuf.SetContent(cells, screen)
	c, paper := &canvas{ink: "#d8dee4"}, "#14171c"
	if light {
		c.ink, paper = "#1f2328", "#ffffff"
	}
	fmt.Fprintf(c, `<svg xmlns="http://www.w3.org/2000/svg" width="%[1]d" height="%[2]d" viewBox="0 0 %[1]d %[2]d" font-size="15"`+
		` font-family="'DejaVu Sans Mono',Menlo,Consolas,monospace"><title>The mcptrim app</title><rect width="100%%" height="100%%" rx="8" fill="%s"/>`,
		width*cellWidth+2*margin, height*cellHeight+2*margin, paper)
	for y := range height {
		row := cells.Line(y)
		runs(row, func(a, b *cellbuf.Cell) bool { return a.Style.Bg == b.Style.Bg }, func(x int, run []*cellbuf.Cell) {
			if run[0].Style.Bg != nil {
				c.rect(x, y, [4]int{0, 0, len(run) * cellWidth, cellHeight}, run[0].Style.Bg)
			}
		})
		runs(row, sameWord, func(x int, run []*cellbuf.Cell) { c.word(x, y, run) })
		c.WriteByte('\n')
	}
	c.WriteString("</svg>\n")
	return c.Bytes()
}

// runs calls do for each stretch of a row whose cells belong together.
func runs(row cellbuf.Line, together func(a, b *cellbuf.Cell) bool, do func(x int, run []*cellbuf.Cell)) {
	for x := 0; x < row.Width(); {
		run := []*cellbuf.Cell{row.At(x)}
		for x+len(run) < row.Width() && together(run[0], row.At(x+len(run))) {
			run = append(run, row.At(x+len(run)))
		}
		do(x, run)
		x += len(run)
	}
}

// sameWord keeps every symbol apart, since a font may take it from another font of another width.
func sameWord(a, b *cellbuf.Cell) bool {
	letter := func(r rune) bool { return r > ' ' && r < unicode.MaxASCII }
	oneStroke := a.Rune == b.Rune && len(strokes[a.Rune]) == 1 && strokes[a.Rune][0][2] == cellWidth
	return a.Style.Equal(&b.Style) && (letter(a.Rune) && letter(b.Rune) || oneStroke)
}

func (c *canvas) word(x, y int, run []*cellbuf.Cell) {
	style := run[0].Style
	for _, stroke := range strokes[run[0].Rune] {
		stroke[2] *= len(run)
		c.rect(x, y, stroke, style.Fg)
	}
	if run[0].Rune <= ' ' || strokes[run[0].Rune] != nil {
		return
	}
	fmt.Fprintf(c, `<text x="%d" y="%d" fill="%s"`, margin+x*cellWidth, margin+y*cellHeight+15, c.hex(style.Fg))
	if style.Attrs&cellbuf.BoldAttr != 0 {
		c.WriteString(` font-weight="bold"`)
	}
	c.WriteByte('>')
	for _, cell := range run {
		c.WriteString(html.EscapeString(cell.String()))
	}
	c.WriteString("</text>")
}

func (c *canvas) rect(x, y int, r [4]int, fill color.Color) {
	fmt.Fprintf(c, `<rect x="%d" y="%d" width="%d" height="%d" fill="%s"/>`, margin+x*cellWidth+r[0], margin+y*cellHeight+r[1],
		r[2], r[3], c.hex(fill))
}

func (c *canvas) hex(colour color.Color) string {
	if colour == nil {
		return c.ink
	}
	r, g, b, _ := colour.RGBA()
	return fmt.Sprintf("#%02x%02x%02x", r>>8, g>>8, b>>8)
}
