// Package host holds what mcptrim takes from the machine as one value, so that nothing else reads process state.
package host

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"
)

// Host is the user's home, the launch folder, the environment and the clock.
type Host struct {
	Home string
	Dir  string   // the launch folder, with links resolved
	Env  []string // NAME=VALUE; the last of a name wins
	Now  func() time.Time
}

// Current describes the running process.
func Current() (Host, error) {
	home, err := os.UserHomeDir()
	if err != nil {
		return Host{}, fmt.Errorf("find the home folder: %w", err)
	}
	dir, err := os.Getwd()
	if err != nil {
		return Host{}, fmt.Errorf("find the working folder: %w", err)
	}
	return Host{Home: RealPath(home), Dir: RealPath(dir), Env: os.Environ(), Now: time.Now}, nil
}

// At describes a machine with the given home and launch folder, and only the given variables besides HOME.
func At(home, dir string, env ...string) Host {
	return Host{Home: RealPath(home), Dir: RealPath(dir), Env: append([]string{"HOME=" + home}, env...), Now: time.Now}
}

// LookupEnv returns a variable and whether it is set.
func (h Host) LookupEnv(name string) (string, bool) {
	for _, pair := range slices.Backward(h.Env) {
		key, value, _ := strings.Cut(pair, "=")
		if key == name || runtime.GOOS == "windows" && strings.EqualFold(key, name) {
			return value, true
		}
	}
	return "", false
}

// Getenv returns a variable, or "" if it is not set.
func (h Host) Getenv(name string) string {
	value, _ := h.LookupEnv(name)
	return value
}

// PathFrom returns the path that a variable names, or else the given path below the home.
func (h Host) PathFrom(variable string, belowHome ...string) string {
	if path := h.Getenv(variable); path != "" {
		return h.Abs(path)
	}
	return filepath.Join(h.Home, filepath.Join(belowHome...))
}

// ConfigDir holds the personal policy, which suits a dotfiles repository.
func (h Host) ConfigDir() string { return h.own("XDG_CONFIG_HOME", ".config") }

// StateDir holds what belongs to one machine: approvals, the ledger and the journal.
func (h Host) StateDir() string { return h.own("XDG_STATE_HOME", ".local", "state") }

// CacheDir holds what can be made again.
func (h Host) CacheDir() string { return h.own("XDG_CACHE_HOME", ".cache") }

// DataDir is the only one of mcptrim's folders that may hold a secret.
func (h Host) DataDir() string { return h.own("XDG_DATA_HOME", ".local", "share") }

// own ignores a relative value, as the XDG specification asks: it would point into whatever repository is open.
func (h Host) own(variable string, belowHome ...string) string {
	base := h.Getenv(variable)
	if !filepath.IsAbs(base) {
		base = filepath.Join(h.Home, filepath.Join(belowHome...))
	}
	return filepath.Join(base, "mcptrim")
}
