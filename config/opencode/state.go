package opencode

import (
	"cmp"
	"slices"

	"mcptrim/config"
	"mcptrim/config/edit"
	"mcptrim/mcpprobe"
	"mcptrim/scopes"
)

type wholeKey struct{ agent, server string }

// State finds the last rule that matches the tool's name as OpenCode writes it.
func (v *view) State(agent string, entry *config.Entry, tool string) config.Verdict {
	agent = cmp.Or(agent, v.main)
	whole, known := v.wholes[wholeKey{agent, entry.Name}]
	if !known {
		whole = v.whole(agent, entry.Name)
		v.wholes[wholeKey{agent, entry.Name}] = whole
	}
	if whole.Off || tool == "" {
		return whole
	}
	decider := v.rules().decider(agent, wireName(entry.Name, tool))
	if tool == config.LaterTool {
		return v.serverVerdict(decider, entry.Name)
	}
	return decider.verdict()
}

// whole is off for a server that is not started, or whose every tool, present or future, is denied.
func (v *view) whole(agent, server string) config.Verdict {
	if p, ok := v.switcher(server); ok && p.off() {
		at := p.switches()
		// A stub needs its key, so the block is lifted by the other value.
		return config.Verdict{Off: true, Why: at.Name() + " is " + at.Node.Str(), At: at, Scope: p.layer.scope, Lift: []config.Mark{p.mark(true)}}
	}
	prefix := wireName(server, "")
	for _, set := range v.rules().sets(agent) {
		found := set.overlapping(prefix)
		slices.SortFunc(found, func(a, b *slot) int { return b.compare(a.position) })
		for _, known := range found {
			if !known.winner().denies {
				return config.Verdict{}
			} else if covers(known.stem, prefix) {
				return v.serverVerdict(known.winner(), server)
			}
		}
	}
	return config.Verdict{}
}

// serverVerdict lets a pattern be lifted if it is about this server and can hit nothing else.
func (v *view) serverVerdict(r *rule, server string) config.Verdict {
	verdict := r.verdict()
	if verdict.Off && stem(r.key) == stem(wireName(server, "")+"*") && v.clash(server, func(*config.Entry) []string { return nil }) == "" {
		verdict.Lift = r.lift()
	}
	return verdict
}

// covers reports whether a key matches every name that starts with prefix.
func covers(key, prefix string) bool {
	key = stem(key)
	return key != "" && key[len(key)-1] == '*' && config.Match(key, stem(prefix), true)
}

func (r *rule) verdict() config.Verdict {
	switch {
	case r == nil:
		return config.Verdict{}
	case r.layer == nil:
		return config.Verdict{Off: true, Why: "the built-in agent " + explorer + " gets no MCP tools", Scope: scopes.Agent}
	}
	verdict := config.Verdict{Off: r.denies, Asks: r.action == ask, Why: "allowed by ", At: r.at, Scope: r.layer.scope}
	if r.denies {
		verdict.Why = "denied by "
	}
	verdict.Why += r.at.Key.String()
	if r.layer.agent != "" || r.at.Key[0] == "agent" || r.at.Key[0] == "mode" {
		verdict.Scope = scopes.Agent
	}
	if r.denies && !isPattern(stem(r.key)) {
		verdict.Lift = r.lift()
	}
	return verdict
}

func (r *rule) lift() []config.Mark {
	if r.layer.fixed || r.at.Node.Kind() == edit.Object {
		return nil
	}
	return []config.Mark{r.layer.file.Unset(r.at.Key)}
}

// Loading has nothing to review: OpenCode has no switch for a server or a tool.
func (v *view) Loading(*config.Entry, *mcpprobe.Tool) config.Loading {
	if v.codeMode() {
		return config.Loading{Fixed: true, Why: "OpenCode's code mode is on"}
	}
	return config.Loading{UpFront: true, Fixed: true, Why: "OpenCode has no tool search"}
}
