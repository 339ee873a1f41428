package app

import (
	"os"
	"slices"
	"strings"

	"mcptrim/internal/demo"
)

// Demo returns the use cases for a throwaway home with sample servers, and a function that removes it.
func Demo() (sample *App, remove func(), err error) {
	executable, err := os.Executable()
	if err != nil {
		return nil, nil, err
	}
	root, err := os.MkdirTemp("", "mcptrim-demo-")
	if err != nil {
		return nil, nil, err
	}
	remove = func() { _ = os.RemoveAll(root) }
	h, err := demo.Build(root, executable)
	if err != nil {
		remove()
		return nil, nil, err
	}
	// Without a PATH the demo is the same whichever CLIs are installed, and starts none of them.
	h.Env = slices.DeleteFunc(h.Env, func(pair string) bool { return strings.HasPrefix(pair, "PATH=") })
	sample = New(h)
	sample.GateProgram = executable
	return sample, remove, nil
}
