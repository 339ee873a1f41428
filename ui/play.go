package ui

import (
	"context"
	"io"
	"strings"

	"github.com/charmbracelet/bubbles/spinner"
	tea "github.com/charmbracelet/bubbletea"
	"github.com/muesli/termenv"

	"mcptrim/internal/app"
)

// Play runs the app without a terminal, presses keys as a patient user would, and returns the last screen in 256 colours.
// Keys are separated by spaces, and a word that names no key is typed.
func Play(ctx context.Context, a *app.App, width, height int, keys string) string {
	p := newPlayer(newModel(ctx, a, termenv.ANSI256), width, height)
	defer p.stop()
	p.settle()
	p.play(keys)
	return p.View()
}

// player stands in for Bubble Tea's loop.
type player struct {
	*Model
	messages chan tea.Msg
	quitting bool
}

func newPlayer(m *Model, width, height int) *player {
	p := &player{Model: m, messages: make(chan tea.Msg)}
	m.terminal, m.send = io.Discard, func(msg tea.Msg) {
		select {
		case p.messages <- msg:
		case <-m.ctx.Done():
		}
	}
	p.run(m.Init())
	p.take(tea.WindowSizeMsg{Width: width, Height: height})
	return p
}

func (p *player) run(cmd tea.Cmd) {
	if cmd != nil {
		go func() { p.send(cmd()) }()
	}
}

func (p *player) take(msg tea.Msg) {
	switch msg := msg.(type) {
	case nil, spinner.TickMsg:
	case tea.QuitMsg:
		p.quitting = true
	case tea.BatchMsg:
		for _, cmd := range msg {
			p.run(cmd)
		}
	default:
		_, cmd := p.Update(msg)
		p.run(cmd)
	}
}

// until takes in messages for as long as a condition does not hold.
func (p *player) until(done func() bool) {
	for !done() {
		select {
		case msg := <-p.messages:
			p.take(msg)
		case <-p.ctx.Done():
			return
		}
	}
}

func (p *player) settle() { p.until(func() bool { return len(p.tasks) == 0 }) }

func (p *player) play(keys string) {
	for name := range strings.FieldsSeq(keys) {
		p.take(keyNamed(name))
		p.settle()
	}
}

func keyNamed(name string) tea.KeyMsg {
	if name == "space" {
		return tea.KeyMsg{Type: tea.KeySpace, Runes: []rune{' '}}
	}
	for kind := tea.KeyF20; kind <= tea.KeyBackspace; kind++ {
		if kind != tea.KeyRunes && kind.String() == name {
			return tea.KeyMsg{Type: kind}
		}
	}
	return tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune(name)}
}
