package codex

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"mcptrim/config"
	"mcptrim/config/edit"
	"mcptrim/internal/host"
)

// pluginSwitch returns the key that keeps a plugin off, or nil if it runs or is not installed.
func (s stack) pluginSwitch(id string) edit.Key {
	for _, key := range []edit.Key{{"features", "plugins"}, {"plugins", id, enabledKey}} {
		if s.get(key...).IsFalse() {
			return key
		}
	}
	return nil
}

func (s stack) runsPlugin(id string) bool {
	return s.strongest("plugins", id) != nil && s.pluginSwitch(id) == nil
}

// addPlugins adds the servers of enabled plugins, or of those that only a profile enables. A table of the same name
// hides one, even while it is switched off.
func (v *view) addPlugins(setup *config.Setup, seen map[string]*config.Entry, profile string) {
	active, done := v.active(profile, trusted), map[string]bool{}
	for _, l := range active {
		for _, plugin := range l.file.Get("plugins").Members() {
			id := plugin.Name
			if done[id] || !active.runsPlugin(id) || profile != "" && v.active("", trusted).runsPlugin(id) {
				continue
			}
			done[id] = true
			root := v.pluginRoot(id)
			if root == "" {
				continue
			}
			// The repository chooses to run a plugin that the user's own files leave off.
			byProject := !slices.DeleteFunc(slices.Clone(active), func(l *layer) bool { return l.dir != "" }).runsPlugin(id)
			for _, at := range setup.Members(v.pluginServers(setup, root)) {
				name := at.Name()
				if winner := seen[name]; winner != nil {
					winner.Shadows = append(winner.Shadows, at)
				} else if config.ReadTarget(at.Node).Transport == "" {
					setup.Warn(at, "server %q has no command or url", name)
				} else {
					entry := &config.Entry{Name: name, Origin: config.FromPlugin, At: at, Repository: byProject, Agent: profile}
					v.servers[entry] = &server{key: edit.Key{"plugins", id, serversKey, name}, home: l, plugin: id}
					v.readTarget(entry, v.servers[entry], stack{{file: at.File}}, at.Key, root)
					seen[name], setup.Servers = entry, append(setup.Servers, entry)
				}
			}
		}
	}
}

// pluginRoot returns the folder of the installed version of PLUGIN@MARKET: a local build, or else the highest.
func (v *view) pluginRoot(id string) string {
	name, market, _ := strings.Cut(id, "@")
	if !filepath.IsLocal(name) || !filepath.IsLocal(market) {
		return ""
	}
	dir := filepath.Join(v.home, "plugins", "cache", market, name)
	versions := slices.DeleteFunc(slices.Clone(v.files.Names(dir)), func(version string) bool {
		return len(v.files.Names(filepath.Join(dir, version))) == 0
	})
	switch {
	case len(versions) == 0:
		return ""
	case slices.Contains(versions, "local"):
		return filepath.Join(dir, "local")
	}
	return filepath.Join(dir, slices.MaxFunc(versions, compareVersions))
}

func compareVersions(a, b string) int {
	return slices.CompareFunc(strings.Split(a, "."), strings.Split(b, "."), func(x, y string) int {
		m, _ := strconv.Atoi(x)
		n, _ := strconv.Atoi(y)
		return cmp.Or(cmp.Compare(m, n), cmp.Compare(x, y))
	})
}

// pluginServers returns a plugin's object of servers: in its manifest, in the file that the manifest names, or in .mcp.json.
func (v *view) pluginServers(setup *config.Setup, root string) config.Ref {
	path := filepath.Join(root, ".mcp.json")
	manifests := v.files.Existing(filepath.Join(root, ".codex-plugin", "plugin.json"), filepath.Join(root, ".claude-plugin", "plugin.json"))
	if len(manifests) > 0 {
		servers := v.files.Load(manifests[0]).At("mcpServers")
		if servers.Node.Kind() == edit.Object {
			return servers
		}
		if named := config.Join(root, servers.Node.Str()); named != root && host.Within(root, named) {
			path = named
		}
	}
	file := v.files.Load(path)
	setup.Skipped(file)
	return file.Unwrapped("mcpServers")
}
