// Package opencode reads and edits the configuration of OpenCode.
//
// OpenCode filters tools with permission rules, of which the last that matches decides. Its files merge key by key,
// and a key keeps the position that it had in the weakest file. So an edit first works out which spelling of a rule,
// in which file, would come last.
package opencode

import (
	"cmp"
	"database/sql"
	"path/filepath"
	"sync"

	"mcptrim/config"
)

// Adapter is the adapter for OpenCode.
type Adapter struct{}

// Traits returns the fixed facts about OpenCode.
func (Adapter) Traits() config.Traits {
	return config.Traits{Name: "opencode", Title: "OpenCode", WindowTokens: 200_000,
		Overriding: []string{jsonName, jsoncName, dotFolder + "/" + jsonName, dotFolder + "/" + jsoncName,
			dotFolder + "/agent", dotFolder + "/agents"}}
}

// Read takes in the files that OpenCode reads at a place.
func (Adapter) Read(files *config.Files, at config.Place) config.View {
	v := &view{files: files, at: at, wholes: map[wholeKey]config.Verdict{}}
	v.readLayers()
	v.main = cmp.Or(v.setting("default_agent").Str(), "build")
	v.discovered = sync.OnceValue(v.discover)
	v.rules = sync.OnceValue(v.readRules)
	return v
}

// Projects lists the repositories in OpenCode's databases. One that cannot be read adds none.
func (Adapter) Projects(files *config.Files) []string {
	var dirs []string
	for _, path := range databases(files.Host) {
		_ = eachRow(path, `SELECT worktree FROM project WHERE id != 'global'`, nil, func(rows *sql.Rows) error {
			var dir string
			err := rows.Scan(&dir)
			if filepath.IsAbs(dir) {
				dirs = append(dirs, filepath.Clean(dir))
			}
			return err
		})
	}
	return dirs
}

// view is OpenCode's reading of the files at one place.
type view struct {
	files *config.Files
	at    config.Place
	// layers are weakest first, and include the files that do not exist yet.
	layers []*layer
	// folders are those that may hold agents and custom tools.
	folders []string
	// main is the agent that a plain launch runs.
	main       string
	discovered func() *config.Setup
	rules      func() *rules
	wholes     map[wholeKey]config.Verdict
}

func (v *view) Setup() *config.Setup { return v.discovered() }

// Base returns the view without a main agent, whose own rules would hide what the top level leaves to the others.
func (v *view) Base() config.View {
	base := *v
	base.main = ""
	return &base
}

// Named returns a stand-in: a rule or a stub for a server that is defined nowhere does no harm.
func (v *view) Named(server string) *config.Entry {
	return &config.Entry{Name: server, Origin: config.FromAccount, Unreachable: "no file here defines it"}
}
