package opencode

import (
	"cmp"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"mcptrim/config"
	"mcptrim/config/edit"
	"mcptrim/internal/host"
	"mcptrim/scopes"
)

const (
	jsonName  = "opencode.json"
	jsoncName = "opencode.jsonc"
	dotFolder = ".opencode"
	// seed starts a new file. OpenCode would otherwise add this key itself.
	seed = "{\n  \"$schema\": \"https://opencode.ai/config.json\"\n}\n"
)

// layer is one source of settings: a config file, a Markdown agent or a variable.
type layer struct {
	file   *config.File
	rank   int // its place in the merge
	origin config.Origin
	scope  scopes.Scope
	dir    string // for a project's layer, the folder that it applies from
	// agent is set for a Markdown file, which holds only that agent's settings.
	agent string
	// fixed is set for a source that no mark may go into.
	fixed bool
	// spare is set for a file that is made only if no other will do, and optional for one that is never made.
	spare, optional bool
}

func (v *view) readLayers() {
	h := v.files.Host
	user := layer{origin: config.FromUser}
	other := layer{origin: config.FromUser, optional: true}
	v.add(filepath.Join(v.userDir(), "config.json"), other)
	v.addPair(v.userDir(), user)
	if path := v.getenv("OPENCODE_CONFIG"); path != "" {
		v.add(h.Abs(path), v.named(h.Abs(path)))
	}
	var upward []string
	if !v.flag("OPENCODE_DISABLE_PROJECT_CONFIG") {
		upward = config.Upward(v.at.Dir, v.at.Checkout)
	}
	for _, dir := range slices.Backward(upward) {
		v.addPair(dir, v.project(dir))
	}
	v.addAgents(v.userDir(), user)
	for _, dir := range upward {
		l := v.project(dir)
		if l.spare = true; dir == h.Home {
			l = other
		}
		v.addFolder(filepath.Join(dir, dotFolder), l)
	}
	v.addFolder(filepath.Join(h.Home, dotFolder), other)
	if dir := v.getenv("OPENCODE_CONFIG_DIR"); dir != "" {
		v.addFolder(h.Abs(dir), v.named(h.Abs(dir)))
	}
	v.addVariable("OPENCODE_CONFIG_CONTENT", "", "")
	v.addPair(v.managedDir(), layer{origin: config.FromSystem, fixed: true})
	v.addVariable("OPENCODE_PERMISSION", `{"permission":`, "}")
}

func (v *view) userDir() string {
	return filepath.Join(v.files.Host.PathFrom("XDG_CONFIG_HOME", ".config"), "opencode")
}

func (v *view) managedDir() string {
	switch runtime.GOOS {
	case "darwin":
		return "/Library/Application Support/opencode"
	case "windows":
		return filepath.Join(cmp.Or(v.getenv("ProgramData"), `C:\ProgramData`), "opencode")
	}
	return "/etc/opencode"
}

// getenv gives a teammate none of this user's variables.
func (v *view) getenv(name string) string {
	if v.files.Teammate() {
		return ""
	}
	return v.files.Host.Getenv(name)
}

func (v *view) flag(name string) bool {
	value := v.getenv(name)
	return value == "1" || strings.EqualFold(value, "true")
}

func (v *view) project(dir string) layer {
	l := layer{origin: config.FromProject, scope: scopes.Folder, dir: dir}
	if dir == v.at.Top() {
		l.scope = scopes.Project
	}
	return l
}

// named describes a source that a variable names. One inside the repository is the repository's.
func (v *view) named(path string) layer {
	if v.inRepository(path) {
		return layer{origin: config.FromProject, scope: scopes.Project, fixed: true}
	}
	return layer{origin: config.FromUser, optional: true}
}

func (v *view) inRepository(path string) bool {
	return host.Within(v.at.Checkout, v.files.Real(path)) && !host.Within(v.at.Checkout, v.files.Host.Home)
}

// add appends a file, unless it is one of the user's own that a launch from its folder meets again.
func (v *view) add(path string, l layer) {
	l.file, l.rank = v.files.Load(path), len(v.layers)
	if l.agent == "" {
		l.file = l.file.Seeded(seed)
	}
	isUsers := func(other *layer) bool { return other.origin == config.FromUser && other.file.Real == l.file.Real }
	if l.origin != config.FromProject || !slices.ContainsFunc(v.layers, isUsers) {
		v.layers = append(v.layers, &l)
	}
}

func (v *view) addPair(dir string, l layer) {
	paths := []string{filepath.Join(dir, jsonName), filepath.Join(dir, jsoncName)}
	for i, path := range paths {
		// Beside a committed file, an uncommitted one is personal.
		if !v.files.Teammate() || !v.files.Exists(path) || !v.files.Committed(v.at, paths[1-i]) || v.files.Committed(v.at, path) {
			v.add(path, l)
		}
	}
}

func (v *view) addFolder(folder string, l layer) {
	if !slices.Contains(v.folders, folder) {
		v.addPair(folder, l)
		v.addAgents(folder, l)
	}
}

func (v *view) addAgents(folder string, l layer) {
	v.folders = append(v.folders, folder)
	for _, kind := range []string{"agent", "agents", "mode", "modes"} {
		dir := filepath.Join(folder, kind)
		for _, path := range v.files.Find(dir, ".md", strings.HasPrefix(kind, "agent")) {
			l.agent = cmp.Or(v.files.Load(path).Get("name").Str(), filepath.ToSlash(strings.TrimSuffix(path[len(dir)+1:], ".md")))
			if l.agent != "" {
				v.add(path, l)
			}
		}
	}
}

// addVariable appends the JSON in a variable, between two pieces of text that make it a config.
func (v *view) addVariable(name, before, after string) {
	text := v.getenv(name)
	if text == "" {
		return
	}
	file := &config.File{Path: "$" + name, Real: "$" + name}
	file.Doc, file.Err = edit.Parse(edit.JSON, []byte(before+text+after))
	v.layers = append(v.layers, &layer{file: file, rank: len(v.layers), origin: config.FromSystem, fixed: true})
}

// setting returns the strongest value of a key of the config.
func (v *view) setting(key ...string) *edit.Node {
	for _, l := range slices.Backward(v.layers) {
		if node := l.file.Get(key...); node.Exists() && l.agent == "" {
			return node
		}
	}
	return nil
}
