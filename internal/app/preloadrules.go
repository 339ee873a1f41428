package app

import (
	"slices"

	"mcptrim/scopes"
)

// LoadingScope is where a rule on a server's loading goes by default: the scope that defines it in the CLI, or in
// any, since the CLIs' switches are keys of its entry. For scopes.AnyServer that is the global one.
func (w *Workspace) LoadingScope(server, cli string) scopes.Scope {
	servers, _ := w.Named(server)
	scope := scopes.Global
	for _, s := range servers {
		for _, entry := range s.Entries {
			if cli != "" && entry.CLI.Name != cli {
				continue
			} else if entry.reachesOtherProjects() {
				return scopes.Global
			}
			scope = scopes.Project
		}
	}
	return scope
}

// SetLoading returns the edits that load a selection up front or on demand. Finer rules at that reach that say the
// opposite go. The server scopes.AnyServer, with scopes.Defer, switches tool search on.
func (w *Workspace) SetLoading(state scopes.State, selection Selection, where Where) ([]RuleEdit, error) {
	if selection.Server == scopes.AnyServer && state == scopes.Defer {
		rule := w.Rule(state, selection.Server, where)
		if err := rule.Validate(); err != nil {
			return nil, &UsageError{Message: err.Error()}
		}
		return []RuleEdit{{Rule: rule}}, w.checkReach(where)
	}
	edits, err := w.Set(state, selection, where)
	if err != nil {
		return nil, err
	}
	return append(w.opposing(nil, edits), edits...), nil
}

// UnsetLoading returns the edits that remove the rules on how a selection is loaded, at any scope that reaches this
// folder; for a whole server, those of its families and tools too, and for no server, all. With a CLI, only the rules
// for that one go.
func (w *Workspace) UnsetLoading(selection Selection, cli string) []RuleEdit {
	var edits []RuleEdit
	for _, rule := range w.LoadingRules() {
		selected := selection.whole() || slices.Contains(selection.Tools, rule.Tool) ||
			slices.ContainsFunc(selection.Families, func(name string) bool { return sameFamily(name, rule.Family) })
		if (selection.Server == "" || rule.Server == selection.Server) && selected && (cli == "" || rule.CLI == cli) {
			edits = append(edits, RuleEdit{Rule: rule, Unset: true})
		}
	}
	return edits
}

// LoadingRules returns the user's and the project's rules on loading that reach this folder.
func (w *Workspace) LoadingRules() []scopes.Rule {
	return slices.DeleteFunc(w.Rules(), func(r scopes.Rule) bool { return r.State.Aspect() != scopes.Loading || r.Adopted })
}

// SwitchLoading returns the edits that defer a selection in one CLI if any of it is up front there, and else preload it.
// What is up front only for want of tool search gets that switched on. The last edit is the selection's own rule.
func (w *Workspace) SwitchLoading(shown *Loading, selection Selection) ([]RuleEdit, error) {
	state, ownCause := scopes.Preload, false
	for _, server := range shown.Servers {
		for _, tool := range server.Tools {
			selected := selection.whole() || slices.Contains(selection.Tools, tool.Name) || slices.Contains(selection.Families, tool.Family)
			if server.Name == selection.Server && selected && tool.UpFront {
				state, ownCause = scopes.Defer, ownCause || shown.Search == nil || tool.Cause != *shown.Search
			}
		}
	}
	if selection.Server == scopes.AnyServer || state == scopes.Defer && !ownCause {
		state, selection = scopes.Defer, Selection{Server: scopes.AnyServer}
	}
	return w.SetLoading(state, selection, Where{Scope: w.LoadingScope(selection.Server, shown.CLI), CLI: shown.CLI})
}
