package app

import (
	"cmp"
	"fmt"
	"slices"

	"mcptrim/internal/text"
	"mcptrim/mcpprobe"
	"mcptrim/scopes"
)

// Reason is why one CLI sends a tool or a server, or does not.
type Reason struct {
	CLI   string `json:"cli"`
	Title string `json:"-"`
	On    bool   `json:"enabled"`
	// Why is the setting that decides, and At its file and line. Both are empty where nothing speaks.
	Why string `json:"why,omitempty"`
	At  string `json:"at,omitempty"`
	// Rule is the one that wins, and RuleAt its file and line. Without one, a setting is the user's own.
	Rule   *scopes.Rule `json:"rule,omitempty"`
	RuleAt string       `json:"ruleAt,omitempty"`
	// Unheld is set when the files do not do what the rule asks.
	Unheld bool `json:"unheld,omitempty"`
	// DefinedAt is the definition that wins, and Shadowed those that lose to it.
	DefinedAt string   `json:"definedAt,omitempty"`
	Shadowed  []string `json:"shadowed,omitempty"`
	Gated     bool     `json:"gated,omitempty"`
}

// Why explains a tool, or with "", its server, for each of the CLIs that have the server. It does no I/O.
func (w *Workspace) Why(clis []*CLI, agent, server, tool string) ([]Reason, error) {
	servers, err := w.Named(server)
	if err != nil {
		return nil, err
	}
	if tool != "" && !toolSet(servers)[tool] && allListed(servers) {
		if i := slices.IndexFunc(servers[0].Families, func(f Family) bool { return sameFamily(f.Name, tool) }); i >= 0 {
			member := servers[0].Tools[servers[0].Families[i].Tools[0]].Name
			return nil, fmt.Errorf("%q is a family of %s; name one of its tools, such as %s", tool, server, text.Line(member))
		}
		return nil, missing("tool", tool, servers)
	}
	reasons := []Reason{}
	for _, cli := range clis {
		for _, s := range servers {
			if w.entryFor(cli, agent, s) != nil {
				reasons = append(reasons, w.reason(cli, agent, s, tool))
			}
		}
	}
	return reasons, nil
}

func (w *Workspace) reason(cli *CLI, agent string, server *Server, tool string) Reason {
	h, entry := w.app.Host, w.entryFor(cli, agent, server)
	verdict, decision := cli.reader.Verdict(agent, entry, tool), w.resolver(cli, agent).Tool(server.Name, tool)
	if tool == "" {
		decision = w.resolver(cli, agent).Server(server.Name)
	}
	reason := Reason{CLI: cli.Name, Title: cli.Title, On: !verdict.Off, Why: verdict.Why, At: verdict.At.Cite(h), Rule: decision.Rule,
		DefinedAt: entry.At.Cite(h), Gated: entry.Gate != nil}
	for _, shadow := range entry.Shadows {
		reason.Shadowed = append(reason.Shadowed, shadow.Cite(h))
	}
	state := w.stored(cli, agent, server)
	index := slices.IndexFunc(server.Tools, func(t mcpprobe.Tool) bool { return t.Name == tool })
	if why := cmp.Or(state.dropped, state.rejected[index]); reason.On && why != "" {
		reason.On, reason.Why, reason.At = false, why, ""
	}
	if tool == "" && reason.On && state.ToolsOn < len(state.Tools) {
		reason.On = state.ToolsOn > 0
		reason.Why = fmt.Sprintf("%d of its %d tools are sent", state.ToolsOn, len(state.Tools))
	}
	if decision.Rule != nil {
		reason.RuleAt, reason.Unheld = w.policy.Where(w.Place, decision.Rule).Cite(h), decision.Off() == reason.On
	}
	return reason
}

// Verdict is the state in a few words.
func (r Reason) Verdict() string {
	switch {
	case r.On && r.Unheld:
		return "on, though a rule says off; `mcptrim apply` mends that or says why it cannot"
	case r.On:
		return "on"
	case r.Unheld:
		return "off, though a rule says on"
	}
	return "off"
}

// Fact is one line of an explanation, with the file and line that it comes from.
type Fact struct{ Label, Text, At string }

// Facts spells a reason out.
func (w *Workspace) Facts(r Reason) []Fact {
	facts := []Fact{{Label: "rule", Text: "none"}}
	if r.Rule != nil {
		facts[0] = Fact{"rule", w.DescribeRule(r.Rule), r.RuleAt}
	}
	if r.Why != "" {
		facts = append(facts, Fact{"because", r.Why, r.At})
	}
	if r.Gated {
		facts = append(facts, Fact{"server", "started through the gate", r.DefinedAt})
	} else if r.DefinedAt != "" {
		facts = append(facts, Fact{"server", "defined in", r.DefinedAt})
	}
	for _, at := range r.Shadowed {
		facts = append(facts, Fact{"", "which wins over", at})
	}
	return facts
}
