package codex

import (
	"fmt"
	"path/filepath"
	"slices"

	"mcptrim/config"
)

// Gate wraps the user's own entry. Codex expands no variables, so the words reach the gate as they are.
func (v *view) Gate(entry *config.Entry, words config.GateWords) ([]config.Mark, string) {
	switch {
	case !entry.IsLocal():
		return nil, "it is a remote server"
	case entry.Origin == config.FromPlugin:
		return nil, "a plugin defines it, in a file that an update replaces"
	case entry.Origin != config.FromUser || entry.Repository:
		return nil, "the gate goes only into Codex's user file, and another file defines the server or a part of it"
	}
	if path := v.partialOverride(entry.Name); path != "" {
		return nil, fmt.Sprintf("%s sets a part of its command line, which would no longer fit", v.files.Host.Tilde(path))
	}
	words.Dir = entry.Declared.Dir
	return []config.Mark{entry.At.Gated(words)}, ""
}

// partialOverride finds a file whose command, args or cwd would be merged with the gate's: here, in a profile, or at
// the top of a project that Codex knows.
func (v *view) partialOverride(name string) string {
	layers := slices.Clone(v.layers)
	for _, dir := range (Adapter{}).Projects(v.files) {
		layers = append(layers, &layer{dir: dir, file: v.files.Load(filepath.Join(dir, projectFolder, configName))})
	}
	user := userFile(v.files)
	for _, l := range layers {
		// A project that replaces the whole command line has a server of its own, which bypasses the gate unharmed.
		replaced := l.dir != "" && l.setsAny(name, "command") && l.setsAny(name, "args")
		if l.file.Real != user.Real && !replaced && l.setsAny(name, "command", "args", "cwd") {
			return l.file.Path
		}
	}
	return ""
}

// NameAgent sets the variable in the profile's env table, which Codex merges into the server's.
func (v *view) NameAgent(agent string, entry *config.Entry) ([]config.Mark, bool) {
	active, found := v.active(agent, trusted), v.server(entry)
	key := found.key.Child("env", config.AgentVariable)
	index := slices.IndexFunc(active, func(l *layer) bool { return l.profile != "" })
	if index < 0 || !entry.IsLocal() || entry.Origin == config.FromPlugin || !slices.Contains(active[:index], found.home) {
		return nil, false
	}
	return []config.Mark{active[index].file.Set(key, agent)}, active.get(key...).Str() == agent
}
