package app

import (
	"context"
	"fmt"
	"slices"

	"mcptrim/config/plan"
	"mcptrim/internal/suggest"
	"mcptrim/internal/text"
	"mcptrim/internal/usage"
	"mcptrim/scopes"
)

// Suggest ranks changes to the servers of this folder, from the catalogs that are known. It loads a workspace of its
// own, so it can run on any goroutine.
func (a *App) Suggest(ctx context.Context, period Period) (*suggest.Plan, error) {
	prices, err := a.prices()
	if err != nil {
		return nil, err
	}
	// Calls in every CLI count, since a rule to switch something off reaches them all.
	conversations, _, err := a.history(ctx, Period{Days: period.Days})
	if err != nil {
		return nil, err
	}
	w, err := a.Load(ctx)
	if err != nil {
		return nil, err
	}
	sheets := w.Sheets(w.WithServers(), "", nil)
	// A CLI with no conversations has no part in any saving.
	used := slices.DeleteFunc(slices.Clone(sheets), func(sheet *Sheet) bool { return len(usage.OfCLI(conversations, sheet.CLI.Name)) == 0 })
	return suggest.Build(suggest.Input{
		Project: w.Place.Project, Servers: w.suggestible(sheets), Conversations: conversations, Prices: prices,
		Saving:      func(rules []scopes.Rule) map[string]int { return w.saving(used, rules) },
		Held:        func(rules []scopes.Rule) bool { return len(w.Stage(nil, settingAll(rules)...)) == 0 },
		Title:       func(cli string) string { return w.findCLI(cli).Title },
		ProjectName: a.Host.Tilde,
	}), nil
}

// EditsFor returns the edits that stage a suggestion.
func EditsFor(s suggest.Suggestion) []RuleEdit { return settingAll(s.Rules) }

// EditsForRanks returns the edits of some of a plan's suggestions, counted from 1.
func EditsForRanks(ranked *suggest.Plan, ranks []int) ([]RuleEdit, error) {
	var edits []RuleEdit
	for _, rank := range ranks {
		if rank < 1 || rank > len(ranked.Suggestions) {
			return nil, &UsageError{Message: fmt.Sprintf("there is no suggestion %d; `mcptrim suggest` has %s",
				rank, text.Plural(len(ranked.Suggestions), "suggestion"))}
		}
		edits = append(edits, EditsFor(ranked.Suggestions[rank-1])...)
	}
	return edits, nil
}

func settingAll(rules []scopes.Rule) []RuleEdit {
	edits := make([]RuleEdit, len(rules))
	for i, rule := range rules {
		edits[i].Rule = rule
	}
	return edits
}

// suggestible describes the servers that are on. Those of one name are one, as they are to a rule.
func (w *Workspace) suggestible(sheets []*Sheet) []suggest.Server {
	var servers []suggest.Server
	for i, server := range w.Servers {
		if len(servers) == 0 || servers[len(servers)-1].Name != server.Name {
			servers = append(servers, suggest.Server{
				Name: server.Name, OnlyCLI: w.onlyCLI(server.Name), Everywhere: true, Local: true,
				Families: map[string][]string{}, Sent: map[string][]suggest.Tool{},
			})
		}
		s := &servers[len(servers)-1]
		s.Unweighed = s.Unweighed || server.Catalog == nil
		for _, entry := range server.Entries {
			s.Everywhere = s.Everywhere && !entry.Repository && entry.reachesOtherProjects()
			s.Local = s.Local && entry.IsLocal()
		}
		for _, family := range server.Families {
			named, _ := w.Named(server.Name)
			_, s.Families[family.Name] = findFamily(named, family.Name)
		}
		for _, sheet := range sheets {
			if state := &sheet.Servers[i]; state.On {
				s.Sent[sheet.CLI.Name] = sentTools(sheet.CLI, server, state)
			}
		}
	}
	return slices.DeleteFunc(servers, func(s suggest.Server) bool { return len(s.Sent) == 0 })
}

func sentTools(cli *CLI, server *Server, state *ServerState) []suggest.Tool {
	var tools []suggest.Tool
	search := cli.reader.Setup().Search
	for i := range server.Tools {
		if !state.Tools[i].On || server.Catalog == nil {
			continue
		}
		tool := suggest.Tool{Name: server.Tools[i].Name}
		switch loading := cli.reader.Loading(state.Entry, cli.reader.Served(state.Entry, &server.Tools[i])); {
		case loading.Fixed:
		case search != nil && search.UpFront:
			tool.Loading = suggest.SearchOff
		case loading.UpFront:
			tool.Loading = suggest.Preloaded
		case state.Tools[i].OnDemand.Bytes > 0:
			tool.Loading = suggest.Deferred
		}
		tools = append(tools, tool)
	}
	return tools
}

// saving forecasts an off. How tools are loaded depends on what each CLI's settings can say, so that takes a plan.
func (w *Workspace) saving(sheets []*Sheet, rules []scopes.Rule) map[string]int {
	saved, edits := map[string]int{}, settingAll(rules)
	if rules[0].State.Aspect() == scopes.Sending {
		for _, sheet := range sheets {
			saved[sheet.CLI.Name] = sheet.EveryRequest.Tokens - w.Sheet(sheet.CLI, "", edits).EveryRequest.Tokens
		}
		return saved
	}
	// What cannot be planned, or leaves a gap, is not worth suggesting.
	p, err := w.Plan(Request{Edits: edits})
	onLoading := func(gap plan.Gap) bool { return gap.Server == rules[0].Server && gap.Want.Aspect() == scopes.Loading }
	if err != nil || slices.ContainsFunc(p.Gaps, onLoading) {
		return nil
	}
	for _, s := range p.Savings {
		saved[s.CLI] = s.tokens()
	}
	return saved
}
