package ui

import (
	"context"
	"fmt"

	tea "github.com/charmbracelet/bubbletea"

	"mcptrim/internal/app"
	"mcptrim/internal/catalogdiff"
	"mcptrim/internal/text"
)

// growthScreen shows how a server's tools have changed since it was last reviewed.
type growthScreen struct{ app.SinceReview }

func needsGrowth(m *Model) string {
	return unless(needsRow, func(m *Model) bool { return m.server().Growth() != nil }, "This server has not grown since it was last reviewed.")(m)
}

func (m *Model) openGrowth() tea.Cmd { return m.open(&growthScreen{m.w.SinceReview(m.server())}) }

func (*growthScreen) title() string { return "Growth" }

func (s *growthScreen) keys() []binding {
	return []binding{{keys: "enter", label: "mark as reviewed", help: "Count the server's growth from now on",
		why: needsIdle, do: func(m *Model) tea.Cmd {
			servers, err := m.w.Named(s.Server)
			if err != nil {
				return m.fail(err)
			}
			save := m.w.MarkReviewed(servers...)
			return m.write("Saving", func(context.Context) error { return save() })
		}}}
}

func (s *growthScreen) draw(m *Model, p *page) {
	p.say(strong, fmt.Sprintf("%s: %s → %s since it was reviewed, %s",
		s.Server, text.Bytes(s.OldBytes), text.Bytes(s.NewBytes), m.app.Ago(s.Since)))
	var rows [][]line
	add := func(ink look, word string, tools []catalogdiff.Resize) {
		for _, tool := range tools {
			rows = append(rows, []line{ink.of(word), plain.of(tool.Name), dim.of(text.Bytes(tool.OldBytes) + " →"),
				plain.of(text.Bytes(tool.NewBytes))})
		}
	}
	add(warning, "added", s.Added)
	add(warning, "grown", s.Grown)
	add(good, "shrunk", s.Shrunk)
	add(good, "removed", s.Removed)
	p.gap()
	p.table("llrr", rows)
}
