package app

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	"mcptrim/config"
	"mcptrim/config/commit"
	"mcptrim/config/ledger"
	"mcptrim/config/plan"
	"mcptrim/config/policy"
	"mcptrim/internal/journal"
	"mcptrim/scopes"
)

// rulesOf picks those of the rules that belong in the personal file, or in the shared one.
func rulesOf(rules []scopes.Rule, shared bool) []scopes.Rule {
	return slices.DeleteFunc(slices.Clone(rules), func(r scopes.Rule) bool { return r.Shared != shared })
}

// putRules lays over a snapshot the policy files that hold the given rules. The personal one exists even if it is
// blank, since a gate needs it.
func (w *Workspace) putRules(files *config.Files, rules []scopes.Rule) error {
	current, err := policy.Load(files, w.policy.Personal.Source.Path)
	if err != nil {
		return err
	}
	both, err := current.FilesAt(w.Place)
	if err != nil {
		return err
	}
	for i, file := range both {
		shared := i > 0
		own := rulesOf(rules, shared)
		if removed, added := ruleDelta(file.Rules, own); shared && len(removed)+len(added) == 0 {
			continue
		}
		if shared && !plan.StaysInProject(files, w.Place, file.Source.Path) {
			return errors.New(leavesProject(file.Source.Path) + "; use --personal")
		}
		doc, err := file.WithRules(w.app.Host, own)
		if err != nil {
			return fmt.Errorf("edit %s: %w", file.Source.Path, err)
		}
		files.Put(file.Source.Path, doc)
	}
	return nil
}

// ruleDelta returns the rules that only one of two lists has.
func ruleDelta(before, after []scopes.Rule) (removed, added []scopes.Rule) {
	only := func(these, others []scopes.Rule) []scopes.Rule {
		bySlot := map[scopes.Slot][]scopes.Rule{}
		for _, rule := range others {
			bySlot[rule.Slot()] = append(bySlot[rule.Slot()], rule)
		}
		return slices.DeleteFunc(slices.Clone(these), func(rule scopes.Rule) bool {
			return slices.ContainsFunc(bySlot[rule.Slot()], func(other scopes.Rule) bool { return reflect.DeepEqual(rule, other) })
		})
	}
	return only(before, after), only(after, before)
}

// addPolicyEdits puts the policy files first in a plan, so that a gate never runs ahead of its rules.
// A file that mcptrim could have made goes once it says nothing.
func (w *Workspace) addPolicyEdits(p *Plan, rules []scopes.Rule, result *plan.Result) error {
	both, err := w.policy.FilesAt(w.Place)
	if err != nil {
		return err
	}
	for i, file := range both {
		shared := i > 0
		removed, added := ruleDelta(file.Rules, rulesOf(rules, shared))
		doc := result.Files.Load(file.Source.Path).Doc
		if doc != nil && policy.IsBlank(doc) && (shared || !hasGates(result.Ledger)) {
			emptied := file.Stored() && (!policy.IsBlank(file.Source.Doc) || !shared && hasGates(p.ledger))
			if !emptied {
				doc = file.Source.Doc
			} else if !w.isLink(file.Source) {
				doc = nil
			}
			result.Files.Put(file.Source.Path, doc)
		}
		p.addText(changeTo(file.Source, doc), removed, added)
		p.Rules = append(p.Rules, w.describeDelta(removed, added)...)
	}
	return nil
}

// addText adds the change to a file that holds no server, and so can be journalled whole.
func (p *Plan) addText(change commit.Change, removed, added []scopes.Rule) {
	if change.Changes() {
		p.edits = append(p.edits, plan.Edit{Change: change})
		text := journal.Text{Path: change.Path, Before: change.Before, After: ledger.Digest(change.After), Removed: removed, Added: added}
		p.entry.Texts = append(p.entry.Texts, text)
	}
}

// hasGates reports whether the ledger has an entry that goes through the gate, in place or as a copy.
func hasGates(owned *ledger.Ledger) bool {
	return hasMark(owned, func(m ledger.Mark) bool { return m.Kind == config.GateMark || m.Private })
}

func hasMark(owned *ledger.Ledger, fits func(ledger.Mark) bool) bool {
	for _, record := range owned.Files {
		if slices.ContainsFunc(record.Marks, fits) {
			return true
		}
	}
	return false
}
