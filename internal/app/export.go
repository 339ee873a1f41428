package app

import (
	"cmp"
	"fmt"
	"slices"

	"mcptrim/internal/cost"
	"mcptrim/internal/export"
)

// Exported is a tools array, and the servers that are on and that it lacks.
type Exported struct {
	*export.Result
	Missing []string
}

// Export writes the tools that a CLI sends from here, or for "", that any does. Named servers narrow it.
func (w *Workspace) Export(cli string, names []string, options export.Options) (*Exported, error) {
	prices, err := w.app.prices()
	if err != nil {
		return nil, err
	}
	options.MinCacheTokens = cmp.Or(prices.Find(options.Model, 0), new(cost.PriceOf(0))).MinCacheTokens
	options.Model = cost.ModelName(options.Model)
	if err := options.Check(); err != nil {
		return nil, &UsageError{Message: err.Error()}
	}
	listing, err := w.List(cli, "", names...)
	if err != nil {
		return nil, err
	}
	var sources []export.Source
	var exported Exported
	var notes []string
	// Servers that share a name in different CLIs often differ only in how they start.
	taken := map[export.Route]bool{}
	for _, listed := range listing.Servers {
		server := listed.Server
		if listed.Enabled && server.Catalog == nil {
			line := fmt.Sprintf("%s is left out: %s", server.Name, server.Cause)
			if server.Undefined() && !slices.Contains(names, server.Name) {
				notes = append(notes, line)
			} else {
				exported.Missing = append(exported.Missing, line)
			}
			continue
		}
		for i, tool := range listed.Tools {
			if route := (export.Route{Server: server.Name, Tool: tool.Name}); tool.Enabled && !taken[route] {
				taken[route], sources = true, append(sources, export.Source{Server: server.Name, Tool: &server.Tools[i]})
			}
		}
	}
	if exported.Result, err = export.Build(sources, options); err != nil {
		return nil, err
	}
	exported.Notes, exported.Missing = append(exported.Notes, notes...), append(exported.Missing, listing.Problems...)
	return &exported, nil
}
