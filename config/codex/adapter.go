// Package codex reads and edits the configuration of Codex CLI.
//
// Codex merges TOML layers table by table and replaces lists whole. It refuses to start when a table names a server
// that no active layer defines, so every edit goes into a layer that is never active without the server. An agent is
// a profile, since the roles that Codex spawns cannot filter tools.
package codex

import (
	"path/filepath"
	"sync"

	"mcptrim/config"
	"mcptrim/internal/host"
)

// Adapter is the adapter for Codex CLI.
type Adapter struct{}

// Traits returns the fixed facts about Codex.
func (Adapter) Traits() config.Traits {
	return config.Traits{Name: "codex", Title: "Codex", WindowTokens: 272_000, Overriding: []string{projectFolder + "/" + configName}}
}

// Read takes in the layers that Codex reads at a place.
func (Adapter) Read(files *config.Files, at config.Place) config.View {
	v := &view{files: files, at: at, home: userDir(files.Host), switches: map[switchKey]*switches{}}
	v.readLayers()
	v.discovered = sync.OnceValue(v.discover)
	return v
}

// Projects lists the folders that the user has been asked to trust.
func (Adapter) Projects(files *config.Files) []string {
	var dirs []string
	for _, project := range userFile(files).Get("projects").Members() {
		if filepath.IsAbs(project.Name) {
			dirs = append(dirs, filepath.Clean(project.Name))
		}
	}
	return dirs
}

func userDir(h host.Host) string { return h.PathFrom("CODEX_HOME", ".codex") }

func userFile(files *config.Files) *config.File {
	return files.Load(filepath.Join(userDir(files.Host), configName))
}

// view is Codex's reading of the files at one place.
type view struct {
	files *config.Files
	at    config.Place
	home  string
	// layers are weakest first. They include every profile, and the project's folders that have no file yet.
	layers     []*layer
	discovered func() *config.Setup
	servers    map[*config.Entry]*server
	switches   map[switchKey]*switches
}

func (v *view) Setup() *config.Setup { return v.discovered() }

// Named returns nil: a table for a server that is not defined stops Codex.
func (v *view) Named(string) *config.Entry { return nil }
