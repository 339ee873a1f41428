package app_test

import (
	"testing"

	"mcptrim/scopes"
)

// step is one command of a session. With no state it unsets the wish.
type step struct {
	state scopes.State
	wish
}

// follow runs commands, checks every CLI after each, and takes them all back.
func follow(t *testing.T, v variant, steps ...step) {
	t.Helper()
	t.Parallel()
	s := newSession(t, v)
	for _, step := range steps {
		if step.dir == "" {
			step.dir = "repo"
		}
		s.run(step.state, step.wish)
		s.check()
	}
	for _, at := range s.wishes() {
		s.run("", at)
	}
	s.expectFiles("with no rule left", s.original)
}

func TestAnExceptionForOneCLIsAgentLeavesTheOthersAlone(t *testing.T) {
	follow(t, variant{},
		step{scopes.On, wish{server: "db", scope: scopes.Agent, cli: "claude"}},
		step{scopes.Off, wish{server: "db", scope: scopes.Global}})
}

func TestAResetFindsASharedRuleThatNeededNoEdit(t *testing.T) {
	t.Parallel()
	s := newSession(t, variant{team: true})
	s.run(scopes.On, wish{server: "team", tool: "open_ticket", scope: scopes.Project, dir: "repo"})
	s.apply(s.load("elsewhere").PlanReset(false))
	s.expectFiles("after a reset", s.original)
}

func TestAGlobalRuleOnAProjectsServerSurvivesAnApplyElsewhere(t *testing.T) {
	follow(t, variant{team: true}, step{scopes.Off, wish{server: "team", tool: "open_ticket", scope: scopes.Global}})
}

func TestAnAgentsAllowListKeepsAProjectsServerFromAnyFolder(t *testing.T) {
	follow(t, variant{team: true}, step{scopes.Off, wish{server: "db", tool: "drop_table", scope: scopes.Agent}})
}

func TestAnAgentsCopyOfAServerHasOnlyItsTools(t *testing.T) {
	follow(t, variant{noGate: true},
		step{scopes.On, wish{server: "db", tool: "list_tables", scope: scopes.Agent}},
		step{scopes.Off, wish{server: "db", scope: scopes.Global}},
		step{scopes.On, wish{server: "db", scope: scopes.Agent}},
		step{scopes.Off, wish{server: "db", tool: "drop_table", scope: scopes.Agent}})
}

func TestAToolComesBackUnderAWiderAllowList(t *testing.T) {
	follow(t, variant{},
		step{scopes.Off, wish{server: "db", scope: scopes.Global}},
		step{scopes.On, wish{server: "db", tool: "drop_table", scope: scopes.Global}},
		step{scopes.On, wish{server: "db", tool: "list_tables", scope: scopes.Folder, dir: "repo/sub"}})
}

func TestAnUndoRemembersTheProjectsThatItsMarksAreFor(t *testing.T) {
	t.Parallel()
	s, global := newSession(t, variant{team: true}), wish{server: "team", tool: "open_ticket", scope: scopes.Global, dir: "repo"}
	s.run(scopes.Off, global)
	s.run("", global)
	s.undo()
	s.check()
}

func TestAnAgentsExceptionGivesNoSubFolderFilesOfItsOwn(t *testing.T) {
	follow(t, variant{},
		step{scopes.On, wish{server: "db", tool: "drop_table", scope: scopes.Agent}},
		step{scopes.Off, wish{server: "db", tool: "drop_table", scope: scopes.Project}})
}

func TestAGapBelowAFolderNamesEveryToolOfAProjectsServer(t *testing.T) {
	follow(t, variant{team: true, noGate: true},
		step{scopes.Off, wish{server: "team", scope: scopes.Folder, dir: "repo/sub"}},
		step{scopes.On, wish{server: "team", tool: "close_ticket", scope: scopes.Global}})
}

func TestAnAgentKeepsAServerThatTheGateStopsInAProject(t *testing.T) {
	t.Parallel()
	s := newSession(t, variant{})
	s.run(scopes.Off, wish{server: "db", scope: scopes.Project, dir: "repo"})
	s.run(scopes.On, wish{server: "db", scope: scopes.Agent, dir: "repo"})
	s.check()
	for _, dir := range s.dirs() {
		for cli, off := range s.offIn(dir, "reviewer") {
			if len(off) > 0 {
				t.Errorf("in %s the agent of %s lacks %v", dir, cli, off)
			}
		}
	}
}

func TestAnAgentsGapIsTheSameInEveryFolder(t *testing.T) {
	follow(t, variant{team: true},
		step{scopes.On, wish{server: "team", tool: "open_ticket", scope: scopes.Agent}},
		step{scopes.Off, wish{server: "team", scope: scopes.Project}})
}

func TestUndoPutsAnEntryBackBehindAKeyThatWasAddedBeforeIt(t *testing.T) {
	t.Parallel()
	s, at := newSession(t, variant{}), wish{server: "db", scope: scopes.Global, dir: "repo"}
	s.run(scopes.Off, at)
	s.run("", at)
	s.handEdit("home/.gemini/settings.json")
	s.undo()
}
