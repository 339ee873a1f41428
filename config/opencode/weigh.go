package opencode

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"

	"mcptrim/config"
	"mcptrim/config/openai"
	"mcptrim/mcpprobe"
)

// shape is the text around one tool in a request, which depends on the provider's package.
type shape string

const (
	chatShape      shape = `{"type":"function","function":{"name":"","description":"","parameters":}},`
	anthropicShape shape = `{"name":"","description":"","input_schema":},`
	responsesShape shape = `{"type":"function","name":"","description":"","parameters":,"strict":false},`
	signatureShape shape = `\n  - tools.(input: ): Promise<unknown> // `
)

const (
	// resourceTextBytes are the names, descriptions and schemas of three built-in tools that come with the first
	// server that has resources.
	resourceTextBytes, resourceTools = 1213, 3
	// In code mode, one tool's description holds a guide and as many signatures as fit in a budget.
	guideBytes, signatureBudgetBytes, summaryBytes = 3100, 8000, 120
)

func (v *view) codeMode() bool {
	const variable = "OPENCODE_EXPERIMENTAL_CODE_MODE"
	return v.flag(variable) || v.getenv(variable) == "" && v.flag("OPENCODE_EXPERIMENTAL")
}

// shapeFor follows the provider of the agent's model.
func (v *view) shapeFor(agent string) shape {
	if v.codeMode() {
		return signatureShape
	}
	agent = cmp.Or(agent, v.main)
	model := v.setting("model").Str()
	for _, l := range v.layers {
		if key, ok := l.agentKeys("agent")[agent]; ok {
			model = cmp.Or(l.file.Get(key.Child("model")...).Str(), model)
		}
	}
	provider, _, _ := strings.Cut(model, "/")
	switch cmp.Or(v.setting("provider", provider, "npm").Str(), "@ai-sdk/"+provider) {
	case "@ai-sdk/anthropic":
		return anthropicShape
	case "@ai-sdk/openai", "@ai-sdk/azure":
		return responsesShape
	}
	return chatShape
}

// Weigh counts every definition, and the instructions of each server that still has a tool.
func (v *view) Weigh(agent string, offers []config.Offer) config.Load {
	s := v.shapeFor(agent)
	measure := config.Measure("opencode "+string(s), s.toolBytes)
	load := config.Load{Servers: make([]config.ServerLoad, len(offers))}
	var instructionFrame, resourceBytes, signatureBytes int
	for i, offer := range offers {
		server := &load.Servers[i]
		server.Tools = make([]config.Sent, len(offer.Tools))
		for j, tool := range offer.Tools {
			if size := measure(offer.Entry, tool); s == signatureShape {
				server.Tools[j].OnDemand, signatureBytes = size, signatureBytes+size
			} else {
				server.Tools[j].EveryRequest = size
			}
		}
		catalog := offer.Catalog
		if catalog == nil {
			continue
		}
		if catalog.HasResources {
			resourceBytes = resourceTextBytes + resourceTools*len(s)
		}
		if text := strings.TrimSpace(catalog.Instructions); text != "" && (len(offer.Tools) > 0 || len(catalog.Tools) == 0) {
			instructionFrame = len(`\n<mcp_instructions>\n</mcp_instructions>`)
			server.OverheadBytes = len(`\n  <server name=\"\">\n    \n  </server>`) + config.TextBytes(offer.Entry.Name) +
				config.TextBytes(text) + strings.Count(text, "\n")*len("    ")
		}
	}
	load.SharedBytes = instructionFrame + resourceBytes
	if signatureBytes > 0 {
		load.SharedBytes += guideBytes + min(signatureBytes, signatureBudgetBytes)
		load.Notes = []string{"OpenCode's code mode sends up to 8 kB of signatures and searches for the rest, so these figures are approximate"}
	}
	return load
}

func (s shape) toolBytes(entry *config.Entry, tool *mcpprobe.Tool) int {
	total, description := len(s)+len(wireName(entry.Name, tool.Name)), config.TextBytes(tool.Description)
	switch s {
	case signatureShape:
		return total + min(description, summaryBytes) + openai.Parse(string(tool.InputSchema)).TypeScriptBytes()
	case responsesShape:
		return total + description + openai.Parse(string(tool.InputSchema)).Closed().Bytes()
	}
	// OpenCode gives the schema properties if it has none, and allows no others.
	missing, size := len(`,"properties":{}`), len(tool.InputSchema)+len(`,"additionalProperties":false`)
	for key, value := range gjson.ParseBytes(tool.InputSchema).ForEach {
		switch key.Str {
		case "properties":
			missing = 0
		case "additionalProperties":
			size -= len(`,"additionalProperties":`) + len(value.Raw)
		}
	}
	return total + description + size + missing
}
