package qwen

import (
	"slices"
	"strings"

	"mcptrim/config"
	"mcptrim/config/internal/layered"
	"mcptrim/scopes"
)

type agent struct {
	*layered.Agent
	// allowed is nil when the agent inherits every tool. Unlike denied, it takes no pattern but a lone *.
	allowed, denied *config.List
	deniedNames     toolNames
	deniedPatterns  []string
}

const (
	// generalPurpose is the one built-in agent that gets MCP tools.
	generalPurpose = "general-purpose"
	serversKey     = "mcpServers"
)

func (v *view) readAgents(launcher layered.Launcher) {
	setup := v.Setup()
	for _, found := range append(v.AgentFiles(), &layered.Agent{Agent: config.Agent{Name: generalPurpose}}) {
		if v.agents[found.Name] != nil {
			continue
		}
		a := &agent{Agent: found}
		if found.Source != nil {
			if allowed := found.Source.List(scopes.Agent, "tools"); len(allowed.Names()) > 0 && !allowed.Has("*") {
				a.allowed = allowed
			}
			a.denied = found.Source.List(scopes.Agent, "disallowedTools")
			a.deniedNames = indexToolNames(a.denied)
			a.deniedPatterns = slices.DeleteFunc(a.denied.Names(), func(item string) bool { return !isPattern(item) })
		}
		v.agents[a.Name] = a
		v.Define(launcher, v.AgentServers(found, serversKey, false))
		setup.Agents = append(setup.Agents, found.Agent)
	}
}

func (a *agent) state(entry *config.Entry, tool string) config.Verdict {
	if a.Source == nil {
		return config.Verdict{}
	}
	wire := wireName(entry.Name, tool)
	if tool == "" {
		wire = wireName(entry.Name, config.LaterTool)
	}
	for _, item := range a.deniedPatterns {
		if matchesPattern(item, wire) {
			if tool == "" && item == prefix+entry.Name {
				return a.denied.Denies(item)
			}
			return a.denied.DeniesByPattern(item)
		}
	}
	if verdict := a.deniedNames.denies(wire); verdict.Off || a.allows(entry, tool) {
		return verdict
	}
	// No Lift: an agent that its author restricted stays so.
	return config.Verdict{Off: true, Why: "not in the agent's tools", Scope: scopes.Agent, At: a.Source.At("tools")}
}

// allows applies the allow list, which names a tool as the model or as the screen does.
func (a *agent) allows(entry *config.Entry, tool string) bool {
	shown := " (" + entry.Name + " MCP Server)"
	switch {
	case a.allowed == nil:
		return true
	case tool != "":
		return a.allowed.Has(wireName(entry.Name, tool)) || a.allowed.Has(tool+shown)
	}
	start := sanitize(fullName(entry.Name, ""))
	return slices.ContainsFunc(a.allowed.Names(), func(item string) bool { return strings.HasPrefix(item, start) || strings.HasSuffix(item, shown) })
}

func (v *view) agentEdits(want *config.Want) config.Edits {
	a := v.agents[want.Agent]
	if a == nil {
		a = &agent{}
	}
	if whyNot := v.WhyNotAgent(a.Agent, want); whyNot != "" {
		return layered.RefuseAll(want, whyNot)
	}
	var edits config.Edits
	for _, change := range want.Changes {
		entry := change.Entry
		switch {
		case !want.AgentFile:
			edits.Refuse(entry, v.Everywhere())
			continue
		case change.Stop:
			if pattern := v.serverPattern(entry, want.Known); pattern != "" {
				edits.Add(a.denied.Add(pattern)...)
			} else {
				edits.Add(a.denied.Add(v.WireNames(entry, want.Known(entry))...)...)
				edits.Refuse(entry, "no pattern matches this server alone, so tools that it adds later reach the agent")
			}
		case len(change.Preload)+len(change.Defer) > 0:
			edits.Refuse(entry, title+" sends an agent every tool in full")
		case len(change.On) > 0 && entry.Agent == "" && v.Reaches("", entry, change.On[0]).Off:
			v.lend(&edits, a, want, change)
		case change.Only:
			edits.Refuse(entry, "an agent's allow list would have to name every built-in tool, so tools that the server adds later reach it")
		case change.Start || change.Later || len(change.On) > 0:
			edits.Refuse(entry, "an agent of "+title+" gets no more than the main agent has and its own lists let through")
		}
		edits.Add(a.denied.Add(v.WireNames(entry, change.Off)...)...)
	}
	return edits
}

// serverPattern returns an item for an agent's deny list that hits all of one server's tools and no others, or "".
func (v *view) serverPattern(entry *config.Entry, known func(*config.Entry) []string) string {
	for _, pattern := range []string{sanitize(prefix + entry.Name), sanitize(fullName(entry.Name, "")) + "*"} {
		exact := isPattern(pattern) && matchesPattern(pattern, wireName(entry.Name, config.LaterTool))
		for _, other := range v.Setup().Servers {
			for _, name := range v.WireNames(other, append([]string{config.LaterTool}, known(other)...)) {
				exact = exact && matchesPattern(pattern, name) == (other.Name == entry.Name)
			}
		}
		if exact {
			return pattern
		}
	}
	return ""
}
