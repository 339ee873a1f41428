package opencode

import (
	"database/sql"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"mcptrim/config"
	lt "mcptrim/config/internal/layered/layeredtest"
)

const (
	userPath    = "home/.config/opencode/opencode.json"
	agentPath   = "home/.config/opencode/agents/r.md"
	projectPath = "repo/opencode.json"
)

// local returns a config with the server db, and further members.
func local(command string, members ...string) string {
	return "{" + strings.Join(append([]string{`"mcp":{"db":{"type":"local","command":["` + command + `"]}}`}, members...), ",") + "}"
}

func TestServersComeFromTheStrongestFile(t *testing.T) {
	for _, c := range []struct {
		name, dir, env string
		files          lt.Files
		want           string
		problems       int
	}{
		{name: "the project beats the user", want: "db=b!", files: lt.Files{userPath: local("a"), projectPath: local("b")}},
		{name: "jsonc beats json", want: "db=b", files: lt.Files{userPath: local("a"), userPath + "c": local("b")}},
		{name: "the deeper folder wins", dir: "repo/sub/deeper", want: "db=b!", files: lt.Files{projectPath: local("a"), "repo/sub/opencode.json": local("b")}},
		{name: "the outer .opencode wins", dir: "repo/sub", want: "db=c!",
			files: lt.Files{"repo/sub/opencode.json": local("a"), "repo/sub/.opencode/opencode.json": local("b"), "repo/.opencode/opencode.json": local("c")}},
		{name: "the home's .opencode beats the project", want: "db=b!", files: lt.Files{projectPath: local("a"), "home/.opencode/opencode.json": local("b")}},
		{name: "the walk ends at the repository", files: lt.Files{"opencode.json": local("a")}},
		{name: "outside git it goes on", dir: "plain/sub", want: "db=a!", files: lt.Files{"opencode.json": local("a")}},
		{name: "in its own folder the file is the user's", dir: "home/.config/opencode", want: "db=a", files: lt.Files{userPath: local("a")}},
		{name: "the config can move", env: "XDG_CONFIG_HOME=ROOT/x", want: "db=a", files: lt.Files{"x/opencode/opencode.json": local("a")}},
		{name: "a named file in the repository is its", env: "OPENCODE_CONFIG=ROOT/repo/x.json", want: "db=a!", files: lt.Files{"repo/x.json": local("a")}},
		{name: "a variable holds a config", env: "OPENCODE_CONFIG_CONTENT=" + local("b"), want: "db=b", files: lt.Files{userPath: local("a")}},
		{name: "project files can be skipped", env: "OPENCODE_DISABLE_PROJECT_CONFIG=1", files: lt.Files{projectPath: local("a")}},
		{name: "a stub leaves the server the user's", want: "db=a", files: lt.Files{userPath: local("a"), projectPath: `{"mcp":{"db":{"enabled":true,"command":["b"]}}}`}},
		{name: "the nested shape", want: "db=http:u", files: lt.Files{userPath: `{"mcp":{"servers":{"db":{"type":"remote","url":"u"}}}}`}},
		{name: "a server named servers", want: "servers=http:u", files: lt.Files{userPath: `{"mcp":{"servers":{"type":"remote","url":"u"}}}`}},
		{name: "as people save it", want: "db=http:x//y", files: lt.Files{userPath: "\ufeff{\"mcp\":{\"db\":{\"type\":\"remote\",\"url\":\"x//y\",},}, /* old */}\r\n"}},
		{name: "one bad entry", want: "db=http:u", problems: 1, files: lt.Files{userPath: `{"mcp":{"bad":"oops","db":{"type":"remote","url":"u"}}}`}},
		{name: "a key that stops OpenCode", problems: 1, files: lt.Files{userPath: `{"permissions":[]}`}},
		{name: "a broken file", want: "db=a", problems: 1, files: lt.Files{userPath: local("a"), projectPath: `{"mcp":`}},
	} {
		t.Run(c.name, func(t *testing.T) {
			w := lt.Read(t, Adapter{}, c.files, c.dir, strings.Fields(c.env)...)
			lt.Equal(t, w.Servers(), c.want)
			lt.Equal(t, len(w.Setup().Problems), c.problems)
		})
	}
}

