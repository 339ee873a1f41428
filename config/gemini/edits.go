package gemini

import (
	"mcptrim/config"
	"mcptrim/config/internal/layered"
	"mcptrim/scopes"
)

// Edits returns the marks for as much of a change as Gemini CLI's lists can hold.
func (v *view) Edits(want *config.Want) config.Edits {
	if want.Agent != "" {
		return v.agentEdits(want)
	}
	file, whyNot := v.Target(want)
	if file == nil {
		return layered.RefuseAll(want, whyNot)
	}
	var edits config.Edits
	for _, change := range want.Changes {
		v.RefuseOn(&edits, change)
		switch {
		case len(change.Defer) > 0:
			edits.Refuse(change.Entry, title+" cannot defer tools; switch off those that you do not need")
		case change.Stop && layered.Literal(change.Entry.Name) && change.Entry.Name != "*":
			edits.Add(layered.Exclude(file, change.Entry.Name)...)
		case change.Stop:
			edits.Refuse(change.Entry, title+" does not read this name literally; rename the server")
		case len(change.Off) > 0 || change.Only:
			v.switchOff(&edits, file, change)
		}
	}
	return edits
}

func (v *view) switchOff(edits *config.Edits, file *config.File, change config.Change) {
	entry := change.Entry
	// An extension's server takes filters from an entry of its name, which in a project's file would replace the user's.
	extends := entry.Origin == config.FromPlugin && file == v.User
	if (layered.Holds(file, entry) || extends) && layered.CanFilter(change) {
		edits.Add(layered.Filter(file.At("mcpServers", entry.Name), change)...)
		return
	}
	if change.Only {
		edits.Refuse(entry, "only the file that defines the server can hold an allow list, so tools that it adds later are sent")
	}
	excluded := file.List(scopes.Global, "tools", "exclude")
	if len(change.Off) > 0 && !excluded.Exists() {
		edits.Note(title + " warns at each start that tools.exclude is deprecated; nothing else can hold this rule there")
	}
	for _, tool := range change.Off {
		edits.Add(excluded.Add(wireName(entry.Name, tool))...)
	}
}
