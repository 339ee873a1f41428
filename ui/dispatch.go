package ui

import (
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"
)

// bindings returns those that are in force, the first of a key winning.
func (m *Model) bindings() []binding {
	if f := m.top(); f != nil {
		return slices.Concat(f.keys(), screenKeys().bindings)
	}
	var bindings []binding
	for _, g := range treeKeys() {
		bindings = append(bindings, g.bindings...)
	}
	return bindings
}

// keys takes in a key message, which holds several keys when they come faster than they are read.
func (m *Model) keys(msg tea.KeyMsg) tea.Cmd {
	if msg.Type == tea.KeyCtrlC {
		return tea.Quit
	}
	if msg.Type == tea.KeyCtrlZ {
		return tea.Suspend
	}
	if msg.Alt && m.prompt == nil {
		msg.Alt = false
		return tea.Batch(m.key(tea.KeyMsg{Type: tea.KeyEsc}), m.keys(msg))
	}
	if msg.Type != tea.KeyRunes || msg.Paste || m.prompt != nil {
		return m.key(msg)
	}
	var cmds []tea.Cmd
	for _, r := range msg.Runes {
		cmds = append(cmds, m.key(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune{r}}))
		m.layOut()
	}
	return tea.Batch(cmds...)
}

func (m *Model) key(msg tea.KeyMsg) tea.Cmd {
	m.notice, m.tree.moved = notice{}, true
	if m.prompt != nil {
		return m.typed(msg)
	}
	if f := m.top(); msg.Paste && f != nil {
		if login, ok := f.screen.(*loginScreen); ok && m.busy(login) {
			return tea.Batch(login.askAddress(m), m.typed(msg))
		}
	}
	name := strings.Replace(msg.String(), " ", "space", 1)
	has := func(b binding) bool { return slices.Contains(strings.Fields(b.keys), name) }
	if bindings := m.bindings(); slices.ContainsFunc(bindings, has) {
		return m.act(bindings[slices.IndexFunc(bindings, has)])
	}
	if moves := movementKeys().bindings; slices.ContainsFunc(moves, has) {
		return moves[slices.IndexFunc(moves, has)].do(m)
	}
	return nil
}

func (m *Model) act(b binding) tea.Cmd {
	if why := b.unavailable(m); why != "" {
		return m.tell(warning, why)
	}
	defer m.redraw()
	return b.do(m)
}
