package ui

import (
	"context"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"mcptrim/internal/app"
)

// verifyScreen runs the real CLIs against a stand-in model. It asks first where the repository defines hooks.
type verifyScreen struct {
	check  *app.Verification
	step   string
	report *app.VerifyReport
}

func (m *Model) openVerify() tea.Cmd {
	s, request := &verifyScreen{}, app.VerifyRequest{CLI: m.where().CLI, Agent: m.where().Agent}
	m.open(s)
	return start(m, s, "Looking for the CLIs", func(ctx context.Context) (*app.Verification, error) {
		return m.app.PrepareVerify(ctx, request)
	}, func(check *app.Verification, err error) tea.Cmd {
		if s.check = check; err != nil || len(check.Hooks) > 0 {
			return m.failScreen(s, err)
		}
		return s.run(m)
	})
}

func (s *verifyScreen) run(m *Model) tea.Cmd {
	tell := m.teller(s)
	return start(m, s, "Verifying", func(ctx context.Context) (*app.VerifyReport, error) {
		return s.check.Run(ctx, func(step string) { tell(func() { s.step = step }) })
	}, func(report *app.VerifyReport, err error) tea.Cmd {
		s.report = report
		return m.failScreen(s, err)
	})
}

func (*verifyScreen) title() string { return "Verify" }

func (s *verifyScreen) keys() []binding {
	return []binding{{keys: "y", label: "run them", help: "Run the CLIs although the repository defines hooks", do: s.run,
		why: unless(needsResult, func(*Model) bool { return s.report == nil }, "The CLIs have run. Press esc to go back.")}}
}

func (s *verifyScreen) drawBusy(_ *Model, p *page) {
	p.say(plain, "Each installed CLI is started once, in this folder, against a stand-in model on this machine. "+
		"That needs no account and spends nothing.")
	if p.gap(); s.step != "" {
		p.say(strong, s.step+"…")
	}
}

func (s *verifyScreen) draw(_ *Model, p *page) {
	if s.report == nil {
		p.say(strong, "The repository defines hooks or commands that a CLI may run when it starts:")
		for _, hook := range s.check.Hooks {
			p.hang(blank(2), plain, hook)
		}
		p.gap()
		p.say(dim, "Press y only if you trust them.")
		return
	}
	if s.report.OK {
		p.hang(good.of("✓ "), strong, "The requests match what mcptrim shows.")
	} else {
		p.hang(bad.of("! "), strong, "Not every request could be shown to match.")
	}
	table := s.report.Table()
	rows := [][]line{headings(table[0]...)}
	for i, cells := range table[1:] {
		var row []line
		for _, cell := range cells {
			row = append(row, plain.of(cell))
		}
		row[len(row)-1][0].look = either(s.report.CLIs[i].OK, good, bad)
		rows = append(rows, row)
	}
	p.gap()
	p.table("llrrrrl", rows)
	for _, result := range s.report.CLIs {
		for _, finding := range result.Findings() {
			p.gap()
			p.say(plain, finding)
		}
	}
	if p.gap(); len(s.report.NotInstalled) > 0 {
		p.say(dim, "Not on the PATH, so not checked: "+strings.Join(s.report.NotInstalled, ", ")+".")
	}
}
