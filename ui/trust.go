package ui

import (
	tea "github.com/charmbracelet/bubbletea"

	"mcptrim/internal/app"
	"mcptrim/internal/secret"
)

// trustScreen shows what a repository's server would start, and asks for approval.
type trustScreen struct{ consent *app.Consent }

func (m *Model) openTrust() tea.Cmd {
	consent, err := m.w.Consent([]string{m.server().Name}, true)
	if err != nil {
		return m.fail(err)
	}
	return m.open(&trustScreen{consent})
}

func (*trustScreen) title() string { return "Approve a server" }

func (s *trustScreen) keys() []binding {
	return []binding{{keys: "y", label: "approve", help: "Let mcptrim start or contact what is shown", why: needsIdle, do: func(m *Model) tea.Cmd {
		return m.write("Recording the approval", s.consent.Grant)
	}}}
}

func (s *trustScreen) draw(_ *Model, p *page) {
	p.say(plain, "This repository defines a server. To weigh its tools, mcptrim has to do what the definition says.")
	for _, item := range s.consent.Items {
		p.gap()
		p.say(heading, item.Server+"  "+item.File)
		for _, words := range item.Lines() {
			p.hang(blank(2), strong, words)
		}
	}
	p.gap()
	p.say(dim, "Press y only if you trust that. The approval holds in every worktree, and ends when the definition changes. "+
		"Where "+secret.Hidden+" hides a value that could be a secret, the file has it in full.")
}
