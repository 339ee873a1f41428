package copilot

import (
	"slices"
	"strings"

	"mcptrim/config"
	"mcptrim/scopes"
)

// State says whether a tool reaches an agent. An agent can run as the main one or as a subagent, and a tool is off
// only if it is sent to neither.
func (v *view) State(agentName string, entry *config.Entry, tool string) config.Verdict {
	if entry.Agent != "" && entry.Agent != agentName {
		return config.Verdict{Off: true, Why: "only the agent " + entry.Agent + " has it", At: entry.At, Scope: scopes.Agent}
	}
	for _, list := range v.disabled {
		// The project's own servers start only once it is trusted, and then its settings hold too.
		if list.Scope == scopes.Global || v.trusted || entry.Origin == config.FromProject {
			if verdict := list.Denies(entry.Name); verdict.Off {
				return verdict
			}
		}
	}
	if verdict := v.server(entry).filter(tool); verdict.Off && !v.sentByNamesake(entry, tool) {
		return verdict
	}
	if a := v.agents[agentName]; a != nil && a.restricted() {
		return a.omits(entry.Name, tool)
	}
	return config.Verdict{}
}

// filter reads the keys of the entry itself.
func (s *server) filter(tool string) config.Verdict {
	var verdict config.Verdict
	switch disabled := s.At.Node.Get("disabled"); {
	case s.allow == nil:
	case disabled.IsTrue():
		at := s.At.Child("disabled")
		verdict = config.Verdict{Off: true, Why: "disabled in its entry", At: at, Scope: s.reach(), Lift: []config.Mark{at.File.Set(at.Key, false)}}
	case tool == "":
		if s.allow.Exists() && len(s.At.Node.Get("tools").Items()) == 0 {
			verdict = s.allow.Omits("*")
		}
	case s.exclude.Has(tool):
		verdict = s.exclude.Denies(tool)
	case !s.allow.Has("*"):
		if verdict = s.allow.Omits(tool); tool == config.LaterTool {
			verdict.Lift = nil
		}
	}
	if s.Origin == config.FromPlugin {
		verdict.Lift = nil
	}
	return verdict
}

// sentByNamesake reports whether an agent's entry is bypassed: under --agent, a configured server of its name runs instead.
func (v *view) sentByNamesake(entry *config.Entry, tool string) bool {
	return entry.Agent != "" && slices.ContainsFunc(v.setup.Servers, func(other *config.Entry) bool {
		return other.Agent == "" && other.Name == entry.Name && other.Gate == nil && !v.server(other).filter(tool).Off
	})
}

// omits reads an agent's allow list.
func (a *agent) omits(server, tool string) config.Verdict {
	rule := server + "/" + tool
	switch {
	case a.allow.Has(server + "/*"):
		return config.Verdict{}
	case tool == "":
		if slices.ContainsFunc(a.allow.Names(), func(name string) bool {
			return strings.HasPrefix(name, server+"/") || strings.HasPrefix(name, mangle(server)+"-") && !strings.Contains(name, "/")
		}) {
			return config.Verdict{}
		}
		rule = server + "/*"
	case a.allow.Has(shorten(fullName(server, tool))):
		return config.Verdict{}
	}
	verdict := a.allow.Omits(rule)
	if a.foreign != "" || tool == config.LaterTool {
		verdict.Lift = nil
	}
	return verdict
}
