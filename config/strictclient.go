package config

import (
	"strings"

	"github.com/tidwall/gjson"

	"mcptrim/mcpprobe"
)

// StrictClient is a CLI whose MCP client checks a server's whole list of tools, and drops it over one input schema.
type StrictClient struct {
	Title string
	// TakesBooleans is set when true or false may stand for a parameter's schema.
	TakesBooleans bool
}

// Rejects says why the tool fails that check, or "".
func (c StrictClient) Rejects(tool *mcpprobe.Tool) string {
	if fault := c.fault(tool); fault != "" {
		return fault + ", which makes " + c.Title + " drop every tool of the server"
	}
	return ""
}

// DropsServer reports whether the tool fails that check.
func (c StrictClient) DropsServer(tool *mcpprobe.Tool) bool { return c.fault(tool) != "" }

func (c StrictClient) fault(tool *mcpprobe.Tool) string {
	var isObject bool
	for key, value := range gjson.ParseBytes(tool.InputSchema).ForEach {
		switch key.Str {
		case "type":
			isObject = value.Str == "object"
		case "required":
			if !value.IsArray() {
				return `"required" in its input schema is not a list`
			}
		case "properties":
			// Only a schema with a boolean somewhere is worth reading through.
			if c.TakesBooleans || !strings.Contains(value.Raw, ":true") && !strings.Contains(value.Raw, ":false") {
				continue
			}
			for _, property := range value.ForEach {
				if property.IsBool() {
					return "a parameter's schema is a boolean"
				}
			}
		}
	}
	if !isObject {
		return `its input schema lacks "type": "object"`
	}
	return ""
}
