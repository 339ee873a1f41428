package suggest

import (
	"fmt"
	"maps"
	"slices"

	"mcptrim/internal/text"
	"mcptrim/scopes"
)

// A tool earns its place up front in one conversation of every preloadOneIn, and loses it below one in deferOneIn.
// The distance between them keeps a tool from being suggested back and forth.
const (
	preloadOneIn = 2
	deferOneIn   = 10
)

// reviewLoading looks at each CLI apart, since each has its own settings for it.
func (p *planner) reviewLoading(server *Server, had records) {
	for _, cli := range slices.Sorted(maps.Keys(server.Sent)) {
		reaches := p.reaches(server, had.of(cli))
		if len(reaches) == 0 {
			continue
		}
		// Deferring takes no tool away, so it goes where the setting usually is: with the server's definition.
		p.stopPreloading(server, cli, reaches[0])
		p.preload(server, cli, reaches[len(reaches)-1])
	}
}

func (r reach) loadingRules(state scopes.State, server, cli string, tools ...string) []scopes.Rule {
	var rules []scopes.Rule
	for _, tool := range tools {
		rules = append(rules, scopes.Rule{State: state, Server: server, Tool: tool, Scope: r.scope, Path: r.path, CLI: cli})
	}
	return rules
}

func (p *planner) preload(server *Server, cli string, r reach) {
	for _, tool := range server.Sent[cli] {
		if tool.Loading != Deferred {
			continue
		}
		if calling := len(r.calling(server.Name, tool.Name)); calling*preloadOneIn >= len(r.records) {
			rules := r.loadingRules(scopes.Preload, server.Name, cli, tool.Name)
			p.add(Suggestion{
				Kind: Preload, Server: server.Name, Rules: rules, Evidence: r.tally(calling),
				Action: fmt.Sprintf("Preload %s's %s %s, to spare a search before its first call", server.Name, tool.Name, r.words()),
			}, r.records, p.Saving(rules))
		}
	}
}

func (p *planner) stopPreloading(server *Server, cli string, r reach) {
	var rare, earned []string
	for _, tool := range server.Sent[cli] {
		switch {
		case tool.Loading != Preloaded:
		case len(r.calling(server.Name, tool.Name))*deferOneIn < len(r.records):
			rare = append(rare, tool.Name)
		default:
			earned = append(earned, tool.Name)
		}
	}
	if len(rare) == 0 {
		return
	}
	s := Suggestion{
		Kind: StopPreload, Server: server.Name, Evidence: r.tally(len(r.calling(server.Name, rare...))),
		Action: fmt.Sprintf("Stop preloading %s's %s %s", server.Name, text.Some(rare, 3), r.words()),
		Rules:  r.loadingRules(scopes.Defer, server.Name, cli, rare...),
	}
	if len(rare)+len(earned) == len(server.Sent[cli]) {
		s.Action = fmt.Sprintf("Stop preloading %s %s", server.Name, r.words())
		s.Rules = r.loadingRules(scopes.Defer, server.Name, cli, "")
		if len(earned) > 0 {
			s.Action += ", but for " + text.Some(earned, 3)
			s.Evidence = "the others: " + s.Evidence
			s.Rules = append(s.Rules, r.loadingRules(scopes.Preload, server.Name, cli, earned...)...)
		}
	}
	p.add(s, r.records, p.Saving(s.Rules))
}

// useToolSearch suggests it for a CLI that sends everything up front, where most of that goes uncalled.
func (p *planner) useToolSearch() {
	sent, called := map[string]int{}, map[string]int{}
	for _, server := range p.Servers {
		for cli, tools := range server.Sent {
			calling := p.history.of(cli).in(p.Project).calling(server.Name)
			for _, tool := range tools {
				if tool.Loading == SearchOff {
					sent[cli]++
					called[cli] += min(1, len(calling.calling(server.Name, tool.Name)))
				}
			}
		}
	}
	for cli := range sent {
		r := reach{p.history.of(cli).in(p.Project), scopes.Project, p.Project}
		if !r.enough() || called[cli]*preloadOneIn >= sent[cli] {
			continue
		}
		rules := r.loadingRules(scopes.Defer, scopes.AnyServer, cli, "")
		p.add(Suggestion{
			Kind: UseToolSearch, Rules: rules, Action: fmt.Sprintf("Switch %s's tool search on %s", p.Title(cli), r.words()),
			Evidence: fmt.Sprintf("%d of %s called in %d conversations here", called[cli], text.Plural(sent[cli], "tool"), len(r.records)),
		}, r.records, p.Saving(rules))
	}
}
