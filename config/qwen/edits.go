package qwen

import (
	"path/filepath"
	"slices"
	"strings"

	"mcptrim/config"
	"mcptrim/config/internal/layered"
	"mcptrim/scopes"
)

// Edits returns the marks for as much of a change as Qwen Code's lists can hold.
func (v *view) Edits(want *config.Want) config.Edits {
	if want.Agent != "" {
		return v.agentEdits(want)
	}
	file, whyNot := v.Target(want)
	if file == nil {
		return layered.RefuseAll(want, whyNot)
	}
	var edits config.Edits
	if want.Search {
		edits.Add(v.enableSearch(file)...)
	}
	for _, change := range want.Changes {
		v.RefuseOn(&edits, change)
		switch {
		case change.Stop && strings.ContainsAny(change.Entry.Name, "*?$"):
			edits.Refuse(change.Entry, title+" does not read this name literally; rename the server")
		case change.Stop && (v.canLend(file, change) || v.isLent(change)):
			// mcp.excluded would stop an agent's own copy too. The tools are asked for next.
			edits.Refuse(change.Entry, "it must stay defined for "+strings.Join(change.ExceptFor, " and "))
		case change.Stop && change.Gateable && len(v.borrowers(change)) > 0:
			// A project's lists hold for agents too, so the gate stops the server, and each agent gets its own entry.
			for _, a := range v.borrowers(change) {
				v.giveCopy(&edits, a, change.Entry, layered.Members(change.Entry))
			}
		case change.Gateable && v.isLent(change) && !layered.Holds(file, change.Entry):
			edits.Refuse(change.Entry, "a project's lists would keep it from "+strings.Join(change.ExceptFor, " and ")+" too")
		case change.Stop:
			edits.Add(layered.Exclude(file, change.Entry.Name)...)
		case len(change.Off) > 0 || change.Only:
			v.switchOff(&edits, file, want, change)
		default:
			v.changeLoading(&edits, file, want, change)
		}
	}
	return edits
}

// mayEdit reports whether a change may go into the entry itself. Any edit to a project's entry revokes its approval,
// which only a shared rule is worth.
func (v *view) mayEdit(file *config.File, want *config.Want, entry *config.Entry) bool {
	if entry.Origin == config.FromProject {
		return want.Shared
	}
	return layered.Holds(file, entry)
}

func noteApproval(edits *config.Edits, entry *config.Entry) {
	if entry.Origin == config.FromProject {
		edits.Note(title + " will ask you to approve " + entry.Name + " again")
	}
}

// switchOff prefers tools.disabled, which also holds where a project defines the server anew. The entry's own lists
// serve for allow lists, for names that are not one tool's alone, for what an agent is to get back, and in a .mcp.json,
// which spares the repository a file.
func (v *view) switchOff(edits *config.Edits, file *config.File, want *config.Want, change config.Change) {
	entry := change.Entry
	names := v.WireNames(entry, change.Off)
	// Copilot CLI honours the lists in a .mcp.json too.
	sharesFile := entry.Origin == config.FromProject && filepath.Base(entry.At.File.Path) == projectFile
	if v.mayEdit(file, want, entry) && layered.CanFilter(change) && (!sharesFile || !change.PerCLI) &&
		(change.Only || sharesFile || v.canLend(file, change) || v.hitsOthers(want, change, names)) {
		edits.Add(layered.Filter(entry.At, change)...)
		noteApproval(edits, entry)
		return
	}
	if change.Only {
		edits.Refuse(entry, "only the server's own entry can hold an allow list, so tools that it adds later are sent")
	}
	edits.Add(file.List(scopes.Global, "tools", "disabled").Add(names...)...)
}

// hitsOthers reports whether one of the names in tools.disabled would also switch off a tool outside the change.
func (v *view) hitsOthers(want *config.Want, change config.Change, names []string) bool {
	hits := map[string]bool{}
	for _, name := range names {
		hits[name] = true
	}
	for _, entry := range v.Setup().Servers {
		for _, tool := range want.Known(entry) {
			if (hits[wireName(entry.Name, tool)] || hits[formerName(entry.Name, tool)]) &&
				(entry.Name != change.Entry.Name || !slices.Contains(change.Off, tool)) {
				return true
			}
		}
	}
	return false
}
