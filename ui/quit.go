package ui

import (
	tea "github.com/charmbracelet/bubbletea"
)

func (m *Model) quit() tea.Cmd {
	if len(m.pending) == 0 {
		return tea.Quit
	}
	return m.open(quitScreen{})
}

// quitScreen asks before pending changes are lost.
type quitScreen struct{}
