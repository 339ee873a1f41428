package codex

import (
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"mcptrim/config"
	"mcptrim/config/edit"
	"mcptrim/scopes"
)

const (
	configName    = "config.toml"
	profileSuffix = ".config.toml"
	projectFolder = ".codex"
	serversKey    = "mcp_servers"
)

// layer is one config file.
type layer struct {
	file    *config.File
	origin  config.Origin
	scope   scopes.Scope
	profile string // set for a profile
	dir     string // set for a project's layer: the folder that holds .codex
	trust   trust
}

type trust int

const (
	trusted   trust = iota
	undecided       // Codex skips the layer until the user says yes
	distrusted
)

func (v *view) readLayers() {
	add := func(path string, l layer) {
		l.file = v.files.Load(path)
		v.layers = append(v.layers, &l)
	}
	system := "/etc/codex"
	if runtime.GOOS == "windows" {
		system = filepath.Join(v.files.Host.Getenv("ProgramData"), "OpenAI", "Codex")
	}
	add(filepath.Join(system, configName), layer{origin: config.FromSystem})
	add(filepath.Join(v.home, configName), layer{origin: config.FromUser})
	for _, path := range v.files.Find(v.home, profileSuffix, false) {
		if name := strings.TrimSuffix(filepath.Base(path), profileSuffix); name != "" {
			add(path, layer{origin: config.FromAgent, scope: scopes.Agent, profile: name})
		}
	}
	root := v.projectRoot()
	for _, dir := range slices.Backward(config.Upward(v.at.Dir, root)) {
		folder := filepath.Join(dir, projectFolder)
		if v.files.Real(folder) == v.files.Real(v.home) {
			continue
		}
		scope := scopes.Folder
		if dir == v.at.Top() {
			scope = scopes.Project
		}
		add(filepath.Join(folder, configName), layer{origin: config.FromProject, scope: scope, dir: dir, trust: v.trustIn(dir, root)})
	}
	add(filepath.Join(system, "managed_config.toml"), layer{origin: config.FromSystem})
}

// projectRoot is the folder from which Codex reads project layers.
func (v *view) projectRoot() string {
	markers := userFile(v.files).Get("project_root_markers")
	if !markers.Exists() {
		return v.at.Top()
	}
	for _, dir := range config.Upward(v.at.Dir, "") {
		if slices.ContainsFunc(markers.Strings(), func(name string) bool { return v.files.Exists(filepath.Join(dir, name)) }) {
			return dir
		}
	}
	return v.at.Dir
}

// trustIn asks about the folder itself, the project's root and the main checkout, never about a parent of those.
func (v *view) trustIn(dir, root string) trust {
	if v.files.Teammate() {
		return trusted
	}
	projects := userFile(v.files).Get("projects")
	for _, path := range []string{dir, root, v.at.Project} {
		project := projects.Get(path)
		if runtime.GOOS == "windows" {
			for _, other := range projects.Members() {
				if strings.EqualFold(strings.TrimPrefix(other.Name, `\\?\`), path) {
					project = other.Node
				}
			}
		}
		switch project.Get("trust_level").Str() {
		case "trusted":
			return trusted
		case "untrusted":
			return distrusted
		}
	}
	return undecided
}

// stack is the layers that are active together, weakest first.
type stack []*layer

// active returns the layers in force for a profile, with project layers up to the given level of doubt.
func (v *view) active(profile string, doubt trust) stack {
	var active stack
	for _, l := range v.layers {
		if (l.profile == "" || l.profile == profile) && l.trust <= doubt {
			active = append(active, l)
		}
	}
	return active
}

// strongest returns the layer that decides a key, or nil.
func (s stack) strongest(key ...string) *layer {
	for _, l := range slices.Backward(s) {
		if l.file.Get(key...).Exists() {
			return l
		}
	}
	return nil
}

// get returns the value of a key that is no table.
func (s stack) get(key ...string) *edit.Node {
	if l := s.strongest(key...); l != nil {
		return l.file.Get(key...)
	}
	return nil
}

// table merges a table of strings.
func (s stack) table(key ...string) map[string]string {
	merged := map[string]string{}
	for _, l := range s {
		for _, member := range l.file.Get(key...).Members() {
			merged[member.Name] = member.Node.Str()
		}
	}
	return merged
}

// list returns the list in force at a key. It does not exist if no layer has it.
func (s stack) list(key edit.Key) *config.List {
	l := s.strongest(key...)
	if l == nil {
		l = s[0]
	}
	return l.file.List(l.scope, key...)
}

// owner returns the personal layer that gives a server its command, and its args and cwd if it has any, or nil.
func (s stack) owner(name string) *layer {
	l := s.strongest(serversKey, name, "command")
	if l == nil || l.origin != config.FromUser && l.profile == "" {
		return nil
	}
	for _, key := range []string{"args", "cwd"} {
		if other := s.strongest(serversKey, name, key); other != nil && other != l {
			return nil
		}
	}
	return l
}

// through returns the layers that are no stronger than one of them.
func (s stack) through(l *layer) stack { return s[:slices.Index(s, l)+1] }

// defines reports whether the layer gives a server its command or URL.
func (l *layer) defines(name string) bool {
	table := l.file.Get(serversKey, name)
	return table.Get("command").Exists() || table.Get("url").Exists()
}

// setsAny reports whether the layer's table for a server has one of the keys.
func (l *layer) setsAny(name string, keys ...string) bool {
	table := l.file.Get(serversKey, name)
	return slices.ContainsFunc(keys, func(key string) bool { return table.Get(key).Exists() })
}
