// Package mcpprobe starts or dials an MCP server, lists its tools, and weighs, groups and caches what it lists.
package mcpprobe

import (
	"cmp"
	"encoding/json"
	"slices"
	"time"
)

// Catalog is what one server offers.
type Catalog struct {
	ServerName        string // the name that the server gives itself, or ""
	Tools             []Tool // in the server's order
	Instructions      string
	InstructionTokens int
	HasResources      bool // some CLIs add built-in tools for a server with resources
	ProbedAt          time.Time
	Warnings          []string
}

// Tool is one listed tool with its weight.
type Tool struct {
	Name        string
	Description string
	Family      string
	// Definition is the whole tool, unknown fields included, as JavaScript's JSON.stringify writes it.
	Definition json.RawMessage
	// InputSchema is the part of Definition under that key, or nil.
	InputSchema json.RawMessage
	// Tokens estimates name, description and input schema in o200k tokens.
	Tokens int
	// ReadOnly and Destructive are true only where the server's annotations say so.
	ReadOnly, Destructive bool

	// measures is set by Remember, and index is the tool's place there.
	measures *Measures
	index    int
}

// Bytes is the tool's listed size.
func (t *Tool) Bytes() int { return len(t.Definition) }

// Bytes is the listed size of all tools.
func (c *Catalog) Bytes() int {
	total := 0
	for i := range c.Tools {
		total += c.Tools[i].Bytes()
	}
	return total
}

// Tokens is the estimate for all tools.
func (c *Catalog) Tokens() int {
	total := 0
	for i := range c.Tools {
		total += c.Tools[i].Tokens
	}
	return total
}

// FamilyWeight is the weight of one family's tools together.
type FamilyWeight struct {
	Name                 string
	Tools, Bytes, Tokens int
}

// FamilyWeights returns the families, heaviest first.
func (c *Catalog) FamilyWeights() []FamilyWeight {
	var families []FamilyWeight
	places := map[string]int{}
	for i := range c.Tools {
		tool := &c.Tools[i]
		if _, known := places[tool.Family]; !known {
			places[tool.Family] = len(families)
			families = append(families, FamilyWeight{Name: tool.Family})
		}
		family := &families[places[tool.Family]]
		family.Tools++
		family.Bytes += tool.Bytes()
		family.Tokens += tool.Tokens
	}
	slices.SortFunc(families, func(a, b FamilyWeight) int { return cmp.Or(b.Tokens-a.Tokens, cmp.Compare(a.Name, b.Name)) })
	return families
}

// Heaviest returns at most the given number of tools, those with the most tokens first.
func (c *Catalog) Heaviest(most int) []Tool {
	tools := slices.Clone(c.Tools)
	slices.SortFunc(tools, func(a, b Tool) int { return cmp.Or(b.Tokens-a.Tokens, cmp.Compare(a.Name, b.Name)) })
	return tools[:min(most, len(tools))]
}
