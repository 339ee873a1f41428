package qwen

import (
	"strings"

	"github.com/tidwall/gjson"
)

const closed = `"additionalProperties":false`

// parametersBytes is the size of a tool's parameters member once Qwen Code has relaxed the schema.
// A tool that takes no arguments has no such member.
func parametersBytes(schema string) int {
	root := gjson.Parse(schema)
	if schema == "" || strings.Contains(schema, `"properties":{}`) && root.Get("properties").Raw == "{}" && !root.Get("required").Exists() {
		return 0
	}
	size := len(`,"parameters":`) + len(schema) - opened(root)*len(closed+",")
	for _, dropped := range []string{`"$schema":"`, `"$id":"`} {
		for rest := schema; ; {
			var found bool
			if _, rest, found = strings.Cut(rest, dropped); !found {
				break
			}
			size -= len(dropped) + strings.IndexByte(rest, '"') + len(`",`)
		}
	}
	const unique = `"uniqueItems":true`
	return size - strings.Count(schema, unique)*len(unique+",")
}

// opened counts the objects that lose additionalProperties: false, which only those keep whose properties are all required.
func opened(node gjson.Result) int {
	if node.Type != gjson.JSON || !strings.Contains(node.Raw, closed) {
		return 0
	}
	var count, properties, required int
	var isClosed bool
	node.ForEach(func(key, value gjson.Result) bool {
		switch {
		case key.Str == "additionalProperties" && value.Type == gjson.False:
			isClosed = true
		case key.Str == "required" && value.IsArray():
			required = int(value.Get("#").Num)
		case key.Str == "properties":
			value.ForEach(func(_, property gjson.Result) bool {
				properties++
				count += opened(property)
				return true
			})
		default:
			count += opened(value)
		}
		return true
	})
	if isClosed && (properties == 0 || required < properties) {
		count++
	}
	return count
}
