package claude

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"mcptrim/config"
	"mcptrim/mcpprobe"
)

// What Claude Code's requests spend around the servers' own text, in bytes of JSON.
const (
	definitionFrame = len(`{"name":"","description":,"input_schema":},`)
	deferredFlag    = len(`,"defer_loading":true`)
	lineBreak       = len(`\n`)

	instructionsHeading = 127
	// Three built-in tools come with the first server that has resources.
	resourceTools     = 2100
	resourceToolNames = 68
	// In auto permission mode the prompt quotes the deny rules.
	rulesHeading = 824
	ruleFrame    = 4
	// The request then repeats each rule outside the prompt.
	carriedRuleFrame = len(`{"rule":"","source":"userSettings"},`)
	// deferrableBuiltIns is the size of the built-in tools that count towards the threshold of tool search.
	deferrableBuiltIns = 29_000
)

// Limits on text, in UTF-16 units.
const (
	upFrontLimit = 4096
	loadedLimit  = 16384
	cutMark      = "… [truncated]"
)

// charactersPerToken is the rate at which Claude Code measures definitions against the threshold of tool search.
const charactersPerToken = 2.5

// size is what one tool weighs in each of the ways it can be sent.
type size struct {
	name            string
	upFront, loaded int
	preloaded       bool
}

// Weigh adds up definitions, deferred names, instructions and the rules that the prompt quotes.
func (v *view) Weigh(agent string, offers []config.Offer) config.Load {
	load := config.Load{Servers: make([]config.ServerLoad, len(offers))}
	load.SharedBytes, load.CarriedBytes = v.ruleBytes()
	searching := v.searches(agent)
	deferring := searching && v.passesThreshold(offers, &load)
	var instructed, resources bool
	// Of tools whose names mangle alike, only the first is sent.
	sent := map[string]bool{}
	for i, offer := range offers {
		server := &load.Servers[i]
		server.Tools = make([]config.Sent, len(offer.Tools))
		for j, tool := range offer.Tools {
			switch size := v.sizes.Get(offer.Entry, tool, v.measure); {
			case sent[size.name]:
			case deferring && !size.preloaded:
				sent[size.name], server.Tools[j] = true, config.Sent{EveryRequest: len(size.name) + lineBreak, OnDemand: size.loaded}
			case searching && !size.preloaded:
				// Under the threshold, the name is listed as well.
				sent[size.name], server.Tools[j] = true, config.Sent{EveryRequest: size.upFront + len(size.name) + lineBreak}
			default:
				sent[size.name], server.Tools[j] = true, config.Sent{EveryRequest: size.upFront}
			}
		}
		if offer.Catalog == nil {
			continue
		}
		resources = resources || offer.Catalog.HasResources
		if text := offer.Catalog.Instructions; text != "" {
			instructed = true
			server.OverheadBytes = config.TextBytes("\n\n## " + offer.Entry.Name + "\n" + cut(text, v.textLimit()))
		}
	}
	if instructed {
		load.SharedBytes += instructionsHeading
	}
	if resources && deferring {
		load.SharedBytes += resourceToolNames
	} else if resources {
		load.SharedBytes += resourceTools
	}
	return load
}

// searches reports whether an agent has tool search.
func (v *view) searches(agentName string) bool {
	a := v.agents[agentName]
	return !v.search().off() && (a == nil || !a.deny.Has("ToolSearch") && (!a.restricted() || a.allow.Has("ToolSearch")))
}

// passesThreshold reports whether the offers are large enough to be deferred, and notes a threshold that decides it.
func (v *view) passesThreshold(offers []config.Offer, load *config.Load) bool {
	threshold := int(float64(v.search().thresholdTokens)*charactersPerToken) - deferrableBuiltIns
	if threshold <= 0 {
		return true
	}
	total := 0
	for _, offer := range offers {
		for _, tool := range offer.Tools {
			if size := v.sizes.Get(offer.Entry, tool, v.measure); !size.preloaded {
				total += size.upFront - definitionFrame
			}
		}
	}
	load.Notes = append(load.Notes, fmt.Sprintf(
		"With %s on auto, Claude Code sends every tool up front while their definitions are under about %d kB, so fewer tools can cost more",
		searchVariable, threshold/1000))
	return total >= threshold
}

func (v *view) measure(entry *config.Entry, tool *mcpprobe.Tool) size {
	name := v.server(entry).wireName(tool.Name)
	cutAt := func(limit int) int {
		textBytes := config.Measure("claude text cut at "+strconv.Itoa(limit), func(_ *config.Entry, tool *mcpprobe.Tool) int {
			schemaBytes, constraint := flatten(tool.InputSchema)
			return schemaBytes + mcpprobe.QuotedLen(cut(constraint+visible(tool.Description), limit))
		})
		return definitionFrame + len(name) + textBytes(entry, tool)
	}
	upFront, loaded := cutAt(v.textLimit()), cutAt(max(v.textLimit(), loadedLimit))+deferredFlag
	return size{name: name, upFront: upFront, loaded: loaded, preloaded: v.Loading(entry, tool).UpFront}
}

func (v *view) readTextLimit() int {
	if limit, err := strconv.Atoi(v.variable("CLAUDE_CODE_MAX_MCP_DESCRIPTION_LENGTH").value); err == nil && limit > 0 {
		return limit
	}
	return upFrontLimit
}

// ruleBytes is what the rules on MCP tools add to the prompt, and to the request outside it.
func (v *view) ruleBytes() (total, carried int) {
	for _, a := range v.agents {
		// The list of agents quotes what each is denied.
		for _, rule := range a.deny.Names() {
			if strings.HasPrefix(rule, toolPrefix) && !a.restricted() {
				total += len(rule) + len(", ")
			}
		}
	}
	if mode, _ := v.setting("permissions", "defaultMode"); mode.Node.Str() != "auto" {
		return total, 0
	}
	var ours, others bool
	for _, l := range v.layers {
		for _, rule := range l.deny.Names() {
			if strings.HasPrefix(rule, toolPrefix) {
				ours, total, carried = true, total+len(rule)+ruleFrame, carried+len(rule)+carriedRuleFrame
			} else {
				others = true
			}
		}
	}
	if ours && !others {
		total += rulesHeading
	}
	return total, carried
}

// visible returns text normalised and without invisible characters, as Claude Code does with what a server lists.
func visible(text string) string {
	if utf8.RuneCountInString(text) == len(text) {
		return text
	}
	return strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Cf, unicode.Co) {
			return -1
		}
		return r
	}, norm.NFKC.String(text))
}

// cut shortens text to a number of UTF-16 units.
func cut(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	for i, r := range text {
		if limit -= utf16.RuneLen(r); limit < 0 {
			return text[:i] + cutMark
		}
	}
	return text
}
