package app

import (
	"fmt"
	"strconv"

	"mcptrim/mcpprobe"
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
	return SelectionOf(w.Servers[p.Server].Name, p.Family, p.Tool)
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

// Mark shows the state by its shape. A rule that does not hold is never an off.
func (t Tally) Mark() string {
	switch {
	case t.Absent:
		return "-"
	case t.Unheld:
		return "!"
	case t.Withheld:
		return "×"
	case !t.On:
		return "○"
	case t.Partly():
		return "◐"
	}
	return "●"
}

// Count writes the number of tools, and unless all are on, how many are: "12", "5/12".
func (t Tally) Count() string {
	if t.ToolsOn < t.Tools {
		return fmt.Sprintf("%d/%d", t.ToolsOn, t.Tools)
	}
	return strconv.Itoa(t.Tools)
}

func (t *Tally) add(tool *mcpprobe.Tool, state *State) {
	t.On = t.On || state.On
	t.Pending = t.Pending || state.Pending
	t.Unheld = t.Unheld || state.Unheld
	t.Sent = t.Plus(state.Sent)
	t.Tools++
	t.Bytes += tool.Bytes()
	t.Tokens += tool.Tokens
	if state.On {
		t.ToolsOn++
		t.TokensOn += tool.Tokens
	}
}

// Tally adds up a part.
func (w *Workspace) Tally(sheet *Sheet, p Part) Tally {
	server, state := w.Servers[p.Server], &sheet.Servers[p.Server]
	t := Tally{Absent: state.Entry == nil}
	for n, i := range p.Tools {
		tool := &state.Tools[i]
		t.add(&server.Tools[i], tool)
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
