package gemini

import (
	"path/filepath"
	"slices"
	"strings"

	"mcptrim/config"
	"mcptrim/config/internal/layered"
	"mcptrim/scopes"
)

type agent struct {
	*layered.Agent
	// tools is nil when the agent inherits every tool.
	tools *config.List
	// twins are the agent's own copies of the main agent's servers, by the name of the original.
	twins map[string]*config.Entry
}

const (
	// generalist is the one built-in agent that gets MCP tools.
	generalist = "generalist"
	serversKey = "mcp_servers"
)

func (v *view) readAgents(launcher layered.Launcher) {
	if v.Value("experimental", "enableAgents").Node.IsFalse() {
		return
	}
	setup := v.Setup()
	for _, found := range append([]*layered.Agent{{Agent: config.Agent{Name: generalist}}}, v.AgentFiles()...) {
		if v.agents[found.Name] != nil || v.Value("agents", "overrides", found.Name, "enabled").Node.IsFalse() {
			continue
		}
		a := &agent{Agent: found}
		if found.Source != nil && !v.loads(a) {
			continue
		}
		v.agents[a.Name] = a
		v.Define(launcher, v.AgentServers(found, serversKey, true))
		v.findTwins(a)
		setup.Agents = append(setup.Agents, found.Agent)
	}
}

// loads reads an agent's list, and reports whether Gemini CLI would run the agent on this machine.
func (v *view) loads(a *agent) bool {
	if strings.HasPrefix(filepath.Base(a.File), "_") || a.Source.Get("kind").Str() == "remote" {
		return false
	}
	if list := a.Source.List(scopes.Agent, "tools"); list.Exists() {
		a.tools = list
		for _, name := range list.Names() {
			if strings.HasPrefix(name, prefix) && !validInAgent(name) {
				v.Setup().Warn(a.Source.At("tools"), "%q is not a valid tool name, so the agent does not load; "+
					"spell out the tools that it stands for", name)
				return false
			}
		}
	}
	return true
}

// covering returns the patterns in the agent's list that let all of a server's tools through.
func (a *agent) covering(server string) []string {
	return slices.DeleteFunc([]string{"*", prefix + "*", wildcard(server)}, func(item string) bool { return !a.tools.Has(item) })
}

// agentState offers no Lift: an agent that its author restricted stays so.
func (v *view) agentState(a *agent, entry *config.Entry, tool string) config.Verdict {
	if a.tools == nil || len(a.covering(entry.Name)) > 0 ||
		tool != "" && a.tools.Has(wireName(entry.Name, tool)) || tool == "" && len(v.spelled(a, entry)) > 0 {
		return config.Verdict{}
	}
	return config.Verdict{Off: true, Why: "not in the agent's tools", Scope: scopes.Agent, At: a.Source.At("tools")}
}

// spelled returns the items of the agent's list that start like the server's tools, and like no longer server name.
func (v *view) spelled(a *agent, entry *config.Entry) []string {
	start := func(e *config.Entry) string { name := wireName(e.Name, ""); return name[:min(len(name), keptEnds)] }
	own := start(entry)
	return slices.DeleteFunc(a.tools.Names(), func(item string) bool {
		return !strings.HasPrefix(item, own) || slices.ContainsFunc(v.Setup().Servers, func(other *config.Entry) bool {
			theirs := start(other)
			return len(theirs) > len(own) && strings.HasPrefix(item, theirs)
		})
	})
}
