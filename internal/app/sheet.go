package app

import (
	"slices"

	"mcptrim/config"
	"mcptrim/scopes"
)

// Sheet is what one CLI sends to one agent, as the files say and as pending edits would change that.
type Sheet struct {
	CLI   *CLI
	Agent string
	// Servers has one for each of the workspace's, in order.
	Servers []ServerState
	// Sent is the total, with the servers' instructions and what the CLI adds around them.
	Sent
	// CarriedBytes travel in the request without entering the context.
	CarriedBytes int
	// Unweighed counts the servers that are on and whose weight is unknown.
	Unweighed int
	// Notes explain a total that could surprise.
	Notes []string
}

// ServerState is one server on a sheet.
type ServerState struct {
	// Entry is nil, and nothing is on, if the CLI does not have the server.
	Entry *config.Entry
	State
	// Tools has one for each of the server's, in order.
	Tools   []State
	ToolsOn int
	// Slim is the level at which the gate serves it, or "".
	Slim scopes.State
}

// Slimmed reports whether the gate serves shorter definitions than the server's own.
func (s *ServerState) Slimmed() bool { return s.Slim != "" && s.Slim != scopes.Full }

// State is whether a server or a tool is sent, and what that weighs.
type State struct {
	On bool
	// Pending is set when On is what an edit that is not yet applied would make it.
	Pending bool
	// Unheld is set when a rule switches it off and the CLI still sends it: a gap, or files that have drifted.
	Unheld bool
	// Rule is the one that decides, pending ones included, or nil.
	Rule *scopes.Rule
	Sent
}

// Sheets returns a Sheet for each of the CLIs.
func (w *Workspace) Sheets(clis []*CLI, agent string, pending []RuleEdit) []*Sheet {
	return inParallel(clis, func(cli *CLI) *Sheet { return w.Sheet(cli, agent, pending) })
}

// Sheet weighs what a CLI sends. It does no I/O after its first call for a CLI, and is quick enough for every key press.
// The effect of pending edits is a forecast: only a plan can tell whether they leave gaps.
func (w *Workspace) Sheet(cli *CLI, agent string, pending []RuleEdit) *Sheet {
	sheet := &Sheet{CLI: cli, Agent: agent, Servers: make([]ServerState, len(w.Servers))}
	touched := map[string]bool{}
	for i := range pending {
		touched[pending[i].Rule.Server] = true
	}
	var offers []config.Offer
	var offered []int
	for i, server := range w.Servers {
		stored := w.stored(cli, agent, server)
		state := &sheet.Servers[i]
		var rules *scopes.Resolver
		if touched[server.Name] {
			rules = w.forecast(server.Name, pending).resolver(w.Place.Launch(cli.Name, agent))
		}
		if stored.dropped != "" {
			sheet.Notes = append(sheet.Notes, "No tool of "+server.Name+" is sent, because "+stored.dropped)
		}
		switch *state = stored.state(server, rules); {
		case !state.On:
		case server.Catalog == nil:
			sheet.Unweighed++
		default:
			offers, offered = append(offers, stored.offer(cli, server, state, rules)), append(offered, i)
		}
	}
	sheet.Notes = append(sheet.Notes, w.namesakeNotes(sheet, offered)...)
	load := cli.reader.Weigh(agent, offers)
	sheet.EveryRequest, sheet.CarriedBytes, sheet.Notes = proseWeight(load.SharedBytes), load.CarriedBytes, append(sheet.Notes, load.Notes...)
	for n, i := range offered {
		sheet.Servers[i].weigh(offers[n], load.Servers[n])
		sheet.Sent = sheet.Plus(sheet.Servers[i].Sent)
	}
	return sheet
}

// weigh spreads a server's load over its tools that are on. A tool that the gate adds comes last, and counts for the server.
func (s *ServerState) weigh(offer config.Offer, load config.ServerLoad) {
	s.EveryRequest = proseWeight(load.OverheadBytes)
	i := 0
	for n, tool := range offer.Tools {
		sent := Sent{toolWeight(tool, load.Tools[n].EveryRequest), toolWeight(tool, load.Tools[n].OnDemand)}
		s.Sent = s.Plus(sent)
		for i < len(s.Tools) && !s.Tools[i].On {
			i++
		}
		if i < len(s.Tools) {
			s.Tools[i].Sent, i = sent, i+1
		}
	}
}

// Warm does the reading that the first Sheet, Why, Switch and Search would do for some CLIs, so that a screen can call
// them at any time. It returns their Drift.
func (w *Workspace) Warm(clis []*CLI, agent string) (drift []string) {
	sheets := w.Sheets(slices.DeleteFunc(slices.Clone(clis), func(cli *CLI) bool { return !cli.HasAgent(agent) }), agent, nil)
	inParallel(w.Servers, (*Server).searchTexts)
	for _, server := range w.Servers {
		w.forecast(server.Name, []RuleEdit{{Rule: w.Rule(scopes.On, server.Name, Where{Scope: scopes.Project})}})
	}
	return w.Drift(sheets)
}

func (sheet *Sheet) toolsOn() int {
	total := 0
	for i := range sheet.Servers {
		total += sheet.Servers[i].ToolsOn
	}
	return total
}

func (sheet *Sheet) serversOn() int {
	total := 0
	for i := range sheet.Servers {
		total += min(sheet.Servers[i].ToolsOn, 1)
	}
	return total
}
