package app_test

import (
	"context"
	"fmt"
	"os"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"mcptrim/internal/app"
	"mcptrim/scopes"
)

func (w *world) move(server string, to scopes.Scope, sharing app.Sharing) *app.Plan {
	w.Helper()
	return w.apply(w.load("repo").PlanMove(app.MoveRequest{Server: server, To: to, Sharing: sharing}))
}

func (w *world) undoLast() {
	w.Helper()
	w.apply(w.app("repo").PlanUndo(context.Background()))
}

// savedAs are ways in which editors save a file.
var savedAs = []func(string) string{
	func(text string) string { return text },
	func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") },
	func(text string) string { return strings.ReplaceAll(text, "  ", "\t") },
	strings.TrimSpace,
	func(text string) string { return "\ufeff" + text },
	func(text string) string { return strings.ReplaceAll(text, `": `, `" :  `) + "\n\n" },
}

func TestUndoingMovesAndRulesGivesBackEveryByte(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		w := newWorld(t, sample)
		for _, name := range []string{".claude.json", ".codex/config.toml", ".config/opencode/opencode.jsonc", ".gemini/settings.json", ".copilot/mcp-config.json", ".qwen/settings.json"} {
			w.write("home/"+name, savedAs[rapid.IntRange(0, len(savedAs)-1).Draw(t, name)](w.read("home/"+name)))
		}
		var history []snapshot
		moved := map[string]bool{}
		for range 4 {
			before, server := w.snapshot(), rapid.SampledFrom([]string{"db", "notes"}).Draw(t, "server")
			switch step := rapid.SampledFrom([]string{"off", "move", "move"}).Draw(t, "step"); {
			case step == "off" && !moved[server]:
				w.off(server, rapid.SampledFrom(tools[server]).Draw(t, "tool"))
			case moved[server]:
				w.move(server, scopes.Global, app.Auto)
				moved[server] = false
			default:
				w.move(server, scopes.Project, app.Personal)
				moved[server] = true
			}
			after := w.snapshot()
			for name, text := range after {
				if strings.HasPrefix(name, "repo/") && strings.Contains(text, "hunter2") {
					t.Fatalf("%s has the secret:\n%s", name, text)
				}
			}
			if before.diff(after) != "" {
				history = append(history, before)
			}
		}
		for i, before := range slices.Backward(history) {
			w.undoLast()
			w.expectFiles(fmt.Sprintf("after undoing step %d", i+1), before)
		}
	})
}

func TestAMoveIsUndoneAroundLaterEdits(t *testing.T) {
	t.Parallel()
	w := newWorld(t, sample)
	want := w.snapshot()
	w.move("db", scopes.Project, app.Shared)
	w.replace("home/.claude.json", `"numStartups": 4`, `"numStartups": 5`)
	w.undoLast()
	want["home/.claude.json"] = strings.Replace(want["home/.claude.json"], `"numStartups": 4`, `"numStartups": 5`, 1)
	w.expectFiles("after the undo", want)
}

func TestASharedMoveLeavesNothingThatStopsATeammatesCLI(t *testing.T) {
	t.Parallel()
	w := newWorld(t, sample)
	w.off("db", "drop_table")
	want := w.offIn("repo", "")
	w.move("notes", scopes.Project, app.Shared)
	if shared := w.read("repo/.codex/config.toml"); strings.Contains(shared, "db") {
		t.Errorf("the shared file names a server that teammates lack:\n%s", shared)
	}
	if got := w.offIn("repo", ""); !reflect.DeepEqual(got, want) {
		t.Errorf("the tools that are off went from %v to %v", want, got)
	}
}

func TestAMoveThatFailsAtAnyStepChangesNothing(t *testing.T) {
	t.Parallel()
	w := newWorld(t, sample)
	want := w.snapshot()
	for _, failing := range []int{2, 9, 20, 26} {
		a, steps := w.app("repo"), make(chan bool, 100)
		a.BeforeStep = func() error {
			if steps <- true; len(steps) >= failing {
				return context.Canceled
			}
			return nil
		}
		workspace, err := a.Load(t.Context())
		w.must(err)
		p, err := workspace.PlanMove(app.MoveRequest{Server: "db", To: scopes.Project})
		w.must(err)
		if _, err := p.Apply(t.Context()); err == nil {
			t.Fatalf("step %d did not fail", failing)
		}
		w.expectFiles(fmt.Sprintf("after step %d failed", failing), want)
	}
}

