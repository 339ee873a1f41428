package codex

import (
	"bytes"
	"cmp"
	"strings"

	"github.com/tidwall/gjson"

	"mcptrim/config"
	"mcptrim/config/openai"
	"mcptrim/mcpprobe"
)

// The text around each part of a request, escaped as it is sent.
const (
	functionFrame    = `{"type":"function","name":"","description":"","strict":false,"parameters":},`
	namespaceFrame   = `{"type":"namespace","name":"","description":"","tools":[]}`
	declarationFrame = "\\n\\n### ``\\n\\n\\nexec tool declaration:\\n```ts\\ndeclare const tools: { (args: ): Promise<CallToolResult>; };\\n```"
	// resourceToolBytes are three built-in tools that come with the first server. Scripts reach them on demand.
	resourceToolBytes = 1874
	// summaryRunes is the length to which Codex cuts the line that stands for a deferred server.
	summaryRunes = 250
)

// Weigh follows the mode of the profile's model, and each server's omit_tools_from.
func (v *view) Weigh(agent string, offers []config.Offer) config.Load {
	load := config.Load{Servers: make([]config.ServerLoad, len(offers))}
	function, declaration := config.Measure("codex function", functionBytes), config.Measure("codex declaration", declarationBytes)
	for i, offer := range offers {
		s, server := v.switchesOf(agent, offer.Entry), &load.Servers[i]
		if s.mode != codeMode {
			load.SharedBytes = resourceToolBytes
		}
		server.Tools = make([]config.Sent, len(offer.Tools))
		if len(offer.Tools) == 0 || s.exposure == hidden {
			continue
		}
		var instructions string
		if offer.Catalog != nil {
			instructions = strings.TrimSpace(offer.Catalog.Instructions)
		}
		server.OverheadBytes = headingBytes(s.exposure, namespace(offer.Entry.Name), instructions)
		instructionBytes := config.TextBytes(instructions)
		for j, tool := range offer.Tools {
			switch sent := &server.Tools[j]; s.exposure {
			case listed:
				sent.EveryRequest = function(offer.Entry, tool)
			case searched:
				sent.OnDemand = function(offer.Entry, tool) + len(`"defer_loading":true,`)
			case declared:
				sent.EveryRequest = declaration(offer.Entry, tool)
			case lookedUp:
				// Each entry that a script looks up repeats the server's instructions.
				sent.OnDemand = declaration(offer.Entry, tool) + instructionBytes
			}
		}
	}
	return load
}

func headingBytes(e exposure, namespace, instructions string) int {
	switch {
	case e == listed:
		return len(namespaceFrame) + len(namespace) + config.TextBytes(cmp.Or(instructions, "Tools in the "+namespace+" namespace."))
	case e == declared && instructions == "":
		return 0
	case e == declared:
		return len(`\n\n## \n`) + len(namespace) + config.TextBytes(instructions)
	case instructions == "":
		return len(`- \n`) + len(namespace)
	}
	summary, _, _ := strings.Cut(instructions, "\n")
	if runes := []rune(summary); len(runes) > summaryRunes {
		summary = string(runes[:summaryRunes-len("...")]) + "..."
	}
	return len(`- : \n`) + len(namespace) + config.TextBytes(strings.TrimSpace(summary))
}

func functionBytes(entry *config.Entry, tool *mcpprobe.Tool) int {
	name := len(Adapter{}.WireName(entry.Name, tool.Name)) - len(namespace(entry.Name)+"__")
	return len(functionFrame) + name + config.TextBytes(tool.Description) + inputOf(tool).Bytes()
}

func declarationBytes(entry *config.Entry, tool *mcpprobe.Tool) int {
	name := len(Adapter{}.WireName(entry.Name, tool.Name))
	total := len(declarationFrame) + 2*name + config.TextBytes(strings.TrimSpace(tool.Description)) + inputOf(tool).TypeScriptBytes()
	if bytes.Contains(tool.Definition, []byte(`utputSchema":{`)) {
		if output := gjson.GetBytes(tool.Definition, "outputSchema"); output.IsObject() {
			total += len("<>") + openai.ParseOutput(output.Raw).TypeScriptBytes()
		}
	}
	return total
}

func inputOf(tool *mcpprobe.Tool) *openai.Schema {
	return openai.Parse(string(tool.InputSchema)).Compact()
}
