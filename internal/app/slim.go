package app

import (
	"fmt"
	"maps"
	"slices"

	"mcptrim/internal/slim"
	"mcptrim/mcpprobe"
)

// Slim writes a server's slimmed definitions and manuals into a folder, unless the check finds a fault.
func (a *App) Slim(original *mcpprobe.Catalog, level, out string, dryRun bool) (*slim.Report, error) {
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
	result := slim.Compare(original, slimmed, slices.Collect(maps.Values(manuals)))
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
func (a *App) CheckSlim(original, rewrite *mcpprobe.Catalog, dir string) (*slim.Report, error) {
	manuals, err := slim.ReadManuals(a.Host.Abs(dir))
	if err != nil {
		return nil, fmt.Errorf("reading the manuals: %w", err)
	}
	return slim.Compare(original, rewrite, manuals), nil
}
