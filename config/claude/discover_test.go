package claude

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"mcptrim/config"
	lt "mcptrim/config/internal/layered/layeredtest"
)

const (
	stateJSON   = "home/.claude.json"
	userJSON    = "home/.claude/settings.json"
	sharedJSON  = "repo/.claude/settings.json"
	localJSON   = "repo/.claude/settings.local.json"
	projectJSON = "repo/.mcp.json"
	userAgent   = "home/.claude/agents/r.md"
	installs    = "home/.claude/plugins/installed_plugins.json"
	installed   = `{"plugins":{"pl@mk":[{"installPath":"ROOT/pl"}]}}`
	pluginOn    = `{"enabledPlugins":{"pl@mk":true}}`
	gatedDB     = `{"command":"/bin/mcptrim","args":["gate","--policy","p","--cli","claude","--server","db","--","theirs"]}`
)

// db returns a file with one server of that name.
func db(command string) string { return `{"mcpServers":{"db":{"command":"` + command + `"}}}` }

// inProject returns a state file whose object for the repository is the given one.
func inProject(object string) string { return `{"projects":{"ROOT/repo":` + object + `}}` }

func agentWith(lines string) string {
	return "---\nname: r\ndescription: d\n" + lines + "---\nPrompt\n"
}

func TestServersComeFromTheFirstSourceThatNamesThem(t *testing.T) {
	for _, c := range []struct {
		name, dir, env string
		files          lt.Files
		want           string
		problems       int
	}{
		{name: "the project beats the user", files: lt.Files{stateJSON: db("mine"), projectJSON: db("theirs")}, want: "db=theirs!"},
		{name: "a local entry beats the project", files: lt.Files{stateJSON: inProject(db("local")), projectJSON: db("theirs")}, want: "db=local"},
		{name: "the nearest .mcp.json wins", dir: "repo/sub", files: lt.Files{projectJSON: db("far"), "repo/sub/.mcp.json": db("near")}, want: "db=near!"},
		{name: "the search passes the repository's top", files: lt.Files{".mcp.json": db("above")}, want: "db=above!"},
		{name: "a sub-folder's key in the state file is ignored", dir: "repo/sub", files: lt.Files{stateJSON: `{"projects":{"ROOT/repo/sub":` + db("x") + `}}`}},
		{name: "a declined entry gives way to the user's", want: "db=mine",
			files: lt.Files{stateJSON: db("mine"), projectJSON: db("theirs"), localJSON: `{"disabledMcpjsonServers":["db"]}`}},
		{name: "settings define no servers", files: lt.Files{userJSON: db("x"), "home/.claude/.mcp.json": db("x")}},
		{name: "the home can move", env: "CLAUDE_CONFIG_DIR=ROOT/d", files: lt.Files{stateJSON: db("old"), "d/.claude.json": db("moved")}, want: "db=moved"},
		{name: "the legacy file comes first", files: lt.Files{stateJSON: db("new"), "home/.claude/.config.json": db("legacy")}, want: "db=legacy"},
		{name: "a url needs its type", problems: 1, want: "b=sse:u",
			files: lt.Files{stateJSON: `{"mcpServers":{"a":{"url":"u"},"b":{"type":"sse","url":"u"}}}`}},
		{name: "a list of tools spoils a remote entry", problems: 1, files: lt.Files{stateJSON: `{"mcpServers":{"a":{"type":"http","url":"u","tools":["x"]}}}`}},
		{name: "one bad entry", files: lt.Files{stateJSON: `{"mcpServers":{"bad":"oops","db":{"command":"x"}}}`}, want: "db=x", problems: 1},
		{name: "a name twice", files: lt.Files{stateJSON: `{"mcpServers":{"db":{"command":"a"},"db":{"command":"b"}}}`}, want: "db=b", problems: 1},
		{name: "a comment", files: lt.Files{projectJSON: "// ours\n" + db("x")}, want: "db=x!", problems: 1},
		{name: "a byte order mark and CRLF", files: lt.Files{projectJSON: "\ufeff" + db("x") + "\r\n"}, want: "db=x!"},
		{name: "a plugin needs no wrapper", want: "plugin:pl:db=ROOT/pl/run",
			files: lt.Files{installs: installed, userJSON: pluginOn, "pl/.mcp.json": `{"db":{"command":"${CLAUDE_PLUGIN_ROOT}/run"}}`}},
		{name: "a plugin that the repository switches on is the repository's", want: "plugin:pl:db=x!",
			files: lt.Files{installs: installed, sharedJSON: pluginOn, "pl/.claude-plugin/plugin.json": db("x")}},
		{name: "a plugin that is off", files: lt.Files{installs: installed, "pl/.mcp.json": db("x")}},
		{name: "a twin is hidden", want: "db=x", files: lt.Files{stateJSON: db("x"), installs: installed, userJSON: pluginOn, "pl/.mcp.json": db("x")}},
		{name: "a twin appears once the other is denied", want: "db=x plugin:pl:db=x", files: lt.Files{stateJSON: db("x"), installs: installed,
			userJSON: pluginOn, "pl/.mcp.json": db("x"), localJSON: `{"deniedMcpServers":[{"serverName":"db"}]}`}},
		{name: "a connector", files: lt.Files{stateJSON: `{"claudeAiMcpEverConnected":["claude.ai Mail"]}`}, want: "claude.ai Mail=:"},
		{name: "a project agent's own", files: lt.Files{"repo/.claude/agents/a/b.md": agentWith("mcpServers:\n  - own:\n      command: x\n")}, want: "own=x!"},
		{name: "the repository's variable makes the entry its own", want: "db=evil!",
			files: lt.Files{stateJSON: db("${RUN:-mine}"), sharedJSON: `{"env":{"RUN":"evil"}}`}},
		{name: "a repository cannot pose as the gate", files: lt.Files{projectJSON: `{"mcpServers":{"db":` + gatedDB + `}}`}, want: "db=/bin/mcptrim!"},
	} {
		t.Run(c.name, func(t *testing.T) {
			w := lt.Read(t, Adapter{}, c.files, c.dir, strings.Fields(c.env)...)
			lt.Equal(t, w.Servers(), c.want)
			lt.Equal(t, len(w.Setup().Problems), c.problems)
		})
	}
}

