package codex

import (
	"fmt"
	"path/filepath"
	"slices"

	"mcptrim/config"
)

// Gate wraps the user's own entry. Codex expands no variables, so the words reach the gate as they are.
func (v *view) Gate(entry *config.Entry, words config.GateWords) ([]config.Mark, string) {
	owner := v.server(entry).owner
	switch {
	case !entry.IsLocal():
		return nil, "it is a remote server"
	case entry.Origin == config.FromPlugin:
		return nil, "a plugin defines it, in a file that an update replaces"
	case owner == nil:
		return nil, "the gate needs the whole command line to be in one of your own files"
	}
	if path := v.partialOverride(entry, owner); path != "" {
		return nil, fmt.Sprintf("%s sets a part of its command line, which would no longer fit", v.files.Host.Tilde(path))
	}
	words.Dir = entry.Declared.Dir
	return []config.Mark{entry.At.Gated(words)}, ""
}

// partialOverride finds a file whose command, args or cwd would be merged with the gate's: here, in a profile, or at
// the top of a project that Codex knows.
func (v *view) partialOverride(entry *config.Entry, owner *layer) string {
	layers := slices.DeleteFunc(slices.Clone(v.layers[slices.Index(v.layers, owner)+1:]), func(l *layer) bool {
		return l.profile != "" && owner.profile != ""
	})
	for _, dir := range (Adapter{}).Projects(v.files) {
		layers = append(layers, &layer{dir: dir, file: v.files.Load(filepath.Join(dir, projectFolder, configName))})
	}
	user, name := userFile(v.files), entry.Name
	for _, l := range layers {
		// A file that replaces all that the gate changes has a server of its own, which bypasses the gate unharmed.
		replaced := l.setsAny(name, "command") && l.setsAny(name, "args") && (entry.Declared.Dir == "" || l.setsAny(name, "cwd"))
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
	if index < 0 || !entry.IsLocal() || entry.Origin == config.FromPlugin || !slices.Contains(active[:index+1], found.home) {
		return nil, false
	}
	return []config.Mark{active[index].file.Set(key, agent)}, active.get(key...).Str() == agent
}
