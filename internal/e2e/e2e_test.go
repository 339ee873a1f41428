// Package e2e runs the real program through the scripts in testdata, each in a throwaway home.
package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"mcptrim/internal/earlyterm"
	"mcptrim/ui/cli"
)

func TestMain(m *testing.M) {
	earlyterm.Restore()
	testscript.Main(m, map[string]func(){
		"mcptrim": func() { os.Exit(cli.Main()) },
	})
}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata",
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			home := filepath.Join(env.WorkDir, "home")
			env.Setenv("HOME", home)
			env.Setenv("USERPROFILE", home)
			return os.MkdirAll(home, 0o755)
		},
	})
}