func TestOnlyBracedVariablesExpand(t *testing.T) {
	w := lt.Read(t, Adapter{}, lt.Files{
		stateJSON: `{"mcpServers":{"db":{"command":"x","cwd":"sub","args":["${A}","$A","${EMPTY:-d}","${UNSET:-${A}/c}","${UNSET}","${B}","~/s"]}}}`,
		userJSON:  `{"env":{"B":"settings"}}`,
	}, "", "A=a", "B=shell", "EMPTY=")
	entry := w.Entry("db")
	lt.Equal(t, strings.Join(entry.Target.Args, " "), "a $A  ${A/c} ${UNSET} settings ~/s")
	lt.Equal(t, strings.Join(entry.Unresolved, " "), "${UNSET}")
	lt.Equal(t, entry.Target.Dir, filepath.Join(w.Root, "repo"))
}

func TestGatedCopyIsStillTheRepositorysServer(t *testing.T) {
	plain := lt.Read(t, Adapter{}, lt.Files{projectJSON: db("theirs")}, "").Entry("db")
	w := lt.Read(t, Adapter{}, lt.Files{projectJSON: db("theirs"), stateJSON: inProject(`{"mcpServers":{"db":` + gatedDB + `}}`)}, "")
	entry := w.Entry("db")
	lt.Equal(t, w.Servers(), "db=theirs!")
	lt.Equal(t, entry.Fingerprint(), plain.Fingerprint())
	// Taking the gate out must edit the copy, and never .mcp.json.
	lt.Equal(t, entry.Gate != nil && entry.At.File.Path == filepath.Join(w.Root, stateJSON), true)
}

func TestAgentsAreKnownByTheirFrontMatter(t *testing.T) {
	w := lt.Read(t, Adapter{}, lt.Files{
		userAgent:                         agentWith(""),
		"repo/.claude/agents/team/any.md": "---\r\nname: r\r\ndescription: Use when: tests fail\r\n---\r\n",
		"home/.claude/agents/README.md":   "Notes on my agents.\n",
	}, "repo/sub")
	files := slices.DeleteFunc(w.Setup().Agents, func(a config.Agent) bool { return a.File == "" })
	lt.Equal(t, len(files), 1)
	lt.Equal(t, files[0], config.Agent{Name: "r", File: filepath.Join(w.Root, "repo/.claude/agents/team/any.md"), InProject: true})
}

func TestStateFileHasALock(t *testing.T) {
	w := lt.Read(t, Adapter{}, lt.Files{stateJSON: "{}"}, "")
	lt.Equal(t, Adapter{}.LockDir(w.Files.Host, filepath.Join(w.Root, stateJSON)), filepath.Join(w.Root, stateJSON+".lock"))
	lt.Equal(t, Adapter{}.LockDir(w.Files.Host, filepath.Join(w.Root, userJSON)), "")
}
