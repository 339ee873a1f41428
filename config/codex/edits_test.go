package codex

import (
	"strings"
	"testing"

	"mcptrim/config"
	lt "mcptrim/config/internal/layered/layeredtest"
	"mcptrim/scopes"
)

func TestStrongestListDecides(t *testing.T) {
	const denyA, denyB = "disabled_tools = ['a']\n", "disabled_tools = ['b']\n"
	for _, c := range []struct{ name, user, profile, project, main, agent string }{
		{name: "a list replaces a weaker one", user: denyA, project: denyB, main: "db/b+", agent: "db/b+"},
		{name: "the project beats a profile", profile: denyA, project: denyB, main: "db/b+", agent: "db/b+"},
		{name: "an allow list survives a deny list", profile: "enabled_tools = ['b']", project: denyB, main: "db/b+", agent: "db/a+ db/b+ db/0later0"},
		{name: "patterns match nothing", user: "disabled_tools = ['*', 'mcp__db__a']"},
		{name: "a profile starts the server", user: "enabled = false", profile: "enabled = true", main: "db+ db/a+ db/b+ db/0later0+"},
		{name: "no way to reach it", user: "omit_tools_from = ['code_mode', 'direct']", main: "db db/a db/b db/0later0", agent: "db db/a db/b db/0later0"},
	} {
		t.Run(c.name, func(t *testing.T) {
			w := lt.Read(t, Adapter{}, lt.Files{userPath: trustRepo + mine + c.user, profilePath: table + c.profile, projectPath: table + c.project}, "")
			lt.Equal(t, w.Off("", "db db/a db/b db/0later0"), c.main)
			lt.Equal(t, w.Off("r", "db db/a db/b db/0later0"), c.agent)
		})
	}
}

func TestPluginFollowsTheProfile(t *testing.T) {
	w := lt.Read(t, Adapter{}, lt.Files{userPath: usePlugin, profilePath: "[plugins.'p@m']\nenabled = false", pluginPath: pluginText}, "")
	lt.Equal(t, w.Off("", "db/a")+"|"+w.Off("r", "db/a"), "|db/a")
	w = lt.Read(t, Adapter{}, lt.Files{profilePath: usePlugin, pluginPath: pluginText}, "")
	lt.Equal(t, w.Off("", "db/a")+"|"+w.Off("r", "db/a"), "db/a|")
}

func TestEditsGoWhereCodexStillStarts(t *testing.T) {
	project, profile := config.Want{Scope: scopes.Project, Dir: "repo"}, config.Want{Agent: "r", AgentFile: true}
	shared := config.Want{Scope: scopes.Project, Dir: "repo", Shared: true}
	offA, stop := config.Change{Off: []string{"a"}}, config.Change{Stop: true}
	own, projects := lt.Files{userPath: trustRepo + mine, profilePath: ""}, lt.Files{userPath: trustRepo, profilePath: "", projectPath: theirs}
	deniedB := lt.Files{userPath: trustRepo + mine + "disabled_tools = ['b']"}
	for _, c := range []struct {
		name   string
		files  lt.Files
		want   config.Want
		change config.Change
		marks  string
	}{
		{"a global tool", own, config.Want{}, offA, `list USER disabled_tools|item USER disabled_tools "a"`},
		{"a project's server", own, project, stop, `set PROJECT enabled false`},
		{"a new list repeats the weaker one", deniedB, project, offA, `list PROJECT disabled_tools|item PROJECT disabled_tools "b"|item PROJECT disabled_tools "a"`},
		{"back on by an empty list", deniedB, project, config.Change{On: []string{"b"}}, `list PROJECT disabled_tools`},
		{"an allow list", own, config.Want{}, config.Change{Only: true, Off: []string{"a"}, Keep: []string{"b"}}, `list USER enabled_tools|item USER enabled_tools "b"`},
		{"on takes both lists into account", lt.Files{userPath: mine + "enabled_tools = []\ndisabled_tools = ['a']"}, config.Want{},
			config.Change{On: []string{"a"}}, `drop USER disabled_tools "a"|item USER enabled_tools "a"`},
		{"a profile", own, profile, offA, `list PROFILE disabled_tools|item PROFILE disabled_tools "a"`},
		{"a profile under a project's list", lt.Files{userPath: trustRepo + mine, profilePath: "", projectPath: table + "disabled_tools = ['b']"}, profile, offA,
			`list PROFILE enabled_tools|item PROFILE enabled_tools "b"|item PROFILE enabled_tools "c"`},
		{"a profile under a project's switch", lt.Files{userPath: trustRepo + mine, profilePath: "", projectPath: table + "enabled = true"}, profile, stop,
			`list PROFILE enabled_tools`},
		{"a plugin's server", lt.Files{userPath: usePlugin, pluginPath: pluginText}, config.Want{}, stop, `set USER plugins.p@m.enabled false`},
		{"preload", own, config.Want{}, config.Change{Preload: []string{"a"}, Whole: true}, `list USER omit_tools_from|item USER omit_tools_from "deferred"`},
		{"a shared rule on the project's server", projects, shared, stop, `set PROJECT enabled false`},

		{"preload of one tool", own, config.Want{}, config.Change{Preload: []string{"a"}}, "refused db"},
		{"the project's server in the user's file", projects, config.Want{}, offA, "refused db"},
		{"the project's server in a profile", projects, profile, offA, "refused db"},
		{"the user's server in a committed file", own, shared, offA, "refused db"},
		{"an undecided project", lt.Files{userPath: mine}, project, offA, "refused db"},
		{"a profile in one project", own, config.Want{Scope: scopes.Project, Dir: "repo", Agent: "r"}, offA, "refused db"},
		{"a profile that does not exist", deniedB, profile, offA, "refused db"},
	} {
		t.Run(c.name, func(t *testing.T) {
			w := lt.Read(t, Adapter{}, c.files, "")
			c.change.Entry = w.Entry("db")
			c.want.Changes = []config.Change{c.change}
			short := strings.NewReplacer(userPath, "USER", projectPath, "PROJECT", profilePath, "PROFILE", "mcp_servers.db.", "", "\n", "|")
			lt.Equal(t, short.Replace(w.Ask(c.want)), c.marks)
		})
	}
}
