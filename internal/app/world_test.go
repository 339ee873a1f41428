package app_test

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/aymanbagabas/go-udiff"
	"golang.org/x/tools/txtar"

	"mcptrim/internal/app"
	"mcptrim/internal/host"
	"mcptrim/internal/mockserver"
	"mcptrim/mcpprobe"
	"mcptrim/scopes"
)

// tester is what testing.T, testing.B and rapid.T share.
type tester interface {
	Helper()
	Logf(format string, args ...any)
	Fatalf(format string, args ...any)
	Cleanup(func())
}

// world is a throwaway home and repository. Its servers' catalogs are cached, so nothing is ever started.
type world struct {
	tester
	root string
}

// tools are what each of the sample's servers lists.
var tools = map[string][]string{
	"db":    {"list_tables", "drop_table", "create_table", "run_query", "explain_query"},
	"notes": {"read_note", "write_note"},
}

// sample gives each CLI both servers at user level and an agent, in files as people write them.
const sample = `-- home/.claude.json --
{
  "numStartups": 4,
  "mcpServers": {
    "db": {"command": "db-server", "args": ["--port", "5432"], "env": {"DB_PASSWORD": "hunter2-hunter2"}},
    "notes": {"command": "notes-server"}
  }
}
-- home/.claude/settings.json --
{
	"permissions": {
		"deny": [ "Bash(rm *)" ]
	}
}
-- home/.claude/agents/reviewer.md --
---
name: reviewer
description: Reviews code
---
Review.
-- home/.codex/config.toml --
# mine
[mcp_servers.db]
command = "db-server"   # local
args = ['--port', '5432']

[mcp_servers.db.env]
DB_PASSWORD = "hunter2-hunter2"

[mcp_servers]
notes = { command = "notes-server" }

[projects.'ROOT/repo']
trust_level = "trusted"
-- home/.codex/reviewer.config.toml --
developer_instructions = "Review."
-- home/.config/opencode/opencode.jsonc --
{
  // mine
  "mcp": {
    "db": {"type": "local", "command": ["db-server", "--port", "5432"], "environment": {"DB_PASSWORD": "hunter2-hunter2"}},
    "notes": {"type": "local", "command": ["notes-server"]},
  },
  "permission": {"*": "ask"},
}
-- home/.config/opencode/agents/reviewer.md --
---
description: Reviews code
---
Review.
-- home/.gemini/settings.json --
{
  "mcpServers": {
    "db": {
      "command": "db-server",
      "args": [
        "--port",
        "5432"
      ],
      "env": {"DB_PASSWORD": "hunter2-hunter2"}
    },
    "notes": {"command": "notes-server", "excludeTools": []}
  }
}
-- home/.gemini/trustedFolders.json --
{"ROOT": "TRUST_FOLDER"}
-- home/.gemini/agents/reviewer.md --
---
name: reviewer
description: Reviews code
---
Review.
-- home/.copilot/mcp-config.json --
{"mcpServers":{"db":{"command":"db-server","args":["--port","5432"],"env":{"DB_PASSWORD":"hunter2-hunter2"},"tools":["*"]},"notes":{"command":"notes-server","args":[]}}}
-- home/.copilot/config.json --
{"trustedFolders": ["ROOT/repo"]}
-- home/.copilot/agents/reviewer.agent.md --
---
name: reviewer
description: Reviews code
---
Review.
-- home/.qwen/settings.json --
{
    "$version": 4,
    "mcpServers": {
        "db": {"command": "db-server", "args": ["--port", "5432"], "env": {"DB_PASSWORD": "hunter2-hunter2"}},
        "notes": {"command": "notes-server"}
    }
}
-- home/.qwen/agents/reviewer.md --
---
name: reviewer
description: Reviews code
---
Review.
-- repo/.git/HEAD --
ref: refs/heads/main
-- repo/.git/info/exclude --
*.log
-- repo/sub/deeper/keep --
-- elsewhere/keep --
-- bin/mcptrim --
`

func newWorld(t tester, archive string) *world {
	t.Helper()
	root, err := os.MkdirTemp("", "mcptrim-test-")
	w := &world{t, host.RealPath(root)}
	w.must(err)
	t.Cleanup(func() { _ = os.RemoveAll(root) })
	for _, file := range txtar.Parse([]byte(strings.ReplaceAll(archive, "ROOT", filepath.ToSlash(w.root)))).Files {
		w.write(file.Name, string(file.Data))
	}
	for name, listed := range tools {
		w.lists(name, listed...)
	}
	return w
}

func (w *world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatalf("%v", err)
	}
}

func (w *world) path(name string) string { return filepath.Join(w.root, filepath.FromSlash(name)) }

func (w *world) write(name, content string) {
	w.Helper()
	w.must(os.MkdirAll(filepath.Dir(w.path(name)), 0o755))
	w.must(os.WriteFile(w.path(name), []byte(content), 0o644))
}

func (w *world) read(name string) string {
	data, _ := os.ReadFile(w.path(name))
	return string(data)
}

