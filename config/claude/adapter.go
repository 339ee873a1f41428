// Package claude is the adapter for Claude Code.
package claude

import (
	"path/filepath"
	"runtime"
	"sync"

	"mcptrim/config"
	"mcptrim/config/edit"
	"mcptrim/internal/host"
)

// Adapter reads Claude Code's files and asks for edits to them.
type Adapter struct{}

// preloadKey in a tool's _meta makes Claude Code send the tool up front.
const preloadKey = "anthropic/alwaysLoad"

// The context windows of the default model, and of those before the fifth generation.
const (
	windowTokens      = 1_000_000
	olderWindowTokens = 200_000
)

// Traits returns the fixed facts about Claude Code.
func (Adapter) Traits() config.Traits {
	return config.Traits{Name: "claude", Title: "Claude Code", WindowTokens: windowTokens, PreloadKey: preloadKey, ConnectorPrefix: connectorPrefix}
}

// Projects lists the folders in which Claude Code has run.
func (Adapter) Projects(files *config.Files) []string {
	var dirs []string
	for _, project := range stateFile(files).Get("projects").Members() {
		if dir := filepath.FromSlash(project.Name); filepath.IsAbs(dir) {
			dirs = append(dirs, filepath.Clean(dir))
		}
	}
	return dirs
}

// LockDir returns the folder that Claude Code makes while it rewrites its state file.
func (Adapter) LockDir(h host.Host, path string) string {
	// The lock lies beside the name that Claude Code uses, not beside the target of a link.
	if state := statePath(config.NewFiles(h)); host.RealPath(state) == path {
		return state + ".lock"
	}
	return ""
}

// userDir holds the user's settings, agents and plugins.
func userDir(h host.Host) string { return h.PathFrom("CLAUDE_CONFIG_DIR", ".claude") }

// statePath names .claude.json, which holds the user's servers and what is remembered of each project.
func statePath(files *config.Files) string {
	if legacy := filepath.Join(userDir(files.Host), ".config.json"); files.Exists(legacy) {
		return legacy
	}
	return filepath.Join(files.Host.PathFrom("CLAUDE_CONFIG_DIR"), ".claude.json")
}

func stateFile(files *config.Files) *config.File { return files.Load(statePath(files)) }

// managedDir holds an administrator's files.
func managedDir() string {
	switch runtime.GOOS {
	case "darwin":
		return "/Library/Application Support/ClaudeCode"
	case "windows":
		return `C:\Program Files\ClaudeCode`
	}
	return "/etc/claude-code"
}

// view is Claude Code's reading of the files at one place.
type view struct {
	files *config.Files
	at    config.Place
	setup config.Setup

	state *config.File
	// project is the key of this project's object in the state file.
	project edit.Key
	// disabled is what /mcp has switched off in this project.
	disabled *config.List
	// layers are the settings files that hold here, weakest first.
	layers []*layer

	servers map[*config.Entry]*server
	agents  map[string]*agent
	// installed returns the servers of all installed plugins, enabled here or not.
	installed func() []*server

	search func() toolSearch
	// textLimit returns where a description or a server's instructions are cut.
	textLimit func() int
	sizes     config.Memo[size]
}

// Read takes in the files that Claude Code reads when it is launched at a place.
func (Adapter) Read(files *config.Files, at config.Place) config.View {
	v := &view{
		files: files, at: at, state: stateFile(files), project: edit.Key{"projects", filepath.ToSlash(at.Project)},
		servers: map[*config.Entry]*server{}, agents: map[string]*agent{},
	}
	v.installed, v.search = sync.OnceValue(v.readPluginServers), sync.OnceValue(v.readToolSearch)
	v.textLimit = sync.OnceValue(v.readTextLimit)
	v.setup.Check(v.state, config.Dialect{})
	v.disabled = v.projectList("disabledMcpServers")
	v.setup.InUse = v.state.Exists() || files.Exists(userDir(files.Host)) || files.Exists(filepath.Join(at.Top(), ".claude"))
	v.readSettings()
	v.readServers()
	v.readAgents()
	v.setup.Search = v.search().obstacle
	v.setup.Instructions = v.instructions
	return v
}

func (v *view) Setup() *config.Setup { return &v.setup }

// instructions lists the CLAUDE.md files and the rules that load at start. Rules that name paths load later.
func (v *view) instructions() []string {
	user := userDir(v.files.Host)
	paths := []string{filepath.Join(managedDir(), "CLAUDE.md"), filepath.Join(user, "CLAUDE.md")}
	paths = append(paths, v.startupRules(user)...)
	dirs := config.Upward(v.at.Dir, "")
	for i := range dirs {
		dir := dirs[len(dirs)-1-i]
		paths = append(paths, filepath.Join(dir, "CLAUDE.md"))
		if own := filepath.Join(dir, ".claude"); own != user {
			paths = append(append(paths, filepath.Join(own, "CLAUDE.md")), v.startupRules(own)...)
		}
		paths = append(paths, filepath.Join(dir, "CLAUDE.local.md"))
	}
	return v.files.Existing(paths...)
}

func (v *view) startupRules(dir string) []string {
	var paths []string
	for _, path := range v.files.Find(filepath.Join(dir, "rules"), ".md", true) {
		if !v.files.Load(path).Get("paths").Exists() {
			paths = append(paths, path)
		}
	}
	return paths
}
