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

// addPlugins adds the servers of enabled plugins. A table of the same name hides one, even while it is switched off.
func (v *view) addPlugins(setup *config.Setup, seen map[string]*config.Entry) {
	active, done := v.active("", trusted), map[string]bool{}
	if active.get("features", "plugins").IsFalse() {
		return
	}
	for _, l := range active {
		for _, plugin := range l.file.Get("plugins").Members() {
			id := plugin.Name
			if done[id] || active.get("plugins", id, enabledKey).IsFalse() {
				continue
			}
			done[id] = true
			root := v.pluginRoot(id)
			if root == "" {
				continue
			}
			// The repository chooses to run a plugin that the user's own files leave off.
			byProject := l.dir != "" || userFile(v.files).Get("plugins", id, enabledKey).IsFalse()
			for _, at := range setup.Members(v.pluginServers(setup, root)) {
				name := at.Name()
				if winner := seen[name]; winner != nil {
					winner.Shadows = append(winner.Shadows, at)
				} else if config.ReadTarget(at.Node).Transport == "" {
					setup.Warn(at, "server %q has no command or url", name)
				} else {
					entry := &config.Entry{Name: name, Origin: config.FromPlugin, At: at, Repository: byProject}
					v.readTarget(entry, stack{{file: at.File}}, at.Key, root)
					v.servers[entry] = &server{key: edit.Key{"plugins", id, serversKey, name}, home: l}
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
	for _, manifest := range v.files.Existing(filepath.Join(root, ".codex-plugin", "plugin.json"), filepath.Join(root, ".claude-plugin", "plugin.json")) {
		servers := v.files.Load(manifest).At("mcpServers")
		if servers.Node.Kind() == edit.Object {
			return servers
		}
		if named := config.Join(root, servers.Node.Str()); named != root && host.Within(root, named) {
			path = named
		}
		break
	}
	file := v.files.Load(path)
	setup.Skipped(file)
	if file.Get("mcpServers").Exists() {
		return file.At("mcpServers")
	}
	return file.At()
}
