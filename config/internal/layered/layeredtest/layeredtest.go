// Package layeredtest sets up a throwaway home and project for the tests of adapters that build on package layered.
package layeredtest

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"mcptrim/config"
	"mcptrim/internal/host"
)

// Files holds texts by path below the root, where home is the home and repo a repository. ROOT stands for the root.
type Files map[string]string

// rootWord leaves a variable such as PLUGIN_ROOT alone.
var rootWord = regexp.MustCompile(`\bROOT\b`)

// World is an adapter's view of some files.
type World struct {
	config.View
	Root  string
	Files *config.Files
	t     testing.TB
}

// Read writes the files and reads them from the folder dir, by default repo.
func Read(t testing.TB, adapter config.Adapter, files Files, dir string, env ...string) World {
	t.Helper()
	root := host.RealPath(t.TempDir())
	write := func(path, text string) {
		path = filepath.Join(root, path)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(rootWord.ReplaceAllLiteralString(text, filepath.ToSlash(root))), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	write("repo/.git/HEAD", "")
	for path, text := range files {
		write(path, text)
	}
	system := filepath.Join(root, "etc", "settings.json")
	variables := []string{"GEMINI_CLI_SYSTEM_SETTINGS_PATH=" + system, "QWEN_CODE_SYSTEM_SETTINGS_PATH=" + system}
	for _, pair := range env {
		variables = append(variables, strings.ReplaceAll(pair, "ROOT", root))
	}
	dir = filepath.Join(root, cmp.Or(dir, "repo"))
	snapshot := config.NewFiles(host.At(filepath.Join(root, "home"), dir, variables...))
	return World{adapter.Read(snapshot, config.Locate(dir)), root, snapshot, t}
}

// Entry returns the last server of a name, which is an agent's if one has its own.
func (w World) Entry(name string) *config.Entry {
	w.t.Helper()
	for _, entry := range slices.Backward(w.Setup().Servers) {
		if entry.Name == name {
			return entry
		}
	}
	w.t.Fatalf("no server %s among %s", name, w.Servers())
	return nil
}

// Servers lists the servers in order of name, as "name=command" or "name=transport:url", with ! for the repository's.
func (w World) Servers() string {
	var lines []string
	for _, entry := range w.Setup().Servers {
		line := entry.Name + "=" + entry.Target.Command
		if !entry.IsLocal() {
			line = fmt.Sprintf("%s=%s:%s", entry.Name, entry.Target.Transport, entry.Target.URL)
		}
		if entry.Repository {
			line += "!"
		}
		lines = append(lines, w.relative(line))
	}
	slices.Sort(lines)
	return strings.Join(lines, " ")
}

func (w World) relative(text string) string {
	return filepath.ToSlash(strings.ReplaceAll(text, w.Root, "ROOT"))
}

// Off returns those of the space-separated "server/tool" names that an agent lacks, with + where the block can be lifted.
func (w World) Off(agent, names string) string {
	w.t.Helper()
	var off []string
	for name := range strings.FieldsSeq(names) {
		server, tool, _ := strings.Cut(name, "/")
		if verdict := w.State(agent, w.Entry(server), tool); verdict.Off && verdict.Lift != nil {
			off = append(off, name+"+")
		} else if verdict.Off {
			off = append(off, name)
		}
	}
	return strings.Join(off, " ")
}

// Ask returns the marks for a change, one a line as "kind file key value", and then the refusals as "refused server".
// The layer's folder is given below the root, and every server has the tools a, b and c.
func (w World) Ask(want config.Want) string {
	want.Dir = filepath.Join(w.Root, want.Dir)
	if want.Known == nil {
		want.Known = func(*config.Entry) []string { return []string{"a", "b", "c"} }
	}
	want.Own = func(entry *config.Entry, tool string) config.Verdict { return w.State(want.Agent, entry, tool) }
	edits := w.Edits(&want)
	var lines []string
	for _, mark := range edits.Marks {
		lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s %s %s %s",
			mark.Kind, w.relative(mark.File), strings.Join(mark.Key, "."), mark.Value.JSON)))
	}
	for _, change := range want.Changes {
		if edits.Refusals[change.Entry.Name] != "" {
			lines = append(lines, "refused "+change.Entry.Name)
		}
	}
	return strings.ReplaceAll(strings.Join(lines, "\n"), "ROOT/", "")
}

// Equal fails the test unless got is want.
func Equal[T comparable](t testing.TB, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got:\n%v\nwant:\n%v", got, want)
	}
}
