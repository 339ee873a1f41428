package ui

import (
	"maps"
	"strings"
	"testing"
)

func TestOnlyHereTakesThreeKeysAndUndoes(t *testing.T) {
	t.Parallel()
	w := worldWith(t, "notes", "read").started()
	w.app.GateProgram = "mcptrim"
	before := w.files()
	w.play("H enter enter")
	w.shows("Done: keep notes to this project")
	w.play("u enter")
	if !maps.Equal(before, w.files()) {
		t.Errorf("after the undo the files are %v", w.files())
	}
}

func TestOnlyHereOffersToMoveARemoteServer(t *testing.T) {
	t.Parallel()
	w := emptyWorld(t)
	w.write("code/shop/.git/HEAD", "ref: refs/heads/main\n")
	w.define("wiki", map[string]any{"type": "http", "url": "${WIKI_URL}"})
	w.started().play("H enter")
	w.shows("Move wiki to this project", "wiki is a remote server")
}

func TestAMoveEndsWithWhatToExport(t *testing.T) {
	t.Parallel()
	w := worldWith(t, "notes", "--token", "canary", "read").started()
	w.play("H G enter")
	w.lacks("canary")
	w.play("enter")
	w.shows("export MCP_NOTES_TOKEN")
	if shared := w.read("code/shop/.mcp.json"); !strings.Contains(shared, "${MCP_NOTES_TOKEN}") {
		t.Errorf(".mcp.json is %s", shared)
	}
}

func TestPreloadDefersAServerAndTakesThatBack(t *testing.T) {
	t.Parallel()
	w := worldWith(t, "notes", "read")
	w.define("notes", map[string]any{"command": "mock-server", "args": []string{"read"}, "alwaysLoad": true})
	w.started().play("p")
	w.shows("alwaysLoad is set on the server")
	w.play("space space enter")
	w.shows("Nothing is switched")
	w.play("space enter enter enter p")
	w.shows("nothing up front", "notes deferred everywhere")
	w.play("x enter enter p")
	w.shows("1 of 1 tools up front")
}

func TestDeferringWithoutToolSearchSwitchesItOn(t *testing.T) {
	t.Parallel()
	w := worldWith(t, "notes", "read")
	w.write(".claude/settings.json", `{"env": {"ENABLE_TOOL_SEARCH": "false"}}`)
	w.started().play("p down space enter")
	w.shows("tool search switched on everywhere")
}

func TestAPresetIsSavedAppliedAndDeleted(t *testing.T) {
	t.Parallel()
	w := worldWith(t, "notes", "read").started()
	w.play("space enter enter enter R n lean enter enter enter R down s s s enter")
	w.shows("notes off everywhere")
	w.play("esc d enter enter R")
	w.lacks("lean")
}
