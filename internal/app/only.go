package app

import (
	"fmt"
	"slices"

	"mcptrim/config"
	"mcptrim/internal/text"
	"mcptrim/scopes"
)

// NeedsMoveError says that rules alone cannot keep a remote server to one project, and that moving it there can.
type NeedsMoveError struct {
	Move MoveRequest
	// CLIs are the titles of those in which the rules would not hold.
	CLIs []string
}

func (e *NeedsMoveError) Error() string {
	return fmt.Sprintf("%s is a remote server, which %s cannot have off everywhere and on in one project, so its entry has to move here",
		e.Move.Server, text.Some(e.CLIs, len(e.CLIs)))
}

// PlanOnlyHere plans switching a server off everywhere and on in this project. If that cannot hold until the entry has
// moved, the error is a *NeedsMoveError.
func (w *Workspace) PlanOnlyHere(server, cli string, noGate bool) (*Plan, error) {
	if w.atHome() {
		return nil, w.notAProject(server)
	}
	off, err := w.Set(scopes.Off, Selection{Server: server}, Where{Scope: scopes.Global, CLI: cli})
	if err != nil {
		return nil, err
	}
	servers, _ := w.Named(server)
	if !slices.ContainsFunc(servers, (*Server).ReachesOtherProjects) {
		return nil, fmt.Errorf("only this project defines %s, so no other has it", server)
	}
	on := RuleEdit{Rule: w.Rule(scopes.On, server, Where{Scope: scopes.Project, CLI: cli})}
	p, err := w.Plan(Request{Edits: append(off, on), Sharing: Personal, NoGate: noGate, Title: "keep " + server + " to this project"})
	if err != nil {
		return nil, err
	}
	needs := &NeedsMoveError{Move: MoveRequest{Server: server, To: scopes.Project, CLI: cli, NoGate: noGate}}
	for _, gap := range p.Gaps {
		c := w.findCLI(gap.CLI)
		if entry := mainEntry(c.reader, server); gap.Server == server && gap.Agent == "" && entry != nil && entry.Origin == config.FromUser &&
			entry.Declared.Remote() && !slices.Contains(needs.CLIs, c.Title) {
			needs.CLIs = append(needs.CLIs, c.Title)
		}
	}
	if len(needs.CLIs) > 0 {
		needs.Move.Why = needs.Error() + "."
		return nil, needs
	}
	p.again = func(w *Workspace) (*Plan, error) { return w.PlanOnlyHere(server, cli, noGate) }
	return p, w.weighElsewhere(p)
}

// PlanOffHere plans switching a server off in this project, for one CLI or with "" for all.
func (w *Workspace) PlanOffHere(server, cli string) (*Plan, error) {
	edits, err := w.Set(scopes.Off, Selection{Server: server}, Where{Scope: scopes.Project, CLI: cli})
	if err != nil {
		return nil, err
	}
	return w.Plan(Request{Edits: edits})
}

// ReachesOtherProjects reports whether some CLI has the server from outside the project.
func (s *Server) ReachesOtherProjects() bool {
	return slices.ContainsFunc(s.Entries, Entry.reachesOtherProjects)
}

func (e Entry) reachesOtherProjects() bool {
	return e.Origin != config.FromProject && e.Origin != config.FromLocal
}
