package slim

import (
	"encoding/json"

	"github.com/tidwall/gjson"

	"mcptrim/mcpprobe"
)

// Saving is what one level does to the parts of some tools that a model reads.
type Saving struct {
	Level       string `json:"level"`
	BeforeBytes int    `json:"beforeBytes"`
	AfterBytes  int    `json:"afterBytes"`
}

// Savings weighs every level. It writes no manual and counts no token, so it suits a screen.
func Savings(tools []mcpprobe.Tool) []Saving {
	before := 0
	for i := range tools {
		before += ReadBytes(tools[i].Definition)
	}
	var savings []Saving
	for _, level := range Levels() {
		saving := Saving{Level: level, BeforeBytes: before}
		for i := range tools {
			definition, _ := slimTool(level, &tools[i])
			saving.AfterBytes += ReadBytes(definition)
		}
		savings = append(savings, saving)
	}
	return savings
}

// ReadBytes is the size of a definition cut down to name, description and input schema.
func ReadBytes(definition json.RawMessage) int {
	size := len("{")
	for key, value := range gjson.ParseBytes(definition).ForEach {
		if key.Str == "name" || key.Str == "description" || key.Str == "inputSchema" {
			size += len(key.Raw) + len(":") + len(value.Raw) + len(",")
		}
	}
	return size
}
