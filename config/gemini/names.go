package gemini

import (
	"strings"

	"mcptrim/config"
)

const (
	prefix = "mcp_"
	// A longer name keeps keptEnds characters from each end, around three dots.
	maxNameLength, keptEnds = 63, 30
)

func sanitize(name string) string { return config.MangleExcept(name, '_', ".:") }

func wireName(server, tool string) string {
	name := sanitize(server + "_" + tool)
	if !strings.HasPrefix(server+"_", prefix) {
		name = prefix + name
	}
	if len(name) > maxNameLength {
		return name[:keptEnds] + "..." + name[len(name)-keptEnds:]
	}
	return name
}

// CollapsedName is the wire name.
func (Adapter) CollapsedName(server, tool string) string { return wireName(server, tool) }

// Displaces is always so: the last tool keeps the name.
func (Adapter) Displaces(_, _ string) bool { return true }

// wildcard is the pattern for all of a server's tools. It holds the server's name as written.
func wildcard(server string) string { return prefix + server + "_*" }

// hasAgentWildcard reports whether an agent's list can hold the server's wildcard, which is split at the first _.
func hasAgentWildcard(server string) bool {
	return server != "" && !strings.Contains(sanitize(server), "_")
}

// validInAgent reports whether an agent still loads with this mcp_ name in its list.
func validInAgent(name string) bool {
	server, tool, _ := strings.Cut(strings.TrimPrefix(name, prefix), "_")
	return name == prefix+"*" || hasAgentWildcard(server) &&
		(tool == "*" || strings.Trim(tool, "_") != "" && sanitize(tool) == tool)
}
