package ui

import (
	"context"
	"fmt"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"mcptrim/internal/app"
	"mcptrim/scopes"
)

// slimScreen shows what each level of slimming saves on one server, and stages one.
type slimScreen struct {
	server, cliTitle string
	levels           []app.SlimLevel
}

func needsSlimmable(m *Model) string {
	return all(
		unless(needsSwitch, func(m *Model) bool { return m.server().Catalog != nil }, "Only a server whose tools are known can be slimmed."),
		unless(needsSwitch, func(m *Model) bool { return !m.server().Remote() }, "The gate can slim only a server that is started by a command."),
		unless(needsSwitch, func(m *Model) bool { return m.scope != scopes.Agent }, "Slimming holds for every agent. Press s for another scope."),
	)(m)
}

func (m *Model) openSlim() tea.Cmd {
	s, cli, pending := &slimScreen{server: m.server().Name, cliTitle: m.cli.Title}, m.cli.Name, m.pending
	m.open(s)
	return start(m, s, "Slimming the definitions", func(ctx context.Context) ([]app.SlimLevel, error) {
		return m.app.SlimLevelsOf(ctx, s.server, cli, pending)
	}, func(levels []app.SlimLevel, err error) tea.Cmd {
		s.levels = levels
		m.frameOf(s).cursor = slices.IndexFunc(levels, func(level app.SlimLevel) bool { return level.Current })
		return m.failScreen(s, err)
	})
}

func (*slimScreen) title() string { return "Slim" }

func (s *slimScreen) keys() []binding {
	return []binding{{keys: "enter space", label: "stage this level", help: "Make the level under the cursor pending",
		why: needsResult, do: func(m *Model) tea.Cmd {
			level := s.levels[m.chosen()].Level
			m.back()
			return m.stage(m.w.StageLevel(m.pending, level, s.server, m.where()))
		}}}
}

func (s *slimScreen) draw(_ *Model, p *page) {
	keeps := map[scopes.State]string{
		scopes.Full: "as the server lists them", scopes.Lossless: "without what says nothing",
		scopes.Brief: "three sentences a tool", scopes.Terse: "one sentence a tool",
	}
	p.say(strong, fmt.Sprintf("Serve %s with shorter definitions, and every tool kept", s.server))
	p.gap()
	rows, full := [][]line{headings("level", "definitions", "every request", "on demand", "")}, s.levels[0]
	for _, level := range s.levels {
		every := change(full.EveryRequest.Tokens, level.EveryRequest.Tokens)
		row := []line{strong.of(string(level.Level)), plain.of(keeps[level.Level]), every, nil, nil}
		if full.OnDemand.Tokens > 0 {
			row[3] = change(full.OnDemand.Tokens, level.OnDemand.Tokens)
		}
		if level.Current {
			row[4] = accent.of("now")
		}
		rows = append(rows, row)
	}
	p.choices("llrrl", rows)
	p.gap()
	p.say(dim, "Tokens as "+s.cliTitle+" sends them. At brief and terse the gate adds one tool, counted here, that returns the removed text. "+
		"The effect on a model's accuracy is not measured.")
}
