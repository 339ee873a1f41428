package gemini

import (
	"strings"
	"testing"

	"mcptrim/config"
	lt "mcptrim/config/internal/layered/layeredtest"
	"mcptrim/scopes"
)

func TestEditsGoToTheNarrowestListThatHolds(t *testing.T) {
	project := config.Want{Scope: scopes.Project, Dir: "repo"}
	offA := config.Change{Off: []string{"a"}}
	for _, c := range []struct {
		name, dir, server string
		want              config.Want
		change            config.Change
		marks             string
	}{
		{"a global tool", "", "db", config.Want{}, offA, `item ` + userFile + ` mcpServers.db.excludeTools "a"`},
		{"an extension's tool", "", "ext", config.Want{}, offA, `item ` + userFile + ` mcpServers.ext.excludeTools "a"`},
		{"a name that would expand", "", "db", config.Want{}, config.Change{Off: []string{"$a"}}, `item ` + userFile + ` tools.exclude "mcp_db__a"`},
		{"a global allow list", "", "db", config.Want{}, config.Change{Only: true, Off: []string{"a"}, Keep: []string{"b"}},
			"list " + userFile + " mcpServers.db.includeTools\nitem " + userFile + ` mcpServers.db.includeTools "b"`},
		{"a project's tool", "", "db", project, offA, `item ` + projectFile + ` tools.exclude "mcp_db_a"`},
		{"a project's server", "", "db", project, config.Change{Stop: true}, `item ` + projectFile + ` mcp.excluded "db"`},
		{"back on", "", "db", project, config.Change{On: []string{"a"}}, "refused db"},
		{"from below", "repo/sub", "db", project, offA, "refused db"},
		{"the home is no project", "home", "db", config.Want{Scope: scopes.Project, Dir: "home"}, offA, "refused db"},
	} {
		t.Run(c.name, func(t *testing.T) {
			w := lt.Read(t, Adapter{}, lt.Files{userFile: oneServer, manifest: extension}, c.dir)
			c.change.Entry = w.Entry(c.server)
			c.want.Changes = []config.Change{c.change}
			lt.Equal(t, w.Ask(c.want), c.marks)
		})
	}
}

func TestAgentListsOnlyNarrow(t *testing.T) {
	offA := config.Change{Off: []string{"a"}}
	for _, c := range []struct {
		name, tools, servers string
		change               config.Change
		marks                string
	}{
		{name: "a name is dropped", tools: "[glob, mcp_git_a]", change: offA, marks: `list|drop "mcp_git_a"`},
		{name: "a wildcard is spelled out", tools: `["mcp_git_*"]`, change: offA, marks: `list|item "mcp_git_b"|item "mcp_git_c"|drop "mcp_git_*"`},
		{name: "a server with _ is spelled out", tools: `["mcp_*"]`, change: config.Change{Stop: true},
			marks: `list|item "mcp_git_hub_a"|item "mcp_git_hub_b"|item "mcp_git_hub_c"|drop "mcp_*"`},
		{name: "a longer server name is spared", tools: "[mcp_git_gone, mcp_git_hub_a]", change: config.Change{Stop: true}, marks: `list|drop "mcp_git_gone"`},
		{name: "the user's list is not widened", tools: "[glob]", change: config.Change{On: []string{"a"}}, marks: "refused git"},
		{name: "an invalid name is never written", tools: `["*"]`, servers: `{"mcpServers":{"文":{"command":"x"}}}`, change: offA, marks: "refused git"},
	} {
		t.Run(c.name, func(t *testing.T) {
			w := lt.Read(t, Adapter{}, lt.Files{userFile: user("", ""), projectFile: c.servers, agentFile: agentWith("tools: " + c.tools + "\n")}, "")
			c.change.Entry = w.Entry("git")
			marks := w.Ask(config.Want{Agent: "r", AgentFile: true, Changes: []config.Change{c.change}})
			lt.Equal(t, strings.NewReplacer(" "+agentFile+" tools", "", "\n", "|").Replace(marks), c.marks)
		})
	}
}

func TestNewAgentListWaitsForServersThatItMustSpellOut(t *testing.T) {
	w := lt.Read(t, Adapter{}, lt.Files{userFile: user("", ""), agentFile: agentWith("")}, "")
	want := config.Want{Agent: "r", AgentFile: true, Changes: []config.Change{{Entry: w.Entry("git"), Stop: true}}}
	lt.Equal(t, strings.Contains(w.Ask(want), `tools "read_file"`), true)
	want.Known = func(*config.Entry) []string { return nil }
	lt.Equal(t, w.Ask(want), "refused git")
}
