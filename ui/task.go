package ui

import (
	"context"

	tea "github.com/charmbracelet/bubbletea"
)

// task is work that runs beside the screen. A slot, which may be any comparable value, holds one at a time.
type task struct {
	id     int
	label  string
	cancel context.CancelFunc
}

// taskMsg brings a task's result, or news of its progress, back to Update. It is dropped if the slot has moved on.
type taskMsg struct {
	slot any
	id   int
	done bool
	take func() tea.Cmd
}

// start runs work off the screen's goroutine, in place of whatever the slot holds, and then calls done in Update.
// work must not touch the model or its workspace. With a screen as the slot, closing the screen cancels the work.
func start[T any](m *Model, slot any, label string, work func(context.Context) (T, error), done func(T, error) tea.Cmd) tea.Cmd {
	m.cancel(slot)
	ctx, cancel := context.WithCancel(m.ctx)
	m.lastID++
	id := m.lastID
	m.tasks[slot] = task{id, label, cancel}
	return func() tea.Msg {
		m.working.RLock()
		defer m.working.RUnlock()
		if ctx.Err() != nil {
			return nil
		}
		result, err := work(ctx)
		return taskMsg{slot, id, true, func() tea.Cmd { return done(result, err) }}
	}
}

// teller returns a function with which the next task that is started has news taken in by Update.
func (m *Model) teller(slot any) func(news func()) {
	id := m.lastID + 1
	return func(news func()) { m.send(taskMsg{slot, id, false, func() tea.Cmd { news(); return nil }}) }
}

func (m *Model) finish(msg taskMsg) tea.Cmd {
	if m.tasks[msg.slot].id != msg.id {
		return nil
	}
	if msg.done {
		m.cancel(msg.slot)
	}
	return msg.take()
}

func (m *Model) busy(slot any) bool { return m.tasks[slot].id != 0 }

func (m *Model) cancel(slot any) {
	if m.busy(slot) {
		m.tasks[slot].cancel()
		delete(m.tasks, slot)
	}
}

// stop cancels every task and waits until their servers have ended and their files are whole.
func (m *Model) stop() {
	m.cancelAll()
	m.working.Lock()
	defer m.working.Unlock()
	clear(m.tasks)
}
