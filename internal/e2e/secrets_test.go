package e2e

import (
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// marker is in every secret that the scripts in testdata/secrets plant.
var marker = regexp.MustCompile(`(?i).{0,40}hush.{0,20}`)

// TestSecretsStayWhereTheyAre runs those scripts on JSON files as they are written, and again with each on one line.
func TestSecretsStayWhereTheyAre(t *testing.T) {
	for layout, lineBreak := range map[string]string{"pretty": "$0", "minified": ""} {
		t.Run(layout, func(t *testing.T) {
			t.Parallel()
			// It refuses every request, and repeats all of it.
			parrot := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				http.Error(w, fmt.Sprint(r.URL, r.Header), http.StatusBadRequest)
			}))
			t.Cleanup(parrot.Close)
			testscript.Run(t, testscript.Params{
				Dir: filepath.Join("testdata", "secrets"), RequireExplicitExec: true, Cmds: commands,
				Setup: func(env *testscript.Env) error {
					env.Setenv("HOME", filepath.Join(env.WorkDir, "home"))
					env.Setenv("USERPROFILE", env.Getenv("HOME"))
					env.Setenv("PARROT", parrot.Listener.Addr().String())
					planted := map[string]bool{}
					env.Values[marker] = planted
					err := eachFile(env.WorkDir, func(path, text string) error {
						if strings.Contains(filepath.Ext(path), "json") {
							text = regexp.MustCompile(`\n\s*`).ReplaceAllString(text, lineBreak)
						}
						planted[path] = marker.MatchString(text)
						return os.WriteFile(path, []byte(text), 0o600)
					})
					return errors.Join(err, fillIn(env.WorkDir, strings.NewReplacer("{{PARROT}}", env.Getenv("PARROT"), "{{WORK}}", filepath.ToSlash(env.WorkDir))))
				},
			})
		})
	}
}

func eachFile(dir string, visit func(path, text string) error) error {
	return filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		data, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		return visit(path, string(data))
	})
}

func init() {
	// `reads WORD...` runs a command with and without --json. `writes WORD...` runs one dry, both ways, and then for real.
	commands["reads"] = func(ts *testscript.TestScript, fails bool, args []string) {
		discreetly(ts, fails, args, "--json")
		discreetly(ts, fails, args)
	}
	commands["writes"] = func(ts *testscript.TestScript, fails bool, args []string) {
		discreetly(ts, fails, args, "--dry-run", "--json")
		discreetly(ts, fails, args, "--yes")
	}
	commands["runs"] = func(ts *testscript.TestScript, fails bool, args []string) { discreetly(ts, fails, args) }
}

// discreetly runs mcptrim, and fails if the marker is in what it prints, or in a file that did not start out with one.
// Files whose paths match the variable PRIVATE may get one, if only their owner can read them.
func discreetly(ts *testscript.TestScript, fails bool, args []string, flags ...string) {
	own := slices.Index(append(slices.Clip(args), "--"), "--")
	line := slices.Concat(args[:own], flags, args[own:])
	err := ts.Exec("mcptrim", line...)
	if exit, _ := errors.AsType[*exec.ExitError](err); fails != (err != nil) || fails && (exit == nil || exit.ExitCode() != 1) {
		ts.Fatalf("mcptrim %v: %v", line, err)
	}
	if found := marker.FindString(ts.ReadFile("stdout") + ts.ReadFile("stderr")); found != "" {
		ts.Fatalf("mcptrim %v printed %s", line, found)
	}
	planted, private := ts.Value(marker).(map[string]bool), regexp.MustCompile("(?:"+ts.Getenv("PRIVATE")+`)\z`)
	ts.Check(eachFile(ts.Getenv("WORK"), func(path, text string) error {
		found := marker.FindString(text)
		if found == "" || planted[path] {
			return nil
		}
		if info, err := os.Stat(path); err == nil && private.FindString(filepath.ToSlash(path)) != "" && (info.Mode()&0o077 == 0 || os.PathSeparator != '/') {
			return nil
		}
		return fmt.Errorf("mcptrim %v left %q in %s", line, found, path)
	}))
}
