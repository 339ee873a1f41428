package claude

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/tidwall/gjson"

	"mcptrim/internal/schema"
)

// invalidKeyword names a "type" or "required" that is not JSON Schema, over which Claude Code leaves a tool out.
func invalidKeyword(input []byte) (why string) {
	if !mayBeInvalid(input) {
		return ""
	}
	schema.Parse(string(input)).Walk(func(_ schema.Place, s *schema.Schema) bool {
		if required := s.Get("required"); required.Exists() && !required.IsArray() {
			why = `"required" in its input schema is not a list`
		} else if kind := s.Get("type"); kind.Type == gjson.String && !isType(kind.Str) {
			why = fmt.Sprintf("its input schema has the type %q, which JSON Schema lacks", kind.Str)
		}
		return why == ""
	})
	return why
}

// mayBeInvalid spares nearly every schema the parsing.
func mayBeInvalid(input []byte) bool {
	if bytes.Count(input, []byte(`"required":`)) != bytes.Count(input, []byte(`"required":[`)) {
		return true
	}
	for {
		_, rest, found := bytes.Cut(input, []byte(`"type":"`))
		if !found {
			return false
		}
		if name, _, _ := bytes.Cut(rest, []byte(`"`)); !isType(string(name)) {
			return true
		}
		input = rest
	}
}

func isType(name string) bool {
	return slices.Contains([]string{"string", "object", "number", "boolean", "array", "integer", "null"}, name)
}
