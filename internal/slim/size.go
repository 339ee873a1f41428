package slim

import (
	"encoding/json"

	"github.com/tidwall/gjson"
)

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
