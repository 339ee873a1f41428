package host

import (
	"os"
	"path/filepath"
	"strings"
)

// Abs makes a path absolute: a leading ~ is the home, and a relative path starts at the launch folder.
func (h Host) Abs(path string) string {
	path = filepath.FromSlash(path)
	switch {
	case path == "~" || strings.HasPrefix(path, "~"+string(filepath.Separator)):
		return filepath.Join(h.Home, path[1:])
	case filepath.IsAbs(path):
		return filepath.Clean(path)
	}
	return filepath.Join(h.Dir, path)
}

// Tilde writes a path below the home with a leading ~, so that it holds on another machine.
func (h Host) Tilde(path string) string {
	if !Within(h.Home, path) {
		return path
	}
	return filepath.ToSlash(filepath.Join("~", path[len(h.Home):]))
}

// Within reports whether path is dir or lies below it. Both must be clean.
func Within(dir, path string) bool {
	rest, ok := strings.CutPrefix(path, dir)
	return ok && dir != "" && (rest == "" || os.IsPathSeparator(rest[0]) || os.IsPathSeparator(dir[len(dir)-1]))
}

// maxLinks ends a loop of links; it is the limit that Linux sets.
const maxLinks = 40

// RealPath resolves every link in an absolute path, also where the path or a link's target does not exist yet.
func RealPath(path string) string {
	return resolve(path, maxLinks)
}

func resolve(path string, linksLeft int) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	parent := filepath.Dir(path)
	if parent == path {
		return path
	}
	path = filepath.Join(resolve(parent, linksLeft), filepath.Base(path))
	target, err := os.Readlink(path)
	if err != nil || linksLeft == 0 {
		return path
	}
	if !filepath.IsAbs(target) {
		target = filepath.Join(filepath.Dir(path), target)
	}
	return resolve(target, linksLeft-1)
}
