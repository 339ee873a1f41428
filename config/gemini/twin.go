package gemini

import (
	"encoding/json"
	"slices"

	"mcptrim/config"
	"mcptrim/config/edit"
	"mcptrim/config/internal/layered"
)

// twinName is the name of an agent's own copy of a server. mcp.excluded stops an agent's server of the same name too,
// but not this one, and since the CLI adds no second prefix, its tools keep their names.
func twinName(server string) string { return prefix + server }

// findTwins takes an agent's copies out of the setup, where they would count as servers of their own.
func (v *view) findTwins(a *agent) {
	setup := v.Setup()
	a.twins = map[string]*config.Entry{}
	for _, own := range slices.Clone(setup.Servers) {
		if own.Agent != a.Name || a.InProject {
			continue
		}
		if i := slices.IndexFunc(setup.Servers, func(e *config.Entry) bool {
			return e.Agent == "" && twinName(e.Name) == own.Name && e.Fingerprint() == own.Fingerprint()
		}); i >= 0 {
			a.twins[setup.Servers[i].Name] = own
			setup.Servers = slices.DeleteFunc(setup.Servers, func(e *config.Entry) bool { return e == own })
		}
	}
}

// giveTwin gives an agent a server that is off for the main agent.
func (v *view) giveTwin(edits *config.Edits, a *agent, want *config.Want, change config.Change) {
	entry, name := change.Entry, twinName(change.Entry.Name)
	whyNot := v.WhyNotCopy(a.Agent, entry)
	switch {
	case whyNot != "":
	case want.Own(entry, "").Off:
		whyNot = "a setting of your own keeps the server from the agent"
	case wireName(name, "") != wireName(entry.Name, "") || v.serverState(name).Off || a.Source.Get(serversKey, name).Exists():
		whyNot = "the agent would need its own copy of the server, and cannot have one named " + name
	case v.guarded[entry.Name] || v.guarded[wildcard(entry.Name)]:
		whyNot = "the agent would need its own copy of the server, which your policies on " + entry.Name + " would not cover"
	case entry.At.Node.Get("oauth").Exists() || entry.At.Node.Get("authProviderType").Exists():
		whyNot = "the agent would need its own copy of the server, which would not share its sign-in"
	}
	if whyNot != "" {
		edits.Refuse(entry, whyNot)
		return
	}
	// Front matter takes fewer keys than the settings do, and spells some differently.
	members, original := map[string]json.RawMessage{}, layered.Members(entry)
	for _, key := range []string{"command", "args", "env", "cwd", "url", "headers", "timeout", "trust"} {
		if value, ok := original[key]; ok {
			members[key] = value
		}
	}
	if value, ok := original["httpUrl"]; ok {
		members["http_url"] = value
	}
	layered.FilterCopy(members, "include_tools", "exclude_tools", want.Known(entry), change, change.Closed)
	if kind := entry.At.Node.Get("type").Str(); kind == "sse" || kind == "http" {
		members["type"] = original["type"]
	}
	edits.Add(a.Copy(edit.Key{serversKey, name}, members))
	edits.Note(title + " gives the agent " + a.Name + " its own copy of the entry for " + entry.Name + ", named " + name)
}
