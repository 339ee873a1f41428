package app

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"mcptrim/config/commit"
	"mcptrim/config/plan"
	"mcptrim/internal/journal"
)

const (
	// planLife is the age past which a plan has waited for a person, and any file that it was made from may have changed.
	planLife = time.Second
	// mostAttempts bounds planning again beside a program that keeps rewriting a file.
	mostAttempts = 8
)

func (a *App) store() commit.Store {
	return commit.Store{Dir: a.Host.StateDir(), BeforeStep: a.BeforeStep}
}

func (a *App) journal() journal.Journal {
	return journal.Journal{Dir: filepath.Join(a.Host.StateDir(), "journal")}
}

// recoverIfInterrupted finishes or rolls back an apply that was cut short, or waits for one that is under way.
func (a *App) recoverIfInterrupted(ctx context.Context) ([]string, error) {
	if !a.store().Interrupted() {
		return nil, nil
	}
	unlock, err := a.store().Lock(ctx)
	if err != nil {
		return nil, err
	}
	defer unlock()
	return a.store().Recover(ctx)
}

// Apply makes all of a plan's edits or none. If a file has changed since, it plans the same request again.
// It returns the plan that it applied, and can run on any goroutine.
func (p *Plan) Apply(ctx context.Context) (*Plan, error) {
	a := p.app
	unlock, err := a.store().Lock(ctx)
	if err != nil {
		return nil, err
	}
	defer unlock()
	if _, err := a.store().Recover(ctx); err != nil {
		return nil, err
	}
	stale := time.Since(p.made) > planLife
	for attempt := 1; ; attempt++ {
		if stale {
			w, err := a.loadIn(a.Host.Dir)
			if err != nil {
				return nil, err
			}
			if p, err = p.again(w); err != nil {
				return nil, err
			}
		}
		err := p.commit(ctx)
		if stale = errors.Is(err, commit.ErrStale); !stale {
			return p, err
		} else if attempt == mostAttempts {
			return nil, fmt.Errorf("%w, again and again; nothing was written", err)
		}
	}
}

// commit writes the edits, the ledger and the journal together.
func (p *Plan) commit(ctx context.Context) error {
	var changes []commit.Change
	for _, e := range p.edits {
		changes = append(changes, e.Change)
	}
	owned := p.ledger.Clone()
	owned.Folders = slices.DeleteFunc(slices.Clone(owned.Folders), func(dir string) bool { _, err := os.Lstat(dir); return err != nil })
	owned.Folders = append(owned.Folders, commit.NewFolders(changes)...)

	stored := p.base[0]
	stored.After = owned.Encode()
	changes = slices.Concat(p.private, changes, []commit.Change{stored}, p.undone)
	for _, checked := range p.base[1:] {
		if !slices.ContainsFunc(changes, func(c commit.Change) bool { return c.Real == checked.Real }) {
			changes = append(changes, checked)
		}
	}
	if p.undone == nil && !p.Empty() {
		p.entry.Title, p.entry.Time = p.Title, p.app.Host.Now().UTC()
		added, err := p.app.journal().Append(*p.entry)
		if err != nil {
			return err
		}
		changes = append(changes, added...)
	}
	if err := p.app.store().Commit(ctx, changes); err != nil {
		return err
	}
	commit.RemoveEmpty(owned.Folders)
	return nil
}

// adoptIfUnowned gives a plan that does not run the planner the ledger that a missing one would be rebuilt as.
func (w *Workspace) adoptIfUnowned(p *Plan) error {
	if p.ledger.Version != 0 || len(w.rules) == 0 {
		return nil
	}
	result, err := w.makeFiles(draft{rules: w.rules, reach: plan.Everywhere, ledger: p.ledger})
	if err == nil {
		p.ledger = result.Ledger
	}
	return err
}
