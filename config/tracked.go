package config

import (
	"os/exec"
	"path/filepath"
	"strings"

	"mcptrim/internal/host"
)

// Committed reports whether a file of the project is one that teammates get: git tracks it, or it holds shared rules.
// A home that is itself a repository does not count, since what it tracks is the user's own.
func (f *Files) Committed(at Place, path string) bool {
	found := f.disk.resolve(path)
	if f.shared[found.real] {
		return true
	}
	if at.Checkout == "" || !found.exists || host.Within(at.Checkout, f.Host.Home) {
		return false
	}
	for _, top := range []string{at.Checkout, at.Project} {
		if relative, err := filepath.Rel(top, found.real); err == nil && host.Within(top, found.real) {
			tracked := f.disk.tracked.get(top, func() trackedFiles { return listTracked(f.Host, top) })
			return tracked.unknown || tracked.paths[filepath.ToSlash(relative)]
		}
	}
	return false
}

type trackedFiles struct {
	paths map[string]bool
	// unknown is set when git has an index but could not be asked. Every existing file then counts as tracked.
	unknown bool
}

func listTracked(h host.Host, checkout string) trackedFiles {
	if place := Locate(checkout); place.Checkout == place.Project && !NewFiles(h).Exists(filepath.Join(place.GitDir, "index")) {
		return trackedFiles{}
	}
	// An unpacked archive can bring its own .git/config, where core.fsmonitor names a program for git to start.
	git := exec.Command("git", "-c", "core.fsmonitor=false", "ls-files", "-z", "--", "*.json", "*.jsonc", "*.toml", "*.md")
	git.Dir = checkout
	for _, pair := range h.Env {
		// Inside a git hook, these would point at another index.
		if !strings.HasPrefix(pair, "GIT_") {
			git.Env = append(git.Env, pair)
		}
	}
	output, err := git.Output()
	tracked := trackedFiles{paths: map[string]bool{}, unknown: err != nil}
	for path := range strings.SplitSeq(string(output), "\x00") {
		tracked.paths[path] = true
	}
	return tracked
}
