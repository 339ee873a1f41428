package app

import (
	"cmp"
	"maps"
	"slices"

	"mcptrim/scopes"
)

// Stage returns pending edits with more added. An edit replaces an earlier one in its slot, and one that would change
// nothing is left out, so that switching twice leaves nothing pending.
func (w *Workspace) Stage(pending []RuleEdit, edits ...RuleEdit) []RuleEdit {
	held, replaced, servers := map[scopes.Slot]*scopes.Rule{}, make(map[scopes.Slot]bool, len(edits)), map[string]bool{}
	for i := range edits {
		servers[edits[i].Rule.Server] = true
	}
	for i := range w.rules {
		if servers[w.rules[i].Server] {
			held[w.rules[i].Slot()] = &w.rules[i]
		}
	}
	added := make([]RuleEdit, 0, len(edits))
	for _, edit := range slices.Backward(edits) {
		slot := edit.Rule.Slot()
		rule := held[slot]
		idle := edit.Unset && rule == nil ||
			!edit.Unset && rule != nil && rule.State == edit.Rule.State && slices.Equal(rule.Members, edit.Rule.Members)
		if !idle && !replaced[slot] {
			added = append(added, edit)
		}
		replaced[slot] = true
	}
	slices.Reverse(added)
	kept := append(make([]RuleEdit, 0, len(pending)+len(added)), pending...)
	return append(slices.DeleteFunc(kept, func(edit RuleEdit) bool { return servers[edit.Rule.Server] && replaced[edit.Rule.Slot()] }), added...)
}

// Unstage returns pending edits without some.
func Unstage(pending, edits []RuleEdit) []RuleEdit {
	return slices.DeleteFunc(slices.Clone(pending), func(edit RuleEdit) bool { return slices.ContainsFunc(edits, edit.Same) })
}

// Staged reports whether all that some edits would change is pending.
func (w *Workspace) Staged(pending, edits []RuleEdit) bool {
	needed := w.Stage(nil, edits...)
	return len(needed) > 0 && len(pending)-len(Unstage(pending, needed)) == len(needed)
}

// Switch returns pending edits with a selection switched on or off as a CLI shows it, by the fewest rules: where removing
// the rule at that reach is enough, it does that. Finer rules at that reach that say the opposite go too.
func (w *Workspace) Switch(pending []RuleEdit, on bool, selection Selection, where Where, shown *CLI) ([]RuleEdit, error) {
	state := scopes.Off
	if on {
		state = scopes.On
	}
	edits, err := w.Set(state, selection, where)
	if err != nil {
		return pending, err
	}
	removals := w.opposing(pending, edits)
	for _, edit := range edits {
		removals = append(removals, RuleEdit{Rule: edit.Rule, Unset: true})
	}
	cleared := w.Stage(pending, removals...)

	// differs has the tools, "" being any or all of them, that removing rules does not put right.
	differs := map[string]bool{}
	rules := w.forecast(selection.Server, cleared).resolver(w.Place.Launch(shown.Name, where.Agent))
	servers, _ := w.Named(selection.Server)
	for _, server := range servers {
		now := w.stored(shown, where.Agent, server).state(server, rules)
		if now.Entry == nil && len(servers) > 1 {
			continue
		}
		differs[""] = differs[""] || now.Entry == nil || now.On != on || on && rules.Tool(server.Name, "").Off()
		for i, tool := range now.Tools {
			differs[server.Tools[i].Name] = now.Entry == nil || tool.On != on
		}
	}
	return w.Stage(cleared, slices.DeleteFunc(edits, func(edit RuleEdit) bool {
		if edit.Rule.Family == "" {
			return !differs[edit.Rule.Tool]
		}
		return !slices.ContainsFunc(edit.Rule.Members, func(tool string) bool { return differs[tool] })
	})...), nil
}

