package config

import (
	"context"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"mcptrim/internal/host"
)

// Committed reports whether a file of the project is one that teammates get: git tracks it, or it holds shared rules.
func (f *Files) Committed(at Place, path string) bool {
	found := f.disk.resolve(path)
	if f.shared[found.realPath] {
		return true
	}
	if at.Checkout == "" || !found.exists || !f.InProject(at, path) {
		return false
	}
	for _, top := range []string{at.Checkout, at.Project} {
		if relative, err := filepath.Rel(top, found.realPath); err == nil && host.Within(top, found.realPath) {
			tracked := f.disk.tracked.Get(top, func() trackedFiles { return listTracked(f.Host, top) })
			return tracked.unknown || tracked.paths[filepath.ToSlash(relative)]
		}
	}
	return false
}

// InProject reports whether a path, as the CLI names it, is one of a project's files. The user's own files are not,
// even where the home is itself a repository, or where they link into one that holds dotfiles.
func (f *Files) InProject(at Place, path string) bool {
	in := func(top string) bool { return host.Within(top, path) && !host.Within(top, f.Host.Home) }
	return in(at.Top()) || in(at.Project)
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
	output, err := git(h, checkout, "ls-files", "-z", "--", "*.json", "*.jsonc", "*.toml", "*.md")
	tracked := trackedFiles{paths: map[string]bool{}, unknown: err != nil}
	for path := range strings.SplitSeq(string(output), "\x00") {
		tracked.paths[path] = true
	}
	return tracked
}

// Ignored reports whether git would leave a file out of a commit. The file need not exist.
func Ignored(h host.Host, path string) bool {
	checkout := Locate(filepath.Dir(path)).Checkout
	if checkout == "" {
		return false
	}
	_, err := git(h, checkout, "check-ignore", "-q", "--", path)
	return err == nil
}

// gitTimeout ends a git that waits for ever, as on an index that is a pipe.
const gitTimeout = 20 * time.Second

func git(h host.Host, checkout string, args ...string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(context.Background(), gitTimeout)
	defer cancel()
	// An unpacked archive can bring its own .git/config, where core.fsmonitor names a program for git to start, and a
	// partial clone's remote one to fetch missing objects with. An empty list of protocols allows none.
	cmd := exec.CommandContext(ctx, "git", append([]string{"-c", "core.fsmonitor=false"}, args...)...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = checkout, []string{"GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL="}, time.Second
	for _, pair := range h.Env {
		// Inside a git hook, these would point at another index.
		if !strings.HasPrefix(pair, "GIT_") {
			cmd.Env = append(cmd.Env, pair)
		}
	}
	return cmd.Output()
}
