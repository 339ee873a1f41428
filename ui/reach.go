package ui

import (
	"context"
	"fmt"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"mcptrim/internal/app"
	"mcptrim/scopes"
)

func scopeTitle(scope scopes.Scope) string { return strings.TrimSuffix(sentence(scope.String()), ".") }

func (m *Model) nextScope() tea.Cmd {
	next := (m.scope + 1) % (scopes.Agent + 1)
	if next == scopes.Agent && needsAgents(m) != "" {
		next = scopes.Global
	}
	return m.setScope(next)
}

func (m *Model) setScope(scope scopes.Scope) tea.Cmd {
	if scope != scopes.Agent {
		return m.setReach(scope, m.agent)
	}
	if why := needsAgents(m); why != "" {
		return m.tell(warning, why)
	}
	agent := m.agent
	if agent == "" || !m.cli.HasAgent(agent) {
		agents := m.w.AgentsOwnFirst()
		agent = agents[max(0, slices.IndexFunc(agents, m.cli.HasAgent))]
	}
	return m.setReach(scope, agent)
}

// setReach chooses how far rules reach. For an agent, it shows a CLI that has that agent.
func (m *Model) setReach(scope scopes.Scope, agent string) tea.Cmd {
	before := m.where().Agent
	m.scope, m.agent = scope, agent
	if clis := m.clis(); !slices.Contains(clis, m.cli) {
		m.cli = clis[0]
	}
	if m.where().Agent != before {
		m.reweigh()
	} else if m.tree.order == byCalls {
		m.rebuild()
	}
	return m.tellReach()
}

func (m *Model) tellReach() tea.Cmd {
	rule := m.w.Rule(scopes.Off, "", m.where())
	reach := m.w.DescribeReach(&rule)
	if !m.onlyCLI {
		reach += ", in every CLI"
	}
	return m.tell(plain, "Switches now hold "+reach+".")
}

// clis returns those that can be shown: they have servers here, and the chosen agent.
func (m *Model) clis() []*app.CLI {
	return slices.DeleteFunc(m.w.WithServers(), func(cli *app.CLI) bool { return !cli.HasAgent(m.where().Agent) })
}

func (m *Model) showCLI(cli *app.CLI) tea.Cmd {
	m.cli = cli
	m.rebuild()
	if m.onlyCLI {
		return m.tellReach()
	}
	return nil
}

func (m *Model) toggleOnlyCLI() tea.Cmd {
	m.onlyCLI = !m.onlyCLI
	return m.tellReach()
}

// agentScreen picks one of the agents that the CLIs have. With only set, it gives that agent the row, and no other.
type agentScreen struct{ only bool }

func (agentScreen) title() string { return "Agents" }

func (s agentScreen) keys() []binding {
	return []binding{{keys: "enter space", label: "choose", help: "Choose the agent", why: needsAgents, do: func(m *Model) tea.Cmd {
		agent := m.w.AgentsOwnFirst()[m.chosen()]
		m.back()
		if !s.only || m.row() == nil {
			return m.setReach(scopes.Agent, agent)
		}
		selection, name := m.selection(m.row()), m.row().name()
		where := app.Where{Scope: scopes.Project, Agent: agent, CLI: m.where().CLI}
		if m.scope == scopes.Global {
			where.Scope = scopes.Agent
		}
		m.setReach(scopes.Agent, agent)
		m.tell(plain, fmt.Sprintf("Only %s gets %s. The review names any CLI that cannot do that.", agent, name))
		return m.stage(m.w.OnlyAgent(m.pending, selection, where))
	}}}
}

func (s agentScreen) draw(m *Model, p *page) {
	if s.only && m.row() != nil {
		p.say(strong, fmt.Sprintf("Which agent is to be the only one that gets %s?", m.row().name()))
	} else {
		p.say(strong, "Whose tools do you want to see and switch?")
	}
	p.gap()
	rows := [][]line{headings("agent", "in", "defined in")}
	for _, name := range m.w.AgentsOwnFirst() {
		var titles, files []string
		for _, cli := range m.w.WithServers() {
			for _, agent := range cli.Agents {
				if agent.Name == name {
					if titles = append(titles, cli.Title); agent.File != "" {
						files = append(files, m.app.Host.Tilde(agent.File))
					}
				}
			}
		}
		if len(files) == 0 {
			files = []string{"built in"}
		}
		rows = append(rows, []line{strong.of(name), plain.of(strings.Join(titles, ", ")), dim.of(strings.Join(files, ", "))})
	}
	p.choices("lll", rows)
}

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
	return []binding{{keys: "enter space", label: "work at this scope", help: "Go back to the tree, at the scope under the cursor", why: all(needsResult, needsServers), do: func(m *Model) tea.Cmd {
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
		row := []line{join(plain.of(scopeTitle(reach.Where.Scope)), strong.of(strings.TrimRight(" "+reach.Where.Agent, " "))), accent.of(strings.Join(set, ", "))}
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
