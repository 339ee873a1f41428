package app

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"mcptrim/internal/slim"
	"mcptrim/mcpprobe"
)

// SlimResult is the size of a server's tools before and after a rewrite, and what the check of the rewrite found.
type SlimResult struct {
	Total    SlimSize     `json:"total"`
	Families []SlimFamily `json:"families"` // heaviest first
	Faults   []slim.Fault `json:"faults"`
	Written  bool         `json:"written"`
}

// SlimFamily is one family's share.
type SlimFamily struct {
	Name   string `json:"name"`
	Manual string `json:"manual,omitempty"`
	SlimSize
}

// SlimSize weighs the parts that a model reads: name, description and input schema.
type SlimSize struct {
	Tools        int `json:"tools"`
	BeforeBytes  int `json:"beforeBytes"`
	AfterBytes   int `json:"afterBytes"`
	BeforeTokens int `json:"beforeTokens"`
	AfterTokens  int `json:"afterTokens"`
}

// Slim writes a server's slimmed definitions and manuals into a folder, unless the check finds a fault.
func (a *App) Slim(original *mcpprobe.Catalog, level, out string, dryRun bool) (*SlimResult, error) {
	definitions, manuals, err := slim.Tools(level, original.Tools)
	if err != nil {
		return nil, err
	}
	slimmed, err := mcpprobe.NewCatalog(original.Instructions, definitions)
	if err != nil {
		return nil, err
	}
	folder, err := slim.PlanFolder(a.Host.Abs(out), level, definitions, manuals)
	if err != nil {
		return nil, err
	}
	result := checkRewrite(original, slimmed, slices.Collect(maps.Values(manuals)))
	for i := range result.Families {
		result.Families[i].Manual = folder.FileOf[result.Families[i].Name]
	}
	if len(result.Faults) > 0 || dryRun {
		return result, nil
	}
	if err := a.staysInRepository(a.Host.Abs(out)); err != nil {
		return nil, err
	}
	result.Written = true
	return result, folder.Write()
}

// CheckSlim checks an author's own rewrite against the original and the manuals in a folder.
func (a *App) CheckSlim(original, rewrite *mcpprobe.Catalog, dir string) (*SlimResult, error) {
	manuals, err := slim.ReadManuals(a.Host.Abs(dir))
	if err != nil {
		return nil, fmt.Errorf("reading the manuals: %w", err)
	}
	return checkRewrite(original, rewrite, manuals), nil
}

// checkRewrite groups by the original's families, which a shorter description could otherwise change.
func checkRewrite(original, rewrite *mcpprobe.Catalog, manuals []string) *SlimResult {
	result := &SlimResult{Families: []SlimFamily{}, Faults: slim.Check(original.Tools, rewrite.Tools, manuals)}
	families, familyOf := map[string]*SlimSize{}, map[string]string{}
	for _, tool := range original.Tools {
		familyOf[tool.Name] = tool.Family
	}
	sizes := func(tool mcpprobe.Tool) []*SlimSize {
		family := cmp.Or(familyOf[tool.Name], tool.Family)
		families[family] = cmp.Or(families[family], &SlimSize{})
		return []*SlimSize{&result.Total, families[family]}
	}
	for _, tool := range original.Tools {
		for _, size := range sizes(tool) {
			size.Tools++
			size.BeforeBytes += slim.ReadBytes(tool.Definition)
			size.BeforeTokens += tool.Tokens
		}
	}
	for _, tool := range rewrite.Tools {
		for _, size := range sizes(tool) {
			size.AfterBytes += slim.ReadBytes(tool.Definition)
			size.AfterTokens += tool.Tokens
		}
	}
	for name, size := range families {
		result.Families = append(result.Families, SlimFamily{Name: name, SlimSize: *size})
	}
	slices.SortFunc(result.Families, func(x, y SlimFamily) int { return cmp.Or(y.BeforeBytes-x.BeforeBytes, cmp.Compare(x.Name, y.Name)) })
	return result
}
