package opencode

import (
	"slices"

	"mcptrim/config"
)

// Gate wraps the user's own entry.
func (v *view) Gate(entry *config.Entry, words config.GateWords) ([]config.Mark, string) {
	switch {
	case !entry.IsLocal():
		return nil, "it is not a local server"
	case entry.Origin != config.FromUser || entry.Declared.Dir != "" && !entry.At.Node.Get("cwd").Exists():
		return nil, "the gate goes only into OpenCode's user files, and another file gives the command or its folder"
	case slices.ContainsFunc([]string{words.Program, words.Policy, words.Server}, hasPlaceholder):
		return nil, "OpenCode would take a part of the gate's command line for a placeholder"
	}
	words.Dir = entry.Declared.Dir
	return []config.Mark{entry.At.Gated(words)}, ""
}
