package ui

import (
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"mcptrim/internal/app"
	"mcptrim/internal/text"
)

// outcomeScreen says what an apply did.
type outcomeScreen struct{ plan *app.Plan }

func (*outcomeScreen) title() string { return "Applied" }

func (*outcomeScreen) keys() []binding {
	return []binding{
		{keys: "enter", label: "done", help: "Go back to the tree", do: (*Model).back},
		{keys: "v", label: "verify", help: "Run the real CLIs against a stand-in model, and compare", why: needsInstalled, do: (*Model).openVerify},
		{keys: "u", label: "undo", help: "Review taking back the last apply", do: func(m *Model) tea.Cmd { return m.reviewPlan(m.app.PlanUndo) }},
		{keys: "q", help: "Quit", do: func(m *Model) tea.Cmd { m.back(); return m.quit() }},
	}
}

func (s *outcomeScreen) draw(m *Model, p *page) {
	p.hang(good.of("✓ "), strong, "Done: "+s.plan.Title+".")
	m.drawSavings(p, s.plan)
	if s.plan.Reminder != "" {
		p.gap()
		p.say(warning, s.plan.Reminder)
	}
	if restarts := s.plan.Restarts(); len(restarts) > 0 {
		p.gap()
		p.say(warning, "Restart "+strings.Join(restarts, ", ")+" to see it.")
	}
	m.drawCaveats(p, s.plan)
	if p.gap(); needsInstalled(m) == "" {
		p.say(plain, "Press v to verify: that runs your CLIs against a stand-in model, and checks what they send.")
	}
	p.section("Changed " + text.Plural(len(s.plan.Paths()), "file"))
	for _, path := range s.plan.Paths() {
		p.say(dim, m.app.Host.Tilde(path))
	}
}
