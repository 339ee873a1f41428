package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"mcptrim/config"
	"mcptrim/internal/text"
	"mcptrim/scopes"
)

// Selection names a whole server, or some of its families and tools.
type Selection struct {
	Server          string
	Families, Tools []string
}

// SelectionOf names one tool, or with "", its family, or with "" for that too, the server.
func SelectionOf(server, family, tool string) Selection {
	switch {
	case tool != "":
		return Selection{Server: server, Tools: []string{tool}}
	case family != "":
		return Selection{Server: server, Families: []string{family}}
	}
	return Selection{Server: server}
}

func (s Selection) whole() bool { return len(s.Families)+len(s.Tools) == 0 }

// Where says how far a rule reaches. With an Agent, the scope Project keeps the agent's rule to this project.
type Where struct {
	Scope scopes.Scope
	Agent string
	CLI   string // "" for every CLI
}

// RuleEdit sets a rule, or with Unset, removes whichever rule is in its slot.
type RuleEdit struct {
	Rule  scopes.Rule
	Unset bool
}

// Same reports whether two edits do the same to the same slot.
func (e RuleEdit) Same(other RuleEdit) bool {
	return e.Unset == other.Unset && e.Rule.State == other.Rule.State && e.Rule.Slot() == other.Rule.Slot()
}

// Rule returns the rule that gives a server a state at a reach. Set its Tool, or its Family and Members, to narrow it.
func (w *Workspace) Rule(state scopes.State, server string, where Where) scopes.Rule {
	rule := scopes.Rule{State: state, Server: server, Scope: where.Scope, Agent: where.Agent, CLI: cmp.Or(where.CLI, w.onlyCLI(server))}
	switch {
	case where.Agent != "":
		if rule.Scope = scopes.Agent; where.Scope == scopes.Project || w.projectsAgent(where) {
			rule.Path = w.Place.Project
		}
	case where.Scope == scopes.Project:
		rule.Path = w.Place.Project
	case where.Scope == scopes.Folder:
		rule.Path = w.Place.Dir
	}
	return rule
}

// projectsAgent reports whether the project defines the agent.
func (w *Workspace) projectsAgent(where Where) bool {
	return slices.ContainsFunc(w.CLIs, func(cli *CLI) bool {
		return (where.CLI == "" || where.CLI == cli.Name) &&
			slices.ContainsFunc(cli.Agents, func(agent config.Agent) bool { return agent.Name == where.Agent && agent.InProject })
	})
}

// Set returns the edits that give a selection a state. It checks every name, and does no I/O.
func (w *Workspace) Set(state scopes.State, selection Selection, where Where) ([]RuleEdit, error) {
	if err := w.checkReach(where); err != nil {
		return nil, err
	}
	servers, err := w.Named(selection.Server)
	if err != nil {
		return nil, err
	}
	cli := w.findCLI(where.CLI)
	if cli != nil && !slices.ContainsFunc(servers, func(s *Server) bool { return s.In(cli) }) && cli.reader.Named(selection.Server) == nil {
		return nil, fmt.Errorf("%s has no server %q here", cli.Title, selection.Server)
	}
	whole := w.Rule(state, selection.Server, where)
	if err := whole.Validate(); err != nil {
		return nil, &UsageError{Message: err.Error()}
	}
	var edits []RuleEdit
	for _, name := range selection.Families {
		rule := whole
		if rule.Family, rule.Members = findFamily(servers, name); rule.Family == "" {
			return nil, missing("family", name, servers)
		}
		edits = append(edits, RuleEdit{Rule: rule})
	}
	var listed map[string]bool
	for _, name := range selection.Tools {
		if listed == nil {
			listed = toolSet(servers)
		}
		// A server that cannot be probed is taken at the user's word.
		if name == "" || !listed[name] && allListed(servers) {
			return nil, missing("tool", name, servers)
		}
		rule := whole
		rule.Tool = name
		edits = append(edits, RuleEdit{Rule: rule})
	}
	if len(edits) == 0 {
		edits = append(edits, RuleEdit{Rule: whole})
	}
	return edits, nil
}

// SetProbing is Set for a command: before it calls a name unknown, it asks the server whether that is new.
// With a CLI, it also takes the name of a server that no file defines.
func (w *Workspace) SetProbing(ctx context.Context, state scopes.State, selection Selection, where Where, progress Progress) ([]RuleEdit, error) {
	servers, err := w.Named(selection.Server)
	if typo, _ := errors.AsType[*UnknownError](err); typo != nil && where.CLI != "" && len(text.Nearest(typo.Name, typo.known)) == 0 {
		if cli := w.findCLI(where.CLI); cli != nil {
			if server := w.addNamed(cli, selection.Server); server != nil {
				w.recall(server)
			}
		}
	}
	edits, err := w.Set(state, selection, where)
	if _, ok := errors.AsType[*UnknownError](err); !ok || len(servers) == 0 {
		return edits, err
	}
	if err := w.Refresh(ctx, servers, progress); err != nil {
		return nil, err
	}
	return w.Set(state, selection, where)
}

