package app

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"mcptrim/config"
	"mcptrim/config/commit"
	"mcptrim/config/edit"
	"mcptrim/config/ledger"
	"mcptrim/config/plan"
	"mcptrim/config/policy"
	"mcptrim/internal/journal"
	"mcptrim/scopes"
)

// ErrNothingToUndo says that the journal is empty.
var ErrNothingToUndo = errors.New("there is nothing to undo")

// PlanUndo plans taking back the last apply on this machine, and nothing that has been written since.
// It can run on any goroutine.
func (a *App) PlanUndo(ctx context.Context) (*Plan, error) {
	w, err := a.Load(ctx)
	if err != nil {
		return nil, err
	}
	return w.planUndo("")
}

// planUndo plans the reverse of the journal's last entry. If reviewed is set, that must be the entry's file.
func (w *Workspace) planUndo(reviewed string) (*Plan, error) {
	a := w.app
	entry, removal, err := a.journal().Last()
	switch {
	case err != nil:
		return nil, err
	case entry == nil:
		return nil, ErrNothingToUndo
	case reviewed != "" && reviewed != removal.Path:
		return nil, errors.New("another apply has happened since this undo was reviewed; nothing was written")
	}
	p, err := w.newPlan(fmt.Sprintf("undo %q, applied %s in %s", entry.Title, a.Ago(entry.Time), a.Host.Tilde(entry.Dir)))
	if err != nil {
		return nil, err
	}
	if err := w.adoptIfUnowned(p); err != nil {
		return nil, err
	}
	files := w.files.Overlay()
	for _, changed := range entry.Texts {
		if err := w.revertText(p, files, changed, entry.Dir); err != nil {
			return nil, err
		}
	}
	p.undone, p.again = []commit.Change{removal}, func(w *Workspace) (*Plan, error) { return w.planUndo(removal.Path) }
	if entry.Move != nil {
		return p, w.moveBack(p, entry, files)
	}
	copies, err := w.copiesFor(entry, files, p.ledger)
	if err != nil {
		return nil, err
	}
	result, err := plan.Revert(files, p.ledger, a.Adapters, entry.Steps, copies)
	if err != nil {
		return nil, err
	}
	result.Ledger.Places = entry.Places
	p.take(result)
	return p, w.addSavings(p, "")
}

// revertText gives a file its earlier text. In a policy that has been edited since, it reverses only the rules.
func (w *Workspace) revertText(p *Plan, files *config.Files, changed journal.Text, dir string) error {
	change := commit.Change{Path: changed.Path, Real: files.Real(changed.Path), After: changed.Before, Mode: 0o644}
	var err error
	if changed.Path != w.policy.Personal.Source.Path && !plan.StaysInProject(files, config.Locate(dir), changed.Path) {
		return fmt.Errorf("%s is now a link that leaves its project, so mcptrim does not write through it; nothing was changed",
			w.app.Host.Tilde(changed.Path))
	}
	if change.Before, err = commit.Read(change.Real); err != nil {
		return err
	}
	isPolicy := changed.Path == w.policy.Personal.Source.Path || filepath.Base(changed.Path) == policy.SharedName
	if ledger.Digest(change.Before) != changed.After && change.Changes() {
		if len(changed.Removed)+len(changed.Added) == 0 {
			return fmt.Errorf("%s has been edited since, and undoing would lose that edit; nothing was changed", w.app.Host.Tilde(changed.Path))
		}
		if change.After, err = w.withRulesReverted(changed); err != nil {
			return err
		}
	}
	p.addText(change, nil, nil)
	p.Rules = append(p.Rules, w.describeDelta(changed.Added, changed.Removed)...)
	if isPolicy {
		var doc *edit.Doc
		if change.After != nil {
			doc, err = edit.Parse(edit.JSON, change.After)
		}
		files.Put(changed.Path, doc)
	}
	return err
}

func (w *Workspace) withRulesReverted(changed journal.Text) ([]byte, error) {
	file, shared := w.policy.Personal, filepath.Base(changed.Path) == policy.SharedName
	if shared {
		var err error
		if file, err = w.policy.Shared(config.Locate(filepath.Dir(changed.Path))); err != nil {
			return nil, err
		}
	}
	// A rule that the user has since changed, or put in the place of a removed one, is theirs.
	rules := slices.DeleteFunc(slices.Clone(file.Rules), func(rule scopes.Rule) bool {
		return slices.ContainsFunc(changed.Added, func(added scopes.Rule) bool { return added.Slot() == rule.Slot() && added.State == rule.State })
	})
	for _, rule := range changed.Removed {
		if rule.Shared = shared; !slices.ContainsFunc(rules, func(other scopes.Rule) bool { return other.Slot() == rule.Slot() }) {
			rules = append(rules, rule)
		}
	}
	if !file.Source.Exists() && len(rules) == 0 {
		return nil, nil
	}
	doc, err := file.WithRules(w.app.Host, rules)
	if err != nil {
		return nil, fmt.Errorf("edit %s: %w", changed.Path, err)
	}
	return doc.Bytes(), nil
}

// copiesFor plans the earlier policy, if copies of entries are to come back. The journal does not keep those.
func (w *Workspace) copiesFor(entry *journal.Entry, files *config.Files, owned *ledger.Ledger) (*plan.Result, error) {
	if !slices.ContainsFunc(entry.Steps, func(step plan.Step) bool {
		return slices.ContainsFunc(step.Was.Marks, func(m ledger.Mark) bool { return m.Private })
	}) {
		return nil, nil
	}
	earlier, err := w.app.load(files, config.Locate(entry.Dir))
	if err != nil {
		return nil, err
	}
	return earlier.makeFiles(draft{rules: earlier.rules, reach: plan.Everywhere, ledger: owned})
}
