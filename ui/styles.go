package ui

import (
	"io"

	"github.com/charmbracelet/lipgloss"
	"github.com/muesli/termenv"
)

// look is the role of a piece of text.
type look uint8

const (
	plain look = iota
	strong
	dim
	accent
	heading
	good
	warning
	bad
	lit
	saved
	removed
	found
	familyBar
	toolBar
	badge
	looks
)

// styles draws each look, on an ordinary line and on the one under the cursor.
type styles struct{ normal, selected [looks]lipgloss.Style }

// newStyles picks mid-tones that read on a light and on a dark background. Asking the terminal which it has would hold up
// the start on one that does not answer. Without colour, bold and reverse video remain.
func newStyles(profile termenv.Profile) *styles {
	renderer := lipgloss.NewRenderer(io.Discard)
	renderer.SetColorProfile(min(profile, termenv.ANSI))
	colour := func(of256, of16 string) lipgloss.TerminalColor {
		switch profile {
		case termenv.Ascii:
			return lipgloss.NoColor{}
		case termenv.ANSI:
			return lipgloss.Color(of16)
		}
		return lipgloss.Color(of256)
	}
	base, blue, amber := renderer.NewStyle(), colour("32", "4"), colour("166", "3")
	cursor := base.Background(colour("25", "4")).Foreground(colour("231", "15")).Reverse(profile == termenv.Ascii)
	s := &styles{normal: [looks]lipgloss.Style{
		plain: base, strong: base.Bold(true), dim: base.Foreground(colour("244", "8")),
		accent: base.Foreground(blue), heading: base.Foreground(blue).Bold(true),
		good: base.Foreground(colour("29", "2")), warning: base.Foreground(amber), bad: base.Foreground(colour("197", "1")).Bold(true),
		saved: base.Foreground(colour("29", "2")).Bold(true),
		lit:   base.Foreground(colour("35", "2")), removed: base.Foreground(colour("167", "1")),
		familyBar: base.Foreground(colour("37", "6")), toolBar: base.Foreground(colour("104", "5")),
		found: base.Foreground(amber).Bold(true).Underline(true), badge: cursor.Bold(true),
	}}
	for i, style := range s.normal {
		s.selected[i] = cursor.Bold(style.GetBold()).Underline(style.GetUnderline())
	}
	return s
}
