// Package e2e runs the real program through the scripts in testdata, each in a throwaway home.
package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"mcptrim/internal/earlyterm"
	"mcptrim/internal/mockserver"
	"mcptrim/ui/cli"
)

// Other files of this package add to these from their init functions.
var (
	// programs are on the scripts' PATH, for exec.
	programs = map[string]func(){
		"mcptrim":     func() { os.Exit(cli.Main()) },
		"mock-server": func() { os.Exit(mockserver.Main()) },
	}
	// commands are words of the script language.
	commands = map[string]func(ts *testscript.TestScript, negated bool, args []string){}
)

func TestMain(m *testing.M) {
	earlyterm.Restore()
	testscript.Main(m, programs)
}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata",
		RequireExplicitExec: true,
		Cmds:                commands,
		Setup: func(env *testscript.Env) error {
			home := filepath.Join(env.WorkDir, "home")
			env.Setenv("HOME", home)
			env.Setenv("USERPROFILE", home)
			return os.MkdirAll(home, 0o755)
		},
	})
}
