package ui

import (
	"github.com/charmbracelet/bubbles/cursor"
	"github.com/charmbracelet/bubbles/textinput"
	tea "github.com/charmbracelet/bubbletea"
)

// prompt is a line of input in the place of the footer. Each of its functions may be nil.
type prompt struct {
	label            string
	changed, entered func(value string) tea.Cmd
	cancelled        func() tea.Cmd
	input            textinput.Model
}

func (m *Model) ask(p *prompt, value string) tea.Cmd {
	p.input = textinput.New()
	p.input.Cursor.SetMode(cursor.CursorStatic)
	p.input.KeyMap.Paste.SetEnabled(false)
	p.input.SetValue(value)
	m.prompt = p
	return p.input.Focus()
}

func (m *Model) typed(msg tea.KeyMsg) tea.Cmd {
	p := m.prompt
	defer m.redraw()
	switch before := p.input.Value(); msg.Type {
	case tea.KeyEnter:
		if m.prompt = nil; p.entered != nil {
			return p.entered(before)
		}
	case tea.KeyEsc:
		if m.prompt = nil; p.cancelled != nil {
			return p.cancelled()
		}
	case tea.KeyUp:
		return m.move(-1)
	case tea.KeyDown:
		return m.move(1)
	default:
		if p.input, _ = p.input.Update(msg); p.changed != nil && p.input.Value() != before {
			return p.changed(p.input.Value())
		}
	}
	return nil
}

// draw shows the end of what is typed before the cursor, and as much as fits after it.
func (p *prompt) draw(width int) line {
	label := join(blank(1), heading.of(p.label).cut(width/2), dim.of(" › "))
	value, at := []rune(p.input.Value()+" "), p.input.Position()
	first := max(0, at-width)
	for first < at && plain.of(string(value[first:at+1])).width() > width-label.width() {
		first++
	}
	return join(label, plain.of(string(value[first:at])), badge.of(string(value[at])), plain.of(string(value[at+1:]))).cut(width)
}
