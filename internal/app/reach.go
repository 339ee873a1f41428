package app

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"

	"mcptrim/config"
	"mcptrim/scopes"
)

// Reach is the state of a selection at one scope, or for one agent.
type Reach struct {
	Where Where
	// Set has the rules that are set just there, on the selection or on what it is part of.
	Set []scopes.Rule
	// Tallies has one for each CLI with servers in the launch folder.
	Tallies []Tally
}

// Reaches reads what each CLI sends of a server, one family or one tool: outside any project, at the project's root, in
// the launch folder and to each agent. It can run on any goroutine.
func (a *App) Reaches(ctx context.Context, selection Selection, pending []RuleEdit) ([]*CLI, []Reach, error) {
	here, err := a.Load(ctx)
	if err != nil {
		return nil, nil, err
	}
	elsewhere := filepath.Join(a.Host.Home, "any other project")
	at := []*Workspace{scopes.Global: nil, scopes.Project: nil, scopes.Folder: here, scopes.Agent: here}
	for scope, place := range []config.Place{scopes.Global: {Dir: elsewhere, Project: elsewhere}, scopes.Project: config.Locate(here.Place.Top())} {
		if at[scope], err = a.load(here.files, place); err != nil {
			return nil, nil, err
		}
	}
	reaches := []Reach{{Where: Where{Scope: scopes.Global}}, {Where: Where{Scope: scopes.Project}}, {Where: Where{Scope: scopes.Folder}}}
	for _, agent := range here.AgentsOwnFirst() {
		reaches = append(reaches, Reach{Where: Where{Scope: scopes.Agent, Agent: agent}})
	}
	clis, rules := here.WithServers(), here.forecast(selection.Server, pending).rules
	for i := range reaches {
		reach := &reaches[i]
		reach.Set = here.setAt(rules, selection, reach.Where)
		for _, cli := range clis {
			reach.Tallies = append(reach.Tallies, at[reach.Where.Scope].tallyOf(selection, cli.Name, reach.Where.Agent, pending))
		}
	}
	return clis, reaches, nil
}

// setAt returns the offs and ons at a reach, for any CLI, that cover a server, one family or one tool.
func (w *Workspace) setAt(rules []scopes.Rule, selection Selection, where Where) []scopes.Rule {
	family, tool := cmp.Or(selection.Families...), cmp.Or(selection.Tools...)
	return slices.DeleteFunc(slices.Clone(rules), func(rule scopes.Rule) bool {
		covers := rule.Level() == scopes.ServerLevel || rule.Family == family && rule.Tool == tool || slices.Contains(rule.Members, tool)
		return !covers || rule.State.Aspect() != scopes.Sending || !w.SetHere(&rule, where)
	})
}

// SetHere reports whether a rule is set at just that reach, as opposed to a wider or a narrower one.
func (w *Workspace) SetHere(rule *scopes.Rule, where Where) bool {
	here := w.Rule(rule.State, rule.Server, where)
	return rule.Scope == here.Scope && rule.Agent == here.Agent && (rule.Path == here.Path || rule.Scope == scopes.Agent && w.reaches(rule))
}

func (w *Workspace) tallyOf(selection Selection, cliName, agent string, pending []RuleEdit) Tally {
	cli := w.findCLI(cliName)
	i := slices.IndexFunc(w.Servers, func(s *Server) bool { return s.Name == selection.Server && w.entryFor(cli, agent, s) != nil })
	if i < 0 || !cli.HasAgent(agent) {
		return Tally{Absent: true}
	}
	part := Part{Server: i, Family: cmp.Or(selection.Families...), Tool: cmp.Or(selection.Tools...)}
	for j, tool := range w.Servers[i].Tools {
		if cmp.Or(part.Family, tool.Family) == tool.Family && cmp.Or(part.Tool, tool.Name) == tool.Name {
			part.Tools = append(part.Tools, j)
		}
	}
	if len(part.Tools) == 0 && part.Level() != scopes.ServerLevel {
		return Tally{Absent: true}
	}
	return w.Tally(w.Sheet(cli, agent, pending), part)
}
