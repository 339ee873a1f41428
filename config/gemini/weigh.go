package gemini

import (
	"bytes"

	"github.com/tidwall/gjson"

	"mcptrim/config"
	"mcptrim/mcpprobe"
)

const (
	declarationBytes = len(`{"name":"","description":,"parametersJsonSchema":},`)
	// waitParameterBytes is the wait_for_previous parameter that the CLI adds to every tool, with its comma.
	waitParameterBytes = 260
	// instructionsFrameBytes is the text around one server's instructions, less its name.
	instructionsFrameBytes = 142
	// resourceToolsBytes is the two built-in tools that come once any server lists resources.
	resourceToolsBytes = 1074
)

// Weigh says what the offered tools add to a request.
func (v *view) Weigh(_ string, offers []config.Offer) config.Load {
	load := config.Load{Servers: make([]config.ServerLoad, len(offers))}
	weigh := config.Measure("gemini declaration", weighTool)
	for i, offer := range offers {
		server := &load.Servers[i]
		server.Tools = make([]config.Sent, len(offer.Tools))
		for j, tool := range offer.Tools {
			server.Tools[j].EveryRequest = weigh(offer.Entry, tool)
		}
		if offer.Catalog == nil {
			continue
		}
		if text := offer.Catalog.Instructions; text != "" {
			server.OverheadBytes = instructionsFrameBytes + len(offer.Entry.Name) + config.TextBytes(text)
		}
		if offer.Catalog.HasResources {
			load.SharedBytes = resourceToolsBytes
		}
	}
	return load
}

func weighTool(entry *config.Entry, tool *mcpprobe.Tool) int {
	return declarationBytes + len(wireName(entry.Name, tool.Name)) + mcpprobe.QuotedLen(tool.Description) + schemaBytes(tool.InputSchema)
}

func schemaBytes(schema []byte) int {
	if schema == nil {
		schema = []byte(`{"type":"object","properties":{}}`)
	}
	size := len(schema) + nullableTypes(schema)*(len(`,"nullable":true`)-len(`[,"null"]`))
	if gjson.GetBytes(schema, "type").Str != "object" {
		return size
	}
	switch properties := gjson.GetBytes(schema, "properties").Raw; properties {
	case "":
		size += len(`,"properties":{}`) - len(",")
	case "{}":
		size -= len(",")
	}
	return size + waitParameterBytes
}

// nullableTypes counts the pairs of a type and null, which the CLI rewrites.
func nullableTypes(schema []byte) int {
	count := 0
	for {
		var found bool
		if _, schema, found = bytes.Cut(schema, []byte(`"type":["`)); !found {
			return count
		}
		if types, _, _ := bytes.Cut(schema, []byte("]")); bytes.Count(types, []byte(",")) == 1 && bytes.Contains(types, []byte(`null"`)) {
			count++
		}
	}
}
