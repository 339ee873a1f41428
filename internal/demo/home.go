package demo

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/tools/txtar"

	"mcptrim/internal/host"
)

//go:embed home.txtar
var homeArchive string

// inherited names the variables that draw the screen and start programs. Any other could hold a secret, or point a CLI
// or mcptrim at the user's real files.
const inherited = "PATH PATHEXT SystemRoot TERM COLORTERM COLORFGBG NO_COLOR LANG LC_ALL LC_CTYPE TZ"

// Build makes the folder "home" under root, with the project ~/code/shop, the config of Claude Code, Codex and OpenCode,
// and four weeks of Claude Code transcripts. Each server is started as `executable demo --serve NAME`. The Host that it
// returns is launched in the project. A home that already exists is refused, and removing root is left to the caller.
func Build(root, executable string) (host.Host, error) {
	current, err := host.Current()
	if err != nil {
		return host.Host{}, err
	}
	home := host.RealPath(filepath.Join(current.Abs(root), "home"))
	env := []string{"USERPROFILE=" + home}
	for name := range strings.FieldsSeq(inherited) {
		if value, ok := current.LookupEnv(name); ok {
			env = append(env, name+"="+value)
		}
	}
	h := host.At(home, filepath.Join(home, "code", "shop"), env...)

	files := txtar.Parse([]byte(homeArchive)).Files
	paths := strings.NewReplacer("EXECUTABLE", quote(executable), "PROJECT", quote(h.Dir))
	for i, file := range files {
		files[i].Data = []byte(paths.Replace(string(file.Data)))
	}
	if err := write(home, append(files, transcripts(h.Dir, h.Now())...)); err != nil {
		return host.Host{}, fmt.Errorf("make the demo's home: %w", err)
	}
	return h, nil
}

func write(home string, files []txtar.File) error {
	if err := os.Mkdir(home, 0o700); err != nil {
		return err
	}
	for _, file := range files {
		path := filepath.Join(home, filepath.FromSlash(file.Name))
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(path, file.Data, 0o644); err != nil {
			return err
		}
	}
	return nil
}

// quote makes a string that reads the same in JSON and in TOML.
func quote(s string) string {
	quoted, _ := json.Marshal(s) // a string always encodes
	return string(quoted)
}
