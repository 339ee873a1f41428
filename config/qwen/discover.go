package qwen

import (
	"path/filepath"
	"slices"
	"strings"

	"mcptrim/config"
	"mcptrim/config/internal/layered"
	"mcptrim/mcpprobe"
)

const projectFile = ".mcp.json"

type view struct {
	*layered.Settings
	agents                          map[string]*agent
	excludedServers, allowedServers []*config.List
	disabled                        toolNames
	visible                         []*config.List
	// stopped keeps the verdict on each server as a whole.
	stopped map[*config.Entry]config.Verdict
	weights config.Memo[weight]
}

// Read takes in the files that Qwen Code reads when launched at a place.
func (Adapter) Read(files *config.Files, at config.Place) config.View {
	v := &view{Settings: layered.Read(layout(files.Host), files, at), agents: map[string]*agent{}, stopped: map[*config.Entry]config.Verdict{}}
	v.loadVariables()
	inherited := slices.Clip(slices.DeleteFunc(v.Environment(), withheld))
	launcher := layered.Launcher{PlainURL: mcpprobe.SSE, Finish: func(target *mcpprobe.Target) { target.Inherited = inherited }}
	definitions := v.ExtensionServers()
	for _, layer := range v.Layers {
		definitions = append(definitions, v.Servers(layer)...)
		if layer.Origin == config.FromUser {
			definitions = append(definitions, v.projectServers()...)
		}
	}
	v.Define(launcher, definitions)
	v.readAgents(launcher)

	v.excludedServers, v.allowedServers = v.Lists("mcp", "excluded"), v.Lists("mcp", "allowed")
	v.disabled, v.visible = indexToolNames(v.Lists("tools", "disabled")...), v.Lists("tools", "visible")
	v.Setup().Search = v.searchOff()
	return v
}

// projectServers reads the launch folder's .mcp.json, which ranks between the user's settings and the folder's.
func (v *view) projectServers() []layered.Definition {
	file := v.Files.Load(filepath.Join(v.At.Dir, projectFile))
	v.Check(file)
	definitions := v.Servers(layered.Layer{File: file, Origin: config.FromProject, Scope: v.FolderScope()})
	for i := range definitions {
		definitions[i].Verbatim = true
	}
	return definitions
}

func (v *view) loadVariables() {
	v.LoadNearestEnvFile()
	v.LoadEnvFile(filepath.Join(v.UserDir, ".env"))
	v.LoadEnvFile(filepath.Join(v.Home, ".env"))
	for _, layer := range slices.Backward(v.Layers) {
		v.AddVariables(layer.File.Get("env").StringMap(), layer.Origin == config.FromProject)
	}
}

// withheld reports whether a NAME=VALUE is one of Qwen Code's own tokens, which no server inherits.
func withheld(pair string) bool {
	name, _, _ := strings.Cut(pair, "=")
	return name == "QWEN_SERVER_TOKEN" || name == "QWEN_DAEMON_TOKEN" || name == "QWEN_CODE_EXTERNAL_TOOL_GUARD_TOKEN"
}
