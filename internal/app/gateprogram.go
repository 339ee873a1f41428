package app

import (
	"os"
	"path/filepath"
	"strings"

	"mcptrim/config"
	"mcptrim/internal/proc"
)

// gateProgram returns the path that gated entries should start, or why there is none that will last.
func (w *Workspace) gateProgram() (program, whyNot string) {
	a := w.app
	if a.GateProgram != "" {
		return a.GateProgram, ""
	}
	// The name on the PATH outlives an upgrade. The file behind it may lie in a folder named for its version.
	installed, _ := proc.LookPath("mcptrim", a.Host.Home, a.Host.Env)
	running, _ := os.Executable()
	candidates := []string{running, installed}
	if sameFile(installed, running) {
		candidates[0] = installed
	}
	for _, server := range w.Servers {
		for _, entry := range server.Entries {
			if entry.Gate != nil && sameFile(entry.Gate.Program, running) && !sameFile(installed, running) {
				candidates[0] = entry.Gate.Program
			} else if entry.Gate != nil {
				candidates = append(candidates, entry.Gate.Program)
			}
		}
	}
	for _, path := range candidates {
		gate, _ := config.ParseGate(append(config.GateWords{Program: path}.Words(), "server"))
		if gate != nil && filepath.IsAbs(path) && w.files.Exists(path) && !temporaryBuild(path) {
			return path, ""
		}
	}
	return "", "the gate could hold it once mcptrim is installed under its own name, as by `go install`; a build that `go run` made does not last"
}

func sameFile(a, b string) bool {
	first, err := os.Stat(a)
	if err != nil {
		return false
	}
	second, err := os.Stat(b)
	return err == nil && os.SameFile(first, second)
}

// temporaryBuild recognises where `go run` puts a program: in its work folder, or in the build cache under DIGEST-d.
func temporaryBuild(path string) bool {
	const digestLength = 64
	folder := filepath.Base(filepath.Dir(path))
	return strings.Contains(filepath.ToSlash(path), "/go-build") || len(folder) == digestLength+len("-d") && strings.HasSuffix(folder, "-d")
}
