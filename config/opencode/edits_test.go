package opencode

import (
	"cmp"
	"strings"
	"testing"

	"mcptrim/config"
	lt "mcptrim/config/internal/layered/layeredtest"
	"mcptrim/scopes"
)

// layout holds the members of the user's and the project's config, and the front matter of the agent r.
type layout struct{ user, project, agent string }

func (l layout) read(t *testing.T) lt.World {
	files := lt.Files{userPath: local("x", cmp.Or(l.user, `"x":0`)), agentPath: "---\n" + l.agent + "\n---\n"}
	if l.project != "" {
		files[projectPath] = "{" + l.project + "}"
	}
	return lt.Read(t, Adapter{}, files, "")
}

func TestLastMatchingRuleDecides(t *testing.T) {
	for _, c := range []struct {
		name  string
		files layout
		agent string
		off   string
	}{
		{"a deny", layout{user: `"permission":{"*":"ask","db_a":"deny"}`}, "", "db/a+"},
		{"a later catch-all", layout{user: `"permission":{"db_a":"deny","*":"ask"}`}, "", ""},
		{"a key keeps its weakest place", layout{user: `"permission":{"db_a":"allow","db_*":"allow"}`, project: `"permission":{"db_a":"deny"}`}, "", ""},
		{"its other spelling comes last", layout{user: `"permission":{"db_a":"allow","db_*":"allow"}`, project: `"permission":{"db_a *":"deny"}`}, "", "db/a+"},
		{"legacy tools alone", layout{project: `"tools":{"db_a":false}`}, "", "db/a+"},
		{"legacy tools come first", layout{user: `"permission":"allow"`, project: `"tools":{"db_a":false}`}, "", ""},
		{"a deny of some arguments", layout{user: `"permission":{"db_a":{"x":"deny"}}`}, "", ""},
		{"a rewritten name", layout{user: `"permission":{"db_b_c":"deny"}`}, "", "db/b.c+"},
		{"a pattern is not lifted for one tool", layout{user: `"permission":{"db_?":"deny"}`}, "", "db/a"},
		{"the server's pattern", layout{user: `"permission":{"db_*":"deny"}`}, "", "db+ db/a+ db/b.c+"},
		{"an allow list", layout{user: `"permission":{"db_*":"deny","db_a":"ask"}`}, "", "db/b.c"},
		{"a stub", layout{project: `"mcp":{"db":{"enabled":false}}`}, "", "db+ db/a+ db/b.c+"},
		{"an agent's catch-all", layout{user: `"permission":{"db_a":"deny"}`, agent: "permission: allow"}, "r", ""},
		{"front matter follows the config", layout{project: `"agent":{"r":{"permission":{"db_a":"deny"}}}`, agent: "permission:\n  '*': allow"}, "r", ""},
		{"the default agent is the main one", layout{user: `"default_agent":"r"`, agent: "tools:\n  db_a: false"}, "", "db/a+"},
		{"explore starts with nothing", layout{user: `"permission":{"db_a":"allow"}`}, explorer, "db/b.c"},
	} {
		t.Run(c.name, func(t *testing.T) { lt.Equal(t, c.files.read(t).Off(c.agent, "db db/a db/b.c"), c.off) })
	}
}

func TestEditsComeLastAndWidenNothing(t *testing.T) {
	project, agent := config.Want{Scope: scopes.Project, Dir: "repo"}, config.Want{Agent: "r", AgentFile: true}
	shared := config.Want{Scope: scopes.Project, Dir: "repo", Shared: true}
	offA, onA := config.Change{Off: []string{"a"}}, config.Change{On: []string{"a"}, Keep: []string{"a"}}
	const denied, explorerOut = `"permission":{"db_a":"deny"}`, `PROJECT agent.explore.permission.db_a "deny"|`
	for _, c := range []struct {
		name   string
		files  layout
		want   config.Want
		change config.Change
		marks  string
	}{
		{"a global tool", layout{}, config.Want{}, offA, `USER permission.db_a "deny"`},
		{"a name is no wildcard", layout{}, config.Want{}, config.Change{Off: []string{"*"}}, `USER permission.db__ "deny"`},
		{"a project's server", layout{}, project, config.Change{Stop: true}, `PROJECT mcp.db.enabled false`},
		{"a bare action is expanded", layout{user: `"permission":"ask"`}, config.Want{}, offA, `USER permission {"*":"ask"}|USER permission.db_a "deny"`},
		{"a key with an early place", layout{user: `"permission":{"db_a":"allow","db_*":"allow"}`}, project, offA, `PROJECT permission.db_a * "deny"`},
		{"the user's ask is kept", layout{user: `"permission":{"db_a":"ask"}`}, config.Want{}, offA, `USER permission.db_a * "deny"`},
		{"back on, but not for explore", layout{user: denied}, project, onA, explorerOut + `PROJECT permission.db_a "allow"`},
		{"back on to ask", layout{user: `"permission":{"*":"ask","db_a":"deny"}`}, project, onA, `PROJECT permission.db_a "ask"`},
		{"on under a deny of everything", layout{user: `"permission":{"*":"deny"}`}, project, onA, explorerOut + `PROJECT permission.db_a "ask"`},
		{"on for teammates asks", layout{user: denied}, shared, onA, explorerOut + `PROJECT permission.db_a "ask"`},
		{"an allow list keeps each action", layout{user: `"permission":{"*":"ask"}`}, project, config.Change{Only: true, Off: []string{"b"}, Keep: []string{"a"}},
			`PROJECT permission.db_* "deny"|PROJECT permission.db_a "ask"`},
		{"an agent", layout{}, agent, offA, `USER agent.r.permission.db_a "deny"`},
		{"an agent's server", layout{}, agent, config.Change{Stop: true}, `USER agent.r.permission.db_* "deny"`},
		{"after the catch-all in front matter", layout{agent: "permission:\n  '*': allow"}, agent, offA, `AGENT permission.db_a "deny"`},
		{"a server that one agent gets back keeps running", layout{}, config.Want{}, config.Change{Stop: true, ExceptFor: []string{"r"}}, `USER permission.db_* "deny"`},
		{"a pattern that hits another server", layout{project: `"mcp":{"db_2":{"type":"remote","url":"u"}}`}, agent, config.Change{Stop: true},
			`USER agent.r.permission.db_a "deny"|USER agent.r.permission.db_b "deny"|USER agent.r.permission.db_c "deny"|refused db`},
		{"an agent that does not exist", layout{}, config.Want{Agent: "q", AgentFile: true}, offA, "refused db"},
		{"the user's agent stays out of a committed file", layout{}, config.Want{Scope: scopes.Project, Dir: "repo", Shared: true, Agent: "r"}, offA, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			w := c.files.read(t)
			c.change.Entry = w.Entry("db")
			c.want.Changes = []config.Change{c.change}
			short := strings.NewReplacer(userPath, "USER", projectPath, "PROJECT", agentPath, "AGENT", "set ", "", "\n", "|")
			lt.Equal(t, short.Replace(w.Ask(c.want)), c.marks)
		})
	}
}

func TestNestedServerIsSwitchedInItsOwnEntry(t *testing.T) {
	w := lt.Read(t, Adapter{}, lt.Files{userPath: `{"mcp":{"servers":{"db":{"type":"remote","url":"u"}}}}`}, "")
	lt.Equal(t, w.Ask(config.Want{Changes: []config.Change{{Entry: w.Entry("db"), Stop: true}}}), "set "+userPath+" mcp.servers.db.disabled true")
}
