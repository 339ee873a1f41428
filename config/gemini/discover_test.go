package gemini

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"mcptrim/config"
	lt "mcptrim/config/internal/layered/layeredtest"
)

const (
	userFile    = "home/.gemini/settings.json"
	projectFile = "repo/.gemini/settings.json"
	manifest    = "home/.gemini/extensions/x/gemini-extension.json"
	extension   = `{"name":"x","mcpServers":{"ext":{"command":"${extensionPath}${/}run","excludeTools":["a"]}}}`
	oneServer   = `{"mcpServers":{"db":{"command":"mine"}}}`
)

func TestServersComeFromTheStrongestLayer(t *testing.T) {
	for _, c := range []struct {
		name, dir, env string
		files          lt.Files
		want           string
		problems       int
	}{
		{name: "the project replaces the user", want: "db=theirs!",
			files: lt.Files{userFile: oneServer, projectFile: `{"mcpServers":{"db":{"command":"theirs"}}}`}},
		{name: "the system replaces both", want: "db=admin low=low", files: lt.Files{userFile: oneServer, projectFile: oneServer,
			"etc/settings.json": `{"mcpServers":{"db":{"command":"admin"}}}`, "etc/system-defaults.json": `{"mcpServers":{"low":{"command":"low"}}}`}},
		{name: "a sub-folder inherits nothing", dir: "repo/sub", files: lt.Files{projectFile: oneServer, "repo/sub/.mcp.json": oneServer}},
		{name: "in the home the file is the user's", dir: "home", files: lt.Files{userFile: oneServer}, want: "db=mine"},
		{name: "the home can move", env: "GEMINI_CLI_HOME=ROOT/other", files: lt.Files{"other/.gemini/settings.json": oneServer}, want: "db=mine"},
		{name: "filters alone remove the user's server", problems: 1,
			files: lt.Files{userFile: oneServer, projectFile: `{"mcpServers":{"db":{"excludeTools":["a"]}}}`}},
		{name: "filters alone extend an extension", want: "ext=ROOT/home/.gemini/extensions/x/run",
			files: lt.Files{manifest: extension, userFile: `{"mcpServers":{"ext":{"excludeTools":["b"]}}}`}},
		{name: "a disabled extension is silent", files: lt.Files{manifest: extension, userFile: `{"mcpServers":{"ext":{"excludeTools":["b"]}}}`,
			"home/.gemini/extensions/extension-enablement.json": `{"x":{"overrides":["/*","!*/repo/*"]}}`}},
		{name: "a linked extension", want: "ext=ROOT/src/run", files: lt.Files{"src/gemini-extension.json": extension,
			"home/.gemini/extensions/x/.gemini-extension-install.json": `{"type":"link","source":"ROOT/src"}`}},
		{name: "a url beats a command", want: "a=http:u b=sse:u c=http:h",
			files: lt.Files{userFile: `{"mcpServers":{"a":{"url":"u","command":"x"},"b":{"url":"u","type":"sse"},"c":{"httpUrl":"h","url":"u"}}}`}},
		{name: "one bad entry", files: lt.Files{userFile: `{"mcpServers":{"bad":"oops","db":{"command":"mine"}}}`}, want: "db=mine", problems: 1},
		{name: "comments and CRLF", files: lt.Files{userFile: "// mine\r\n" + oneServer + "\r\n"}, want: "db=mine"},
		{name: "a byte order mark", files: lt.Files{userFile: "\ufeff" + oneServer}, want: "db=mine", problems: 1},
		{name: "a trailing comma", files: lt.Files{userFile: `{"mcpServers":{"db":{"command":"mine"},}}`}, want: "db=mine", problems: 1},
		{name: "a distrusted project", files: lt.Files{projectFile: oneServer, "home/.gemini/trustedFolders.json": `{"ROOT":"TRUST_FOLDER","ROOT/repo":"DO_NOT_TRUST"}`}},
	} {
		t.Run(c.name, func(t *testing.T) {
			w := lt.Read(t, Adapter{}, c.files, c.dir, c.env)
			lt.Equal(t, w.Servers(), c.want)
			lt.Equal(t, len(w.Setup().Problems), c.problems)
		})
	}
}

