package proc

import (
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"

	"mcptrim/internal/host"
)

// LookPath finds a program as a process with the given folder and environment would. exec.LookPath alone would search
// this process's PATH.
func LookPath(command, dir string, env []string) (string, error) {
	if command == "" {
		return "", errors.New("the command is empty")
	}
	try := func(path string) (string, error) {
		if !filepath.IsAbs(path) {
			path, _ = filepath.Abs(filepath.Join(dir, path))
		}
		return exec.LookPath(path)
	}
	if filepath.Base(command) != command {
		path, err := try(command)
		if err != nil {
			return "", fmt.Errorf("cannot run %s: %w", command, errors.Unwrap(err))
		}
		return path, nil
	}
	folders, set := host.Host{Env: env}.LookupEnv("PATH")
	if !set {
		folders = defaultPath
	}
	for _, folder := range filepath.SplitList(folders) {
		// An empty entry or "." is usually a slip, and would let the open repository supply the program.
		if filepath.Clean(folder) == "." {
			continue
		}
		if path, err := try(filepath.Join(folder, command)); err == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("%s: %w; install it, or give its full path", command, exec.ErrNotFound)
}
