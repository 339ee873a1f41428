package copilot

import (
	"maps"
	"strings"
	"testing"

	"mcptrim/config"
	lt "mcptrim/config/internal/layered/layeredtest"
	"mcptrim/scopes"
)

func TestAnEntryTakesOnlyWhatHoldsWhereverItDoes(t *testing.T) {
	project, shared := config.Want{Scope: scopes.Project, Dir: "repo"}, config.Want{Scope: scopes.Project, Dir: "repo", Shared: true}
	off, stop := config.Change{Off: []string{"a.b"}}, config.Change{Stop: true}
	only := config.Change{Only: true, Off: []string{"a"}, Keep: []string{"b"}}
	for _, c := range []struct {
		name   string
		files  lt.Files
		want   config.Want
		change config.Change
		marks  string
	}{
		{name: "a global tool", change: off, marks: "item " + serversJSON + ` mcpServers.db.excludeTools "a.b"`},
		{name: "a global allow list", change: only, marks: "set " + serversJSON + ` mcpServers.db.tools ["b"]`},
		{name: "a global server", change: stop, marks: "item " + userJSON + ` disabledMcpServers "db"`},
		{name: "a project's tool", want: project, change: off, marks: "refused db"},
		{name: "a project's server", want: project, change: stop, marks: "item " + localJSON + ` disabledMcpServers "db"`},
		{name: "an untrusted project's server", files: lt.Files{stateJSON: "{}"}, want: project, change: stop, marks: "refused db"},
		{name: "a folder's server", want: config.Want{Scope: scopes.Folder, Dir: "repo/sub"}, change: stop, marks: "refused db"},
		{name: "a shared tool", files: lt.Files{projectJSON: db("x", "")}, want: shared, change: off, marks: "item " + projectJSON + ` mcpServers.db.excludeTools "a.b"`},
		{name: "no allow list for a remote server in .mcp.json", files: lt.Files{projectJSON: `{"mcpServers":{"db":{"type":"http","url":"http://u"}}}`},
			want: shared, change: only, marks: "item " + projectJSON + ` mcpServers.db.excludeTools "a"` + "\nrefused db"},
		{name: "a whole server up front", change: config.Change{Preload: []string{"a"}, Whole: true}, marks: "set " + serversJSON + ` mcpServers.db.deferTools "never"`},
		{name: "one tool up front", change: config.Change{Preload: []string{"a"}}, marks: "refused db"},
	} {
		t.Run(c.name, func(t *testing.T) {
			files := lt.Files{stateJSON: trust, serversJSON: db("x", "")}
			maps.Copy(files, c.files)
			w := lt.Read(t, Adapter{}, files, "")
			c.change.Entry = w.Entry("db")
			c.want.Changes = []config.Change{c.change}
			lt.Equal(t, w.Ask(c.want), c.marks)
		})
	}
}

func askAgent(t *testing.T, lines string, change config.Change) string {
	t.Helper()
	w := lt.Read(t, Adapter{}, lt.Files{serversJSON: db("x", ""), userAgent: agentWith(lines)}, "")
	change.Entry = w.Entry("db")
	marks := w.Ask(config.Want{Agent: "r", AgentFile: true, Changes: []config.Change{change}})
	return strings.NewReplacer(" "+userAgent+" tools", "", "\n", "|").Replace(marks)
}

func TestAgentListsAreSpelledOut(t *testing.T) {
	offA := config.Change{Off: []string{"a"}, Keep: []string{"b"}}
	lt.Equal(t, askAgent(t, "tools: [view, db/*]\n", offA), `drop "db/*"|item "db/b"|item "db/c"`)
	lt.Equal(t, askAgent(t, "tools: [db-a, db-b]\n", offA), `drop "db-a"`)
	lt.Equal(t, askAgent(t, "tools: [db/gone, db2/a]\n", config.Change{Stop: true}), `drop "db/gone"`)
	lt.Equal(t, askAgent(t, "tools: [db/*]\n", config.Change{Only: true, Keep: []string{"*"}}), `drop "db/*"|item "db--"`)
}

func TestNewAgentListKeepsBuiltInsAndServers(t *testing.T) {
	marks := askAgent(t, "", config.Change{Off: []string{"a"}})
	for _, name := range []string{"bash", "tool_search_tool", "github-mcp-server/*", "db/*"} {
		if !strings.Contains(marks, `item "`+name+`"`) {
			t.Errorf("%s is missing from %s", name, marks)
		}
	}
}

func TestGateTurnsTheToolCacheOff(t *testing.T) {
	w := lt.Read(t, Adapter{}, lt.Files{serversJSON: db("x", `,"cwd":"sub"`)}, "")
	marks, _ := w.Gate(w.Entry("db"), config.GateWords{Program: "mcptrim"})
	lt.Equal(t, len(marks), 2)
	lt.Equal(t, strings.Contains(marks[0].Value.JSON, `"--dir","sub"`), true)
	lt.Equal(t, marks[1].Key.String()+"="+marks[1].Value.JSON, "mcpServers.db.disableToolCache=true")
}
