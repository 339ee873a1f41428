package codex

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"mcptrim/config"
	lt "mcptrim/config/internal/layered/layeredtest"
)

const (
	userPath    = "home/.codex/config.toml"
	profilePath = "home/.codex/r.config.toml"
	projectPath = "repo/.codex/config.toml"
	folderPath  = "repo/sub/.codex/config.toml"
	pluginPath  = "home/.codex/plugins/cache/m/p/1.0.0/.mcp.json"

	trustRepo  = "[projects.\"ROOT/repo\"]\ntrust_level = \"trusted\"\n"
	table      = "[mcp_servers.db]\n"
	mine       = table + "command = \"mine\"\n"
	theirs     = table + "command = \"theirs\"\n"
	usePlugin  = "[plugins.\"p@m\"]\nenabled = true\n"
	pluginText = `{"mcpServers":{"db":{"command":"plugged"}}}`
)

func TestServersMergeKeyByKey(t *testing.T) {
	for _, c := range []struct {
		name, dir, env string
		files          lt.Files
		want           string
		problems       int
	}{
		{name: "every spelling of a table", want: "a=1 b.c=2 d=3 e=4", files: lt.Files{userPath: "mcp_servers.d.command = '3'\nmcp_servers.e = { command = '4' }\n" +
			"# [mcp_servers.old]\n[mcp_servers.a]\ncommand = '1'\n[mcp_servers.a.env]\nK = 'v'\n[mcp_servers.\"b.c\"]\ncommand = '2'\n"}},
		{name: "a byte order mark and CRLF", want: "db=mine", files: lt.Files{userPath: "\ufeff" + strings.ReplaceAll(mine, "\n", "\r\n")}},
		{name: "the home can move", env: "CODEX_HOME=ROOT/other", want: "db=mine", files: lt.Files{"other/config.toml": mine}},
		{name: "in the home the file is the user's", dir: "home", want: "db=mine", files: lt.Files{userPath: mine}},
		{name: "the deepest folder wins", dir: "repo/sub/deeper", want: "db=theirs!", files: lt.Files{userPath: trustRepo, projectPath: mine, folderPath: theirs}},
		{name: "a filter leaves the server the user's", want: "db=mine", files: lt.Files{userPath: trustRepo + mine, projectPath: table + "enabled = false"}},
		{name: "a variable makes it the repository's", want: "db=mine!", files: lt.Files{userPath: trustRepo + mine, projectPath: table + "env = { K = 'v' }"}},
		{name: "an undecided project overrides nothing", want: "db=mine", problems: 1, files: lt.Files{userPath: mine, projectPath: theirs}},
		{name: "an undecided project's servers are listed", want: "db=theirs!", problems: 1, files: lt.Files{projectPath: theirs}},
		{name: "trust in a parent is not enough", want: "db=mine", problems: 1,
			files: lt.Files{userPath: strings.Replace(trustRepo, "/repo", "", 1) + mine, projectPath: theirs}},
		{name: "a distrusted project is not read", files: lt.Files{userPath: strings.Replace(trustRepo, `"trusted`, `"untrusted`, 1), projectPath: "[broken"}},
		{name: "a table with no server", problems: 1, files: lt.Files{userPath: table + "enabled = false"}},
		{name: "a command and a url", problems: 2, files: lt.Files{userPath: trustRepo + mine + "[mcp_servers.x]\nargs = []", projectPath: table + "url = 'u'"}},
		{name: "a value of the wrong type", problems: 1, files: lt.Files{userPath: mine + "disabled_tools = 'a'"}},
		{name: "a space in a name", problems: 1, files: lt.Files{userPath: "[mcp_servers.'a b']\ncommand = 'x'"}},
		{name: "a profile's filter adds no server", want: "db=mine", files: lt.Files{userPath: mine, profilePath: table + "enabled = false"}},
		{name: "a profile's command is another server", want: "db=mine db=theirs", files: lt.Files{userPath: mine, profilePath: theirs}},
		{name: "a plugin", want: "db=plugged", files: lt.Files{userPath: usePlugin, pluginPath: pluginText}},
		{name: "a plugin's highest version", want: "db=new", files: lt.Files{userPath: usePlugin,
			strings.Replace(pluginPath, "1.0.0", "1.9.0", 1): pluginText, strings.Replace(pluginPath, "1.0.0", "1.10.0", 1): `{"db":{"command":"new"}}`}},
		{name: "a table hides a plugin's twin", want: "db=mine", files: lt.Files{userPath: usePlugin + mine, pluginPath: pluginText}},
		{name: "a plugin that is off", files: lt.Files{userPath: "[plugins.'p@m']\nenabled = false", pluginPath: pluginText}},
		{name: "a profile's plugin", want: "db=plugged", files: lt.Files{profilePath: usePlugin, pluginPath: pluginText}},
		{name: "a plugin that the project turns on", want: "db=plugged!", files: lt.Files{userPath: trustRepo, projectPath: usePlugin, pluginPath: pluginText}},
	} {
		t.Run(c.name, func(t *testing.T) {
			w := lt.Read(t, Adapter{}, c.files, c.dir, strings.Fields(c.env)...)
			lt.Equal(t, w.Servers(), c.want)
			lt.Equal(t, len(w.Setup().Problems), c.problems)
		})
	}
}

