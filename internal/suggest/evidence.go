package suggest

import (
	"cmp"
	"fmt"
	"slices"

	"mcptrim/internal/cost"
	"mcptrim/internal/text"
	"mcptrim/internal/usage"
	"mcptrim/scopes"
)

// record is what one conversation says of the servers.
type record struct {
	*usage.Conversation
	// called has each tool, and each server under the tool "".
	called map[usage.Tool]bool
	// offered has the bytes of each server that was sent. It is empty if the CLI does not record them.
	offered map[string]int
	rate    cost.Rate
	// leastInput is the size of its smallest request.
	leastInput int
}

type records []*record

func summarise(conversations []*usage.Conversation, prices *cost.Prices) records {
	var all records
	for _, c := range conversations {
		r := &record{Conversation: c, called: map[usage.Tool]bool{}, offered: map[string]int{}, rate: prices.Rate([]*usage.Conversation{c})}
		for request := range c.EachRequest {
			r.leastInput = min(cmp.Or(r.leastInput, request.Input()), request.Input())
		}
		for call := range c.EachCall {
			tool := c.Names.Resolve(call.Name)
			r.called[tool], r.called[usage.Tool{Server: tool.Server}] = true, true
		}
		for tool, sizeBytes := range c.Offered() {
			r.offered[tool.Server] += sizeBytes
		}
		all = append(all, r)
	}
	return all
}

// calls reports whether one of the tools was called, or with none given, any of the server's.
func (r *record) calls(server string, tools ...string) bool {
	if len(tools) == 0 {
		tools = []string{""}
	}
	return slices.ContainsFunc(tools, func(tool string) bool { return r.called[usage.Tool{Server: server, Name: tool}] })
}

func (all records) where(keep func(*record) bool) records {
	return slices.DeleteFunc(slices.Clone(all), func(r *record) bool { return !keep(r) })
}

func (all records) calling(server string, tools ...string) records {
	return all.where(func(r *record) bool { return r.calls(server, tools...) })
}

func (all records) in(project string) records {
	return all.where(func(r *record) bool { return r.Project == project })
}

func (all records) of(cli string) records {
	return all.where(func(r *record) bool { return r.CLI == cli })
}

func (all records) enough() bool { return len(all) >= MinConversations }

func (all records) projects() []string {
	var projects []string
	for _, r := range all {
		projects = append(projects, r.Project)
	}
	slices.Sort(projects)
	return slices.Compact(projects)
}

// evidence returns the conversations that could have called a server, as far as its definition reaches.
func (p *planner) evidence(server *Server) records {
	return p.history.where(func(r *record) bool {
		switch _, sent := server.Sent[r.CLI]; {
		case !server.Everywhere && r.Project != p.Project:
			return false
		case r.calls(server.Name):
			return true
		case len(r.offered) > 0:
			return r.offered[server.Name] > 0
		default:
			return sent && r.Names.Knows(server.Name)
		}
	})
}

// reach is a scope, with the conversations that a rule there would have touched.
type reach struct {
	records
	scope scopes.Scope
	path  string
}

// reaches lists where a rule on the server could go, widest first, if there is enough evidence for it.
func (p *planner) reaches(server *Server, had records) []reach {
	all := []reach{{had, scopes.Global, ""}, {had.in(p.Project), scopes.Project, p.Project}}
	return slices.DeleteFunc(all, func(r reach) bool { return !r.enough() || r.scope == scopes.Global && !server.Everywhere })
}

func (r reach) rule(state scopes.State, server *Server) scopes.Rule {
	return scopes.Rule{State: state, Server: server.Name, Scope: r.scope, Path: r.path, CLI: server.OnlyCLI}
}

func (r reach) words() string {
	if r.scope == scopes.Global {
		return "everywhere"
	}
	return "in this project"
}

// tally says in how many of the conversations something was called.
func (r reach) tally(calling int) string {
	conversations := text.Plural(len(r.records), "conversation")
	if r.scope != scopes.Global {
		conversations += " here"
	}
	if calling == 0 {
		return "no calls in " + conversations
	}
	return fmt.Sprintf("called in %d of %s", calling, conversations)
}
