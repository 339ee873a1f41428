package app_test

import (
	"context"
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"mcptrim/internal/app"
	"mcptrim/scopes"
)

func (w *world) expectDrift(dir string, words ...string) {
	w.Helper()
	workspace := w.load(dir)
	drift := strings.Join(workspace.Drift(workspace.Sheets(workspace.WithServers(), "", nil)), "\n")
	if len(words) == 0 && drift != "" || slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(drift, word) }) {
		w.Fatalf("the drift should mention %q:\n%s", words, drift)
	}
}

func (w *world) bringInLine(dir string) *app.Plan {
	w.Helper()
	return w.apply(w.app(dir).Plan(context.Background(), app.Request{}))
}

func (w *world) set(state scopes.State, selection app.Selection, where app.Where) {
	w.Helper()
	workspace := w.load("repo")
	edits, err := workspace.Set(state, selection, where)
	w.must(err)
	w.apply(workspace.Plan(app.Request{Edits: edits}))
}

func (w *world) reset() {
	w.Helper()
	w.apply(w.load("repo").PlanReset(false))
}

func TestAnEntryRemovedByHandShowsAsOnAndIsMended(t *testing.T) {
	t.Parallel()
	w := newWorld(t, sample)
	w.off("db", "drop_table")
	w.expectDrift("repo")
	w.replace("repo/.claude/settings.local.json", `"mcp__db__drop_table"`, "")
	if off := w.offIn("repo", "")["claude"]; len(off) > 0 {
		t.Errorf("%v are shown as off though the file does not say so", off)
	}
	w.expectDrift("repo", "Claude Code still sends db drop_table", "mcptrim apply")
	w.bringInLine("repo")
	w.expectOff("drop_table")
}

func TestAFileThatItsCLIRewroteStillLetsGo(t *testing.T) {
	t.Parallel()
	w := newWorld(t, sample)
	rewrite := func(text string) string {
		var value any
		w.must(json.Unmarshal([]byte(text), &value))
		sorted, err := json.MarshalIndent(value, "", "   ")
		w.must(err)
		return string(sorted)
	}
	const name = "home/.copilot/mcp-config.json"
	want := w.snapshot()
	want[name] = rewrite(want[name])
	w.off("db", "drop_table")
	w.write(name, rewrite(w.read(name)))
	if p := w.bringInLine("repo"); !p.Empty() {
		t.Errorf("a rewrite that changed no meaning led to edits of %v", p.Paths())
	}
	w.reset()
	w.expectFiles("after a reset", want)
}

func TestAFamilyTakesInNewToolsAndKeepsRegroupedOnes(t *testing.T) {
	t.Parallel()
	w := newWorld(t, sample)
	w.write("home/.config/mcptrim/policy.json", `{"version": 1, "families": {"db": {"groups": {"tables": ["*_table"], "rest": ["*_query", "list_*"]}}}}`)
	w.set(scopes.Off, app.Selection{Server: "db", Families: []string{"tables"}}, app.Where{Scope: scopes.Project})
	w.expectOff("drop_table", "create_table")

	w.lists("db", append(slices.Clone(tools["db"]), "alter_table")...)
	w.expectOff("drop_table", "create_table")
	w.expectDrift("repo", "db family tables has gained 1 tool")
	w.bringInLine("repo")
	w.expectOff("drop_table", "create_table", "alter_table")

	w.replace("home/.config/mcptrim/policy.json", `"list_*"`, `"list_*", "drop_table"`)
	w.bringInLine("repo")
	w.expectOff("drop_table", "create_table", "alter_table")
}

func TestARenamedToolIsNamedAndItsRuleKept(t *testing.T) {
	t.Parallel()
	w := newWorld(t, sample)
	w.off("db", "drop_table")
	w.lists("db", "list_tables", "remove_table")
	w.expectOff()
	w.expectDrift("repo", "db no longer lists drop_table")
	w.bringInLine("repo")
	w.lists("db", tools["db"]...)
	w.expectOff("drop_table")
}

func TestARemovedServerLeavesNoOverrideBehind(t *testing.T) {
	t.Parallel()
	w := newWorld(t, `-- home/.codex/config.toml --
[mcp_servers.db]
command = "db-server"

[projects.'ROOT/repo']
trust_level = "trusted"
-- repo/.git/HEAD --
-- bin/mcptrim --
`)
	w.off("db", "drop_table")
	w.replace("home/.codex/config.toml", "[mcp_servers.db]\ncommand = \"db-server\"\n", "")
	w.bringInLine("repo")
	if text := w.read("repo/.codex/config.toml"); text != "" {
		t.Errorf("Codex cannot start with this left:\n%s", text)
	}
	w.expectDrift("repo", "No CLI has the server db", "mcptrim unset db --all")
}

func TestAMovedRepositoryIsFollowed(t *testing.T) {
	t.Parallel()
	w := newWorld(t, sample)
	before := w.snapshot()
	w.off("db", "drop_table")
	w.off("notes")
	w.must(os.Rename(w.path("repo"), w.path("renamed")))
	w.expectDrift("renamed", "mcptrim apply --moved")
	w.apply(w.load("renamed").PlanMoved(w.path("repo"), false))
	for cli, off := range w.offIn("renamed", "") {
		if !slices.Equal(off, []string{"drop_table", "read_note", "write_note"}) {
			t.Errorf("%s lacks %v", cli, off)
		}
	}
	w.apply(w.load("renamed").PlanReset(false))
	w.must(os.Rename(w.path("renamed"), w.path("repo")))
	w.expectFiles("after a reset", before)
}

func TestDeletedStateIsAdoptedAgain(t *testing.T) {
	t.Parallel()
	w := newWorld(t, sample)
	w.set(scopes.Off, app.Selection{Server: "db", Tools: []string{"run_query", "drop_table"}}, app.Where{Scope: scopes.Global})
	w.set(scopes.On, app.Selection{Server: "db", Tools: []string{"run_query"}}, app.Where{Scope: scopes.Project})
	w.off("notes")
	w.must(os.RemoveAll(w.path("home/.local")))
	w.expectOff("drop_table", "read_note", "write_note")
	if p := w.bringInLine("elsewhere"); !p.Empty() {
		t.Errorf("files that were in line are edited: %v", p.Diffs())
	}
	w.reset()
	w.expectOff()
	for name, text := range w.snapshot() {
		if strings.Contains(text, "drop_table") || strings.Contains(text, `"gate"`) {
			t.Errorf("%s is left with:\n%s", name, text)
		}
	}
}

func TestDotfilesWorkInASecondHome(t *testing.T) {
	t.Parallel()
	first := newWorld(t, sample+"-- home/shop/.git/HEAD --\n")
	workspace := first.load("home/shop")
	edits, err := workspace.Set(scopes.Off, app.Selection{Server: "db", Tools: []string{"drop_table"}}, app.Where{Scope: scopes.Project})
	first.must(err)
	first.apply(workspace.Plan(app.Request{Edits: edits}))

	second := newWorld(t, sample+"-- home/shop/.git/HEAD --\n")
	for _, name := range []string{"home/.config/mcptrim/policy.json", "home/.copilot/mcp-config.json", "home/.gemini/settings.json"} {
		second.write(name, first.read(name))
	}
	second.expectDrift("home/shop", "still sends db drop_table")
	second.apply(second.app("elsewhere").Plan(context.Background(), app.Request{All: true}))
	second.expectDrift("home/shop")
	second.expectOff()
	for name, text := range second.snapshot() {
		if strings.Contains(text, first.root) {
			t.Errorf("%s still points at the first machine:\n%s", name, text)
		}
	}
}
