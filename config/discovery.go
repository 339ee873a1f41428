package config

import (
	"fmt"
	"path/filepath"
	"slices"

	"mcptrim/config/edit"
)

// AddFirsts lists the first entry of each name as a server, and notes the later ones as its shadows.
func (s *Setup) AddFirsts(entries []*Entry) {
	winners := map[string]*Entry{}
	for _, entry := range entries {
		if winner := winners[entry.Name]; winner != nil {
			winner.Shadows = append(winner.Shadows, entry.At)
			continue
		}
		winners[entry.Name] = entry
		s.Servers = append(s.Servers, entry)
	}
}

// TargetFault says why an entry lacks what ReadTarget reads, or has it in the wrong type, or "".
func TargetFault(entry *edit.Node) string {
	notText := func(node *edit.Node) bool { return node.Kind() != edit.String }
	hasText := func(key string) bool { return !notText(entry.Get(key)) && entry.Get(key).Str() != "" }
	switch args := entry.Get("args"); {
	case entry.Kind() != edit.Object:
		return "it is not an object"
	case !hasText("command") && !hasText("url"):
		return "it needs a command or a url, as text"
	case args.Exists() && (args.Kind() != edit.List || slices.ContainsFunc(args.Items(), notText)):
		return "args must be a list of text"
	}
	for _, key := range []string{"env", "headers"} {
		if values := entry.Get(key); values.Exists() &&
			(values.Kind() != edit.Object || slices.ContainsFunc(values.Members(), func(m edit.Member) bool { return notText(m.Node) })) {
			return "each value in " + key + " must be text"
		}
	}
	return ""
}

// Unversioned reports whether the file lies outside every git checkout, a repository of dotfiles included.
func (f *File) Unversioned() bool { return Locate(filepath.Dir(f.Real)).Checkout == "" }

// AgentFileFault says why an agent's file is on the wrong side of the line between shared and personal, or "".
func (w *Want) AgentFileFault(files *Files, at Place, agent Agent) string {
	switch {
	case w.Shared && !agent.InProject:
		return fmt.Sprintf("the agent %s is not the project's; use --personal", agent.Name)
	case !w.Shared && files.Committed(at, agent.File):
		return fmt.Sprintf("the repository tracks the file of the agent %s; use --shared", agent.Name)
	}
	return ""
}

// Unwrapped returns the object under a key, or the whole file where that wrapper is left out.
func (f *File) Unwrapped(key string) Ref {
	if f.Get(key).Exists() {
		return f.At(key)
	}
	return f.At()
}
