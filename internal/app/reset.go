package app

import (
	"fmt"
	"slices"

	"mcptrim/config"
	"mcptrim/config/commit"
	"mcptrim/config/plan"
	"mcptrim/config/policy"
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
	owned, err := w.storedLedger()
	if err != nil {
		return nil, err
	}
	files, _ := w.policy.FilesAt(w.Place)
	for _, dir := range owned.Places {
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
