package e2e

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

func init() {
	// `tripwire NAME` starts a server that makes the file $WORK/tripped when it is contacted, and puts its URL in NAME.
	commands["tripwire"] = func(ts *testscript.TestScript, _ bool, args []string) {
		tripped := ts.MkAbs(ts.Getenv("WORK") + "/tripped")
		server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { _ = os.WriteFile(tripped, nil, 0o600) }))
		ts.Defer(server.Close)
		ts.Setenv(args[0], server.URL)
	}
	// `string NAME JSON` sets a variable, and `bytes FILE JSON` a file, to a string that a script could not spell.
	decode := func(ts *testscript.TestScript, quoted string) (value string) {
		ts.Check(json.Unmarshal([]byte(quoted), &value))
		return value
	}
	commands["string"] = func(ts *testscript.TestScript, _ bool, args []string) { ts.Setenv(args[0], decode(ts, args[1])) }
	commands["bytes"] = func(ts *testscript.TestScript, _ bool, args []string) {
		ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(decode(ts, args[1])), 0o644))
	}
	// `tame WORD...` runs mcptrim, whether that fails or not, as text and as JSON. It must print no control character,
	// and no line that starts with FORGED, which the scripts put after a line end in names.
	wild := regexp.MustCompile(`[\x00-\x08\x0b-\x1f\x7f-\x{9f}\x{202e}]|(?m:^\s*FORGED.*)|panic:|unknown flag`)
	withoutJSON := strings.Fields("--yes --markdown export __complete")
	commands["tame"] = func(ts *testscript.TestScript, _ bool, args []string) {
		lines := [][]string{args}
		if !slices.ContainsFunc(args, func(word string) bool { return slices.Contains(withoutJSON, word) }) {
			lines = [][]string{slices.Concat(args, []string{"--json"}), args}
		}
		for _, line := range lines {
			_ = ts.Exec("mcptrim", line...)
			if found := wild.FindString(ts.ReadFile("stdout") + ts.ReadFile("stderr")); found != "" {
				ts.Fatalf("mcptrim %q printed %q", line, found)
			}
		}
	}
}
