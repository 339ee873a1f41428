package copilot

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	lt "mcptrim/config/internal/layered/layeredtest"
)

const (
	serversJSON = "home/.copilot/mcp-config.json"
	stateJSON   = "home/.copilot/config.json"
	userJSON    = "home/.copilot/settings.json"
	localJSON   = "repo/.github/copilot/settings.local.json"
	projectJSON = "repo/.mcp.json"
	userAgent   = "home/.copilot/agents/r.agent.md"
	trust       = "// Managed by Copilot\n" + `{"trustedFolders":["ROOT/repo"]}`
)

// db returns a file with one server of that name. The members follow its command.
func db(command, members string) string {
	return `{"mcpServers":{"db":{"command":"` + command + `"` + members + `}}}`
}

func agentWith(lines string) string { return "---\ndescription: d\n" + lines + "---\nPrompt\n" }

func TestOneWholeEntryWinsAName(t *testing.T) {
	mine, theirs := db("mine", ""), db("theirs", "")
	plugin := `{"installedPlugins":[{"name":"pl","marketplace":"mk","cache_path":"ROOT/pl"}]}`
	for _, c := range []struct {
		name, dir, env string
		files          lt.Files
		want           string
		problems       int
	}{
		{name: "the workspace wins in its folder", files: lt.Files{stateJSON: trust, serversJSON: mine, projectJSON: theirs}, want: "db=theirs!"},
		{name: "the user wins below it", dir: "repo/sub", files: lt.Files{stateJSON: trust, serversJSON: mine, projectJSON: theirs}, want: "db=mine"},
		{name: "and without trust", files: lt.Files{serversJSON: mine, projectJSON: theirs}, want: "db=mine"},
		{name: ".mcp.json hides .github/mcp.json", files: lt.Files{projectJSON: "{}", "repo/.github/mcp.json": theirs}},
		{name: "the wrapper is optional", files: lt.Files{"repo/.github/mcp.json": `{"db":{"command":"x"}}`}, want: "db=x!"},
		{name: "the search ends at the repository's top", files: lt.Files{".mcp.json": theirs}},
		{name: "the home can move", env: "COPILOT_HOME=ROOT/d", files: lt.Files{serversJSON: mine, "d/mcp-config.json": db("moved", "")}, want: "db=moved"},
		{name: "the user's file may have comments", files: lt.Files{serversJSON: "// mine\r\n" + db("x", ",")}, want: "db=x"},
		{name: "the workspace's may not", files: lt.Files{projectJSON: "// ours\n" + theirs}, want: "db=theirs!", problems: 1},
		{name: "a wrong type", files: lt.Files{serversJSON: db("x", `,"tools":"*"`)}, problems: 1},
		{name: "the type is optional", files: lt.Files{serversJSON: `{"mcpServers":{"a":{"url":"http://u"},"b":{"type":"sse","url":"http://u"}}}`}, want: "a=http:http://u b=sse:http://u"},
		{name: "a variable for the address, its start or its port", env: "U=http://u P=1", files: lt.Files{serversJSON: `{"mcpServers":{"a":{"url":"${U}"},"b":{"url":"${U:-http://u}/mcp"},"c":{"url":"http://u:${P}/"}}}`}, problems: 3},
		{name: "a variable in the host or the path", env: "H=u", files: lt.Files{serversJSON: `{"mcpServers":{"a":{"url":"http://${H}:1/${H}"}}}`}, want: "a=http:http://u:1/u"},
		{name: "a plugin", files: lt.Files{stateJSON: plugin, "pl/.mcp.json": db("${PLUGIN_ROOT}/run", "")}, want: "db=ROOT/pl/run"},
		{name: "a plugin that is off", files: lt.Files{stateJSON: plugin, "pl/.mcp.json": mine, userJSON: `{"enabledPlugins":{"pl@mk":false}}`}},
		{name: "a project agent's own", files: lt.Files{"repo/.github/agents/r.agent.md": agentWith("mcp-servers:\n  own:\n    command: x\n    args: []\n    tools: ['*']\n")}, want: "own=x!"},
	} {
		t.Run(c.name, func(t *testing.T) {
			w := lt.Read(t, Adapter{}, c.files, c.dir, strings.Fields(c.env)...)
			lt.Equal(t, w.Servers(), c.want)
			lt.Equal(t, len(w.Setup().Problems), c.problems)
		})
	}
}

func TestServersGetVariablesButNotCopilotsSecrets(t *testing.T) {
	entry := db("x", `,"cwd":"sub","env":{"BARE":"$A","NAME":"A","DEFAULT":"${B:-b}","KEPT":"${GITHUB_TOKEN}"}`)
	w := lt.Read(t, Adapter{}, lt.Files{serversJSON: entry}, "", "A=a", "GITHUB_TOKEN=secret")
	target := w.Entry("db").Target
	lt.Equal(t, [4]string{target.Env["BARE"], target.Env["NAME"], target.Env["DEFAULT"], target.Env["KEPT"]}, [4]string{"a", "a", "b", "${GITHUB_TOKEN}"})
	lt.Equal(t, slices.Contains(target.Inherited, "A=a") && !slices.Contains(target.Inherited, "GITHUB_TOKEN=secret"), true)
	lt.Equal(t, target.Dir, filepath.Join(w.Root, "repo", "sub"))
}

func TestTheUsersAgentWinsAName(t *testing.T) {
	w := lt.Read(t, Adapter{}, lt.Files{userAgent: agentWith(""), "repo/.github/agents/r.md": agentWith("")}, "")
	lt.Equal(t, w.Setup().Agents[0].File, filepath.Join(w.Root, userAgent))
	lt.Equal(t, w.Setup().Agents[1].File, "")
}
