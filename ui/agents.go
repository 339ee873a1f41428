package ui

import (
	"fmt"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"mcptrim/internal/app"
	"mcptrim/scopes"
)

// agentScreen picks one of the agents that the CLIs have. With only set, it gives that agent the row, and no other.
type agentScreen struct{ only bool }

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
