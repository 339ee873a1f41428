package app

import (
	"cmp"
	"slices"

	"github.com/tidwall/gjson"
)

// Share is some of a tool's listed bytes.
type Share struct {
	Name  string
	Bytes int
	// Unsent is set for what no CLI passes to the model.
	Unsent bool
}

// Parameter is one top-level input of a tool.
type Parameter struct {
	Name, Type, Description string
	Required                bool
	Bytes                   int
}

// Anatomy says where a tool's bytes are, and lists its parameters, both heaviest first.
func (s *Server) Anatomy(tool int) (shares []Share, parameters []Parameter) {
	t := &s.Tools[tool]
	rest := t.Bytes()
	names := map[string]string{"description": "description", "inputSchema": "parameters", "outputSchema": "output schema",
		"annotations": "annotations"}
	for key, value := range gjson.ParseBytes(t.Definition).ForEach {
		if name := names[key.Str]; name != "" {
			shares, rest = append(shares, Share{name, len(value.Raw), key.Str == "outputSchema" || key.Str == "annotations"}), rest-len(value.Raw)
		}
	}
	slices.SortStableFunc(shares, func(a, b Share) int { return b.Bytes - a.Bytes })
	schema, required := gjson.ParseBytes(t.InputSchema), map[string]bool{}
	for _, name := range schema.Get("required").Array() {
		required[name.Str] = true
	}
	if properties := schema.Get("properties"); properties.IsObject() {
		for name, value := range properties.ForEach {
			kind := cmp.Or(value.Get("type").Str, value.Get("type.0").Str, value.Get("anyOf.0.type").Str, value.Get("oneOf.0.type").Str)
			parameters = append(parameters, Parameter{name.Str, kind, value.Get("description").Str, required[name.Str],
				len(name.Raw) + len(value.Raw)})
		}
	}
	slices.SortStableFunc(parameters, func(a, b Parameter) int { return b.Bytes - a.Bytes })
	return append(shares, Share{Name: "name and the rest", Bytes: rest}), parameters
}