func (w *Workspace) checkReach(where Where) error {
	switch {
	case where.Scope == scopes.Agent && where.Agent == "":
		return &UsageError{Message: "the scope agent needs --agent NAME"}
	case where.Scope == scopes.Folder && where.Agent != "":
		return &UsageError{Message: "an agent's rule holds everywhere or in one project, not in one folder"}
	}
	_, err := w.Chosen(where.CLI, where.Agent)
	return err
}

// Unset returns the edits that remove the rules of one aspect, named by any of its states, that a selection has at a
// reach. The server, tool or agent need not exist any more. There are no edits if there is no such rule.
func (w *Workspace) Unset(aspect scopes.State, selection Selection, where Where) ([]RuleEdit, error) {
	whole := w.Rule(aspect, selection.Server, where)
	var edits []RuleEdit
	for _, rule := range w.rules {
		slot := rule.Slot()
		slot.Family, slot.Tool = "", ""
		if rule.Scope == scopes.Agent && rule.Path == w.Place.Project && where.Scope == scopes.Agent {
			slot.Path = whole.Path
		}
		selected := rule.Level() == scopes.ServerLevel && selection.whole() ||
			rule.Tool != "" && slices.Contains(selection.Tools, rule.Tool) ||
			rule.Family != "" && slices.ContainsFunc(selection.Families, func(name string) bool { return sameFamily(name, rule.Family) })
		if selected && slot == whole.Slot() {
			edits = append(edits, RuleEdit{Rule: rule, Unset: true})
		}
	}
	if len(edits) == 0 && len(w.RulesOn(selection.Server)) == 0 {
		if _, err := w.Set(aspect, selection, where); err != nil {
			return nil, err
		}
	}
	return edits, nil
}

// RulesOn returns the rules on a server that reach this folder, for any CLI and agent.
func (w *Workspace) RulesOn(server string) []scopes.Rule {
	return slices.DeleteFunc(w.Rules(), func(rule scopes.Rule) bool { return rule.Server != server })
}

// Rules returns the rules that reach this folder, for any CLI and agent.
func (w *Workspace) Rules() []scopes.Rule {
	return slices.DeleteFunc(slices.Clone(w.rules), func(rule scopes.Rule) bool { return !w.reaches(&rule) })
}

func (w *Workspace) reaches(rule *scopes.Rule) bool {
	return rule.AppliesTo(w.Place.Launch(rule.CLI, rule.Agent))
}

// findFamily returns a family's own name and its sorted members in all the servers, or "".
func findFamily(servers []*Server, name string) (found string, members []string) {
	for _, server := range servers {
		i := slices.IndexFunc(server.Families, func(f Family) bool { return f.Name == name })
		if i < 0 {
			i = slices.IndexFunc(server.Families, func(f Family) bool { return sameFamily(f.Name, name) })
		}
		if i >= 0 {
			found = server.Families[i].Name
			for _, tool := range server.Families[i].Tools {
				members = append(members, server.Tools[tool].Name)
			}
		}
	}
	slices.Sort(members)
	return found, slices.Compact(members)
}

// sameFamily lets merge-requests stand for "merge requests".
func sameFamily(a, b string) bool {
	plain := func(r rune) rune {
		if r == '-' || r == '_' {
			return ' '
		}
		return unicode.ToLower(r)
	}
	return strings.Map(plain, a) == strings.Map(plain, b)
}

// allListed reports whether each of the servers has answered, so that a tool which none of them lists does not exist.
func allListed(servers []*Server) bool {
	return !slices.ContainsFunc(servers, func(s *Server) bool { return s.Status != OK })
}

func toolSet(servers []*Server) map[string]bool {
	names := map[string]bool{}
	for _, server := range servers {
		for i := range server.Tools {
			names[server.Tools[i].Name] = true
		}
	}
	return names
}

// UnsetAll returns the edits that remove every rule on a server that reaches this folder.
func (w *Workspace) UnsetAll(server string) ([]RuleEdit, error) {
	var edits []RuleEdit
	for _, rule := range w.RulesOn(server) {
		edits = append(edits, RuleEdit{Rule: rule, Unset: true})
	}
	if len(edits) > 0 {
		return edits, nil
	}
	_, err := w.Named(server)
	return nil, err
}