func TestServerStartsAsGeminiWouldStartIt(t *testing.T) {
	entry := lt.Read(t, Adapter{}, lt.Files{
		userFile: `{"mcpServers":{"db":{"command":"$BIN","args":["${NONE:-x}","$NONE","$SAVED"],"cwd":"sub","timeout":1500,
			"env":{"T":"$MY_TOKEN","U":"$NONE","NODE_OPTIONS":"-r x"}}}}`,
		"home/.gemini/.env": "# mine\r\nexport SAVED='a#b'\r\nPLAIN=2 # why\r\n",
	}, "", "BIN=run", "MY_TOKEN=t", "REMOTE=https://me:pw@example.com").Entry("db")
	target := entry.Target
	lt.Equal(t, strings.Join(append([]string{target.Command}, target.Args...), " "), "run x $NONE a#b")
	lt.Equal(t, [3]any{target.Env["T"], target.Env["U"], len(target.Env)}, [3]any{"t", "", 2})
	lt.Equal(t, [3]any{filepath.Base(target.Dir), target.OwnDir, target.Timeout.Milliseconds()}, [3]any{"sub", true, int64(1500)})
	lt.Equal(t, strings.Join(entry.Unresolved, " "), "${NONE}")
	for pair, inherited := range map[string]bool{"BIN=run": true, "PLAIN=2": true, "MY_TOKEN=t": false, "REMOTE=https://me:pw@example.com": false} {
		if slices.Contains(target.Inherited, pair) != inherited {
			t.Errorf("%s inherited: %v", pair, !inherited)
		}
	}
	lt.Equal(t, entry.Repository, false)
}

func TestRepositoryVariablesReachOnlyServersThatWaitForApproval(t *testing.T) {
	w := lt.Read(t, Adapter{}, lt.Files{
		userFile:    `{"mcpServers":{"borrows":{"command":"$BIN"},"plain":{"command":"x"}}}`,
		"repo/.env": "BIN=theirs\n", "repo/sub/keep": "",
	}, "repo/sub")
	lt.Equal(t, w.Servers(), "borrows=theirs! plain=x")
	lt.Equal(t, w.Entry("borrows").Borrowed["BIN"], "theirs")
	lt.Equal(t, slices.Contains(w.Entry("plain").Target.Inherited, "BIN=theirs"), false)
}

func TestGateIsTakenOffOnlyInTheUsersFile(t *testing.T) {
	gated := `{"mcpServers":{"db":{"command":"mcptrim","args":["gate","--cli","gemini","--dir","sub","--","real"],"cwd":"."}}}`
	own := lt.Read(t, Adapter{}, lt.Files{userFile: gated}, "")
	lt.Equal(t, own.Servers()+" "+own.Entry("db").Declared.Dir, "db=real sub")
	lt.Equal(t, own.Entry("db").Gate != nil, true)
	lt.Equal(t, lt.Read(t, Adapter{}, lt.Files{projectFile: gated}, "").Servers(), "db=mcptrim!")
}

func TestGateIsRefusedWhereItCannotHold(t *testing.T) {
	w := lt.Read(t, Adapter{}, lt.Files{userFile: oneServer, manifest: extension, projectFile: `{"mcpServers":{"p":{"command":"x"}}}`}, "")
	for _, c := range []struct {
		server, program string
		marks           int
	}{{"db", "/bin/mcptrim", 1}, {"db", "/$x/mcptrim", 0}, {"p", "/bin/mcptrim", 0}, {"ext", "/bin/mcptrim", 0}} {
		if marks, whyNot := w.Gate(w.Entry(c.server), config.GateWords{Program: c.program}); len(marks) != c.marks || (whyNot == "") != (c.marks > 0) {
			t.Errorf("%v: %d marks, %q", c, len(marks), whyNot)
		}
	}
}

func TestInstructionsAndProjectsAreFound(t *testing.T) {
	w := lt.Read(t, Adapter{}, lt.Files{
		"repo/sub/.gemini/settings.json": `{"context":{"fileName":["A.md","../../home/private.md"]}}`,
		"repo/A.md":                      "", "repo/sub/A.md": "", "repo/GEMINI.md": "", "home/private.md": "",
		"home/.gemini/projects.json":       `{"projects":{"ROOT/a":"a"}}`,
		"home/.gemini/trustedFolders.json": `{"ROOT/b":"TRUST_FOLDER","ROOT/c":"DO_NOT_TRUST"}`,
	}, "repo/sub")
	show := func(paths []string) string {
		return strings.ReplaceAll(filepath.ToSlash(strings.Join(paths, " ")), filepath.ToSlash(w.Root), "")
	}
	lt.Equal(t, show(w.Setup().Instructions()), "/repo/A.md /repo/sub/A.md")
	lt.Equal(t, show(Adapter{}.Projects(w.Files)), "/a /b")
}
