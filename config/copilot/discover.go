package copilot

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"mcptrim/config"
	"mcptrim/config/edit"
	"mcptrim/internal/host"
	"mcptrim/mcpprobe"
	"mcptrim/scopes"
)

// server is an entry with its filters.
type server struct {
	*config.Entry
	// allow and exclude hold raw tool names. They are nil for a stand-in.
	allow, exclude *config.List
	// folder is the one whose workspace file defines the server, or "".
	folder string
}

// server returns what is known of an entry, which may be a stand-in or come from another view.
func (v *view) server(entry *config.Entry) *server {
	s := v.servers[entry]
	if s != nil {
		return s
	}
	s = &server{Entry: entry}
	if file := entry.At.File; file != nil {
		s.allow, s.exclude = file.List(s.reach(), entry.At.Key.Child("tools")...), file.List(s.reach(), entry.At.Key.Child("excludeTools")...)
		if entry.Origin == config.FromProject {
			if s.folder = filepath.Dir(file.Path); filepath.Base(file.Path) != ".mcp.json" {
				s.folder = filepath.Dir(s.folder)
			}
		}
	}
	v.servers[entry] = s
	return s
}

// reach is how far the keys of the entry hold.
func (s *server) reach() scopes.Scope {
	switch s.Origin {
	case config.FromProject:
		return scopes.Project
	case config.FromAgent:
		return scopes.Agent
	}
	return scopes.Global
}

// Named returns a stand-in for any name, such as that of a built-in server: disabledMcpServers takes unknown ones.
func (v *view) Named(name string) *config.Entry {
	return &config.Entry{Name: name, Origin: config.FromAccount, Unreachable: "no file defines it here"}
}

// readServers lists the winning entry for each name. A workspace entry beats the user's only in a trusted launch from
// the folder of its own file.
func (v *view) readServers() {
	var here, above []*config.Entry
	for _, dir := range config.Upward(v.at.Dir, v.at.Top()) {
		file := v.files.Load(filepath.Join(dir, ".mcp.json"))
		if !file.Exists() {
			file = v.files.Load(filepath.Join(dir, ".github", "mcp.json"))
		}
		if !file.Exists() {
			continue
		}
		v.setup.Check(file, config.Dialect{})
		v.hasBOM(file, false)
		if entries := v.readObject(file.Unwrapped("mcpServers"), config.FromProject, nil); dir == v.at.Dir && v.trusted {
			here = entries
		} else {
			above = append(above, entries...)
		}
	}
	file := v.files.Load(filepath.Join(userDir(v.files.Host), "mcp-config.json"))
	v.setup.Check(file, config.Lenient)
	user := v.readObject(file.At("mcpServers"), config.FromUser, nil)
	v.setup.AddFirsts(slices.Concat(here, user, above, v.pluginEntries()))
}

// pluginRoots lists the folders of the plugins that are switched on.
func (v *view) pluginRoots() []string {
	var roots []string
	for _, plugin := range stateFile(v.files).Get("installedPlugins").Items() {
		enabled := v.settings.Get("enabledPlugins", plugin.Get("name").Str()+"@"+plugin.Get("marketplace").Str())
		if !enabled.Exists() {
			enabled = plugin.Get("enabled")
		}
		if root := plugin.Get("cache_path").Str(); filepath.IsAbs(root) && !enabled.IsFalse() {
			roots = append(roots, root)
		}
	}
	return roots
}

func (v *view) pluginEntries() []*config.Entry {
	var entries []*config.Entry
	for _, root := range v.pluginRoots() {
		object := v.files.Load(filepath.Join(root, ".mcp.json")).Unwrapped("mcpServers")
		for _, dir := range []string{"", ".plugin", filepath.Join(".github", "plugin"), ".claude-plugin"} {
			declared := v.files.Load(filepath.Join(root, dir, "plugin.json")).At("mcpServers")
			if declared.Node.Kind() == edit.Object {
				object = declared
			} else if path := declared.Node.Str(); strings.HasSuffix(path, ".json") {
				object = v.files.Load(config.Join(root, path)).Unwrapped("mcpServers")
			}
		}
		own := map[string]string{"PLUGIN_ROOT": root, "COPILOT_PLUGIN_ROOT": root, "CLAUDE_PLUGIN_ROOT": root}
		entries = append(entries, v.readObject(object, config.FromPlugin, own)...)
	}
	return entries
}

