package usage

import (
	"cmp"
	"maps"
	"slices"

	"mcptrim/config/transcript"
)

// Undefined is a server that a CLI's transcripts name and none of its config defines, such as an account connector.
type Undefined struct {
	CLI    string   `json:"cli"`
	Server string   `json:"server"`
	Tools  []string `json:"tools"` // called or only offered, as the model knew them
	// Projects are those that named it, less any whose latest record of what was sent lacks it.
	Projects []string `json:"projects"`
}

// UndefinedIn finds such servers in conversations, which are given newest first.
func UndefinedIn(conversations []*Conversation) []Undefined {
	type site struct{ cli, project string }
	type sighting struct{ tools, projects map[string]bool }
	sightings, settled := map[[2]string]sighting{}, map[site]bool{}
	for _, c := range conversations {
		here := site{c.CLI, c.Project}
		for name := range c.toolNames() {
			tool := c.Names.Resolve(name)
			if tool.Server == "" || c.Names.Knows(tool.Server) {
				continue
			}
			key := [2]string{c.CLI, tool.Server}
			if sightings[key].tools == nil {
				sightings[key] = sighting{map[string]bool{}, map[string]bool{}}
			}
			if sightings[key].tools[tool.Name] = true; !settled[here] {
				sightings[key].projects[c.Project] = true
			}
		}
		settled[here] = settled[here] || len(c.Logs[0].Offers) > 0
	}
	servers := []Undefined{}
	for key, seen := range sightings {
		projects := append([]string{}, slices.Sorted(maps.Keys(seen.projects))...)
		servers = append(servers, Undefined{key[0], key[1], slices.Sorted(maps.Keys(seen.tools)), projects})
	}
	slices.SortFunc(servers, func(a, b Undefined) int { return cmp.Or(cmp.Compare(a.CLI, b.CLI), cmp.Compare(a.Server, b.Server)) })
	return servers
}

// toolNames returns the tools that were called or offered.
func (c *Conversation) toolNames() map[transcript.Name]bool {
	names := make(map[transcript.Name]bool, len(c.Logs[0].Offers))
	for call := range c.EachCall {
		names[call.Name] = true
	}
	for _, offer := range c.Logs[0].Offers {
		names[transcript.Name{Tool: offer.Wire}] = true
	}
	return names
}
