package app

import (
	"fmt"
	"slices"

	"mcptrim/config"
	"mcptrim/config/commit"
	"mcptrim/config/plan"
	"mcptrim/config/policy"
	"mcptrim/internal/host"
	"mcptrim/scopes"
)

// PlanReset plans the removal of every rule and of all that mcptrim wrote for them, in every project. Presets and the
// user's grouping stay. With personalOnly, so do the rules that projects share.
func (w *Workspace) PlanReset(personalOnly bool) (*Plan, error) {
	d := draft{title: "reset", reach: plan.Everywhere, files: w.files.Overlay()}
	var others []*policy.File
	if personalOnly {
		d.rules, d.reach = rulesOf(w.rules, true), plan.Personal
	} else {
		var err error
		if others, err = w.otherSharedPolicies(); err != nil {
			return nil, err
		}
	}
	var changes []commit.Change
	for _, file := range others {
		doc, err := file.WithRules(w.app.Host, nil)
		if err != nil {
			return nil, fmt.Errorf("edit %s: %w", file.Source.Path, err)
		}
		if policy.IsBlank(doc) && !w.isLink(file.Source) {
			doc = nil
		}
		d.files.Put(file.Source.Path, doc)
		changes = append(changes, changeTo(file.Source, doc))
	}
	p, err := w.planDraft(d)
	if err != nil {
		return nil, err
	}
	for i, change := range changes {
		p.addText(change, others[i].Rules, nil)
		p.Rules = append(p.Rules, w.describeDelta(others[i].Rules, nil)...)
	}
	p.again = func(w *Workspace) (*Plan, error) { return w.PlanReset(personalOnly) }
	return p, nil
}

// otherSharedPolicies returns the shared files, other than this project's, whose rules were applied on this machine.
func (w *Workspace) otherSharedPolicies() ([]*policy.File, error) {
	stored, err := w.newPlan("")
	if err != nil {
		return nil, err
	}
	files, _ := w.policy.FilesAt(w.Place)
	for _, dir := range stored.ledger.Places {
		at := config.Locate(dir)
		file, err := w.policy.Shared(at)
		if err != nil {
			return nil, err
		}
		if len(file.Rules) > 0 && plan.StaysInProject(w.files, at, file.Source.Path) &&
			!slices.ContainsFunc(files, func(other *policy.File) bool { return other.Source.Real == file.Source.Real }) {
			files = append(files, file)
		}
	}
	return files[2:], nil
}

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
	stored, err := w.newPlan("")
	if err != nil {
		return nil, err
	}
	d := draft{title: "follow the project from " + w.app.Host.Tilde(old), reach: plan.Personal, noGate: noGate, ledger: stored.ledger.Moved(move)}
	if !slices.Contains(stored.ledger.Places, old) && !slices.ContainsFunc(w.rules, func(r scopes.Rule) bool { return move(r.Path) != r.Path }) {
		return nil, fmt.Errorf("mcptrim has no rules for %s", w.app.Host.Tilde(old))
	}
	for _, rule := range w.rules {
		if rule.Path = move(rule.Path); !slices.ContainsFunc(d.rules, func(r scopes.Rule) bool { return r.Slot() == rule.Slot() && r.Shared == rule.Shared }) {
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
