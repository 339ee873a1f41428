package opencode

import (
	"maps"
	"slices"

	"mcptrim/config"
	"mcptrim/config/edit"
)

// explorer is the built-in agent that starts with every MCP tool denied. Top-level rules come after that, and so
// can undo it.
const explorer = "explore"

// agentKeys returns the objects in which a layer holds agents' settings, by agent.
func (l *layer) agentKeys(sections ...string) map[string]edit.Key {
	if l.file.Doc == nil {
		return nil
	} else if l.agent != "" {
		return map[string]edit.Key{l.agent: nil}
	}
	keys := map[string]edit.Key{}
	for _, section := range sections {
		for _, member := range l.file.Get(section).Members() {
			keys[member.Name] = edit.Key{section, member.Name}
		}
	}
	return keys
}

// agents lists the built-in agents that call tools, and the defined ones.
func (v *view) agents() []config.Agent {
	found, disabled := map[string]config.Agent{}, map[string]bool{"compaction": true, "summary": true, "title": true}
	for _, name := range []string{"build", "plan", "general", explorer} {
		found[name] = config.Agent{Name: name}
	}
	for _, l := range v.layers {
		for name, key := range l.agentKeys("agents", "mode", "agent") {
			// A project's rules for the user's agent do not make it the project's, though they may come first in the merge.
			if first, known := found[name]; !known || first.InProject && l.origin != config.FromProject {
				found[name] = config.Agent{Name: name, File: l.file.Path, InProject: l.origin == config.FromProject}
			}
			for _, word := range []string{"disable", "disabled"} {
				if node := l.file.Get(key.Child(word)...); node.Exists() {
					disabled[name] = node.IsTrue()
				}
			}
		}
	}
	var agents []config.Agent
	for _, name := range slices.Sorted(maps.Keys(found)) {
		agent := found[name]
		agent.Overrides = slices.ContainsFunc(v.rules().agents[name].overlapping(""), (*slot).grants)
		if !disabled[name] {
			agents = append(agents, agent)
		}
	}
	return agents
}
