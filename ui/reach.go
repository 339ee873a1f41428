package ui

import (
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
	reach := m.w.DescribeWhere(m.where())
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

func (agentScreen) title() string { return "Agents" }

// where is the reach of the rules that keys make.
func (m *Model) where() app.Where {
	where := app.Where{Scope: m.scope}
	if m.scope == scopes.Agent {
		where.Agent = m.agent
	}
	if m.onlyCLI && m.cli != nil {
		where.CLI = m.cli.Name
	}
	return where
}