// SwitchAll is Switch for selections of several servers.
func (w *Workspace) SwitchAll(pending []RuleEdit, on bool, selections []Selection, where Where, shown *CLI) ([]RuleEdit, error) {
	byServer := map[string][]RuleEdit{}
	for _, selection := range selections {
		byServer[selection.Server] = nil
	}
	others := slices.DeleteFunc(slices.Clone(pending), func(edit RuleEdit) bool {
		own, selected := byServer[edit.Rule.Server]
		if selected {
			byServer[edit.Rule.Server] = append(own, edit)
		}
		return selected
	})
	for _, selection := range selections {
		switched, err := w.Switch(byServer[selection.Server], on, selection, where, shown)
		if err != nil {
			return pending, err
		}
		byServer[selection.Server] = switched
	}
	parts := [][]RuleEdit{others}
	for _, server := range slices.Sorted(maps.Keys(byServer)) {
		parts = append(parts, byServer[server])
	}
	return slices.Concat(parts...), nil
}

// opposing returns edits that remove the finer rules which, at the same reach, would keep part of a selection as it is.
func (w *Workspace) opposing(pending, edits []RuleEdit) []RuleEdit {
	coarse := edits[0].Rule
	members := map[string]bool{}
	for _, edit := range edits {
		for _, tool := range edit.Rule.Members {
			members[tool] = true
		}
	}
	var removals []RuleEdit
	for _, rule := range w.forecast(coarse.Server, pending).rules {
		slot := rule.Slot()
		slot.Family, slot.Tool = coarse.Family, coarse.Tool
		if slot == coarse.Slot() && rule.State != coarse.State && (coarse.Level() == scopes.ServerLevel || members[rule.Tool]) {
			removals = append(removals, RuleEdit{Rule: rule, Unset: true})
		}
	}
	return removals
}

// Only returns pending edits that leave a selection as the only part of its server that is on, also when the server adds tools.
// A whole server is left as the only one that is on.
func (w *Workspace) Only(pending []RuleEdit, selection Selection, where Where) ([]RuleEdit, error) {
	kept, err := w.Set(scopes.On, selection, where)
	if err != nil {
		return pending, err
	}
	if kept[0].Rule.Level() == scopes.ServerLevel {
		return w.Stage(pending, append(w.othersOff(pending, selection.Server, where), kept...)...), nil
	}
	rest := []RuleEdit{{Rule: w.Rule(scopes.Off, selection.Server, where)}}
	return w.Stage(pending, slices.Concat(w.opposing(pending, rest), w.opposing(pending, kept), rest, kept)...), nil
}

func (w *Workspace) othersOff(pending []RuleEdit, name string, where Where) []RuleEdit {
	var edits []RuleEdit
	cli := w.findCLI(where.CLI)
	for _, server := range w.Servers {
		if server.Name != name && (cli == nil || server.In(cli)) {
			off := []RuleEdit{{Rule: w.Rule(scopes.Off, server.Name, where)}}
			edits = slices.Concat(edits, w.opposing(pending, off), off)
		}
	}
	return edits
}

// OnlyAgent returns pending edits that give a selection to one agent, and keep it from all others as far as that agent reaches.
func (w *Workspace) OnlyAgent(pending []RuleEdit, selection Selection, where Where) ([]RuleEdit, error) {
	if where.Agent == "" {
		return pending, &UsageError{Message: "name the agent with --agent"}
	}
	kept, err := w.Set(scopes.On, selection, where)
	if err != nil {
		return pending, err
	}
	others := Where{Scope: scopes.Project, CLI: where.CLI}
	if kept[0].Rule.Path == "" {
		others.Scope = scopes.Global
	}
	rest, err := w.Set(scopes.Off, selection, others)
	if err != nil {
		return pending, err
	}
	return w.Stage(pending, slices.Concat(w.opposing(pending, rest), rest, kept)...), nil
}

// Clear returns pending edits that leave a part, and all within it, without an off or an on of its own at a reach.
func (w *Workspace) Clear(pending []RuleEdit, p Part, where Where) []RuleEdit {
	server, tools := w.Servers[p.Server], map[string]bool{}
	for _, i := range p.Tools {
		tools[server.Tools[i].Name] = true
	}
	var removals []RuleEdit
	for _, rule := range w.forecast(server.Name, pending).rules {
		within := p.Level() == scopes.ServerLevel || tools[rule.Tool] || p.Tool == "" && rule.Family == p.Family
		if within && rule.State.Aspect() == scopes.Sending && w.SetHere(&rule, where) && cmp.Or(where.CLI, rule.CLI) == rule.CLI {
			removals = append(removals, RuleEdit{Rule: rule, Unset: true})
		}
	}
	return w.Stage(pending, removals...)
}
