package app

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"golang.org/x/sync/errgroup"

	"mcptrim/internal/atomicfile"
	"mcptrim/internal/budget"
	"mcptrim/mcpprobe"
)

// BudgetRequest says what to hold to which file, and whether to change the file.
type BudgetRequest struct {
	File          string        // "" for the default
	Source        *Source       // nil for the servers that the file names
	Timeout       time.Duration // for each of those; 0 for the default
	Init, Tighten bool
	DryRun        bool
}

// BudgetResult is a check, and what Init or Tighten changed or would change.
type BudgetResult struct {
	*budget.Report
	File    string `json:"file"`
	Written bool   `json:"written"`
	// FirstLimits is what Init adds. It holds limits only, because a server's entry may hold a secret.
	FirstLimits *budget.Limits `json:"firstLimits,omitempty"`
}

// Budget measures servers afresh and holds them to a budget file. It is the only use case that starts the file's commands.
func (a *App) Budget(ctx context.Context, request BudgetRequest) (*BudgetResult, error) {
	name := cmp.Or(request.File, budget.DefaultName)
	path := a.Host.Abs(name)
	source, file, err := readBudget(path, request.Init)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	if request.Source == nil && len(file.Servers) == 0 {
		return nil, &UsageError{Message: fmt.Sprintf(`no server to measure: give its command after --, or list it under "servers" in %s`, name)}
	}
	listings := a.budgetListings(ctx, file, filepath.Dir(path), request)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	result := &BudgetResult{Report: file.Check(listings), File: name}

	var changed []byte
	switch {
	case request.Init && result.OK:
		limits := budget.FirstLimits(result.Report)
		changed, err = file.WithLimits(limits)
		file.TotalBytes, file.PerToolBytes, file.Oversized = limits.TotalBytes, limits.PerToolBytes, limits.Oversized
		result.Report, result.FirstLimits = file.Check(listings), &limits
	case request.Tighten && len(result.Shrunk) > 0:
		changed, err = file.Tighten(result.Report)
	}
	if err != nil || changed == nil || request.DryRun {
		return result, err
	}
	if now, _ := atomicfile.Read(path); !bytes.Equal(now, source) {
		return nil, fmt.Errorf("%s changed while the servers were measured: run the command again", name)
	}
	if err := a.staysInRepository(path); err != nil {
		return nil, err
	}
	result.Written = true
	return result, atomicfile.Write(path, changed, 0o644)
}

func readBudget(path string, first bool) ([]byte, *budget.File, error) {
	source, err := atomicfile.Read(path)
	switch missing := errors.Is(err, fs.ErrNotExist); {
	case missing && !first:
		return nil, nil, errors.New("no such file: write a first one with `mcptrim budget --init -- COMMAND`")
	case err != nil && !missing:
		return nil, nil, err
	}
	file, err := budget.Parse(source)
	switch {
	case err != nil:
		return nil, nil, err
	case first && file.HasLimits():
		return nil, nil, errors.New("it has limits already: lower them with --tighten, or edit it by hand")
	case !first && !file.HasLimits():
		return nil, nil, errors.New("it sets no limit: add totalBytes or perToolBytes, or run `mcptrim budget --init`")
	}
	return source, file, nil
}

func (a *App) budgetListings(ctx context.Context, file *budget.File, dir string, request BudgetRequest) []budget.Listing {
	if request.Source != nil {
		catalog, err := a.Catalog(ctx, *request.Source)
		name := "server"
		if err == nil {
			name = cmp.Or(catalog.ServerName, name)
		}
		return []budget.Listing{{Server: budget.Server{Name: name}, Catalog: catalog, Err: err}}
	}
	listings := make([]budget.Listing, len(file.Servers))
	var group errgroup.Group
	group.SetLimit(2 * runtime.NumCPU())
	for i, server := range file.Servers {
		group.Go(func() error {
			listings[i] = a.listIsolated(ctx, server, dir, request.Timeout)
			return nil
		})
	}
	_ = group.Wait() // each listing carries its own error
	return listings
}

func (a *App) listIsolated(ctx context.Context, server budget.Server, dir string, timeout time.Duration) budget.Listing {
	home, err := os.MkdirTemp("", "mcptrim-home-")
	if err != nil {
		return budget.Listing{Server: server, Err: err}
	}
	defer os.RemoveAll(home)
	target, unset := server.Target(a.Host, dir, home)
	catalog, err := mcpprobe.Probe(ctx, target, mcpprobe.Options{Timeout: timeout})
	return budget.Listing{Server: server, Catalog: catalog, Err: err, Unset: unset}
}
