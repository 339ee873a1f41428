package layered

import (
	"slices"

	"mcptrim/config"
	"mcptrim/scopes"
)

// Target returns the settings file that takes a change, or why none can.
func (s *Settings) Target(want *config.Want) (file *config.File, whyNot string) {
	if want.Scope == scopes.Global {
		return s.User, ""
	}
	file = s.folderFile(want.Dir)
	switch {
	case s.isUserLevel(want.Dir) || want.Dir == s.Files.Host.Home:
		return nil, "in this folder the settings of " + s.Title + " are those of every project; use --scope global"
	case want.Dir != s.At.Dir:
		return nil, s.Title + " reads a folder's settings only when it starts in that very folder"
	case s.Untrusted.Off:
		return nil, s.Untrusted.Why + " and skips its settings"
	case !want.Shared && s.Files.Committed(s.At, file.Path):
		return nil, s.committed(file)
	}
	return file, ""
}

func (s *Settings) committed(file *config.File) string {
	return s.Files.Host.Tilde(file.Path) + " is committed, and " + s.Title + " has no personal file for a project; use --shared"
}

// RefuseAll answers every change with one reason.
func RefuseAll(want *config.Want, why string) config.Edits {
	var edits config.Edits
	for _, change := range want.Changes {
		edits.Refuse(change.Entry, why)
	}
	return edits
}

// RefuseOn notes that a change asks for something back, which lists that add up cannot give.
func (s *Settings) RefuseOn(edits *config.Edits, change config.Change) {
	if change.Start || change.Later || len(change.On) > 0 {
		edits.Refuse(change.Entry, "the lists of "+s.Title+" only add up; narrow the wider rule instead")
	}
}

// Exclude answers Stop in a settings file.
func Exclude(file *config.File, server string) []config.Mark {
	return file.List(scopes.Global, "mcp", "excluded").Add(server)
}

// Filter returns the marks that answer Off and Only in an entry's own lists.
// They hold raw names, so each hits one tool whatever the CLI makes of it.
func Filter(entry config.Ref, change config.Change) []config.Mark {
	include := entry.File.List(scopes.Global, entry.Key.Child("includeTools")...)
	if change.Only && !include.Exists() {
		return append([]config.Mark{include.Make()}, include.Add(change.Keep...)...)
	}
	return entry.File.List(scopes.Global, entry.Key.Child("excludeTools")...).Add(change.Off...)
}

// CanFilter reports whether Filter's names would survive the expansion of variables.
func CanFilter(change config.Change) bool {
	expands := func(name string) bool { return !Literal(name) }
	return !slices.ContainsFunc(change.Off, expands) && (!change.Only || !slices.ContainsFunc(change.Keep, expands))
}

// Holds reports whether a file defines the entry.
func Holds(file *config.File, entry *config.Entry) bool {
	return entry.At.File != nil && entry.At.File.Path == file.Path
}

// Gate routes an entry of the user's settings through the gate.
func (s *Settings) Gate(entry *config.Entry, words config.GateWords) (marks []config.Mark, whyNot string) {
	switch {
	case !entry.IsLocal():
		return nil, "it is not a local server"
	case entry.Origin != config.FromUser:
		return nil, "the gate goes only into your own settings, and " + s.Files.Host.Tilde(entry.At.File.Path) + " defines this server"
	case !Literal(words.Program + words.Policy + words.Server):
		return nil, s.Title + " would expand the $ in the gate's command line"
	}
	words.Dir = entry.Declared.Dir
	return []config.Mark{entry.At.Gated(words)}, ""
}