func TestSecretsBecomeVariablesInEachCLIsOwnWay(t *testing.T) {
	t.Parallel()
	const token = "ghp_0123456789abcdefghij"
	for _, c := range []struct{ name, file, text, moved, want string }{
		{"a bearer token", ".claude.json", `{"mcpServers": {"x": {"type": "http", "url": "https://x.example/mcp", "headers": {"Authorization": "Bearer T"}}}}`, ".mcp.json", `"Bearer ${MCP_X_AUTHORIZATION}"`},
		{"an address", ".claude.json", `{"mcpServers": {"x": {"type": "http", "url": "https://x.example/mcp?key=T"}}}`, ".mcp.json", `"https://x.example/${MCP_X_URL}"`},
		{"a flag", ".gemini/settings.json", `{"mcpServers": {"x": {"command": "x", "args": ["--api-key=T"]}}}`, ".gemini/settings.json", `"--api-key=${MCP_X_API_KEY}"`},
		{"a container's variable", ".qwen/settings.json", `{"mcpServers": {"x": {"command": "docker", "args": ["run", "-e", "PAT=T", "x"]}}}`, ".qwen/settings.json", `"PAT=${MCP_X_PAT}"`},
		{"a client secret", ".config/opencode/opencode.json", `{"mcp": {"x": {"type": "remote", "url": "https://x.example", "oauth": {"clientSecret": "T"}}}}`, "opencode.json", `"{env:MCP_X_CLIENTSECRET}"`},
		{"a withheld name", ".copilot/mcp-config.json", `{"mcpServers": {"x": {"command": "x", "env": {"GITHUB_TOKEN": "T"}}}}`, ".github/mcp.json", `"${MCP_GITHUB_TOKEN}"`},
		{"Codex's bearer token", ".codex/config.toml", "[mcp_servers.x]\nurl = 'https://x.example'\nhttp_headers = { Authorization = \"Bearer T\" }\n", ".codex/config.toml", `bearer_token_env_var = "MCP_X_AUTHORIZATION"`},
		{"Codex's header", ".codex/config.toml", "[mcp_servers.x]\nurl = 'https://x.example'\nhttp_headers = { X-Key = \"T\" }\nenv_http_headers = { Token = 'MINE' }\n", ".codex/config.toml", `X-Key = "MCP_X_X_KEY"`},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, "-- repo/.git/HEAD --\n")
			w.write("home/"+c.file, strings.Replace(c.text, `T"`, token+`"`, 1))
			before := w.snapshot()
			p := w.move("x", scopes.Project, app.Shared)
			if moved := w.read("repo/" + c.moved); !strings.Contains(moved, c.want) || strings.Contains(moved+fmt.Sprint(p.Diffs(), p.Notes), token) {
				t.Errorf("want %s and no secret in:\n%s\n%v", c.want, moved, p.Diffs())
			}
			if !strings.Contains(w.read("home/.local/share/mcptrim/secrets.env"), token) {
				t.Error("the value is lost")
			}
			w.undoLast()
			w.expectFiles("after the undo", before)
		})
	}
}

func TestTwoSecretsOfOneNameGetTwoVariables(t *testing.T) {
	t.Parallel()
	w := newWorld(t, `-- repo/.git/HEAD --
-- home/.gemini/settings.json --
{"mcpServers": {"a": {"command": "a", "env": {"API_KEY": "it's one"}}, "b": {"command": "b", "env": {"API_KEY": "another"}}}}
`)
	before := w.snapshot()
	w.move("a", scopes.Project, app.Auto)
	w.move("b", scopes.Project, app.Auto)
	if vault := w.read("home/.local/share/mcptrim/secrets.env"); !strings.HasSuffix(vault, "export API_KEY='it'\\''s one'\nexport MCP_B_API_KEY='another'\n") {
		t.Errorf("the vault is:\n%s", vault)
	}
	if info, err := os.Stat(w.path("home/.local/share/mcptrim/secrets.env")); err != nil || info.Mode().Perm() != 0o600 && runtime.GOOS != "windows" {
		t.Errorf("the vault is not private: %v, %v", info, err)
	}
	w.undoLast()
	w.undoLast()
	w.expectFiles("after both undos", before)
}

func TestASecretThatACLICannotReadFromAVariableStopsTheMove(t *testing.T) {
	t.Parallel()
	for _, entry := range []string{`{"type": "http", "url": "https://me:canary@x.example/mcp"}`, `{"command": "x", "env": {"PASSWORD": "${PART}canary"}}`} {
		w := newWorld(t, "-- repo/.git/HEAD --\n-- home/.copilot/mcp-config.json --\n"+`{"mcpServers": {"x": `+entry+"}}")
		_, err := w.load("repo").PlanMove(app.MoveRequest{Server: "x", To: scopes.Project})
		if err == nil || !strings.Contains(err.Error(), "cannot take it from a variable") || strings.Contains(err.Error(), "canary") {
			t.Errorf("for %s the error is %v", entry, err)
		}
	}
}

func TestAMoveDoesNotHideAnotherServer(t *testing.T) {
	t.Parallel()
	w := newWorld(t, sample+"-- repo/.github/mcp.json --\n"+`{"mcpServers": {"theirs": {"command": "theirs"}}}`)
	_, err := w.load("repo").PlanMove(app.MoveRequest{Server: "notes", To: scopes.Project, Sharing: app.Shared})
	if err == nil || !strings.Contains(err.Error(), "Copilot CLI would lose theirs") {
		t.Errorf("the error is %v", err)
	}
}
