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

	"mcptrim/internal/app"
	"mcptrim/scopes"
)

// A longer search is `go test ./internal/app -run Random -rapid.seed=0 -rapid.checks=1000`.
func init() {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "12", "rapid.nofailfile": "true"} {
		_ = flag.Set(name, value)
	}
}

// wish is what one command was about.
type wish struct {
	server, tool string // the tool "" is the whole server
	scope        scopes.Scope
	dir, cli     string
}

// model is the policy as a user would think of it: for each wish, whether it is off.
type model map[wish]bool

// off works a tool's state out from the widest scope to the narrowest, with none of the resolver's code.
func (m model) off(cli, dir, agent, server, tool string) bool {
	layers := []wish{{scope: scopes.Global, dir: "repo"}}
	if strings.HasPrefix(dir, "repo") {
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

func anyWish(t *rapid.T) wish {
	w := wish{server: rapid.SampledFrom([]string{"db", "db", "notes"}).Draw(t, "server"), dir: "repo"}
	w.tool = rapid.SampledFrom(append([]string{""}, tools[w.server][:2]...)).Draw(t, "tool")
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
	if !s.apply(workspace.Plan(app.Request{Edits: edits})).Empty() {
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

// check compares every CLI's files with the model, in every folder. Only a reported gap excuses a difference.
func (s *session) check() {
	for _, dir := range []string{"elsewhere", "repo", "repo/sub", "repo/sub/deeper"} {
		p, err := s.app(dir).Plan(context.Background(), app.Request{})
		s.must(err)
		if !p.Empty() {
			s.Fatalf("in %s a second apply would change %v", dir, p.Diffs())
		}
		for _, agent := range []string{"", "reviewer"} {
			for cli, off := range s.offIn(dir, agent) {
				for server, names := range tools {
					for _, tool := range names {
						want := s.model.off(cli, dir, agent, server, tool)
						if slices.Contains(off, tool) != want && !s.excused(p, cli, agent, server) {
							s.Fatalf("%s in %s for %q: %s should be off: %v; gaps: %+v", cli, dir, agent, tool, want, p.Gaps)
						}
					}
				}
			}
		}
	}
}

// excused reports whether a plan has a gap for a server. With the gate, only a rule for an agent can leave one.
func (s *session) excused(p *app.Plan, cli, agent, server string) bool {
	for _, gap := range p.Gaps {
		if gap.CLI == cli && gap.Server == server && gap.Agent == agent && agent != "" {
			return true
		}
	}
	return false
}

func TestRandomCommandsAndHandEditsFollowTheModel(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		s := &session{world: newWorld(t, sample), model: model{}}
		s.original = s.snapshot()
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
				s.run(scopes.On, anyWish(t))
			default:
				s.run(scopes.Off, anyWish(t))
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
	s := &session{world: newWorld(t, sample), model: model{}}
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
	s := &session{world: newWorld(t, sample), model: model{}}
	before, agent := s.snapshot(), wish{server: "db", scope: scopes.Agent, dir: "repo"}
	s.run(scopes.On, agent)
	s.run(scopes.Off, wish{server: "db", dir: "repo"})
	s.check()
	s.run("", agent)
	s.undo()
	s.reset()
	s.expectFiles("after a reset", before)
}
