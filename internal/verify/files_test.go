//go:build unix

package verify

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"mcptrim/config"
)

func write(t *testing.T, dir string, files map[string]string) {
	t.Helper()
	for name, text := range files {
		if err := writePrivate(filepath.Join(dir, name), []byte(text), 0); err != nil {
			t.Fatal(err)
		}
	}
}

// holds checks files' texts, of which "" stands for no file.
func holds(t *testing.T, dir string, files map[string]string) {
	t.Helper()
	for name, want := range files {
		if got, _ := os.ReadFile(filepath.Join(dir, name)); string(got) != want || want == "" && !absent(filepath.Join(dir, name)) {
			t.Errorf("%s holds %q, not %q", name, got, want)
		}
	}
}

func TestWritesToTheCopyNeverReachTheUsersSettings(t *testing.T) {
	own, dotfiles, scratch := t.TempDir(), t.TempDir(), t.TempDir()
	write(t, dotfiles, map[string]string{"settings.json": "mine", "agents/a.md": "agent"})
	write(t, own, map[string]string{"auth.json": "key", "sessions/1": "talk", "plugins/cache/x": "old", "plugins/p/deep/code.js": "code"})
	for name, target := range map[string]string{"settings.json": "settings.json", "agents": "agents", "dangling": "nothing"} {
		if err := os.Symlink(filepath.Join(dotfiles, target), filepath.Join(own, name)); err != nil {
			t.Fatal(err)
		}
	}
	err := furnish(&config.Launch{Copies: []config.Copy{{From: own, To: scratch, Omit: "auth.* sessions plugins/cache"}, {From: own + "-missing", To: scratch}}})
	if err != nil {
		t.Fatal(err)
	}
	holds(t, scratch, map[string]string{
		"settings.json": "mine", "agents/a.md": "agent", "plugins/p/deep/code.js": "code", "auth.json": "", "sessions": "", "plugins/cache": "",
	})
	if info, _ := os.Stat(filepath.Join(scratch, "settings.json")); info.Mode() != fs.FileMode(0o600) {
		t.Errorf("the copy has mode %v", info.Mode())
	}

	write(t, scratch, map[string]string{"settings.json": "changed", "agents/a.md": "changed", "plugins/new": "new"})
	if err := os.RemoveAll(scratch); err != nil {
		t.Fatal(err)
	}
	holds(t, own, map[string]string{"settings.json": "mine", "agents/a.md": "agent", "plugins/new": "", "plugins/p/deep/code.js": "code"})
}

func TestTidyingTakesBackOnlyWhatTheCLIDid(t *testing.T) {
	dir := t.TempDir()
	const original = "\ufeff{ // mine\r\n\"a\": 1.0 }"
	write(t, dir, map[string]string{"stamped.json": original, "edited.json": original, "broken.json": "{", "old/.gitignore": "mine"})
	launch := &config.Launch{Litter: []string{filepath.Join(dir, "old/.gitignore"), filepath.Join(dir, "old/modules"), filepath.Join(dir, "new/.gitignore")}}
	for _, name := range []string{"stamped.json", "edited.json", "broken.json", "made.json", "saved.json", "never.json"} {
		launch.Stamps = append(launch.Stamps, (&config.File{Path: filepath.Join(dir, name)}).At("$schema"))
	}
	tidy := watch(launch)
	const stampOnly, edited = `{"$schema":"x"}`, `{"$schema":"x","a":2}`
	write(t, dir, map[string]string{
		"stamped.json": `{"$schema":"x","a":1}`, "edited.json": edited, "broken.json": stampOnly, "made.json": stampOnly, "saved.json": edited,
		"old/modules/x": "x", "new/.gitignore": "x",
	})
	if err := tidy(); err != nil {
		t.Fatal(err)
	}
	holds(t, dir, map[string]string{
		"stamped.json": original, "edited.json": edited, "broken.json": stampOnly, "made.json": "", "saved.json": edited, "never.json": "",
		"old/.gitignore": "mine", "old/modules": "", "new": "",
	})
}
