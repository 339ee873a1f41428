package scopes_test

import (
	"flag"
	"path/filepath"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"mcptrim/scopes"
)

func init() { _ = flag.Set("rapid.seed", "1") }

var (
	project = filepath.FromSlash("/code/shop")
	folder  = filepath.Join(project, "api")
	deeper  = filepath.Join(folder, "v2")
	here    = scopes.Launch{CLI: "one", Project: project, Dir: deeper, Agent: "reviewer"}
	tools   = []string{"read", "write", "drop", "later"}
)

// rule builds a rule on the server db from a state and what differs from a global one.
func rule(state scopes.State, changes ...func(*scopes.Rule)) scopes.Rule {
	r := scopes.Rule{State: state, Server: "db"}
	for _, change := range changes {
		change(&r)
	}
	return r
}

func tool(r *scopes.Rule)      { r.Tool = "drop" }
func family(r *scopes.Rule)    { r.Family, r.Members = "changes", []string{"write", "drop"} }
func inProject(r *scopes.Rule) { r.Scope, r.Path = scopes.Project, project }
func inFolder(r *scopes.Rule)  { r.Scope, r.Path = scopes.Folder, folder }
func inDeeper(r *scopes.Rule)  { r.Scope, r.Path = scopes.Folder, deeper }
func forAgent(r *scopes.Rule)  { r.Scope, r.Agent = scopes.Agent, "reviewer" }
func forCLI(r *scopes.Rule)    { r.CLI = "one" }
func shared(r *scopes.Rule)    { r.Shared = true }

func TestWhichRuleWins(t *testing.T) {
	const off, on = scopes.Off, scopes.On
	for name, c := range map[string]struct {
		rules []scopes.Rule
		off   []string
	}{
		"no rule":                            {nil, nil},
		"project over global":                {[]scopes.Rule{rule(off, tool), rule(on, tool, inProject)}, nil},
		"folder over project":                {[]scopes.Rule{rule(on, tool, inProject), rule(off, tool, inFolder)}, []string{"drop"}},
		"deeper folder over folder":          {[]scopes.Rule{rule(off, tool, inFolder), rule(on, tool, inDeeper)}, nil},
		"agent over folder":                  {[]scopes.Rule{rule(off, tool, inDeeper), rule(on, tool, forAgent)}, nil},
		"tool over family":                   {[]scopes.Rule{rule(off, family), rule(on, tool)}, []string{"write"}},
		"family over server":                 {[]scopes.Rule{rule(off), rule(on, family)}, []string{"read", "later"}},
		"one CLI over all":                   {[]scopes.Rule{rule(off, tool), rule(on, tool, forCLI)}, nil},
		"off over on":                        {[]scopes.Rule{rule(on, tool, inProject), rule(off, tool, inProject, shared)}, []string{"drop"}},
		"a narrower server off over a tool":  {[]scopes.Rule{rule(on, tool), rule(off, inProject)}, tools},
		"a server on leaves a tool off":      {[]scopes.Rule{rule(off), rule(off, tool), rule(on, inProject)}, []string{"drop"}},
		"a family on leaves a tool off":      {[]scopes.Rule{rule(off, family), rule(off, tool), rule(on, family, forAgent)}, []string{"drop"}},
		"a shared on leaves a personal off":  {[]scopes.Rule{rule(off, tool), rule(on, tool, inProject, shared)}, []string{"drop"}},
		"a personal on lifts a shared off":   {[]scopes.Rule{rule(off, tool, inProject, shared), rule(on, tool, inFolder)}, nil},
		"a folder is not a prefix of a name": {[]scopes.Rule{{State: off, Server: "db", Scope: scopes.Folder, Path: filepath.Join(project, "ap")}}, nil},
		"loading does not switch":            {[]scopes.Rule{rule(off, tool), rule(scopes.Preload, tool, inProject)}, []string{"drop"}},
	} {
		if got := offTools(c.rules); !slices.Equal(got, c.off) {
			t.Errorf("%s: off are %v, want %v", name, got, c.off)
		}
	}
}

func offTools(rules []scopes.Rule) []string {
	var off []string
	for _, name := range tools {
		if scopes.Resolve(rules, here).Tool("db", name).Off() {
			off = append(off, name)
		}
	}
	return off
}

func anyRule() *rapid.Generator[scopes.Rule] {
	type change = func(*scopes.Rule)
	same := func(*scopes.Rule) {}
	return rapid.Custom(func(t *rapid.T) scopes.Rule {
		r := rule(rapid.SampledFrom([]scopes.State{scopes.Off, scopes.On}).Draw(t, "state"),
			rapid.SampledFrom([]change{same, tool, family, func(r *scopes.Rule) { r.Tool = "read" }}).Draw(t, "subject"),
			rapid.SampledFrom([]change{same, inProject, inFolder, inDeeper, forAgent}).Draw(t, "scope"),
			rapid.SampledFrom([]change{same, same, forCLI}).Draw(t, "cli"))
		r.Shared = r.Scope != scopes.Global && rapid.Bool().Draw(t, "shared")
		return r
	})
}

func TestResolutionHoldsItsLaws(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rules, extra := rapid.SliceOfN(anyRule(), 0, 8).Draw(t, "rules"), anyRule().Draw(t, "extra")
		off := offTools(rules)
		covers := func(all, some []string) bool {
			return !slices.ContainsFunc(some, func(name string) bool { return !slices.Contains(all, name) })
		}
		if got := offTools(rapid.Permutation(rules).Draw(t, "order")); !slices.Equal(got, off) {
			t.Fatalf("the order of rules matters: %v, then %v", off, got)
		}
		with := offTools(append(slices.Clone(rules), extra))
		if extra.State == scopes.Off && !covers(with, off) || extra.State == scopes.On && !covers(off, with) {
			t.Fatalf("an %s changed %v to %v", extra.State, off, with)
		}
		if personal := offTools(slices.DeleteFunc(slices.Clone(rules), func(r scopes.Rule) bool { return r.Shared })); !covers(off, personal) {
			t.Fatalf("shared rules turned on some of %v: off are %v", personal, off)
		}
		otherCLI, otherServer := extra, extra
		otherCLI.CLI, otherServer.Server = "two", "db2"
		if got := offTools(append(slices.Clone(rules), otherCLI, otherServer)); !slices.Equal(got, off) {
			t.Fatalf("rules for another CLI and server changed %v to %v", off, got)
		}
		if needed := !scopes.Resolve(rules, here).Server("db").Off(); needed != (len(off) < len(tools)) {
			t.Fatalf("the server is needed: %v, but off are %v", needed, off)
		}
	})
}
