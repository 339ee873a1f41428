package qwen

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"testing"

	"mcptrim/config"
	lt "mcptrim/config/internal/layered/layeredtest"
	"mcptrim/scopes"
)

const (
	userFile   = "home/.qwen/settings.json"
	folderFile = "repo/.qwen/settings.json"
	mcpFile    = "repo/.mcp.json"
	agentFile  = "home/.qwen/agents/r.md"
	manifest   = "home/.qwen/extensions/x/qwen-extension.json"
	// twoServers has one name that is the start of the other.
	twoServers = `{"mcpServers":{"db":{"command":"x"},"db__ro":{"command":"x"}}}`
)

func server(entry string) string { return `{"mcpServers":{"db":{` + entry + `}}}` }

func agentWith(lines string) string {
	return "---\nname: r\ndescription: d\n" + lines + "\n---\nPrompt\n"
}

func TestServersComeFromTheStrongestLayer(t *testing.T) {
	mine := server(`"command":"mine"`)
	for _, c := range []struct {
		name, dir, env string
		files          lt.Files
		want           string
		inUse          bool
	}{
		{name: "a bare .mcp.json, where nothing expands", env: "A=1", files: lt.Files{mcpFile: server(`"command":"$A${A}"`)}, want: "db=$A${A}!"},
		{name: ".mcp.json replaces the user's", files: lt.Files{userFile: mine, mcpFile: server(`"url":"u","type":"http"`)}, want: "db=http:u!", inUse: true},
		{name: "the folder's settings replace .mcp.json", files: lt.Files{mcpFile: mine, folderFile: server(`"url":"u"`)}, want: "db=sse:u!", inUse: true},
		{name: "a sub-folder inherits nothing", dir: "repo/sub", files: lt.Files{mcpFile: mine, folderFile: mine}},
		{name: "defaults do not expand", env: "A=1", files: lt.Files{userFile: server(`"command":"$A${B:-x}"`)}, want: "db=1${B:-x}", inUse: true},
		{name: "a variable from the project's settings", files: lt.Files{userFile: server(`"command":"$A"`), folderFile: `{"env":{"A":"theirs"}}`}, want: "db=theirs!", inUse: true},
		{name: "the user's folder can move", env: "QWEN_HOME=ROOT/q", files: lt.Files{"q/settings.json": mine}, want: "db=mine", inUse: true},
		{name: "settings replace an extension's", want: "db=mine ext=e", inUse: true,
			files: lt.Files{userFile: mine, manifest: `{"name":"x","mcpServers":{"db":{"url":"u"},"ext":{"command":"e"}}}`}},
		{name: "an agent's own", files: lt.Files{"repo/.qwen/agents/r.md": agentWith("mcpServers:\n  db:\n    command: own")}, want: "db=own!"},
	} {
		t.Run(c.name, func(t *testing.T) {
			w := lt.Read(t, Adapter{}, c.files, c.dir, c.env)
			lt.Equal(t, w.Servers(), c.want)
			lt.Equal(t, w.Setup().InUse, c.inUse)
		})
	}
}

func TestStateFollowsEveryList(t *testing.T) {
	const wholeRo, all = "db__ro/ db__ro/a", "db/ db/a db/a.b db/a:b db__ro/ db__ro/a"
	rejection := func(entry string) string {
		return fmt.Sprintf(`{"ROOT/repo":{"db__ro":{"status":"rejected","hash":"%x"}}}`, sha256.Sum256([]byte(entry)))
	}
	const theirs = `{"mcpServers":{"db__ro":{"command":"a&b","args":[]}}}`
	for _, c := range []struct {
		name, agent string
		files       lt.Files
		want        string
	}{
		{name: "names as listed and as sent", files: lt.Files{folderFile: `{"tools":{"disabled":["mcp__db__a","mcp__db__a:b"]}}`}, want: "db/a+ db/a:b+"},
		{name: "a former name", files: lt.Files{folderFile: `{"tools":{"disabled":["mcp__db__a_b"]}}`}, want: "db/a:b+"},
		{name: "what hides nothing", files: lt.Files{folderFile: `{"tools":{"disabled":["a","mcp__db","mcp__db__*"]},"permissions":{"deny":["mcp__db__a"]}}`}},
		{name: "a glob is not lifted", files: lt.Files{folderFile: `{"mcp":{"excluded":["d?_*"]}}`}, want: wholeRo},
		{name: "mcp.allowed", files: lt.Files{folderFile: `{"mcp":{"allowed":["d?"]}}`}, want: "db__ro/+ db__ro/a+"},
		{name: "a rejected server", files: lt.Files{mcpFile: theirs, "home/.qwen/mcpApprovals.json": rejection(`{"args":[],"command":"a&b"}`)}, want: wholeRo},
		{name: "a rejection of an older entry", files: lt.Files{mcpFile: theirs, "home/.qwen/mcpApprovals.json": rejection(`{}`)}},
		{name: "trust is not checked by default", files: lt.Files{"home/.qwen/trustedFolders.json": `{"ROOT":"DO_NOT_TRUST"}`}},
		{name: "a distrusted folder", want: all,
			files: lt.Files{"home/.qwen/trustedFolders.json": `{"ROOT":"DO_NOT_TRUST"}`, "etc/settings.json": `{"security":{"folderTrust":{"enabled":true}}}`}},
		{name: "an agent's comma list", agent: "r", files: lt.Files{agentFile: agentWith("disallowedTools: mcp__db__a.b, mcp__db__ro__*")}, want: "db/a.b+ " + wholeRo},
		{name: "a server's name reaches a longer one", agent: "r", files: lt.Files{agentFile: agentWith("disallowedTools: [mcp__db]")}, want: strings.Replace(all, "db/ ", "db/+ ", 1)},
		{name: "an allow list takes no pattern", agent: "r", files: lt.Files{agentFile: agentWith("tools: [mcp__db__a, mcp__db]")}, want: "db/a.b db/a:b " + wholeRo},
	} {
		t.Run(c.name, func(t *testing.T) {
			c.files[userFile] = twoServers
			lt.Equal(t, lt.Read(t, Adapter{}, c.files, "").Off(c.agent, all), c.want)
		})
	}
}

