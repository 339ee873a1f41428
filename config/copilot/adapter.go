// Package copilot is the adapter for GitHub Copilot CLI.
package copilot

import (
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"mcptrim/config"
	"mcptrim/internal/host"
	"mcptrim/mcpprobe"
	"mcptrim/scopes"
)

// Adapter reads Copilot CLI's files and asks for edits to them.
type Adapter struct{}

// Traits returns the fixed facts about Copilot CLI.
func (Adapter) Traits() config.Traits {
	return config.Traits{Name: "copilot", Title: "Copilot CLI", WindowTokens: 200_000}
}

// Projects lists the folders that the user has trusted.
func (Adapter) Projects(files *config.Files) []string {
	state := stateFile(files)
	var dirs []string
	for _, dir := range append(state.Get("trustedFolders").Strings(), state.Get("trusted_folders").Strings()...) {
		if filepath.IsAbs(dir) {
			dirs = append(dirs, filepath.Clean(dir))
		}
	}
	return dirs
}

// Rejects finds nothing: Copilot CLI mends the schemas that other CLIs refuse.
func (Adapter) Rejects(string, *mcpprobe.Tool) string { return "" }

func userDir(h host.Host) string { return h.PathFrom("COPILOT_HOME", ".copilot") }

// stateFile is the file that Copilot CLI manages itself. It is never marked.
func stateFile(files *config.Files) *config.File {
	return files.Load(filepath.Join(userDir(files.Host), "config.json"))
}

const (
	sharedSettings = "settings.json"
	localSettings  = "settings.local.json"
	disabledKey    = "disabledMcpServers"
)

func projectSettings(top, name string) string { return filepath.Join(top, ".github", "copilot", name) }

// view is Copilot CLI's reading of the files at one place.
type view struct {
	files *config.Files
	at    config.Place
	setup config.Setup

	// trusted is set when Copilot CLI reads the project's servers and settings.
	trusted bool
	// settings is the user's file.
	settings *config.File
	// disabled are the lists of stopped servers, the user's first.
	disabled []*config.List

	servers map[*config.Entry]*server
	agents  map[string]*agent

	api func() api
}

// Read takes in the files that Copilot CLI reads when it is launched at a place.
func (a Adapter) Read(files *config.Files, at config.Place) config.View {
	v := &view{files: files, at: at, servers: map[*config.Entry]*server{}, agents: map[string]*agent{}}
	v.api = sync.OnceValue(v.readAPI)
	v.trusted = files.Teammate() || files.Host.Getenv("COPILOT_ALLOW_ALL") == "true" || slices.ContainsFunc(a.Projects(files), func(dir string) bool {
		return host.Within(files.Real(dir), at.Dir) || host.Within(files.Real(dir), at.Project)
	})
	github := filepath.Join(at.Top(), ".github")
	v.setup.InUse = len(files.Existing(userDir(files.Host), filepath.Join(github, "copilot"), filepath.Join(github, "mcp.json"))) > 0
	v.readSettings()
	v.readServers()
	v.readAgents()
	if search := v.settings.At("toolSearch"); search.Node.IsFalse() {
		v.setup.Search = &config.Loading{UpFront: true, Why: "toolSearch is false", At: search}
	}
	v.setup.Instructions = v.instructions
	return v
}

func (v *view) Setup() *config.Setup { return &v.setup }

// readSettings takes in the user's settings, which may have comments, and those at the top of the checkout, which may not.
func (v *view) readSettings() {
	v.settings = v.files.Load(filepath.Join(userDir(v.files.Host), sharedSettings))
	v.setup.Check(v.settings, config.Lenient)
	v.disabled = []*config.List{v.settings.List(scopes.Global, disabledKey)}
	names := []string{sharedSettings, localSettings}
	if v.files.Teammate() {
		names = names[:1]
	}
	for _, name := range names {
		file := v.files.Load(projectSettings(v.at.Top(), name))
		if v.setup.Check(file, config.Dialect{}) && !v.hasBOM(file, true) {
			v.disabled = append(v.disabled, file.List(scopes.Project, disabledKey))
		}
	}
}

// hasBOM notes a byte order mark in one of a project's files, for which Copilot CLI skips the file.
func (v *view) hasBOM(file *config.File, blocks bool) bool {
	if file.Doc == nil || !file.Doc.Quirks().BOM {
		return false
	}
	v.setup.Problems = append(v.setup.Problems, config.Problem{File: file.Path, Line: 1, Blocks: blocks,
		Message: "a byte order mark, which makes Copilot CLI skip the file; save it as plain UTF-8"})
	return true
}

func (v *view) instructions() []string {
	paths := []string{filepath.Join(userDir(v.files.Host), "copilot-instructions.md")}
	dirs := config.Upward(v.at.Dir, v.at.Top())
	slices.Reverse(dirs)
	for dir := range strings.SplitSeq(v.files.Host.Getenv("COPILOT_CUSTOM_INSTRUCTIONS_DIRS"), ",") {
		if dir != "" {
			dirs = append(dirs, v.files.Host.Abs(dir))
		}
	}
	for _, dir := range dirs {
		for _, name := range []string{filepath.Join(".github", "copilot-instructions.md"), "AGENTS.md", "CLAUDE.md", "GEMINI.md"} {
			paths = append(paths, filepath.Join(dir, name))
		}
	}
	return v.files.Existing(paths...)
}
