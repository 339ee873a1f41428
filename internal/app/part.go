package app

import (
	"mcptrim/scopes"
)

// Part is a server, a family or a tool of one workspace.
type Part struct {
	Server int // an index into the workspace's Servers
	// Family and Tool are the part's names as far as it has them.
	Family, Tool string
	Tools        []int // indexes into the server's Tools
}

// Level returns how much of the server the part is.
func (p Part) Level() scopes.Level {
	rule := scopes.Rule{Family: p.Family, Tool: p.Tool}
	return rule.Level()
}

// Selection names a part.
func (w *Workspace) Selection(p Part) Selection {
	selection := Selection{Server: w.Servers[p.Server].Name}
	if p.Tool != "" {
		selection.Tools = []string{p.Tool}
	} else if p.Family != "" {
		selection.Families = []string{p.Family}
	}
	return selection
}

// Tally is the state of a part on one sheet. It is On if any of it is, and has a Rule if one decides for all of it.
type Tally struct {
	State
	// Absent is set when the CLI does not have the server.
	Absent bool
	// Withheld is set when a rule switches some of it on and the CLI does not send that: the opposite of Unheld.
	Withheld       bool
	Tools, ToolsOn int
	// Bytes and Tokens are as listed, and TokensOn is the share of the tools that are on.
	Bytes, Tokens, TokensOn int
}

// Partly reports whether some of the part is on and some off.
func (t Tally) Partly() bool { return t.ToolsOn > 0 && t.ToolsOn < t.Tools }

// Tally adds up a part.
func (w *Workspace) Tally(sheet *Sheet, p Part) Tally {
	server, state := w.Servers[p.Server], &sheet.Servers[p.Server]
	t := Tally{Absent: state.Entry == nil, Tools: len(p.Tools)}
	for n, i := range p.Tools {
		tool := &state.Tools[i]
		t.On, t.Pending, t.Unheld, t.Sent = t.On || tool.On, t.Pending || tool.Pending, t.Unheld || tool.Unheld, t.Plus(tool.Sent)
		t.Bytes, t.Tokens = t.Bytes+server.Tools[i].Bytes(), t.Tokens+server.Tools[i].Tokens
		if tool.On {
			t.ToolsOn, t.TokensOn = t.ToolsOn+1, t.TokensOn+server.Tools[i].Tokens
		}
		t.Withheld = t.Withheld || tool.withheld(sheet.Agent, state)
		if n == 0 {
			t.Rule = tool.Rule
		} else if t.Rule != tool.Rule {
			t.Rule = nil
		}
	}
	if p.Level() != scopes.ServerLevel || len(p.Tools) < len(server.Tools) {
		return t
	}
	t.Sent, t.Rule, t.Pending, t.Unheld = state.Sent, state.Rule, t.Pending || state.Pending, t.Unheld || state.Unheld
	if t.Rule != nil && t.Rule.Level() != scopes.ServerLevel {
		t.Rule = nil
	}
	if server.Catalog == nil || t.Tools == 0 {
		t.On, t.Withheld = state.On, t.Withheld || state.withheld(sheet.Agent, state)
	}
	return t
}

// withheld leaves out what an on does not ask for: it lifts no block on a tool by naming its server, and widens no agent.
func (s *State) withheld(agent string, server *ServerState) bool {
	return !s.On && s.Rule != nil && s.Rule.State == scopes.On && s.Rule.Agent == agent && (s.Rule.Level() != scopes.ServerLevel || !server.On) &&
		server.Entry != nil && (server.Entry.Agent == "" || server.Entry.Agent == agent)
}
