package copilot

import (
	"slices"
	"strings"

	"mcptrim/config"
)

// Gate wraps an entry in the user's file. Without disableToolCache, a slow start would send the list from before a rule changed.
func (v *view) Gate(entry *config.Entry, words config.GateWords) ([]config.Mark, string) {
	switch {
	case !entry.IsLocal():
		return nil, "it is not a local server"
	case entry.Origin != config.FromUser:
		return nil, "the gate goes only into your own mcp-config.json, which does not define this server"
	case slices.ContainsFunc(words.Words(), func(word string) bool { return strings.Contains(word, "$") }):
		return nil, "Copilot CLI would read $ in the gate's arguments as a variable"
	}
	words.Dir = entry.Declared.Dir
	return []config.Mark{entry.At.Gated(words), entry.At.File.Set(entry.At.Key.Child("disableToolCache"), true)}, ""
}
