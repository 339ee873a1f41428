package slim

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func writeFolder(dir string, families ...string) error {
	manuals := map[string]string{}
	for _, family := range families {
		manuals[family] = "Manual of " + strings.Join(families, " and ") + "\n"
	}
	folder, err := PlanFolder(dir, Terse, []json.RawMessage{json.RawMessage(`{"name":"a b"}`)}, manuals)
	if err != nil {
		return err
	}
	return folder.Write()
}

func listing(dir string) []string {
	var names []string
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

func TestFamilyNamesStayInsideTheFolderAndApart(t *testing.T) {
	dir := t.TempDir()
	if err := writeFolder(dir, "../../up", "Issues", "issues", "nul", "", "caf\u00e9", "cafe\u0301", "merge requests"); err != nil {
		t.Fatal(err)
	}
	want := []string{"Issues.md", "café-2.md", "café.md", "issues-2.md", "merge requests.md", "nul_.md", "tools.json", "unnamed.md", "up.md"}
	if got := listing(dir); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestASecondRunReplacesOnlyItsOwnFiles(t *testing.T) {
	dir := t.TempDir()
	for _, err := range []error{
		writeFolder(dir, "a", "b", "edited"),
		os.WriteFile(filepath.Join(dir, "edited.md"), []byte("mine"), 0o600),
		os.WriteFile(filepath.Join(dir, "README.md"), []byte("mine"), 0o600),
		writeFolder(dir, "a", "c"),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	if got := listing(dir); !slices.Equal(got, []string{"README.md", "a.md", "c.md", "edited.md", "tools.json"}) {
		t.Errorf("got %q", got)
	}
	for _, family := range []string{"edited", "readme"} {
		if err := writeFolder(dir, family); err == nil || !strings.Contains(err.Error(), "not written by slim") {
			t.Errorf("%s: got %v", family, err)
		}
	}
}

func TestAnAuthorsToolsFileIsNotReplaced(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, ToolsFile), []byte(`{"tools":[]}`), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := writeFolder(dir, "a"); err == nil || len(listing(dir)) != 1 {
		t.Errorf("got %v and %q", err, listing(dir))
	}
}
