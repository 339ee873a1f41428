package app_test

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"mcptrim/config/plan"
	"mcptrim/internal/app"
	"mcptrim/scopes"
)

// A longer search is `go test ./internal/app -run Random -rapid.seed=0 -rapid.checks=1000`.
func init() {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "8", "rapid.nofailfile": "true"} {
		_ = flag.Set(name, value)
	}
}

// wish is what one command was about.
type wish struct {
	server, tool string // the tool "" is the whole server
	scope        scopes.Scope
	dir, cli     string
}

// shared reports whether the wish goes in the committed policy.
func (w wish) shared() bool {
	return w.server == "team" && (w.scope == scopes.Project || w.scope == scopes.Folder)
}

// model is the policy as a user would think of it: for each wish, whether it is off.
type model map[wish]bool

// off works a tool's state out with none of the resolver's code. A shared rule never turns on what a personal one turned off.
func (m model) off(cli, dir, agent, server, tool string) bool {
	return m.layered(cli, dir, agent, server, tool) || server == "team" && m.layered(cli, "elsewhere", agent, server, tool)
}

// layered goes from the widest scope to the narrowest.
func (m model) layered(cli, dir, agent, server, tool string) bool {
	layers := []wish{{scope: scopes.Global, dir: "repo"}}
	if dir != "elsewhere" {
		layers = append(layers, wish{scope: scopes.Project, dir: "repo"})
	}
	for _, folder := range []string{"repo/sub", "repo/sub/deeper"} {
		if strings.HasPrefix(dir, folder) {
			layers = append(layers, wish{scope: scopes.Folder, dir: folder})
		}
	}
	if agent != "" {
		layers = append(layers, wish{scope: scopes.Agent, dir: "repo"})
	}
	var serverOff, toolOff bool
	// spared is set while the last word on the tool itself is an on that no server's off has followed.
	spared := false
	for _, layer := range layers {
		for _, name := range []string{"", tool} {
			at := wish{server, name, layer.scope, layer.dir, cli}
			off, said := m[at]
			if at.cli = ""; !said {
				off, said = m[at]
			}
			switch {
			case !said:
			case name == "":
				serverOff, spared = off, spared && !off
			default:
				toolOff, spared = off, !off
			}
		}
	}
	return toolOff || serverOff && !spared
}

// session runs commands on a world and on the model.
type session struct {
	*world
	variant
	model model
	// original is the files as the user alone would have left them.
	original snapshot
	history  []moment
	edits    int
}

// moment is the state before an apply.
type moment struct {
	model model
	files snapshot
}

func (v variant) anyWish(t *rapid.T) wish {
	w := wish{server: rapid.SampledFrom(v.servers()).Draw(t, "server"), dir: "repo"}
	w.tool = rapid.SampledFrom(append([]string{""}, toolsOf(w.server)[:2]...)).Draw(t, "tool")
	w.scope = rapid.SampledFrom([]scopes.Scope{scopes.Global, scopes.Project, scopes.Folder, scopes.Agent}).Draw(t, "scope")
	if w.scope == scopes.Folder {
		w.dir = rapid.SampledFrom([]string{"repo/sub", "repo/sub/deeper"}).Draw(t, "folder")
	}
	if rapid.IntRange(0, 4).Draw(t, "one CLI") == 4 {
		w.cli = rapid.SampledFrom([]string{"claude", "codex", "opencode", "gemini", "copilot", "qwen"}).Draw(t, "cli")
	}
	return w
}

// run sets a wish, or with the state "", unsets it.
func (s *session) run(state scopes.State, at wish) {
	workspace := s.load(at.dir)
	selection, where := app.Selection{Server: at.server}, app.Where{Scope: at.scope, CLI: at.cli}
	if at.tool != "" {
		selection.Tools = []string{at.tool}
	}
	if at.scope == scopes.Agent {
		where.Agent = "reviewer"
	}
	before := moment{maps.Clone(s.model), s.snapshot()}
	edits, err := workspace.Unset(scopes.Off, selection, where)
	if delete(s.model, at); state != "" {
		edits, err = workspace.Set(state, selection, where)
		s.model[at] = state == scopes.Off
	}
	s.must(err)
	s.Logf("%q %+v", state, at)
	request := app.Request{Edits: edits, NoGate: s.noGate, Sharing: app.Personal}
	if at.shared() {
		request.Sharing = app.Shared
	}
	if !s.apply(workspace.Plan(request)).Empty() {
		s.history = append(s.history, before)
	}
}

func (s *session) undo() {
	last := s.history[len(s.history)-1]
	s.history, s.model = s.history[:len(s.history)-1], last.model
	s.apply(s.app("elsewhere").PlanUndo(context.Background()))
	s.expectFiles("after an undo", last.files)
}

// handEdit changes a part of a file that is none of mcptrim's business, in the files and in all that they should return to.
func (s *session) handEdit(name string) {
	s.edits++
	edit := func(text string) string {
		switch {
		case strings.HasSuffix(name, ".toml"):
			return fmt.Sprintf("mine%d = true # by hand\n%s", s.edits, text)
		case strings.HasSuffix(name, ".md"):
			return text + "One more thing.\n"
		}
		key := strings.Index(text, `"`)
		return fmt.Sprintf(`%s"mine%d": 1.0,%s%s`, text[:key], s.edits, text[strings.LastIndexAny(text[:key], "{\n"):key], text[key:])
	}
	if strings.HasSuffix(name, "mcp-config.json") {
		edit = func(text string) string { return fmt.Sprintf(`{"mine%d":1.0,%s`, s.edits, text[1:]) }
	}
	s.write(name, edit(s.read(name)))
	s.original[name] = edit(s.original[name])
	for _, earlier := range s.history {
		earlier.files[name] = edit(earlier.files[name])
	}
}

