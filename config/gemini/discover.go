package gemini

import (
	"path/filepath"
	"slices"

	"mcptrim/config"
	"mcptrim/config/internal/layered"
	"mcptrim/mcpprobe"
	"mcptrim/scopes"
)

type view struct {
	*layered.Settings
	agents                          map[string]*agent
	excludedServers, allowedServers []*config.List
	excludedTools                   []*config.List
	enablement                      *config.File
	policy                          policy
	// guarded are the mcpName values and the tool names of all rules in policy files.
	guarded map[string]bool
}

// Read takes in the files that Gemini CLI reads when launched at a place.
func (Adapter) Read(files *config.Files, at config.Place) config.View {
	v := &view{Settings: layered.Read(layout(files.Host), files, at), agents: map[string]*agent{}, guarded: map[string]bool{}}
	v.loadVariables()
	launcher := layered.Launcher{PlainURL: mcpprobe.HTTP, ExtendsExtensions: true, Finish: finisher(v.Environment())}
	definitions := v.ExtensionServers()
	for _, layer := range v.Layers {
		definitions = append(definitions, v.Servers(layer)...)
	}
	v.Define(launcher, definitions)
	v.readAgents(launcher)

	v.excludedServers, v.allowedServers = v.Lists("mcp", "excluded"), v.Lists("mcp", "allowed")
	v.excludedTools = v.Lists("tools", "exclude")
	for _, extension := range v.Extensions {
		v.excludedTools = append(v.excludedTools, extension.Manifest.List(scopes.Global, "excludeTools"))
	}
	v.enablement = files.Load(filepath.Join(v.UserDir, "mcp-server-enablement.json"))
	v.Setup().Check(v.enablement, config.Dialect{})
	v.policy = v.readPolicy()
	return v
}

// loadVariables finds the one .env file that Gemini CLI loads.
func (v *view) loadVariables() {
	if !v.Value("advanced", "ignoreLocalEnv").Node.IsTrue() && v.LoadNearestEnvFile() {
		return
	}
	_ = slices.ContainsFunc([]string{filepath.Join(v.UserDir, ".env"), filepath.Join(v.Home, ".env")}, v.LoadEnvFile)
}
