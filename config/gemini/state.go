package gemini

import (
	"slices"
	"strings"

	"mcptrim/config"
	"mcptrim/mcpprobe"
	"mcptrim/scopes"
)

// State says whether Gemini CLI's settings let a tool through to an agent.
func (v *view) State(agent string, entry *config.Entry, tool string) config.Verdict {
	verdict := v.inherited(agent, entry, tool)
	a := v.agents[agent]
	if a == nil || entry.Agent != "" {
		return verdict
	}
	if !verdict.Off {
		verdict = v.agentState(a, entry, tool)
	}
	if twin := a.twins[entry.Name]; twin != nil {
		if own := v.inherited(agent, twin, tool); !own.Off || verdict.Off {
			own.Ungated = true
			return own
		}
	}
	return verdict
}

// inherited is the state before an agent's own list is applied.
func (v *view) inherited(agent string, entry *config.Entry, tool string) config.Verdict {
	if verdict := v.serverState(entry.Name); verdict.Off {
		return verdict
	}
	if verdict := v.Reaches(agent, entry, tool); verdict.Off || tool == "" || len(v.excludedTools)+len(v.policy) == 0 {
		return verdict
	}
	wire := wireName(entry.Name, tool)
	if verdict := v.Denies(v.excludedTools, wire); verdict.Off {
		return verdict
	}
	if bare, ok := strings.CutPrefix(wire, wireName(entry.Name, "")); ok {
		if verdict := v.Denies(v.excludedTools, bare); verdict.Off {
			// A bare name holds for every server.
			verdict.Lift = nil
			return verdict
		}
	}
	return v.policy.decide(entry.Name, wire)
}

func (v *view) serverState(server string) config.Verdict {
	if verdict := v.Denies(v.excludedServers, server); verdict.Off {
		return verdict
	}
	if verdict := v.notAllowed(server); verdict.Off {
		return v.Lifting(verdict)
	}
	if id := serverID(server); v.enablement.Get(id, "enabled").IsFalse() {
		at := v.enablement.At(id, "enabled")
		return config.Verdict{Off: true, Why: "disabled with /mcp disable", At: at, Scope: scopes.Global,
			Lift: []config.Mark{at.File.Set(at.Key, true)}}
	}
	return config.Verdict{}
}

// notAllowed applies mcp.allowed. The layers' lists intersect, and an empty result restricts nothing.
func (v *view) notAllowed(server string) config.Verdict {
	if len(v.allowedServers) == 0 {
		return config.Verdict{}
	}
	lacks := func(name string) int {
		return slices.IndexFunc(v.allowedServers, func(list *config.List) bool {
			return !list.Has(name) && !slices.ContainsFunc(list.Names(), func(item string) bool { return serverID(item) == serverID(name) })
		})
	}
	first := v.allowedServers[0]
	if !slices.ContainsFunc(first.Names(), func(name string) bool { return lacks(name) < 0 }) {
		return config.Verdict{}
	}
	return v.allowedServers[max(lacks(server), 0)].Omits(server)
}

func serverID(name string) string { return strings.ToLower(strings.TrimSpace(name)) }

// Loading is always up front: Gemini CLI has no tool search.
func (v *view) Loading(*config.Entry, *mcpprobe.Tool) config.Loading {
	return config.Loading{UpFront: true, Fixed: true, Why: title + " sends every tool in full"}
}
