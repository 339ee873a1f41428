package app

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/tidwall/gjson"

	"mcptrim/config"
	"mcptrim/config/ledger"
	"mcptrim/config/plan"
	"mcptrim/config/state"
	"mcptrim/internal/gate"
	"mcptrim/internal/verify"
	"mcptrim/mcpprobe"
	"mcptrim/scopes"
)

// expecter works out what each CLI should send. What an apply would mend is drift, and what it would leave is a gap.
type expecter struct {
	w     *Workspace
	agent string
	plan  *Plan
	// excuse has, for each server, what Server.Excuse is. It probes at most once.
	excuse map[*Server]func(tool string) string
}

func (w *Workspace) newExpecter(ctx context.Context, agent string) (*expecter, error) {
	e := &expecter{w: w, agent: agent, excuse: map[*Server]func(string) string{}}
	for _, server := range w.Servers {
		e.excuse[server] = excuser(ctx, server.target)
	}
	var err error
	if e.plan, err = w.settledWithoutGate(); e.plan == nil && err == nil {
		e.plan, err = w.Plan(Request{})
	}
	return e, err
}

// settledWithoutGate returns the plan that left the files as they are with --no-gate, or nil. Its gaps are the user's
// choice. It is made at the top of the checkout, since one made here would give this very folder files of its own.
func (w *Workspace) settledWithoutGate() (*Plan, error) {
	owned, err := w.storedLedger()
	if err != nil || hasMark(owned, func(m ledger.Mark) bool { return m.Kind == config.GateMark }) {
		return nil, err
	}
	top, err := w.app.load(w.files, config.Locate(w.Place.Top()))
	if err != nil {
		return nil, err
	}
	p, err := top.Plan(Request{NoGate: true})
	if err != nil || !p.Empty() {
		return nil, err
	}
	return p, nil
}

// excuser asks a server what it lists to a client that announces nothing and has not signed in.
func excuser(ctx context.Context, target mcpprobe.Target) func(tool string) string {
	probe := sync.OnceValues(func() (*mcpprobe.Catalog, error) { return mcpprobe.Probe(ctx, target, mcpprobe.Options{Plain: true}) })
	return func(tool string) string {
		switch catalog, err := probe(); {
		case errors.Is(err, mcpprobe.ErrNeedsLogin):
			return "the server needs a sign-in, and verify runs the CLI without yours"
		case err == nil && tool != scopes.ManualTool && !slices.ContainsFunc(catalog.Tools, func(t mcpprobe.Tool) bool { return t.Name == tool }):
			return "the server lists it only to clients that offer roots or elicitation"
		}
		return ""
	}
}

func (e *expecter) of(cli *CLI) verify.Expectation {
	expected := verify.Expectation{WireName: cli.adapter.WireName}
	planned := state.New(e.plan.after, e.w.policy, cli.adapter, e.w.Place)
	for i, shown := range e.w.Sheet(cli, e.agent, nil).Servers {
		if shown.Entry != nil {
			expected.Servers = append(expected.Servers, e.server(cli, planned, e.w.Servers[i], &shown))
		}
	}
	return expected
}

func (e *expecter) server(cli *CLI, planned *state.Reader, server *Server, shown *ServerState) verify.Server {
	rules, entries := e.w.resolver(cli, e.agent), planned.Setup().Servers
	after := slices.IndexFunc(entries, func(entry *config.Entry) bool { return entry.Name == server.Name && entry.Agent == shown.Entry.Agent })
	expect := func(name string, on bool) verify.Tool {
		tool, off := verify.Tool{Name: name, Shown: on}, rules.Tool(server.Name, name).Off()
		onAfter := after >= 0 && !planned.Verdict(e.agent, entries[after], name).Off
		if onAfter == off {
			tool.Gap = e.gap(cli, server, name, off)
		}
		// With no gap, a tool that an apply leaves off is off by a list of the user's own.
		tool.Wanted = !off && (on || onAfter || tool.Gap != "")
		return tool
	}
	expected := verify.Server{Name: server.Name, OverheadBytes: shown.EveryRequest.Bytes, Excuse: e.excuse[server]}
	expected.Later = expect(config.LaterTool, !cli.reader.Verdict(e.agent, shown.Entry, config.LaterTool).Off)
	var on []mcpprobe.Tool
	for i, listed := range server.Tools {
		tool := expect(listed.Name, shown.Tools[i].On)
		tool.Description, tool.Bytes = listed.Description, shown.Tools[i].EveryRequest.Bytes
		tool.Wanted = tool.Wanted && e.w.stored(cli, e.agent, server).rejected[i] == ""
		if expected.Tools, expected.OverheadBytes = append(expected.Tools, tool), expected.OverheadBytes-tool.Bytes; tool.Shown {
			on = append(on, listed)
		}
	}
	if server.Status != OK {
		expected.Unchecked = server.Cause
		return expected
	}
	served, instructions := gate.Served(shown.Slim, on, server.Catalog.Instructions)
	if expected.Instructions = instructions; len(served) > len(on) {
		name := gjson.GetBytes(served[len(on)], "name").Str
		expected.Tools = append(expected.Tools, verify.Tool{Name: name, Wanted: true, Shown: true, Added: true})
	}
	return expected
}

// gap returns the plan's reason why a tool cannot be switched off, or on, or "".
func (e *expecter) gap(cli *CLI, server *Server, tool string, off bool) string {
	want := scopes.On
	if off {
		want = scopes.Off
	}
	if i := slices.IndexFunc(e.plan.Gaps, func(gap plan.Gap) bool {
		return gap.CLI == cli.Name && gap.Server == server.Name && gap.Want == want && (gap.Agent == "" || gap.Agent == e.agent) &&
			(len(gap.Tools) == 0 || tool == config.LaterTool || slices.Contains(gap.Tools, tool))
	}); i >= 0 {
		return e.plan.Gaps[i].Reason
	}
	return ""
}
