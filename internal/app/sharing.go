package app

import (
	"fmt"
	"slices"

	"mcptrim/config"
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
	case w.atHome():
		return &UsageError{Message: "the home folder is not a project to share rules in; leave out --shared"}
	}
	return nil
}
