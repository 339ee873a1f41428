package app

import (
	"fmt"
	"path/filepath"
	"slices"

	"mcptrim/internal/text"
	"mcptrim/scopes"
)

// Drift names, each with its fix, the ways in which the files and the servers have come apart from the policy.
func (w *Workspace) Drift(sheets []*Sheet) []string {
	var found []string
	for _, sheet := range sheets {
		found = append(found, w.unheld(sheet)...)
	}
	found = slices.Concat(found, w.staleRules(), w.movedProjects())
	seen := map[string]bool{}
	return slices.DeleteFunc(found, func(line string) bool { repeated := seen[line]; seen[line] = true; return repeated })
}

func (w *Workspace) unheld(sheet *Sheet) []string {
	var found, names []string
	for i, state := range sheet.Servers {
		server := w.Servers[i]
		if state.Entry == nil {
			continue
		}
		if err := sheet.CLI.reader.GateFault(state.Entry); err != nil {
			found = append(found, fmt.Sprintf("%s cannot start %s: %v.", sheet.CLI.Title, server.Name, err))
		}
		if state.Unheld {
			names = append(names, server.Name)
			continue
		}
		for j, tool := range state.Tools {
			if tool.Unheld {
				names = append(names, server.Name+" "+server.Tools[j].Name)
			}
		}
	}
	if len(names) > 0 {
		found = append(found, fmt.Sprintf("%s still sends %s, against the rules; `mcptrim apply` mends that or says why it cannot.",
			sheet.CLI.Title, text.Some(names, 3)))
	}
	return found
}

// staleRules names the rules that no longer fit what the servers list. They are kept, since a tool may come back.
func (w *Workspace) staleRules() []string {
	var found []string
	gone, listed := map[string][]string{}, map[string]map[string]bool{}
	grown := w.withNewMembers(slices.Clone(w.rules))
	for i, rule := range w.rules {
		if rule.State != scopes.Off || !w.reaches(&rule) {
			continue
		}
		servers, _ := w.Named(rule.Server)
		if len(servers) == 0 && rule.Scope != scopes.Global && !rule.Shared && len(w.Problems) == 0 {
			found = append(found, fmt.Sprintf("No CLI has the server %s here any more; `mcptrim unset %s --all` drops its rules.",
				rule.Server, text.Shell(rule.Server)))
		}
		if len(servers) == 0 || !allListed(servers) {
			continue
		}
		if listed[rule.Server] == nil {
			listed[rule.Server] = toolSet(servers)
		}
		if rule.Tool != "" && !listed[rule.Server][rule.Tool] {
			gone[rule.Server] = append(gone[rule.Server], rule.Tool)
		}
		if added := len(grown[i].Members) - len(rule.Members); added > 0 {
			found = append(found, fmt.Sprintf("%s has gained %s, still on; `mcptrim apply` takes that in.",
				rule.Subject(), text.Plural(added, "tool")))
		}
	}
	for _, server := range w.Servers {
		if tools := gone[server.Name]; len(tools) > 0 {
			found = append(found, fmt.Sprintf("%s no longer lists %s, which a rule switches off. Under a new name it is on: "+
				"switch that off, and `mcptrim unset` the old one.",
				server.Name, text.Some(tools, 3)))
		}
	}
	return found
}

// movedProjects names the folders that have rules, are gone, and could be this project under an earlier path.
func (w *Workspace) movedProjects() []string {
	var gone []string
	for _, rule := range w.policy.Personal.Rules {
		if rule.Scope == scopes.Project && rule.Path == w.Place.Project {
			return nil
		} else if rule.Scope == scopes.Project && !slices.Contains(gone, rule.Path) && !w.files.Exists(rule.Path) {
			gone = append(gone, rule.Path)
		}
	}
	var found []string
	for _, dir := range gone {
		if filepath.Base(dir) == filepath.Base(w.Place.Project) || filepath.Dir(dir) == filepath.Dir(w.Place.Project) {
			old := w.app.Host.Tilde(dir)
			found = append(found, fmt.Sprintf("%s has rules and is gone. If it moved here, `mcptrim apply --moved %s` brings them along.",
				old, text.Shell(old)))
		}
	}
	return found
}

// Changeable returns the servers whose rules depend on which tools they list now: those with a family rule, an allow
// list or an agent's rule.
func (w *Workspace) Changeable() []*Server {
	return slices.DeleteFunc(slices.Clone(w.Servers), func(s *Server) bool {
		return !slices.ContainsFunc(w.RulesOn(s.Name), func(r scopes.Rule) bool { return r.Family != "" || r.State == scopes.On || r.Agent != "" })
	})
}