// check compares every CLI's files with the model, in every folder. Only a gap that the project's plan reports excuses a difference.
func (s *session) check() {
	var gaps []plan.Gap
	for _, dir := range s.dirs() {
		workspace := s.load(dir)
		p, err := workspace.Plan(app.Request{NoGate: s.noGate})
		s.must(err)
		if dir == "repo" {
			gaps = p.Gaps
		}
		// A folder that the lists do not reach gets files of its own once somebody applies there.
		if below := slices.ContainsFunc(gaps, func(gap plan.Gap) bool { return gap.Agent == "" }); !p.Empty() && (!below || !strings.Contains(dir, "/")) {
			s.Fatalf("in %s a second apply would change %v", dir, p.Diffs())
		}
		for _, agent := range []string{"", "reviewer"} {
			for _, sheet := range workspace.Sheets(workspace.WithServers(), agent, nil) {
				s.checkSheet(dir, workspace.Servers, sheet, gaps)
			}
		}
	}
	for _, gap := range gaps {
		if gap.Agent == "" && s.gates(gap.Server) {
			s.Fatalf("a gap that the gate could close: %+v", gap)
		}
	}
	if s.team && !slices.ContainsFunc(s.wishes(), wish.shared) {
		for _, file := range teamFiles.Files {
			if s.read(file.Name) != string(file.Data) {
				s.Fatalf("a personal rule changed %s:\n%s", file.Name, s.read(file.Name))
			}
		}
	}
}

func (s *session) checkSheet(dir string, servers []*app.Server, sheet *app.Sheet, gaps []plan.Gap) {
	cli, agent := sheet.CLI.Name, sheet.Agent
	for i, server := range servers {
		if sheet.Servers[i].Entry == nil || server.Undefined() {
			continue
		}
		if len(server.Tools) != len(toolsOf(server.Name)) {
			s.Fatalf("%s in %s lists %d tools of %s", cli, dir, len(server.Tools), server.Name)
		}
		for j, tool := range server.Tools {
			off := s.model.off(cli, dir, agent, server.Name, tool.Name)
			if sheet.Servers[i].Tools[j].On == off && !slices.ContainsFunc(gaps, func(gap plan.Gap) bool {
				return gap.CLI == cli && gap.Server == server.Name && (gap.Want == scopes.Off) == off && (gap.Agent == "" || gap.Agent == agent) &&
					(len(gap.Tools) == 0 || slices.Contains(gap.Tools, tool.Name))
			}) {
				s.Fatalf("%s in %s for %q: %s should be off: %v; gaps: %+v", cli, dir, agent, tool.Name, off, gaps)
			}
		}
	}
}

func TestRandomCommandsAndHandEditsFollowTheModel(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		s := newSession(t, anyVariant(t))
		editable := slices.DeleteFunc(slices.Sorted(maps.Keys(s.original)), func(name string) bool {
			return !strings.HasPrefix(name, "home/") || s.original[name] == "/" || strings.Contains(name, "trusted") || strings.HasSuffix(name, "/config.json")
		})
		for range rapid.IntRange(1, 8).Draw(t, "steps") {
			switch step := rapid.SampledFrom([]string{"off", "on", "off", "unset", "undo", "edit"}).Draw(t, "step"); {
			case step == "undo" && len(s.history) > 0:
				s.undo()
			case step == "unset" && len(s.model) > 0:
				s.run("", rapid.SampledFrom(s.wishes()).Draw(t, "wish"))
			case step == "edit":
				s.handEdit(rapid.SampledFrom(editable).Draw(t, "file"))
			case step == "on":
				s.run(scopes.On, s.anyWish(t))
			default:
				s.run(scopes.Off, s.anyWish(t))
			}
			s.check()
		}
		if rapid.Bool().Draw(t, "reset") {
			s.apply(s.load("elsewhere").PlanReset(false))
		} else {
			for _, at := range rapid.Permutation(s.wishes()).Draw(t, "order") {
				s.run("", at)
			}
		}
		s.expectFiles("with no rule left", s.original)
	})
}

func (s *session) wishes() []wish {
	return slices.SortedFunc(maps.Keys(s.model), func(a, b wish) int { return strings.Compare(fmt.Sprint(a), fmt.Sprint(b)) })
}

func TestUndoPutsEntriesBackInTheirOrder(t *testing.T) {
	t.Parallel()
	s := newSession(t, variant{})
	first := []wish{{server: "db", tool: "drop_table", dir: "repo"}, {server: "db", tool: "run_query", scope: scopes.Folder, dir: "repo/sub"}}
	for _, at := range append(first, wish{server: "notes", scope: scopes.Folder, dir: "repo/sub"}, wish{server: "db", tool: "list_tables", scope: scopes.Project, dir: "repo"}) {
		s.run(scopes.Off, at)
	}
	for _, at := range first {
		s.run("", at)
		s.undo()
	}
}

func TestAServerForOneAgentComesAndGoes(t *testing.T) {
	t.Parallel()
	s := newSession(t, variant{})
	before, agent := s.snapshot(), wish{server: "db", scope: scopes.Agent, dir: "repo"}
	s.run(scopes.On, agent)
	s.run(scopes.Off, wish{server: "db", dir: "repo"})
	s.check()
	s.run("", agent)
	s.undo()
	s.reset()
	s.expectFiles("after a reset", before)
}
