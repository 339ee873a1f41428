package ui

import (
	"slices"

	tea "github.com/charmbracelet/bubbletea"
)

func (m *Model) mouse(msg tea.MouseMsg) tea.Cmd {
	const wheelRows = 3
	if msg.Action != tea.MouseActionPress || m.width < leastWidth || m.height < leastHeight {
		return nil
	}
	m.notice, m.tree.moved = notice{}, true
	switch {
	case msg.Button == tea.MouseButtonWheelUp:
		return m.move(-wheelRows)
	case msg.Button == tea.MouseButtonWheelDown:
		return m.move(wheelRows)
	case msg.Button != tea.MouseButtonLeft:
		return nil
	case msg.Y == m.height-1 && m.prompt == nil:
		return m.press(m.footerButtons(), msg.X)
	case m.top() != nil:
		at := m.top().offset + msg.Y - headerRows
		if i := slices.IndexFunc(m.top().page.items, func(item extent) bool { return item.has(at) }); i >= 0 {
			m.top().cursor = i
		}
		return nil
	case msg.Y == 0:
		return m.press(m.titleBar(), msg.X)
	}
	return m.clickTree(msg.X, msg.Y-headerRows-1)
}

func (m *Model) press(buttons []button, x int) tea.Cmd {
	for _, b := range buttons {
		if x -= b.width(); x < 0 && b.click != nil {
			return b.click(m)
		} else if x < 0 {
			break
		}
	}
	return nil
}

// clickTree selects a row. A click on its mark switches it, and one on its arrow, or a second one anywhere, folds it.
func (m *Model) clickTree(x, y int) tea.Cmd {
	t := &m.tree
	if width, _ := m.panes(); x >= width || y < 0 || y >= m.pageRows() || t.offset+y >= len(t.rows) {
		return nil
	}
	again := t.cursor == t.offset+y
	t.cursor = t.offset + y
	r := m.row()
	switch x -= 1 + r.depth*indentCells; {
	case x == 2 || x == 3:
		return m.act(binding{why: needsSwitch, do: (*Model).switchRow})
	case r.folds() && (again || x == 0 || x == 1):
		return m.fold(!t.unfolded(r.id))
	}
	return nil
}
