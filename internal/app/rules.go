package app

import (
	"fmt"
	"slices"

	"mcptrim/config"
	"mcptrim/internal/host"
	"mcptrim/scopes"
)

// Sharing says which policy file new rules go in.
type Sharing int

// The choices. Auto shares a rule on a server that the project itself defines, unless the rule is global.
const (
	Auto Sharing = iota
	Personal
	Shared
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

// sharingChooser decides where rules go by default.
type sharingChooser struct {
	w         *Workspace
	byProject map[string]bool
	personal  map[scopes.Launch]*scopes.Resolver
}

func (c *sharingChooser) shares(rule *scopes.Rule) bool {
	w := c.w
	defined, known := c.byProject[rule.Server]
	if !known {
		servers, _ := w.Named(rule.Server)
		defined = slices.ContainsFunc(servers, func(s *Server) bool {
			return slices.ContainsFunc(s.Entries, func(entry Entry) bool {
				return entry.Origin == config.FromProject && entry.At.File != nil && w.files.InProject(w.Place, entry.At.File.Path)
			})
		})
		c.byProject[rule.Server] = defined
	}
	if !defined || w.unshareable(rule) != nil || rule.Agent != "" && !w.projectsAgent(Where{Agent: rule.Agent, CLI: rule.CLI}) {
		return false
	}
	if rule.State != scopes.On {
		// How a whole server is loaded is a key of its entry. All else that is not about sending takes the gate.
		return rule.State.Aspect() == scopes.Sending || rule.State.Aspect() == scopes.Loading && rule.Level() == scopes.ServerLevel
	}
	// A shared rule never turns on what the user turned off, so that takes a personal one.
	launch := w.Place.Launch(rule.CLI, rule.Agent)
	if c.personal == nil {
		c.personal = map[scopes.Launch]*scopes.Resolver{}
	}
	if c.personal[launch] == nil {
		c.personal[launch] = scopes.Resolve(w.policy.Personal.Rules, launch)
	}
	return !slices.ContainsFunc(append([]string{rule.Tool}, rule.Members...), func(tool string) bool {
		return c.personal[launch].Tool(rule.Server, tool).Off() || w.blockedPersonally(rule, tool)
	})
}

// blockedPersonally reports whether a setting that the user wrote, outside the committed files, keeps a tool off.
func (w *Workspace) blockedPersonally(rule *scopes.Rule, tool string) bool {
	servers, _ := w.Named(rule.Server)
	for _, server := range servers {
		for _, entry := range server.Entries {
			verdict := entry.CLI.reader.State(rule.Agent, entry.Entry, tool)
			if verdict.Off && verdict.At.File != nil && !w.resolver(entry.CLI, rule.Agent).Tool(rule.Server, tool).Off() &&
				!w.files.Committed(w.Place, verdict.At.File.Path) {
				return true
			}
		}
	}
	return false
}

// unshareable says why a rule cannot go in the project's committed policy.
func (w *Workspace) unshareable(rule *scopes.Rule) error {
	switch {
	case rule.Scope == scopes.Global:
		return &UsageError{Message: "a global rule is always personal; leave out --shared, or choose another scope"}
	case rule.Path == "":
		return &UsageError{Message: fmt.Sprintf("the agent %s is not the project's own; add --scope project to share a rule for it", rule.Agent)}
	case host.Within(w.Place.Top(), w.app.Host.Home):
		return &UsageError{Message: "the home folder is not a project to share rules in; leave out --shared"}
	}
	return nil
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

// DescribeRule says what a rule does: "gitlab family pipelines off in this project".
func (w *Workspace) DescribeRule(rule *scopes.Rule) string {
	subject, state := ruleWords(rule)
	return fmt.Sprintf("%s %s %s", subject, state, w.DescribeReach(rule))
}

// ruleWords returns what a rule is about and what it makes of that, as they read in a sentence.
func ruleWords(rule *scopes.Rule) (subject, state string) {
	switch {
	case rule.Server == scopes.AnyServer:
		return "tool search", "switched on"
	case rule.State == scopes.Defer:
		return rule.Subject(), "deferred"
	case rule.State == scopes.Preload:
		return rule.Subject(), "loaded up front"
	}
	return rule.Subject(), string(rule.State)
}

// DescribeReach says how far a rule reaches: "in this project", "for the agent reviewer, in Codex".
func (w *Workspace) DescribeReach(rule *scopes.Rule) string {
	project := "in " + w.app.Host.Tilde(rule.Path)
	if rule.Path == w.Place.Project {
		project = "in this project"
	}
	reach := project
	switch {
	case rule.Scope == scopes.Global:
		reach = "everywhere"
	case rule.Scope == scopes.Folder:
		reach = "in and below " + w.app.Host.Tilde(rule.Path)
	case rule.Scope == scopes.Agent && rule.Path == "":
		reach = "for the agent " + rule.Agent
	case rule.Scope == scopes.Agent:
		reach = "for the agent " + rule.Agent + " " + project
	}
	if cli := w.findCLI(rule.CLI); cli != nil {
		reach += ", in " + cli.Title + " only"
	}
	return reach
}
