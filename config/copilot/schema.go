package copilot

import (
	"github.com/tidwall/gjson"

	"mcptrim/config"
)

// schemaSize is the size of an input schema once Copilot CLI has rewritten it.
func (a api) schemaSize(schema []byte) int {
	root := gjson.ParseBytes(schema)
	if !root.IsObject() || len(schema) == len("{}") {
		return len(`{"type":"object","properties":{}}`)
	}
	return len(schema) + a.growth(root, true)
}

// growth is what the rewrite adds to a schema. Constraints move into the description, as in {minimum: 1, maximum: 3},
// and so do the root's alternatives. A list gains items, and the root gains properties.
func (a api) growth(schema gjson.Result, root bool) int {
	if schema.Type == gjson.True {
		return len("{}") - len("true")
	}
	if !schema.IsObject() {
		return 0
	}
	total := 0
	var moved, isList, hasItems, hasProperties bool
	var description gjson.Result
	move := func(value gjson.Result) {
		moved = true
		total += len(": , ") + config.TextBytes(value.Raw) - len(`"":,`) - len(value.Raw)
	}
	each := func(_, child gjson.Result) bool {
		total += a.growth(child, false)
		return true
	}
	schema.ForEach(func(key, value gjson.Result) bool {
		switch key.Str {
		case "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf", "minLength", "maxLength", "pattern", "format",
			"minItems", "maxItems", "uniqueItems":
			move(value)
		case "$schema", "default":
			if a.fewKeywords {
				move(value)
			}
		case "anyOf", "oneOf", "allOf":
			if root {
				move(value)
			} else {
				value.ForEach(each)
			}
		case "properties", "$defs", "definitions":
			hasProperties = hasProperties || key.Str == "properties"
			value.ForEach(each)
		case "items", "additionalProperties":
			if hasItems = hasItems || key.Str == "items"; value.IsObject() {
				total += a.growth(value, false)
			}
		case "type":
			isList = value.Str == "array"
		case "description":
			description = value
		}
		return true
	})
	if moved && !description.Exists() {
		total += len(`"description":"",`)
	} else if moved && description.Str != "" {
		total += len(`\n\n`)
	}
	if isList && !hasItems {
		total += len(`,"items":{}`)
	}
	if root && !hasProperties {
		total += len(`,"properties":{}`)
	}
	return total
}
