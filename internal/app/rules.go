package app

import (
	"slices"

	"mcptrim/scopes"
)

// edited returns the personal rules and this project's shared ones with edits made.
func (w *Workspace) edited(edits []RuleEdit, sharing Sharing) []scopes.Rule {
	return w.editRules(w.rules, edits, sharing)
}

func (w *Workspace) editRules(before []scopes.Rule, edits []RuleEdit, sharing Sharing) []scopes.Rule {
	rules := append(make([]scopes.Rule, 0, len(before)+len(edits)), before...)
	gone, bySlot := map[int]bool{}, make(map[scopes.Slot][]int, cap(rules))
	for i := range rules {
		bySlot[rules[i].Slot()] = append(bySlot[rules[i].Slot()], i)
	}
	chooser := sharingChooser{w: w, byProject: map[string]bool{}}
	for _, edit := range edits {
		rule, slot := edit.Rule, edit.Rule.Slot()
		held := slices.DeleteFunc(bySlot[slot], func(i int) bool { return gone[i] })
		switch {
		case sharing != Auto:
			rule.Shared = sharing == Shared
		case len(held) > 0:
			rule.Shared = !slices.ContainsFunc(held, func(i int) bool { return !rules[i].Shared })
		default:
			rule.Shared = chooser.shares(&rule)
		}
		for _, i := range held {
			// A personal rule stands beside the team's, and never removes it.
			gone[i] = rules[i].Shared == rule.Shared || sharing == Auto && edit.Unset || rule.Shared && !edit.Unset
		}
		if rule.Family != "" {
			yieldMembers(rules, rule)
		}
		if bySlot[slot] = held; !edit.Unset {
			bySlot[slot], rules = append(held, len(rules)), append(rules, rule)
		}
	}
	kept := rules[:0]
	for i, rule := range rules {
		if !gone[i] && (i >= len(before) || rule.Family == "" || len(rule.Members) > 0 || len(before[i].Members) == 0) {
			kept = append(kept, rule)
		}
	}
	return kept
}

// yieldMembers takes a family's tools out of other family rules at the same reach, which recorded them before a regrouping.
func yieldMembers(rules []scopes.Rule, family scopes.Rule) {
	for i := range rules {
		other := rules[i]
		if other.Family == "" || other.Family == family.Family || other.Shared != family.Shared {
			continue
		}
		if other.Family = family.Family; other.Slot() == family.Slot() {
			rules[i].Members = slices.DeleteFunc(slices.Clone(other.Members), func(tool string) bool { return slices.Contains(family.Members, tool) })
		}
	}
}

// withNewMembers takes into each family rule that reaches this folder the tools that have joined its family.
func (w *Workspace) withNewMembers(rules []scopes.Rule) []scopes.Rule {
	// offIn names the family rule that keeps a tool off. Being regrouped into a family that is on must not end that.
	offIn := map[[2]string]string{}
	for _, rule := range rules {
		for _, tool := range rule.Members {
			if rule.State == scopes.Off {
				offIn[[2]string{rule.Server, tool}] = rule.Family
			}
		}
	}
	for i := range rules {
		rule := &rules[i]
		if rule.Family == "" || !w.reaches(rule) {
			continue
		}
		servers, _ := w.Named(rule.Server)
		_, members := findFamily(servers, rule.Family)
		recorded := map[string]bool{}
		for _, tool := range rule.Members {
			recorded[tool] = true
		}
		members = slices.DeleteFunc(members, func(tool string) bool {
			family, off := offIn[[2]string{rule.Server, tool}]
			// Nor may a repository's grouping widen what the user has switched on.
			placed := !rule.Shared && slices.ContainsFunc(servers, func(s *Server) bool { return s.placed[tool] })
			return recorded[tool] || rule.State == scopes.On && (off && family != rule.Family || placed)
		})
		if len(members) > 0 {
			rule.Members = slices.Sorted(slices.Values(append(members, rule.Members...)))
		}
	}
	return rules
}

// withoutIdleStandIns drops each rule that stood in for a setting of the user's own, once no rule makes an exception to it.
func withoutIdleStandIns(rules []scopes.Rule) []scopes.Rule {
	return slices.DeleteFunc(slices.Clone(rules), func(standIn scopes.Rule) bool {
		return standIn.Adopted && !slices.ContainsFunc(rules, func(r scopes.Rule) bool {
			return !r.Adopted && r.Server == standIn.Server && r.State.Aspect() == standIn.State.Aspect() && r.State != standIn.State &&
				(standIn.Tool == "" || r.Level() == scopes.ServerLevel || r.Tool == standIn.Tool || slices.Contains(r.Members, standIn.Tool))
		})
	})
}