// replace makes a hand edit.
func (w *world) replace(name, old, text string) {
	w.Helper()
	if !strings.Contains(w.read(name), old) {
		w.Fatalf("%s lacks %q:\n%s", name, old, w.read(name))
	}
	w.write(name, strings.Replace(w.read(name), old, text, 1))
}

// lists caches a catalog for each way in which the repository's CLIs start a server.
func (w *world) lists(server string, names ...string) {
	w.Helper()
	w.listsIn("repo", server, names...)
}

func (w *world) listsIn(dir, server string, names ...string) {
	w.Helper()
	key := fmt.Sprint(names)
	catalog, ok := catalogs.Load(key)
	if !ok {
		made, err := mcpprobe.NewCatalog("", mockserver.Tools(names...))
		w.must(err)
		made.ProbedAt = time.Now()
		catalog, _ = catalogs.LoadOrStore(key, made)
	}
	cache, stored := mcpprobe.Cache{Dir: filepath.Join(w.app("repo").Host.CacheDir(), "catalogs")}, map[string]bool{}
	for _, s := range w.load(dir).Servers {
		for _, entry := range s.Entries {
			if s.Name == server && !stored[entry.Target.Key()] {
				stored[entry.Target.Key()] = true
				w.must(cache.Store(entry.Target, catalog.(*mcpprobe.Catalog)))
			}
		}
	}
}

var catalogs sync.Map

// app returns mcptrim as a new process in a folder would be.
func (w *world) app(dir string) *app.App {
	a := app.New(host.At(w.path("home"), w.path(dir)))
	a.GateProgram = w.path("bin/mcptrim")
	return a
}

func (w *world) load(dir string) *app.Workspace {
	w.Helper()
	workspace, err := w.app(dir).Load(context.Background())
	w.must(err)
	return workspace
}

// planOff plans switching a server, or some of its tools, off in the project.
func (w *world) planOff(a *app.App, server string, names ...string) *app.Plan {
	w.Helper()
	workspace, err := a.Load(context.Background())
	w.must(err)
	edits, err := workspace.Set(scopes.Off, app.Selection{Server: server, Tools: names}, app.Where{Scope: scopes.Project})
	w.must(err)
	p, err := workspace.Plan(app.Request{Edits: edits})
	w.must(err)
	return p
}

func (w *world) apply(p *app.Plan, err error) *app.Plan {
	w.Helper()
	w.must(err)
	p, err = p.Apply(context.Background())
	w.must(err)
	return p
}

func (w *world) off(server string, names ...string) {
	w.Helper()
	w.apply(w.planOff(w.app("repo"), server, names...), nil)
}

// offIn returns, for each CLI, the tools that the files keep from an agent in a folder.
func (w *world) offIn(dir, agent string) map[string][]string {
	workspace, off := w.load(dir), map[string][]string{}
	for _, sheet := range workspace.Sheets(workspace.WithServers(), agent, nil) {
		off[sheet.CLI.Name] = []string{}
		for i, server := range workspace.Servers {
			for j, tool := range sheet.Servers[i].Tools {
				if !tool.On && sheet.Servers[i].Entry != nil {
					off[sheet.CLI.Name] = append(off[sheet.CLI.Name], server.Tools[j].Name)
				}
			}
		}
		slices.Sort(off[sheet.CLI.Name])
	}
	return off
}

// expectOff checks that in the repository every CLI lacks exactly these tools.
func (w *world) expectOff(names ...string) {
	w.Helper()
	slices.Sort(names)
	for cli, off := range w.offIn("repo", "") {
		if !slices.Equal(off, names) {
			w.Fatalf("%s lacks %v, want %v", cli, off, names)
		}
	}
}

// snapshot is the text of each file, and "/" for each folder, outside mcptrim's own state and cache.
type snapshot map[string]string

func (w *world) snapshot() snapshot {
	files := snapshot{}
	w.must(filepath.WalkDir(w.root, func(path string, entry fs.DirEntry, err error) error {
		name := filepath.ToSlash(strings.TrimPrefix(path, w.root+string(filepath.Separator)))
		switch {
		case err != nil:
			return err
		case name == "home/.local" || name == "home/.cache":
			return filepath.SkipDir
		case entry.IsDir():
			files[name] = "/"
		default:
			files[name] = w.read(name)
		}
		return nil
	}))
	return files
}

func (w *world) expectFiles(when string, want snapshot) {
	w.Helper()
	if difference := want.diff(w.snapshot()); difference != "" {
		w.Fatalf("%s the files differ:\n%s", when, difference)
	}
}

func (s snapshot) diff(other snapshot) string {
	var out strings.Builder
	for _, name := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(slices.Collect(maps.Keys(s)), slices.Collect(maps.Keys(other)))))) {
		_, mine := s[name]
		if _, theirs := other[name]; mine != theirs {
			fmt.Fprintf(&out, "%s: expected %v, exists %v\n", name, mine, theirs)
		}
		out.WriteString(udiff.Unified("want "+name, "got "+name, s[name], other[name]))
	}
	return out.String()
}
