package app_test

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"mcptrim/internal/app"
	"mcptrim/scopes"
)

func TestSwitchingTwiceLeavesNothingPending(t *testing.T) {
	t.Parallel()
	w := newWorld(t, sample)
	w.off("db", "drop_table")
	workspace, where := w.load("repo"), app.Where{Scope: scopes.Project}
	for _, c := range []struct {
		selection app.Selection
		on        bool
	}{{app.Selection{Server: "notes"}, false}, {app.Selection{Server: "db", Tools: []string{"drop_table"}}, true}, {app.Selection{Server: "db", Tools: []string{"run_query"}}, false}} {
		once, err := workspace.Switch(nil, c.on, c.selection, where, workspace.CLIs[0])
		w.must(err)
		twice, err := workspace.Switch(once, !c.on, c.selection, where, workspace.CLIs[0])
		w.must(err)
		if len(once) != 1 || once[0].Unset != c.on || len(twice) != 0 {
			t.Errorf("%v: once %+v, twice %+v", c.selection, once, twice)
		}
	}
}

func TestPendingEditsForecastWhatApplyDoes(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		w := newWorld(t, sample)
		for range 2 {
			workspace := w.load("repo")
			var pending []app.RuleEdit
			for range 3 {
				selection := app.Selection{Server: "db", Tools: rapid.SliceOfNDistinct(rapid.SampledFrom(tools["db"][:3]), 0, 2, rapid.ID).Draw(t, "tools")}
				where := app.Where{Scope: rapid.SampledFrom([]scopes.Scope{scopes.Global, scopes.Project, scopes.Folder}).Draw(t, "scope")}
				var err error
				pending, err = workspace.Switch(pending, rapid.Bool().Draw(t, "on"), selection, where, workspace.CLIs[0])
				w.must(err)
			}
			forecast := workspace.Sheets(workspace.CLIs, "", pending)
			w.apply(workspace.Plan(app.Request{Edits: pending}))
			applied := w.load("repo")
			for i, sheet := range applied.Sheets(applied.CLIs, "", nil) {
				if !slices.EqualFunc(forecast[i].Servers[0].Tools, sheet.Servers[0].Tools, func(a, b app.State) bool { return a.On == b.On }) {
					t.Fatalf("%s with %+v: forecast %+v, applied %+v", sheet.CLI.Name, pending, forecast[i].Servers[0].Tools, sheet.Servers[0].Tools)
				}
			}
		}
	})
}
