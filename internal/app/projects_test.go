package app_test

import (
	"fmt"
	"strings"
	"testing"
)

// withProjects makes Claude Code remember some repositories, of which every other one denies a tool.
func withProjects(w *world, count int) {
	var remembered []string
	for i := range count {
		name := fmt.Sprintf("code/p%d", i)
		if w.write(name+"/.git/HEAD", ""); i%2 == 1 {
			w.write(name+"/.claude/settings.local.json", `{"permissions": {"deny": ["mcp__db__run_query"]}}`)
		}
		remembered = append(remembered, fmt.Sprintf("%q: {}", w.path(name)))
	}
	w.replace("home/.claude.json", `"numStartups": 4`, `"projects": {`+strings.Join(remembered, ", ")+"}")
}

func TestEachProjectWeighsWhatALaunchThereWould(t *testing.T) {
	t.Parallel()
	w := newWorld(t, sample)
	withProjects(w, 2)
	w.write("code/p1/opencode.json", `{"model": "anthropic/claude-sonnet-5"}`)
	projects, err := w.app("repo").Projects(t.Context(), "")
	w.must(err)
	for _, dir := range []string{"code/p0", "code/p1", "repo"} {
		there, found := w.load(dir), false
		for _, project := range projects {
			for _, sheet := range there.Sheets(there.WithServers(), "", nil) {
				if got := project.In(sheet.CLI.Name).Sent; project.Path == w.path(dir) && got != sheet.Sent {
					t.Errorf("%s in %s: %v, want %v", sheet.CLI.Name, dir, got, sheet.Sent)
				}
			}
			found = found || project.Path == w.path(dir)
		}
		if !found {
			t.Errorf("%s is not listed", dir)
		}
	}
}

func BenchmarkProjects(b *testing.B) {
	w := newWorld(b, sample)
	withProjects(w, 200)
	names := make([]string, 675)
	for i := range names {
		names[i] = fmt.Sprintf("tool_%d", i)
	}
	w.lists("db", names...)
	for b.Loop() {
		_, err := w.app("repo").Projects(b.Context(), "")
		w.must(err)
	}
}