func TestEditsSpareApprovalsAndFiles(t *testing.T) {
	personal, shared := config.Want{Scope: scopes.Project, Dir: "repo"}, config.Want{Scope: scopes.Project, Dir: "repo", Shared: true}
	agent, offA := config.Want{Agent: "r", AgentFile: true}, config.Change{Off: []string{"a"}}
	collide := config.Want{Known: func(*config.Entry) []string { return []string{"a", "ro__a"} }}
	for _, c := range []struct {
		name, server string
		want         config.Want
		change       config.Change
		marks        string
	}{
		{"a global tool", "db", config.Want{}, offA, "item " + userFile + ` tools.disabled "mcp__db__a"`},
		{"a name that two tools have", "db__ro", collide, offA, "item " + userFile + ` mcpServers.db__ro.excludeTools "a"`},
		{"a personal rule", "p", personal, offA, "item " + folderFile + ` tools.disabled "mcp__p__a"`},
		{"a shared rule", "p", shared, offA, "item " + mcpFile + ` mcpServers.p.excludeTools "a"`},
		{"a shared rule for one CLI", "p", shared, config.Change{Off: offA.Off, PerCLI: true}, "item " + folderFile + ` tools.disabled "mcp__p__a"`},
		{"a name that is a glob", "p*", personal, config.Change{Stop: true}, "refused p*"},
		{"a server for an agent", "db__ro", agent, config.Change{Stop: true}, "item " + agentFile + ` disallowedTools "mcp__db__ro__*"`},
		{"a server that no pattern singles out", "db", config.Want{Agent: "r", AgentFile: true, Known: func(*config.Entry) []string { return offA.Off }},
			config.Change{Stop: true}, "item " + agentFile + " disallowedTools \"mcp__db__a\"\nrefused db"},
		{"preload a server", "db", config.Want{}, config.Change{Preload: offA.Off, Whole: true}, "set " + userFile + " mcpServers.db.alwaysLoadTools true"},
		{"preload a project's server", "p", personal, config.Change{Preload: offA.Off, Whole: true}, "item " + folderFile + ` tools.visible "mcp__p__a"`},
		{"defer leaves a project's entry alone", "p", personal, config.Change{Defer: offA.Off, Whole: true}, "refused p"},
	} {
		t.Run(c.name, func(t *testing.T) {
			w := lt.Read(t, Adapter{}, lt.Files{userFile: twoServers, agentFile: agentWith("model: m"),
				mcpFile: `{"mcpServers":{"p":{"command":"x","alwaysLoadTools":true},"p*":{"command":"x"}}}`}, "")
			c.change.Entry = w.Entry(c.server)
			c.want.Changes = []config.Change{c.change}
			lt.Equal(t, w.Ask(c.want), c.marks)
		})
	}
}

func TestWireNames(t *testing.T) {
	lt.Equal(t, Adapter{}.WireName("my-srv", "do_it"), "mcp__my-srv__do_it")
	lt.Equal(t, Adapter{}.WireName("my.srv", "do.it2"), "mcp__my_srv__do_it2_1oski08")
	long := strings.Repeat("a", 60)
	lt.Equal(t, len(wireName("s", long)), maxNameLength)
	lt.Equal(t, wireName("s", long+"1") == wireName("s", long+"2"), false)
}
