package claude

import (
	"maps"
	"strings"
	"testing"

	"mcptrim/config"
	lt "mcptrim/config/internal/layered/layeredtest"
	"mcptrim/scopes"
)

func TestEditsGoToTheFileOfTheirScope(t *testing.T) {
	project, folder := config.Want{Scope: scopes.Project, Dir: "repo"}, config.Want{Scope: scopes.Folder, Dir: "repo/sub"}
	agent := config.Want{Agent: "r", AgentFile: true}
	off, stop := config.Change{Off: []string{"a.b"}}, config.Change{Stop: true}
	const rule = ` permissions.deny "mcp__db__a_b"`
	for _, c := range []struct {
		name, dir string
		files     lt.Files
		want      config.Want
		change    config.Change
		marks     string
	}{
		{name: "global", change: off, marks: "item " + userJSON + rule},
		{name: "a project, from below", dir: "repo/sub", want: project, change: off, marks: "item " + localJSON + rule},
		{name: "shared", want: config.Want{Scope: scopes.Project, Dir: "repo", Shared: true}, change: off, marks: "item " + sharedJSON + rule},
		{name: "a folder", dir: "repo/sub", want: folder, change: off, marks: "item repo/sub/.claude/settings.local.json" + rule},
		{name: "the home's shared file is the user's", dir: "home", want: config.Want{Scope: scopes.Project, Dir: "home", Shared: true}, change: off, marks: "refused db"},
		{name: "nothing switches back on", want: project, change: config.Change{On: []string{"a"}}},
		{name: "a tool whose rule is another server's", change: off, files: lt.Files{projectJSON: `{"mcpServers":{"db__a_b":{"command":"y"}}}`}, marks: "refused db"},
		{name: "a server goes with its twin", want: project, change: stop, files: lt.Files{installs: installed, "pl/.mcp.json": db("x")},
			marks: "item " + localJSON + ` deniedMcpServers {"serverName":"db"}` + "\nitem " + localJSON + ` deniedMcpServers {"serverName":"plugin:pl:db"}`},
		{name: "an agent's tool", want: agent, change: off, marks: "item " + userAgent + ` disallowedTools "mcp__db__a_b"`},
		{name: "an agent's server", want: agent, change: stop, marks: "item " + userAgent + ` disallowedTools "mcp__db"`},
		{name: "an agent's server beside a longer name", want: agent, change: stop,
			files: lt.Files{projectJSON: `{"mcpServers":{"db__2":{"command":"y"}}}`},
			marks: strings.ReplaceAll("Xa\"\nXb\"\nXc\"\nrefused db", "X", "item "+userAgent+` disallowedTools "mcp__db__`)},
		{name: "a user's agent takes no project's rule", want: config.Want{Scope: scopes.Project, Dir: "repo", Agent: "r"}, change: off, marks: "refused db"},
		{name: "a built-in agent has no file", want: config.Want{Agent: "Plan", AgentFile: true}, change: off, marks: "refused db"},
		{name: "a whole server up front", change: config.Change{Preload: []string{"a"}, Whole: true}, marks: "set " + stateJSON + " mcpServers.db.alwaysLoad true"},
		{name: "one tool up front", change: config.Change{Preload: []string{"a"}}, marks: "refused db"},
		{name: "a user's entry takes no project's loading", want: project, change: config.Change{Preload: []string{"a"}, Whole: true}, marks: "refused db"},
	} {
		t.Run(c.name, func(t *testing.T) {
			files := lt.Files{stateJSON: db("x"), userAgent: agentWith("")}
			maps.Copy(files, c.files)
			w := lt.Read(t, Adapter{}, files, c.dir)
			c.change.Entry = w.Entry("db")
			c.want.Changes = []config.Change{c.change}
			lt.Equal(t, w.Ask(c.want), c.marks)
		})
	}
}

func TestGateGoesOnlyIntoTheStateFile(t *testing.T) {
	for _, c := range []struct {
		name, dir string
		files     lt.Files
		want      config.MarkKind // "" for a refusal
	}{
		{name: "the user's entry", files: lt.Files{stateJSON: db("x")}, want: config.GateMark},
		{name: "the project's gets a copy", files: lt.Files{projectJSON: db("x")}, want: config.SetMark},
		{name: "a copy would spread a sub-folder's", dir: "repo/sub", files: lt.Files{"repo/sub/.mcp.json": db("x")}},
		{name: "a copy would start a declined one", files: lt.Files{projectJSON: db("x"), localJSON: `{"disabledMcpjsonServers":["db"]}`}},
		{name: "one admitted by its command", files: lt.Files{stateJSON: db("x"), userJSON: `{"allowedMcpServers":[{"serverCommand":["x"]}]}`}},
	} {
		t.Run(c.name, func(t *testing.T) {
			w := lt.Read(t, Adapter{}, c.files, c.dir)
			marks, whyNot := w.Gate(w.Entry("db"), config.GateWords{Program: "mcptrim"})
			lt.Equal(t, whyNot != "", c.want == "")
			lt.Equal(t, len(marks) == 1 && marks[0].Kind == c.want && strings.HasSuffix(marks[0].File, ".claude.json"), c.want != "")
		})
	}
}