func TestBrokenFileBlocksThePlanAndNamesItsLine(t *testing.T) {
	problems := lt.Read(t, Adapter{}, lt.Files{userPath: mine + "args = = 1\n"}, "").Setup().Problems
	lt.Equal(t, len(problems), 1)
	lt.Equal(t, fmt.Sprint(problems[0].Line, problems[0].Blocks), "3 true")
}

func TestServerGetsOnlyTheVariablesThatCodexPasses(t *testing.T) {
	w := lt.Read(t, Adapter{}, lt.Files{
		userPath:    trustRepo + mine + "cwd = 'sub'\nenv_vars = ['NAMED', 'ABSENT']\nenv = { A = '${NAMED}', B = 'user' }",
		projectPath: table + "env = { B = 'project' }",
	}, "", "NAMED=n", "OTHER=o", "PATH=/bin")
	entry := w.Entry("db")
	lt.Equal(t, fmt.Sprint(entry.Target.Env, entry.Unresolved), "map[A:${NAMED} B:project NAMED:n] [${ABSENT}]")
	lt.Equal(t, entry.Target.Dir, filepath.Join(w.Root, "repo", "sub"))
	inherited := strings.Join(entry.Target.Inherited, " ")
	lt.Equal(t, strings.Contains(inherited, "PATH=/bin") && !strings.Contains(inherited, "OTHER"), true)
}

func TestHeadersFromVariablesAreDeclaredWithoutTheirValues(t *testing.T) {
	remote := table + "url = 'u'\nbearer_token_env_var = 'TOKEN'\nenv_http_headers = { X = 'KEY' }"
	entry := lt.Read(t, Adapter{}, lt.Files{userPath: remote}, "", "TOKEN=t", "KEY=k").Entry("db")
	lt.Equal(t, fmt.Sprint(entry.Target.Headers), "map[Authorization:Bearer t X:k]")
	lt.Equal(t, fmt.Sprint(entry.Declared.Headers), "map[Authorization:Bearer ${TOKEN} X:${KEY}]")
}

func TestGateIsRecognisedOnlyInPersonalFiles(t *testing.T) {
	const gated = table + "command = 'mcptrim'\nargs = ['gate', '--server', 'db', '--', 'real']\n"
	for want, files := range map[string]lt.Files{
		"db=real":     {profilePath: gated},
		"db=real!":    {userPath: trustRepo + gated, projectPath: table + "env = { K = 'v' }"},
		"db=mcptrim!": {userPath: trustRepo, projectPath: gated},
	} {
		lt.Equal(t, lt.Read(t, Adapter{}, files, "").Servers(), want)
	}
}

func TestGateStaysOutWhereAnotherFileWouldBreakIt(t *testing.T) {
	const elsewhere = "[projects.\"ROOT/other\"]\n"
	for _, c := range []struct {
		name  string
		files lt.Files
		gated bool
	}{
		{"the user's server", lt.Files{userPath: mine}, true},
		{"a profile's server", lt.Files{profilePath: mine}, true},
		{"a project adds a variable", lt.Files{userPath: trustRepo + mine, projectPath: table + "env = { K = 'v' }"}, true},
		{"another project replaces the line", lt.Files{userPath: elsewhere + mine, "other/.codex/config.toml": theirs + "args = []"}, true},
		{"it also inherits the folder", lt.Files{userPath: elsewhere + mine + "cwd = 'x'", "other/.codex/config.toml": theirs + "args = []"}, false},
		{"another project sets the arguments", lt.Files{userPath: elsewhere + mine, "other/.codex/config.toml": table + "args = []"}, false},
		{"a profile sets the arguments", lt.Files{userPath: mine, profilePath: table + "args = []"}, false},
		{"the project's server", lt.Files{userPath: trustRepo, projectPath: theirs}, false},
		{"a plugin's server", lt.Files{userPath: usePlugin, pluginPath: pluginText}, false},
	} {
		t.Run(c.name, func(t *testing.T) {
			w := lt.Read(t, Adapter{}, c.files, "")
			marks, whyNot := w.Gate(w.Setup().Servers[0], config.GateWords{Program: "mcptrim"})
			lt.Equal(t, len(marks) == 1, c.gated)
			lt.Equal(t, whyNot == "", c.gated)
		})
	}
}
