package ui

import (
	"context"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"mcptrim/internal/app"
	"mcptrim/scopes"
)

// scopeScreen shows one row's state at every scope and for every agent.
type scopeScreen struct {
	name      string
	level     scopes.Level
	selection app.Selection
	clis      []*app.CLI
	reaches   []app.Reach
}

func (m *Model) openScopes() tea.Cmd {
	s := &scopeScreen{name: m.row().path(), level: m.row().Level(), selection: m.w.Selection(m.row().Part)}
	m.open(s)
	pending := m.pending
	return start(m, s, "Reading every scope", func(ctx context.Context) (read scopeScreen, err error) {
		read.clis, read.reaches, err = m.app.Reaches(ctx, s.selection, pending)
		return read, err
	}, func(read scopeScreen, err error) tea.Cmd {
		s.clis, s.reaches = read.clis, read.reaches
		m.frameOf(s).cursor = slices.IndexFunc(s.reaches, func(reach app.Reach) bool {
			return reach.Where.Scope == m.scope && reach.Where.Agent == m.where().Agent
		})
		return m.failScreen(s, err)
	})
}

func (*scopeScreen) title() string { return "Scopes" }

func (s *scopeScreen) keys() []binding {
	return []binding{{keys: "enter space", label: "work at this scope", help: "Go back to the tree, at the scope under the cursor",
		why: all(needsResult, needsServers), do: func(m *Model) tea.Cmd {
			where := s.reaches[m.chosen()].Where
			if m.back(); where.Agent != "" && slices.Contains(m.w.Agents(), where.Agent) {
				return m.setReach(scopes.Agent, where.Agent)
			}
			return m.setScope(where.Scope)
		}}}
}

func (s *scopeScreen) draw(m *Model, p *page) {
	p.say(strong, s.name)
	p.gap()
	rows := [][]line{headings("scope", "rule")}
	for _, cli := range s.clis {
		const roomyCells = 24
		if len(s.clis)*roomyCells > p.width {
			rows[0] = append(rows[0], dim.of(cli.Name))
		} else {
			rows[0] = append(rows[0], dim.of(cli.Title))
		}
	}
	for _, reach := range s.reaches {
		var set []string
		for _, rule := range reach.Set {
			if set = append(set, string(rule.State)); rule.Level() < s.level {
				set[len(set)-1] += [...]string{" (server)", " (family)"}[rule.Level()]
			}
			if rule.CLI != "" {
				set[len(set)-1] += " in " + rule.CLI
			}
		}
		row := []line{join(plain.of(scopeTitle(reach.Where.Scope)), strong.of(strings.TrimRight(" "+reach.Where.Agent, " "))),
			accent.of(strings.Join(set, ", "))}
		for _, t := range reach.Tallies {
			cell := join(mark(t), blank(1), plain.of(stateWords(t)))
			if t.Absent {
				cell = mark(t)
			} else if t.Pending {
				cell = join(cell, warning.of("*"))
			}
			row = append(row, cell)
		}
		rows = append(rows, row)
	}
	p.choices(strings.Repeat("l", len(rows[0])), rows)
	p.gap()
	p.say(dim, "Global is any other project, Project this one's root, and Folder is "+m.app.Host.Tilde(m.w.Place.Dir)+
		". A narrower scope wins. A dash means that the CLI lacks the server or the agent there, and * marks a pending change.")
}
