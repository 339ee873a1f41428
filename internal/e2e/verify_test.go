package e2e

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"mcptrim/internal/app"
	"mcptrim/internal/host"
)

func init() {
	// `listing` prints each path below the home, with a digest of each file. Caches and logs are left out.
	commands["listing"] = func(ts *testscript.TestScript, _ bool, _ []string) {
		walkHome(ts, `^(\.cache|\.npm|Library/Caches|\.local/share/opencode/(log|repos))(/|$)|^(Library|\.local(/share(/opencode)?)?)$`,
			func(path string, data []byte) { fmt.Fprintf(ts.Stdout(), "%s %.6x\n", path, sha256.Sum256(data)) })
	}
	// `by-hand OLD NEW` replaces a word in all files below the home but mcptrim's own.
	commands["by-hand"] = func(ts *testscript.TestScript, _ bool, args []string) {
		walkHome(ts, `mcptrim|^\.cache`, func(path string, data []byte) {
			if bytes.Contains(data, []byte(args[0])) {
				ts.Check(os.WriteFile(path, bytes.ReplaceAll(data, []byte(args[0]), []byte(args[1])), 0o600))
			}
		})
	}
}

func walkHome(ts *testscript.TestScript, except string, visit func(path string, data []byte)) {
	home, skipped := ts.Getenv("HOME"), regexp.MustCompile(except)
	ts.Check(fs.WalkDir(os.DirFS(home), ".", func(path string, _ fs.DirEntry, err error) error {
		if !skipped.MatchString(path) {
			data, _ := os.ReadFile(filepath.Join(home, path))
			visit(filepath.Join(home, path), data)
		}
		return err
	}))
}

// TestRealCLIs runs the scripts in testdata/real with each agent CLI on the PATH, in a throwaway home. Their settings
// name a decoy as the model API, with keys for it, and the decoy must hear nothing.
func TestRealCLIs(t *testing.T) {
	if os.Getenv("MCPTRIM_REAL_CLIS") == "" {
		t.Skip("set MCPTRIM_REAL_CLIS=1 to run the agent CLIs that are installed")
	}
	for _, adapter := range app.New(host.Host{}).Adapters {
		cli := adapter.Traits().Name
		t.Run(cli, func(t *testing.T) {
			if _, err := exec.LookPath(cli); err != nil {
				t.Skip(err)
			}
			var heard sync.Map
			decoy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				heard.Store(r.Method+" "+r.URL.Path, true)
				http.NotFound(w, r)
			}))
			t.Cleanup(func() {
				decoy.Close()
				for request := range heard.Range {
					t.Errorf("the user's own model API was asked: %s", request)
				}
			})
			testscript.Run(t, testscript.Params{
				Dir: filepath.Join("testdata", "real"), RequireExplicitExec: true, Cmds: commands,
				Setup: func(env *testscript.Env) error {
					env.Setenv("HOME", filepath.Join(env.WorkDir, "home"))
					env.Setenv("CLI", cli)
					env.Setenv("DECOY", decoy.URL)
					return fillIn(env.WorkDir, strings.NewReplacer("{{DECOY}}", decoy.URL, "{{WORK}}", env.WorkDir))
				},
			})
		})
	}
}

func fillIn(dir string, values *strings.Replacer) error {
	return filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		return os.WriteFile(path, []byte(values.Replace(string(data))), 0o600)
	})
}
