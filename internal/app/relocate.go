package app

import (
	"fmt"
	"slices"

	"mcptrim/config"
	"mcptrim/config/plan"
	"mcptrim/internal/host"
	"mcptrim/scopes"
)

// PlanMoved plans carrying the rules of a project over from the folder that it used to be in.
func (w *Workspace) PlanMoved(from string, noGate bool) (*Plan, error) {
	old := w.files.Real(w.app.Host.Abs(from))
	if old == w.Place.Project || w.files.Exists(old) && config.Locate(old).Checkout == old {
		return nil, fmt.Errorf("%s is still a project; --moved is for one that has moved here", w.app.Host.Tilde(old))
	}
	move := func(path string) string {
		if host.Within(old, path) {
			return w.Place.Project + path[len(old):]
		}
		return path
	}
	owned, err := w.storedLedger()
	if err != nil {
		return nil, err
	}
	d := draft{title: "follow the project from " + w.app.Host.Tilde(old), reach: plan.Personal, noGate: noGate, ledger: owned.Moved(move)}
	if !slices.Contains(owned.Places, old) && !slices.ContainsFunc(w.rules, func(r scopes.Rule) bool { return move(r.Path) != r.Path }) {
		return nil, fmt.Errorf("mcptrim has no rules for %s", w.app.Host.Tilde(old))
	}
	for _, rule := range w.rules {
		rule.Path = move(rule.Path)
		if !slices.ContainsFunc(d.rules, func(r scopes.Rule) bool { return r.Slot() == rule.Slot() && r.Shared == rule.Shared }) {
			d.rules = append(d.rules, rule)
		}
	}
	p, err := w.planDraft(d)
	if err != nil {
		return nil, err
	}
	p.again = func(w *Workspace) (*Plan, error) { return w.PlanMoved(from, noGate) }
	return p, nil
}