// readObject reads an object of servers. own holds the variables that a plugin's entries get.
func (v *view) readObject(object config.Ref, origin config.Origin, own map[string]string) []*config.Entry {
	var entries []*config.Entry
	for _, at := range v.setup.Members(object) {
		if fault := entryFault(at.Node); fault != "" {
			v.setup.Warn(at, "Copilot CLI skips the server %q: %s", at.Name(), fault)
			continue
		}
		entry := &config.Entry{Name: at.Name(), Origin: origin, At: at}
		entry.Repository = origin == config.FromProject || origin != config.FromUser && v.files.InProject(v.at, at.File.Path)
		v.readTarget(entry, own)
		entries = append(entries, entry)
	}
	return entries
}

// entryFault says why an entry fails Copilot CLI's validation, or "".
func entryFault(entry *edit.Node) string {
	if fault := config.TargetFault(entry); fault != "" {
		return fault
	}
	for _, key := range []string{"tools", "excludeTools"} {
		if list := entry.Get(key); list.Exists() && list.Kind() != edit.List {
			return key + " must be a list"
		}
	}
	if !slices.Contains([]string{"", "local", "stdio", "http", "streamable-http", "sse"}, entry.Get("type").Str()) {
		return "its type is none of local, stdio, http and sse"
	}
	if !entry.Get("command").Exists() && !readsAsURL(entry.Get("url").Str()) {
		return "its url is checked before variables are read, so the scheme and the port must be written out"
	}
	return ""
}

// readsAsURL follows JavaScript's URL as far as variables matter: one may stand in the host or the path, and nowhere before.
func readsAsURL(written string) bool {
	scheme, rest, found := strings.Cut(written, ":")
	if !found || scheme == "" || strings.ContainsAny(scheme, "${/") {
		return false
	}
	authority, dialled := strings.CutPrefix(rest, "//")
	if end := strings.IndexAny(authority, "/?#"); end >= 0 {
		authority = authority[:end]
	}
	_, port, _ := strings.Cut(authority[strings.LastIndexAny(authority, "@]")+1:], ":")
	return !dialled || strings.Trim(port, "0123456789") == ""
}

// withheld reports whether a variable is one of the secrets that Copilot CLI keeps from servers.
func withheld(name string) bool {
	switch name {
	case "GITHUB_TOKEN", "COPILOT_GITHUB_TOKEN", "OPENAI_API_KEY", "ANTHROPIC_API_KEY", "COPILOT_PROVIDER_API_KEY", "COPILOT_PROVIDER_BEARER_TOKEN":
		return true
	}
	return false
}

func (v *view) readTarget(entry *config.Entry, own map[string]string) {
	h := v.files.Host
	entry.Declared = config.ReadTarget(entry.At.Node)
	if entry.At.Node.Get("type").Str() == "sse" && !entry.IsLocal() {
		entry.Declared.Transport = mcpprobe.SSE
	}
	if entry.Origin == config.FromUser {
		entry.Ungate()
	}
	lookup := func(name string) (string, bool) {
		if value, ok := own[name]; ok {
			return value, true
		}
		if withheld(name) {
			return "", false
		}
		return h.LookupEnv(name)
	}
	target := config.Expand(entry.Declared, config.Dollars{Bare: true, Defaults: true, Lookup: lookup}.For(entry))
	target.Timeout = time.Duration(max(entry.At.Node.Get("timeout").Float(), 0)) * time.Millisecond
	if entry.IsLocal() {
		// A value that is just the name of a variable stands for that variable.
		for name, written := range entry.Declared.Env {
			if value, ok := lookup(written); ok && written != "" {
				target.Env[name] = value
			}
		}
		launch := host.Host{Home: h.Home, Dir: v.at.Dir}
		target.OwnDir = target.Dir != "" || entry.Repository
		target.Dir = launch.Abs(cmp.Or(target.Dir, own["PLUGIN_ROOT"]))
		target.Inherited = slices.DeleteFunc(slices.Clone(h.Env), func(pair string) bool {
			name, _, _ := strings.Cut(pair, "=")
			return withheld(name)
		})
	}
	entry.Target = target
}
