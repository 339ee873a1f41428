package proc

import (
	"os/exec"
	"runtime"
	"strings"

	"mcptrim/internal/host"
)

// OpenBrowser shows an address. It does its best, and no more: the user has the address too.
// The browser is meant to outlive mcptrim.
func OpenBrowser(h host.Host, address string) {
	opener := []string{"xdg-open"}
	switch chosen := strings.Fields(h.Getenv("BROWSER")); {
	case len(chosen) > 0:
		opener = chosen
	case runtime.GOOS == "darwin":
		opener = []string{"open"}
	case runtime.GOOS == "windows":
		opener = []string{"rundll32", "url.dll,FileProtocolHandler"}
	}
	if path, err := LookPath(opener[0], h.Dir, h.Env); err == nil {
		browser := &exec.Cmd{Path: path, Args: append(opener, address), Env: h.Env}
		go func() { _ = browser.Run() }()
	}
}
