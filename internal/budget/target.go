package budget

import (
	"strings"

	"mcptrim/internal/host"
	"mcptrim/mcpprobe"
)

// homeVariables lead programs to a user's own data, on any system.
func homeVariables() []string { return []string{"HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"} }

// Target says how to start the server in dir with a throwaway home. Besides the variables that the file names,
// it gets only those without which no program is found or starts. unset lists the named ones that have no value.
func (s *Server) Target(h host.Host, dir, home string) (target mcpprobe.Target, unset []string) {
	target = mcpprobe.Target{Transport: mcpprobe.Stdio, Command: s.Command, Args: s.Args, Dir: dir, OwnDir: true, Env: map[string]string{}}
	for _, name := range []string{"PATH", "PATHEXT", "SystemRoot", "ComSpec"} {
		if value, ok := h.LookupEnv(name); ok {
			target.Inherited = append(target.Inherited, name+"="+value)
		}
	}
	for _, name := range append(homeVariables(), "TMPDIR", "TEMP", "TMP") {
		target.Inherited = append(target.Inherited, name+"="+home)
	}
	for _, variable := range s.Env {
		name, value, ok := strings.Cut(variable, "=")
		if !ok {
			value, ok = h.LookupEnv(name)
		}
		if ok {
			target.Env[name] = value
		} else {
			unset = append(unset, name)
		}
	}
	return target, unset
}
