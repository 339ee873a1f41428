package slim

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/tidwall/gjson"

	"mcptrim/mcpprobe"
)

// Report is the size of a server's tools before and after a rewrite, and what the check of the rewrite found.
type Report struct {
	Total    Size         `json:"total"`
	Families []FamilySize `json:"families"` // heaviest first
	Faults   []Fault      `json:"faults"`
	Written  bool         `json:"written"`
}

// FamilySize is one family's share.
type FamilySize struct {
	Name   string `json:"name"`
	Manual string `json:"manual,omitempty"`
	Size
}

// Size weighs the parts that a model reads: name, description and input schema.
type Size struct {
	Tools        int `json:"tools"`
	BeforeBytes  int `json:"beforeBytes"`
	AfterBytes   int `json:"afterBytes"`
	BeforeTokens int `json:"beforeTokens"`
	AfterTokens  int `json:"afterTokens"`
}

// Compare checks and weighs a rewrite. It groups by the original's families, which a shorter description could
// otherwise change.
func Compare(original, rewrite *mcpprobe.Catalog, manuals []string) *Report {
	result := &Report{Families: []FamilySize{}, Faults: Check(original.Tools, rewrite.Tools, manuals)}
	families, familyOf := map[string]*Size{}, map[string]string{}
	for _, tool := range original.Tools {
		familyOf[tool.Name] = tool.Family
	}
	sizes := func(tool mcpprobe.Tool) []*Size {
		family := cmp.Or(familyOf[tool.Name], tool.Family)
		families[family] = cmp.Or(families[family], &Size{})
		return []*Size{&result.Total, families[family]}
	}
	for _, tool := range original.Tools {
		for _, size := range sizes(tool) {
			size.Tools++
			size.BeforeBytes += ReadBytes(tool.Definition)
			size.BeforeTokens += tool.Tokens
		}
	}
	for _, tool := range rewrite.Tools {
		for _, size := range sizes(tool) {
			size.AfterBytes += ReadBytes(tool.Definition)
			size.AfterTokens += tool.Tokens
		}
	}
	for name, size := range families {
		result.Families = append(result.Families, FamilySize{Name: name, Size: *size})
	}
	slices.SortFunc(result.Families, func(x, y FamilySize) int { return cmp.Or(y.BeforeBytes-x.BeforeBytes, cmp.Compare(x.Name, y.Name)) })
	return result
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
