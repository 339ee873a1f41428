package opencode

import (
	"path/filepath"
	"slices"
	"strings"

	"mcptrim/config"
	"mcptrim/mcpprobe"
)

// WireName is SERVER_TOOL. It holds no wildcard, whatever the two names do, so it is safe as the key of a rule.
func (Adapter) WireName(server, tool string) string { return wireName(server, tool) }

// CollapsedName is the wire name.
func (Adapter) CollapsedName(server, tool string) string { return wireName(server, tool) }

// Displaces is always so: the last tool keeps the name.
func (Adapter) Displaces(_, _ string) bool { return true }

func wireName(server, tool string) string { return config.Mangle(server+"_"+tool, '_') }

// builtinNames are OpenCode's own permissions that look like a server's tool.
func builtinNames() []string {
	return []string{"doom_loop", "external_directory", "plan_enter", "plan_exit"}
}

// clash names something other than a server's tools that its pattern would hit, or returns "".
func (v *view) clash(server string, known func(*config.Entry) []string) string {
	prefix := stem(wireName(server, ""))
	hits := func(name string) bool { return strings.HasPrefix(stem(name), prefix) }
	if i := slices.IndexFunc(builtinNames(), hits); i >= 0 {
		return "OpenCode's own " + builtinNames()[i]
	}
	for _, other := range v.Setup().Servers {
		otherPrefix := wireName(other.Name, "")
		if other.Name == server || !mayMatch(otherPrefix+"*", prefix) {
			continue
		}
		tools := known(other)
		if hits(otherPrefix) || tools == nil || slices.ContainsFunc(tools, func(tool string) bool { return hits(wireName(other.Name, tool)) }) {
			return "the server " + other.Name
		}
	}
	// A custom tool is named after its file, and after what that exports.
	for _, folder := range v.folders {
		for _, file := range slices.Concat(v.files.Names(filepath.Join(folder, "tool")), v.files.Names(filepath.Join(folder, "tools"))) {
			if hits(strings.TrimSuffix(file, filepath.Ext(file)) + "_") {
				return "the custom tools in " + file
			}
		}
	}
	return ""
}

// Rejects names the definitions that fail the check of OpenCode's MCP client.
func (Adapter) Rejects(_ string, tool *mcpprobe.Tool) string { return client().Rejects(tool) }

// DropsServer is true of each of them.
func (Adapter) DropsServer(tool *mcpprobe.Tool) bool { return client().DropsServer(tool) }

func client() config.StrictClient { return config.StrictClient{Title: "OpenCode"} }
