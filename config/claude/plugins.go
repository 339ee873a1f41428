package claude

import (
	"path/filepath"
	"slices"
	"strings"

	"mcptrim/config"
	"mcptrim/config/edit"
)

// plugin is one installed plugin.
type plugin struct {
	id   string // NAME@MARKETPLACE
	name string
	root string
}

func (v *view) pluginsDir() string { return filepath.Join(userDir(v.files.Host), "plugins") }

// plugins lists the installed plugins, enabled here or not.
func (v *view) plugins() []plugin {
	var plugins []plugin
	for _, member := range v.files.Load(filepath.Join(v.pluginsDir(), "installed_plugins.json")).Get("plugins").Members() {
		name, marketplace, _ := strings.Cut(member.Name, "@")
		root := v.sourceDir(name, marketplace)
		if root == "" {
			root = v.installDir(member.Node)
		}
		if filepath.IsAbs(root) {
			plugins = append(plugins, plugin{id: member.Name, name: name, root: root})
		}
	}
	return plugins
}

// installDir picks among a plugin's installations, of which one for this project comes first.
func (v *view) installDir(record *edit.Node) string {
	installs := record.Items()
	if len(installs) == 0 {
		return record.Get("installPath").Str()
	}
	here := slices.IndexFunc(installs, func(install *edit.Node) bool { return install.Get("projectPath").Str() == v.at.Project })
	return installs[max(here, 0)].Get("installPath").Str()
}

// sourceDir returns the folder of a plugin whose marketplace is a folder. It runs from there and not from its copy.
func (v *view) sourceDir(name, marketplace string) string {
	source := v.files.Load(filepath.Join(v.pluginsDir(), "known_marketplaces.json")).Get(marketplace, "source")
	dir := source.Get("path").Str()
	if source.Get("source").Str() != "directory" || !filepath.IsAbs(dir) {
		return ""
	}
	for _, offered := range v.files.Load(filepath.Join(dir, ".claude-plugin", "marketplace.json")).Get("plugins").Items() {
		if offered.Get("name").Str() == name && offered.Get("source").Kind() == edit.String {
			return config.Join(dir, offered.Get("source").Str())
		}
	}
	return ""
}

// enabled reports whether a plugin is on here, and which settings say so.
func (v *view) enabled(id string) (bool, *layer) {
	at, from := v.setting("enabledPlugins", id)
	return at.Node.IsTrue(), from
}

func (v *view) readPluginServers() []*server {
	var servers []*server
	for _, p := range v.plugins() {
		on, by := v.enabled(p.id)
		// A plugin that only the repository switches on starts nothing without approval.
		enabledByRepository := on && !v.userSettings().Get("enabledPlugins", p.id).IsTrue() && v.fromRepository(by)
		repository := enabledByRepository || v.files.InProject(v.at, v.files.Real(p.root))
		own := map[string]string{
			"CLAUDE_PLUGIN_ROOT": p.root,
			"CLAUDE_PLUGIN_DATA": filepath.Join(v.pluginsDir(), "data", config.Mangle(p.id, '-')),
		}
		for _, at := range v.pluginEntries(p) {
			if entryFault(at.Node) != "" {
				continue
			}
			entry := &config.Entry{Name: "plugin:" + p.name + ":" + at.Name(), Origin: config.FromPlugin, At: at, Repository: repository}
			s := v.readEntry(entry, own)
			s.plugin = p.id
			servers = append(servers, s)
		}
	}
	return servers
}

// pluginEntries reads a plugin's .mcp.json, then what its manifest holds or points to. A later entry wins its name.
func (v *view) pluginEntries(p plugin) []config.Ref {
	var entries []config.Ref
	add := func(object config.Ref) {
		for _, member := range object.Node.Members() {
			entries = slices.DeleteFunc(entries, func(at config.Ref) bool { return at.Name() == member.Name })
			entries = append(entries, config.Ref{File: object.File, Key: object.Key.Child(member.Name), Node: member.Node})
		}
	}
	addFile := func(path string) {
		if filepath.Ext(path) == ".json" {
			add(v.files.Load(config.Join(p.root, path)).Unwrapped("mcpServers"))
		}
	}
	addFile(".mcp.json")
	declared := v.files.Load(filepath.Join(p.root, ".claude-plugin", "plugin.json")).At("mcpServers")
	sources := []*edit.Node{declared.Node}
	if declared.Node.Kind() == edit.List {
		sources = declared.Node.Items()
	}
	for _, source := range sources {
		if source.Kind() == edit.String {
			addFile(source.Str())
		} else {
			add(config.Ref{File: declared.File, Key: declared.Key, Node: source})
		}
	}
	return entries
}

// listPluginServers adds the servers of enabled plugins, less the hidden twins of servers that are already listed.
// Claude Code suppresses a twin only while the other server runs as written. Once that one is stopped or gated,
// the twin is left out only if it is switched off too.
func (v *view) listPluginServers() {
	for _, s := range v.installed() {
		if on, _ := v.enabled(s.plugin); !on {
			continue
		}
		hidden := slices.ContainsFunc(v.setup.Servers, func(other *config.Entry) bool {
			return sameProgram(other, s.Entry) && (other.Gate == nil && !v.stopped(v.server(other)).Off || v.stopped(s).Off)
		})
		if !hidden {
			v.setup.Servers = append(v.setup.Servers, s.Entry)
		}
	}
}

// twins names the plugin servers that would take an entry's place. Plugins that are off here count, since a mark
// may reach a project where they are on.
func (v *view) twins(entry *config.Entry) []string {
	var names []string
	for _, s := range v.installed() {
		// A plugin's server takes the place of configured ones and of those of earlier plugins only.
		if s.Name == entry.Name {
			names = nil
		} else if sameProgram(entry, s.Entry) {
			names = append(names, s.Name)
		}
	}
	return names
}

func sameProgram(a, b *config.Entry) bool {
	x, y := &a.Target, &b.Target
	return x.Command+x.URL != "" && x.Command == y.Command && x.URL == y.URL && slices.Equal(x.Args, y.Args)
}
