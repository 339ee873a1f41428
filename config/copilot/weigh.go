package copilot

import (
	"fmt"
	"slices"
	"strings"

	"mcptrim/config"
	"mcptrim/mcpprobe"
)

// maxUpFront is the most tools, built-in ones included, that Copilot CLI sends without deferring those of servers.
const maxUpFront = 30

// What deferral adds to a request, in bytes of JSON.
const (
	deferredFlag = len(`,"defer_loading":true`)
	// reminder is the fixed text around the list of deferred names.
	reminder       = 595
	nameFrame      = len(`\n- `)
	namespaceFrame = len(`{"type":"namespace","name":"","description":"MCP server \"\".","tools":[]}`)
)

// size is what one tool weighs.
type size struct {
	name       string // before the cut to 64 characters
	definition int
}

func (v *view) definitionBytes(entry *config.Entry, tool *mcpprobe.Tool) int {
	return v.api().frame + len(shorten(fullName(entry.Name, tool.Name))) + mcpprobe.QuotedLen(tool.Description) + v.api().schemaSize(tool.InputSchema)
}

// Weigh adds up definitions, or past 30 tools, the names that stand for them.
func (v *view) Weigh(agent string, offers []config.Offer) config.Load {
	sizes, tools := v.sentSizes(offers)
	room := maxUpFront - v.builtIns(agent)
	load := v.load(offers, sizes, tools > room)
	if v.api().searchTool == 0 || v.setup.Search != nil || tools == 0 {
		return load
	}
	// Near the threshold, a switch in the app can cross it.
	if tools <= room {
		load.Notes = append(load.Notes, fmt.Sprintf(
			"Copilot CLI defers tools only when servers offer more than %d; these %d go in full with every request, so fewer tools can cost more",
			room, tools))
	} else if tools <= 2*room {
		load.Notes = append(load.Notes, fmt.Sprintf(
			"Copilot CLI defers these %d tools; with %d or fewer it sends each in full with every request, which can cost more", tools, room))
	}
	return load
}

// sentSizes measures each offer's tools and counts those that are sent. Of tools whose names mangle alike, only one is,
// and the others get a zero size.
func (v *view) sentSizes(offers []config.Offer) ([][]size, int) {
	sizes, sent := make([][]size, len(offers)), map[string]bool{}
	measure := config.Measure(fmt.Sprint("copilot ", v.api()), v.definitionBytes)
	for i, offer := range offers {
		sizes[i] = make([]size, len(offer.Tools))
		for j, tool := range offer.Tools {
			if name := fullName(offer.Entry.Name, tool.Name); !sent[name] {
				sent[name], sizes[i][j] = true, size{name, measure(offer.Entry, tool)}
			}
		}
	}
	return sizes, len(sent)
}

// builtIns counts the built-in tools that an agent has.
func (v *view) builtIns(agentName string) int {
	a := v.agents[agentName]
	if a == nil || !a.restricted() {
		return v.api().builtIns
	}
	count := 0
	for name := range strings.FieldsSeq(offlineBuiltIns) {
		if a.allow.Has(name) {
			count++
		}
	}
	return count
}

func (v *view) load(offers []config.Offer, sizes [][]size, crowded bool) config.Load {
	load := config.Load{Servers: make([]config.ServerLoad, len(offers))}
	for i, offer := range offers {
		server, name := &load.Servers[i], offer.Entry.Name
		server.Tools = make([]config.Sent, len(offer.Tools))
		deferred := crowded && !v.Loading(offer.Entry, nil).UpFront
		heading, prefix := listHeading(offer, sizes[i])
		carried := 0
		for j, size := range sizes[i] {
			if server.Tools[j].EveryRequest = size.definition; deferred && size.definition > 0 {
				server.Tools[j] = config.Sent{EveryRequest: nameFrame + len(shorten(size.name)) - prefix, OnDemand: size.definition + deferredFlag}
				carried += size.definition + deferredFlag
			}
		}
		if carried == 0 {
			continue
		}
		server.OverheadBytes, load.SharedBytes = config.TextBytes(heading), reminder+v.api().searchTool
		if load.CarriedBytes += carried; v.api().namespaces {
			load.CarriedBytes += namespaceFrame + 2*len(name)
		}
	}
	return load
}

// summaryRunes is the length to which the start of a server's instructions is cut. No more of them is sent.
const summaryRunes = 160

// listHeading returns the line above a server's deferred names, and the length of the prefix that they then leave out.
// They do that only if no name had to be rewritten.
func listHeading(offer config.Offer, sizes []size) (heading string, prefix int) {
	name := offer.Entry.Name
	heading = "\n\n" + name + " MCP server"
	if offer.Catalog != nil {
		paragraph, _, _ := strings.Cut(strings.TrimSpace(offer.Catalog.Instructions), "\n\n")
		summary := []rune(strings.Join(strings.Fields(paragraph), " "))
		if len(summary) > summaryRunes {
			summary = append(summary[:summaryRunes-len("...")], []rune("...")...)
		}
		if len(summary) > 0 {
			heading += " - " + string(summary)
		}
	}
	if !slices.EqualFunc(offer.Tools, sizes, func(tool *mcpprobe.Tool, s size) bool { return shorten(s.name) == name+"-"+tool.Name }) {
		return heading + ". Tools:", 0
	}
	return heading + ". Tools prefixed with `" + name + "-`:", len(name + "-")
}
