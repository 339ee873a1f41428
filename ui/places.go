package ui

import (
	"errors"
	"fmt"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"mcptrim/internal/app"
	"mcptrim/scopes"
)

// placeScreen chooses which projects get a server.
type placeScreen struct {
	server  string
	choices []placeChoice
}

type placeChoice struct {
	title, help string
	plan        func(*app.Workspace) (*app.Plan, error)
}

func (m *Model) openPlaces() tea.Cmd {
	name, cli := m.server().Name, m.where().CLI
	servers, _ := m.w.Named(name)
	s := &placeScreen{server: name}
	add := func(title, help string, plan func(*app.Workspace) (*app.Plan, error)) {
		s.choices = append(s.choices, placeChoice{title, help, plan})
	}
	move := func(to scopes.Scope, sharing app.Sharing) func(*app.Workspace) (*app.Plan, error) {
		return func(w *app.Workspace) (*app.Plan, error) {
			return w.PlanMove(app.MoveRequest{Server: name, To: to, CLI: cli, Sharing: sharing})
		}
	}
	outside := slices.ContainsFunc(servers, (*app.Server).ReachesOtherProjects)
	if outside {
		add("Only in this project", "Off everywhere, and on here.", func(w *app.Workspace) (*app.Plan, error) {
			p, err := w.PlanOnlyHere(name, cli, false)
			if needs, ok := errors.AsType[*app.NeedsMoveError](err); ok {
				return w.PlanMove(needs.Move)
			}
			return p, err
		})
	}
	add("Off in this project", "Other projects stay as they are.", func(w *app.Workspace) (*app.Plan, error) {
		return w.PlanOffHere(name, cli)
	})
	if outside {
		add("Move it into this project, for me", "Its definition leaves your own files, and stays out of git.", move(scopes.Project, app.Auto))
		add("Move it into this project, for the team", "It goes into files to commit. Secrets become variables.", move(scopes.Project, app.Shared))
	} else {
		add("Move it to my own files", "Its definition leaves this project, and every project gets it.", move(scopes.Global, app.Auto))
	}
	return m.open(s)
}

func (*placeScreen) title() string { return "Only here" }

func (s *placeScreen) keys() []binding {
	return []binding{{keys: "enter space", label: "review", help: "Review the edits for the choice under the cursor",
		why: needsIdle, do: func(m *Model) tea.Cmd {
			return m.reviewOf(s.choices[m.chosen()].plan)
		}}}
}

func (s *placeScreen) draw(_ *Model, p *page) {
	p.say(strong, fmt.Sprintf("Which projects should get %s?", s.server))
	for _, choice := range s.choices {
		p.gap()
		p.item(func() {
			p.say(strong, choice.title)
			p.say(dim, choice.help)
		})
	}
}
