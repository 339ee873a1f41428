package layered

import (
	"maps"
	"slices"

	"mcptrim/config"
)

// Hooks lists the hooks and commands in the launch folder's settings and agents, and the .env files with which the
// repository chooses code to load.
func (s *Settings) Hooks() []config.Ref {
	var hooks []config.Ref
	for _, layer := range s.Layers {
		if layer.Origin == config.FromProject {
			hooks = append(hooks, layer.File.Runs("hooks tools.discoveryCommand tools.callCommand tools.sandbox mcp.serverCommand")...)
		}
	}
	for _, agent := range s.setup.Agents {
		if agent.InProject {
			hooks = append(hooks, s.Files.Load(agent.File).Runs("hooks")...)
		}
	}
	for _, source := range s.variables {
		if source.repository && source.path != "" && slices.ContainsFunc(slices.Collect(maps.Keys(source.values)), config.ChoosesCode) {
			hooks = append(hooks, config.Ref{File: &config.File{Path: source.path}})
		}
	}
	return hooks
}