func TestPlaceholdersExpandInMemoryOnly(t *testing.T) {
	w := lt.Read(t, Adapter{}, lt.Files{
		userPath:                    `{"mcp":{"db":{"type":"local","command":["x"],"environment":{"A":"{file:key}"},"cwd":"sub"}}}`,
		"home/.config/opencode/key": " secret\n",
		projectPath:                 `{"mcp":{"db":{"type":"local","command":["x","{env:SET}","<{env:UNSET}>","${SET}"],"environment":{"B":"b"}}}}`,
	}, "", "SET=s")
	entry := w.Entry("db")
	lt.Equal(t, fmt.Sprint(entry.Target.Args, entry.Target.Env, entry.Unresolved), "[s <> ${SET}] map[A:secret B:b] [{env:UNSET}]")
	lt.Equal(t, entry.Declared.Env["A"], "{file:key}")
	lt.Equal(t, entry.Target.Dir, filepath.Join(w.Root, "repo", "sub"))
}

func TestApprovalCoversAFileThatTheRepositorySupplies(t *testing.T) {
	fingerprint := func(text string) string {
		entry := lt.Read(t, Adapter{}, lt.Files{projectPath: local("{file:program}"), "repo/program": text}, "").Entry("db")
		return entry.Fingerprint()
	}
	lt.Equal(t, fingerprint("a"), fingerprint("a"))
	lt.Equal(t, fingerprint("a") == fingerprint("b"), false)
}

func TestAgentsComeFromConfigAndMarkdown(t *testing.T) {
	w := lt.Read(t, Adapter{}, lt.Files{
		userPath:                         `{"agent":{"plan":{"disable":true},"wide":{"permission":{"*":"allow"}}}}`,
		agentPath:                        "---\ndescription: Use when: tests fail\npermission:\n  edit: allow\n---\n",
		"repo/.opencode/agent/team/q.md": "No front matter.",
		projectPath:                      `{"agent":{"r":{"permission":{"db_a":"deny"}}}}`,
	}, "")
	var found []string
	for _, agent := range w.Setup().Agents {
		found = append(found, agent.Name+map[bool]string{true: "!"}[agent.InProject]+map[bool]string{true: "*"}[agent.Overrides])
	}
	lt.Equal(t, strings.Join(found, " "), "build explore general r team/q! wide*")
}

func TestGateGoesOnlyIntoTheUsersOwnEntry(t *testing.T) {
	const withDir = `{"mcp":{"db":{"type":"local","command":["a"],"cwd":"x"}}}`
	for name, c := range map[string]struct {
		files lt.Files
		gated bool
	}{
		"the user's":          {lt.Files{userPath: withDir}, true},
		"the project's":       {lt.Files{userPath: local("a"), projectPath: local("b")}, false},
		"an inherited folder": {lt.Files{userPath: withDir, userPath + "c": local("b")}, false},
	} {
		t.Run(name, func(t *testing.T) {
			w := lt.Read(t, Adapter{}, c.files, "")
			_, whyNot := w.Gate(w.Entry("db"), config.GateWords{Program: "mcptrim"})
			lt.Equal(t, whyNot == "", c.gated)
		})
	}
	gated := local(`mcptrim","gate","--server","db","--","real`)
	lt.Equal(t, lt.Read(t, Adapter{}, lt.Files{userPath: gated}, "").Servers(), "db=real")
	lt.Equal(t, lt.Read(t, Adapter{}, lt.Files{projectPath: gated}, "").Servers(), "db=mcptrim!")
}

func TestProjectsComeFromTheDatabase(t *testing.T) {
	w := lt.Read(t, Adapter{}, lt.Files{"data/opencode.db": ""}, "", "OPENCODE_DB=ROOT/data/opencode.db")
	lt.Equal(t, len(Adapter{}.Projects(w.Files)), 0)
	db, err := sql.Open("sqlite", filepath.Join(w.Root, "data", "opencode.db"))
	lt.Equal(t, err, nil)
	_, err = db.Exec(`CREATE TABLE project (id, worktree); INSERT INTO project VALUES ('global', '/'), ('1', ?)`, w.Root)
	lt.Equal(t, errors.Join(err, db.Close()), nil)
	lt.Equal(t, strings.Join(Adapter{}.Projects(w.Files), " "), w.Root)
}
