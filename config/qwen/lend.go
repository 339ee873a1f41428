package qwen

import (
	"encoding/json"
	"slices"

	"mcptrim/config"
	"mcptrim/config/edit"
	"mcptrim/config/internal/layered"
)

// canLend reports whether an agent could get back what a change takes away. An agent's own entry replaces the main
// agent's, filters and all, but the lists in the settings hold for both.
func (v *view) canLend(file *config.File, change config.Change) bool {
	return layered.Holds(file, change.Entry) && len(v.borrowers(change)) > 0
}

// borrowers lists the agents that are to keep a server and can have their own entry for it.
func (v *view) borrowers(change config.Change) []*agent {
	var agents []*agent
	for _, name := range change.ExceptFor {
		if a := v.agents[name]; a != nil && v.WhyNotCopy(a.Agent, change.Entry) == "" {
			agents = append(agents, a)
		}
	}
	return agents
}

// isLent reports whether an agent that is to keep a server already has its own entry for it.
func (v *view) isLent(change config.Change) bool {
	return slices.ContainsFunc(v.Setup().Servers, func(entry *config.Entry) bool {
		return entry.Name == change.Entry.Name && slices.Contains(change.ExceptFor, entry.Agent)
	})
}

// lend gives an agent its own copy of an entry, with filters of its own.
func (v *view) lend(edits *config.Edits, a *agent, want *config.Want, change config.Change) {
	entry := change.Entry
	if whyNot := v.WhyNotCopy(a.Agent, entry); whyNot != "" {
		edits.Refuse(entry, whyNot)
		return
	}
	members := layered.Members(entry)
	closed := !change.Later && v.State(a.Name, entry, config.LaterTool).Off || change.Only
	layered.FilterCopy(members, "includeTools", "excludeTools", want.Known(entry), change, closed)
	v.giveCopy(edits, a, entry, members)
}

func (v *view) giveCopy(edits *config.Edits, a *agent, entry *config.Entry, members map[string]json.RawMessage) {
	edits.Add(a.Copy(edit.Key{serversKey, entry.Name}, members))
	edits.Note(title + " gives the agent " + a.Name + " its own copy of the entry for " + entry.Name)
}
