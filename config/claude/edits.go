package claude

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"mcptrim/config"
	"mcptrim/config/edit"
	"mcptrim/scopes"
)

const keptFromAgents = "its lists would keep the server from every agent"

// serverName is an item of deniedMcpServers.
type serverName struct {
	Name string `json:"serverName"`
}

// Edits answers with deny rules. Those of all files add up, so nothing here switches a tool back on.
func (v *view) Edits(want *config.Want) config.Edits {
	var edits config.Edits
	file, whyNot := v.settingsFor(want)
	if want.Search && file != nil {
		v.switchSearchOn(&edits, file)
	}
	for i := range want.Changes {
		change := &want.Changes[i]
		s := v.server(change.Entry)
		switch {
		case len(change.Preload)+len(change.Defer) > 0:
			v.changeLoading(&edits, want, change)
		case want.Agent != "":
			v.changeAgent(&edits, want, change)
		case change.Stop:
			v.stop(&edits, want, change)
		case change.Gateable && slices.ContainsFunc(change.ExceptFor, func(agent string) bool { return v.hasCopy(agent, s) }):
			// Under --agent, deny rules would hit the agent's copy too.
			edits.Refuse(s.Entry, keptFromAgents)
		case file == nil:
			edits.Refuse(s.Entry, whyNot)
		default:
			v.denyTools(&edits, file.List(want.Scope, "permissions", "deny"), s, change.Off)
			if change.Only && want.Shared {
				edits.Refuse(s.Entry, "its deny lists cannot keep out the tools that the server adds later")
			}
		}
	}
	return edits
}

// denyTools lists tools by wire name. It leaves out a name that would be read as another server's too.
func (v *view) denyTools(edits *config.Edits, list *config.List, s *server, tools []string) {
	others := map[string]string{}
	for _, other := range v.setup.Servers {
		others[v.server(other).serverRule()] = other.Name
	}
	for _, tool := range tools {
		if rule := s.wireName(tool); others[rule] == "" {
			edits.Add(list.Add(rule)...)
		} else {
			edits.Refuse(s.Entry, fmt.Sprintf("the rule %s would switch off the server %s too", rule, others[rule]))
		}
	}
}

func denyServers(file *config.File, names []string) []config.Mark {
	var marks []config.Mark
	for _, name := range names {
		if !slices.ContainsFunc(file.Get(deniedServers).Items(), func(item *edit.Node) bool { return item.Get("serverName").Str() == name }) {
			marks = append(marks, file.Add(edit.Key{deniedServers}, serverName{name}))
		}
	}
	return marks
}

// settingsFor returns the settings file of a want's layer, or why there is none.
func (v *view) settingsFor(want *config.Want) (*config.File, string) {
	var path string
	switch {
	case want.Scope == scopes.Global:
		return v.userSettings(), ""
	case want.Shared:
		path = settingsPath(want.Dir, sharedSettings)
		if v.files.Real(path) == v.files.Real(v.userSettings().Path) {
			return nil, "this folder's settings.json is your own, which holds everywhere; use --personal"
		}
	case want.Scope == scopes.Project:
		path = settingsPath(v.at.Project, localSettings)
	default:
		path = settingsPath(want.Dir, localSettings)
	}
	if !want.Shared && v.files.Committed(v.at, path) {
		return nil, "the repository tracks .claude/" + localSettings + "; untrack it, or use --shared"
	}
	return v.files.Load(path), ""
}

// stop keeps a server and its twins from starting. No agent gets past deniedMcpServers, so a server that one must
// get back is left to the gate, or stopped the way /mcp does it.
func (v *view) stop(edits *config.Edits, want *config.Want, change *config.Change) {
	s := v.server(change.Entry)
	if copies, ok := v.agentCopies(s, change.ExceptFor); ok && change.Gateable {
		edits.Add(copies...)
		edits.Refuse(s.Entry, keptFromAgents)
		return
	}
	names := append([]string{s.Name}, v.twins(s.Entry)...)
	file, whyNot := v.settingsFor(want)
	excepted := slices.ContainsFunc(change.ExceptFor, func(name string) bool { return v.agents[name] != nil })
	switch {
	case want.Scope == scopes.Project && !want.Shared && (file == nil || excepted):
		edits.Add(v.disabled.Add(names...)...)
	case file == nil:
		edits.Refuse(s.Entry, whyNot)
	default:
		edits.Add(denyServers(file, names)...)
		if change.PerCLI && v.mayBeMisspelt(s) && !v.ruleHitsAnother(s) {
			edits.Add(file.List(want.Scope, "permissions", "deny").Add(s.wholeRule())...)
		}
	}
}

// mayBeMisspelt reports whether a name that no file has could have come from a transcript, which writes all
// punctuation alike. deniedMcpServers takes only the real name, while a deny rule takes the transcript's.
func (v *view) mayBeMisspelt(s *server) bool {
	return s.Origin == config.FromAccount && v.listed(s.Name) == nil && strings.ContainsAny(strings.TrimPrefix(s.Name, connectorPrefix), "_ ")
}

// changeAgent edits an agent's own file.
func (v *view) changeAgent(edits *config.Edits, want *config.Want, change *config.Change) {
	a, s := v.agents[want.Agent], v.server(change.Entry)
	if whyNot := v.agentFileFault(a, want); whyNot != "" {
		edits.Refuse(s.Entry, whyNot)
		return
	}
	switch {
	case change.Stop && !v.ruleHitsAnother(s):
		edits.Add(a.deny.Add(s.wholeRule())...)
	case change.Stop:
		v.denyTools(edits, a.deny.List, s, want.Known(s.Entry))
		edits.Refuse(s.Entry, "a rule for the whole server would hit another with a like name")
	case change.Start && v.disabled.Has(s.Name) && !v.blocked(s).Off:
		edits.Add(a.file.List(scopes.Agent, "mcpServers").Add(s.Name)...)
		edits.Note(fmt.Sprintf("Claude Code gives %s to %s as a subagent, but not under --agent %[2]s", s.Name, a.Name))
	case change.Start:
		edits.Refuse(s.Entry, "Claude Code lets no agent have a server that is denied; "+
			"switch it off for the project and not more widely, or define it in the agent's mcpServers")
	default:
		v.denyTools(edits, a.deny.List, s, change.Off)
	}
}

// agentFileFault says why an agent's file cannot take a want's marks, or "".
func (v *view) agentFileFault(a *agent, want *config.Want) string {
	switch {
	case a == nil:
		return fmt.Sprintf("no file defines the agent %s; make one of that name in .claude/agents", want.Agent)
	case a.fromPlugin:
		return fmt.Sprintf("the agent %s is a plugin's; copy %s to .claude/agents", a.Name, filepath.Base(a.File))
	case !want.AgentFile && !slices.ContainsFunc(want.Changes, func(c config.Change) bool { return c.Start }):
		return fmt.Sprintf("the file of the agent %s holds wherever it runs; "+
			"set the rule for that agent everywhere, or give the project its own copy", a.Name)
	}
	return want.AgentFileFault(v.files, v.at, a.Agent)
}

// ruleHitsAnother reports whether wholeRule would cover a second server here.
func (v *view) ruleHitsAnother(s *server) bool {
	return slices.ContainsFunc(v.setup.Servers, func(other *config.Entry) bool {
		return other.Name != s.Name && (v.server(other).stemRule() == s.wholeRule() || v.server(other).prefix == s.prefix)
	})
}
