package qwen

import (
	"fmt"
	"strings"
	"unicode/utf16"

	"mcptrim/config"
	"mcptrim/mcpprobe"
)

// Sizes as they travel, in the OpenAI shape of a request, where a deferred line is text inside a JSON string.
const (
	definitionBytes   = len(`{"type":"function","function":{"name":"","description":}},`)
	lineBytes         = len(`\n- \"\": `)
	serverHeadBytes   = len(`\n#### `)
	instructionsBytes = len(`\n\n### \n`)
	// The reminders that hold all deferred lines and all servers' instructions, while they are empty.
	linesReminderBytes, instructionsReminderBytes = 461, 187

	maxLineUnits  = 160
	bytesPerToken = 4
)

type weight struct {
	line, full int
	upFront    bool
}

// Weigh says what the offered tools add to a request.
func (v *view) Weigh(agent string, offers []config.Offer) config.Load {
	load := config.Load{Servers: make([]config.ServerLoad, len(offers))}
	inFull := agent != "" || v.underThreshold(offers, &load)
	var lines, instructions int
	for i, offer := range offers {
		server := &load.Servers[i]
		server.Tools = make([]config.Sent, len(offer.Tools))
		for j, tool := range offer.Tools {
			if w := v.weights.Get(offer.Entry, tool, v.weighTool); inFull || w.upFront {
				server.Tools[j].EveryRequest = w.full
			} else {
				server.Tools[j] = config.Sent{EveryRequest: w.line, OnDemand: w.full}
				server.OverheadBytes, lines = serverHeadBytes+len(offer.Entry.Name), linesReminderBytes
			}
		}
		if agent == "" && offer.Catalog != nil && strings.TrimSpace(offer.Catalog.Instructions) != "" {
			server.OverheadBytes += instructionsBytes + len(offer.Entry.Name) + config.TextBytes(offer.Catalog.Instructions)
			instructions = instructionsReminderBytes
		}
	}
	load.SharedBytes = lines + instructions
	return load
}

// underThreshold reports whether all that could be deferred fits the share of the window that the user set aside for it.
func (v *view) underThreshold(offers []config.Offer, load *config.Load) bool {
	percent := min(v.Value("tools", "toolSearch", "threshold").Node.Float(), 100)
	if percent <= 0 {
		return false
	}
	window := v.Value("model", "generationConfig", "contextWindowSize").Node.Float()
	if window <= 0 {
		window = windowTokens
	}
	total := 0
	for _, offer := range offers {
		for _, tool := range offer.Tools {
			if w := v.weights.Get(offer.Entry, tool, v.weighTool); !w.upFront {
				total += w.full
			}
		}
	}
	if total == 0 || float64(total)/bytesPerToken > window*percent/100 {
		return false
	}
	load.Notes = append(load.Notes, fmt.Sprintf("%s sends every tool in full while they fit tools.toolSearch.threshold (%g%% of the window)",
		title, percent))
	return true
}

func (v *view) weighTool(entry *config.Entry, tool *mcpprobe.Tool) weight {
	line, full := config.Measure("qwen line", deferredBytes), config.Measure("qwen definition", fullBytes)
	return weight{line(entry, tool), full(entry, tool), v.Loading(entry, tool).UpFront}
}

func deferredBytes(entry *config.Entry, tool *mcpprobe.Tool) int {
	return lineBytes + len(wireName(entry.Name, tool.Name)) + config.TextBytes(string(mcpprobe.Quote(summary(tool.Description))))
}

func fullBytes(entry *config.Entry, tool *mcpprobe.Tool) int {
	return definitionBytes + len(wireName(entry.Name, tool.Name)) + mcpprobe.QuotedLen(tool.Description) + parametersBytes(string(tool.InputSchema))
}

// summary is the part of a description that a deferred tool's line shows.
func summary(description string) string {
	line, _, _ := strings.Cut(description, "\n")
	if line = strings.TrimSpace(line); len(line) <= maxLineUnits {
		return line
	}
	units := utf16.Encode([]rune(line))
	if len(units) <= maxLineUnits {
		return line
	}
	return string(utf16.Decode(units[:maxLineUnits-len("...")])) + "..."
}
