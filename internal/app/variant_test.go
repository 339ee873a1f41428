package app_test

import (
	"context"
	"os/exec"

	"golang.org/x/tools/txtar"
	"pgregory.net/rapid"
)

// variant is how a session's world differs from the sample.
type variant struct {
	// team adds a server that the repository defines, in committed files.
	team bool
	// remote makes notes a remote server.
	remote bool
	// worktree adds a second checkout, named tree.
	worktree bool
	noGate   bool
}

var teamTools = []string{"open_ticket", "close_ticket", "find_ticket"}

var teamFiles = txtar.Parse([]byte(`-- repo/.mcp.json --
{"mcpServers": {"team": {"command": "team-server"}}}
-- repo/.codex/config.toml --
[mcp_servers.team]
command = "team-server"
-- repo/opencode.json --
{"mcp": {"team": {"type": "local", "command": ["team-server"]}}}
-- repo/.gemini/settings.json --
{"mcpServers": {"team": {"command": "team-server"}}}
`))

// remoteNotes has, for each file of the sample, how it starts notes and how it would dial it. Nothing does.
var remoteNotes = map[string][2]string{
	"home/.claude.json":                    {`"command": "notes-server"`, `"type": "http", "url": "https://notes.invalid"`},
	"home/.codex/config.toml":              {`command = "notes-server"`, `url = "https://notes.invalid"`},
	"home/.config/opencode/opencode.jsonc": {`"local", "command": ["notes-server"]`, `"remote", "url": "https://notes.invalid"`},
	"home/.gemini/settings.json":           {`"command": "notes-server"`, `"httpUrl": "https://notes.invalid"`},
	"home/.copilot/mcp-config.json":        {`"command":"notes-server","args":[]`, `"type":"http","url":"https://notes.invalid"`},
	"home/.qwen/settings.json":             {`"command": "notes-server"`, `"httpUrl": "https://notes.invalid"`},
}

func anyVariant(t *rapid.T) variant {
	has := func(label string) bool { return rapid.IntRange(0, 2).Draw(t, label) == 2 }
	return variant{team: has("team"), remote: has("remote"), worktree: has("worktree"), noGate: has("no gate")}
}

func toolsOf(server string) []string {
	if server == "team" {
		return teamTools
	}
	return tools[server]
}

// servers lists those that wishes are about, with the one that the variant is about twice, so that wishes meet.
func (v variant) servers() []string {
	switch {
	case v.team:
		return []string{"team", "team", "db", "notes"}
	case v.remote:
		return []string{"notes", "notes", "db"}
	}
	return []string{"db", "db", "notes"}
}

// dirs lists the launch folders, the top of the project first.
func (v variant) dirs() []string {
	dirs := []string{"repo", "elsewhere", "repo/sub", "repo/sub/deeper"}
	if v.worktree {
		dirs = append(dirs, "tree", "tree/docs")
	}
	return dirs
}

// gates reports whether every CLI could start a server through the gate.
func (v variant) gates(server string) bool {
	return !v.noGate && (server == "db" || server == "notes" && !v.remote)
}

func newSession(t tester, v variant) *session {
	t.Helper()
	s := &session{world: newWorld(t, sample), variant: v, model: model{}}
	if v.remote {
		for name, texts := range remoteNotes {
			s.replace(name, texts[0], texts[1])
		}
		s.lists("notes", tools["notes"]...)
	}
	if v.team {
		for _, file := range teamFiles.Files {
			s.write(file.Name, string(file.Data))
		}
	}
	if v.team || v.worktree {
		s.write("repo/docs/keep", "")
		s.git("init", "-q", "--template=")
		s.git("add", ".")
	}
	if v.worktree {
		s.git("-c", "user.name=a", "-c", "user.email=a@example.com", "commit", "-qm", "first")
		s.git("worktree", "add", "-q", "../tree")
	}
	if v.team {
		consent, err := s.load("repo").Consent(nil, true)
		s.must(err)
		s.must(consent.Grant(context.Background()))
		for _, dir := range v.dirs() {
			s.listsIn(dir, "team", teamTools...)
		}
	}
	s.original = s.snapshot()
	return s
}

func (w *world) git(args ...string) {
	w.Helper()
	cmd := exec.Command("git", args...)
	cmd.Dir, cmd.Env = w.path("repo"), []string{"HOME=" + w.path("home"), "GIT_CONFIG_NOSYSTEM=1"}
	if output, err := cmd.CombinedOutput(); err != nil {
		w.Fatalf("git %v: %v\n%s", args, err, output)
	}
}
