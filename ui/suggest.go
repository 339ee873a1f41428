package ui

import (
	"context"

	tea "github.com/charmbracelet/bubbletea"

	"mcptrim/internal/app"
	"mcptrim/internal/suggest"
)

// suggestScreen ranks what the transcripts say could go. Its keys only stage.
type suggestScreen struct{ plan *suggest.Plan }

func (m *Model) openSuggestions() tea.Cmd {
	s := &suggestScreen{}
	m.open(s)
	return start(m, s, "Reading the transcripts", func(ctx context.Context) (*suggest.Plan, error) {
		return m.app.Suggest(ctx, app.Period{Days: app.DefaultDays})
	}, func(plan *suggest.Plan, err error) tea.Cmd {
		s.plan = plan
		return m.failScreen(s, err)
	})
}

func (*suggestScreen) title() string { return "Suggestions" }

func (s *suggestScreen) keys() []binding {
	return []binding{
		{keys: "space", label: "stage", help: "Make the suggestion pending, or take it out again", do: s.toggle,
			why: unless(needsResult, func(*Model) bool { return len(s.plan.Suggestions) > 0 }, "There is nothing to stage.")},
		{keys: "enter", label: "review", help: "Review the pending changes", do: (*Model).reviewPending,
			why: unless(needsIdle, func(m *Model) bool { return len(m.pending) > 0 }, "Nothing is pending. Press space to stage a suggestion.")},
	}
}

func (s *suggestScreen) toggle(m *Model) tea.Cmd {
	edits := app.EditsFor(s.plan.Suggestions[m.chosen()])
	if m.w.Staged(m.pending, edits) {
		return m.stage(app.Unstage(m.pending, edits), nil)
	}
	return m.stage(m.w.Stage(m.pending, edits...), nil)
}

func (s *suggestScreen) draw(m *Model, p *page) {
	if len(s.plan.Suggestions) == 0 {
		p.say(strong, "There is nothing to suggest.")
	}
	if s.plan.Note != "" {
		p.say(dim, s.plan.Note)
	}
	for _, suggestion := range s.plan.Suggestions {
		box := dim.of("[ ] ")
		if m.w.Staged(m.pending, app.EditsFor(suggestion)) {
			box = warning.of("[*] ")
		}
		p.gap()
		p.item(func() {
			p.hang(box, strong, sentence(suggestion.Action))
			p.hang(blank(4), plain, sentence(suggestion.Evidence+"; "+suggestion.Effect))
			p.hang(blank(4), dim, sentence(suggestion.Total()))
		})
	}
}
