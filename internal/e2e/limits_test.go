package e2e

import (
	"os"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

func init() {
	// `repeat FILE COUNT HEAD ITEM TAIL` writes a large file. Each item has its number in the place of a #.
	commands["repeat"] = func(ts *testscript.TestScript, _ bool, args []string) {
		count, err := strconv.Atoi(args[1])
		ts.Check(err)
		var items strings.Builder
		for n := range count {
			items.WriteString(strings.ReplaceAll(args[3], "#", strconv.Itoa(n)))
		}
		ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(args[2]+items.String()+args[4]), 0o644))
	}
}
