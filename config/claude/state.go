package claude

import (
	"slices"
	"strings"

	"mcptrim/config"
	"mcptrim/config/edit"
	"mcptrim/scopes"
)

const (
	deniedServers  = "deniedMcpServers"
	allowedServers = "allowedMcpServers"
)

// rules is a list of tool rules: whole wire names, mcp__SERVER, mcp__SERVER__* and mcp__*.
type rules struct {
	*config.List
	// globs are the other rules with a star, which only permissions.deny understands.
	globs []string
	empty bool
}

func newRules(list *config.List, withGlobs bool) rules {
	names := list.Names()
	r := rules{List: list, empty: len(names) == 0}
	for _, name := range names {
		if withGlobs && strings.Contains(name, "*") && !strings.Contains(name, "(") {
			r.globs = append(r.globs, name)
		}
	}
	return r
}

// serverRule is the rule that names the server. With a double underscore in the name, it reads as a tool's rule too.
func (s *server) serverRule() string { return strings.TrimSuffix(s.prefix, separator) }

// stemRule is serverRule cut at the first double underscore. In a deny list, mcp__s covers a server named s__z too.
func (s *server) stemRule() string {
	return s.prefix[:len(toolPrefix)+strings.Index(s.prefix[len(toolPrefix):], separator)]
}

// wholeRule is the rule for all of the server's tools that can mean nothing else to an agent.
func (s *server) wholeRule() string {
	if s.stemRule() == s.serverRule() {
		return s.serverRule()
	}
	return s.prefix + "*"
}

// covers returns, as a deny list's verdict, the rule that covers a tool. The tool "" is covered only with all others.
func (r rules) covers(s *server, tool string) config.Verdict {
	if r.empty {
		return config.Verdict{}
	}
	if verdict := r.DeniesByPattern(toolPrefix + "*"); verdict.Off {
		return verdict
	}
	for _, rule := range [...]string{s.serverRule(), s.prefix + "*"} {
		if r.Has(rule) {
			return r.Denies(rule)
		}
	}
	for _, rule := range [...]string{s.stemRule(), s.stemRule() + separator + "*"} {
		if r.Has(rule) {
			return r.DeniesByPattern(rule)
		}
	}
	name := s.wireName(tool)
	for _, glob := range r.globs {
		// A glob that fits the bare prefix and ends in a star fits every tool.
		if (tool != "" || strings.HasSuffix(glob, "*")) && config.Match(glob, name, false) {
			return r.DeniesByPattern(glob)
		}
	}
	if tool == "" {
		return config.Verdict{}
	}
	return r.Denies(name)
}

// liftable keeps an administrator's block from being offered for removal.
func (l *layer) liftable(verdict config.Verdict) config.Verdict {
	if l.owner == byAdministrator {
		verdict.Lift = nil
	}
	return verdict
}

// State says whether a tool reaches an agent. An agent can run as the main one or as a subagent, and a tool is off
// only if it is sent to neither.
func (v *view) State(agentName string, entry *config.Entry, tool string) config.Verdict {
	s, a := v.server(entry), v.agents[agentName]
	if entry.Agent != "" && entry.Agent != agentName {
		return config.Verdict{Off: true, Why: "only the agent " + entry.Agent + " has it", At: entry.At, Scope: scopes.Agent}
	}
	if verdict := v.blocked(s); verdict.Off {
		return verdict
	}
	if a != nil {
		if verdict := a.deny.covers(s, tool); verdict.Off {
			return verdict
		}
		if a.own[entry.Name] {
			return config.Verdict{Why: "listed in the agent's mcpServers", At: a.file.At("mcpServers"), Scope: scopes.Agent}
		}
	}
	if verdict := v.disabled.Denies(entry.Name); verdict.Off {
		return verdict
	}
	for _, l := range v.layers {
		if verdict := l.deny.covers(s, tool); verdict.Off {
			return l.liftable(verdict)
		}
	}
	if a != nil && a.restricted() {
		return a.omits(s, tool)
	}
	return config.Verdict{}
}

// omits reads an agent's allow list, in which a server's rule covers no other server.
func (a *agent) omits(s *server, tool string) config.Verdict {
	rule := s.wireName(tool)
	if tool == "" || tool == config.LaterTool {
		rule = s.wholeRule()
	}
	if slices.ContainsFunc([]string{rule, s.wholeRule(), s.prefix + "*", toolPrefix + "*"}, a.allow.Has) {
		return config.Verdict{}
	}
	if tool == "" && slices.ContainsFunc(a.allow.Names(), func(name string) bool { return strings.HasPrefix(name, s.prefix) }) {
		return config.Verdict{}
	}
	verdict := a.allow.Omits(rule)
	if a.fromPlugin || tool == config.LaterTool {
		verdict.Lift = nil
	}
	return verdict
}

// stopped says whether Claude Code leaves a server unstarted.
func (v *view) stopped(s *server) config.Verdict {
	if verdict := v.blocked(s); verdict.Off {
		return verdict
	}
	return v.disabled.Denies(s.Name)
}

// blocked says whether a server is off in a way that no agent gets past.
func (v *view) blocked(s *server) config.Verdict {
	if s.blocked == nil {
		s.blocked = new(v.findBlock(s))
	}
	return *s.blocked
}

func (v *view) findBlock(s *server) config.Verdict {
	for _, l := range v.layers {
		for _, item := range l.file.Get(deniedServers).Items() {
			if !s.matches(item) {
				continue
			}
			verdict := config.Verdict{Off: true, Why: "listed in " + deniedServers, Scope: l.scope,
				At: config.Ref{File: l.file, Key: edit.Key{deniedServers}, Node: item}}
			// A command or an address can cover other servers, and may hold a secret that the ledger must not keep.
			if item.Get("serverName").Exists() {
				verdict.Lift = []config.Mark{l.file.Drop(verdict.At.Key, item.Value())}
			}
			return l.liftable(verdict)
		}
	}
	if at, from := v.setting(allowedServers); from != nil && !s.allowedBy(v.serverItems(allowedServers)) {
		return config.Verdict{Off: true, Why: "not in " + allowedServers, At: at, Scope: from.scope}
	}
	if strings.HasPrefix(s.Name, connectorPrefix) && s.Origin == config.FromAccount {
		if at, from := v.setting("disableClaudeAiConnectors"); at.Node.IsTrue() {
			return config.Verdict{Off: true, Why: "disableClaudeAiConnectors is set", At: at, Scope: from.scope}
		}
	}
	if s.Origin == config.FromProject && s.Gate == nil {
		return v.rejection(s.Name)
	}
	return config.Verdict{}
}

// serverItems joins one of the lists of servers across all settings.
func (v *view) serverItems(key string) []*edit.Node {
	var items []*edit.Node
	for _, l := range v.layers {
		items = append(items, l.file.Get(key).Items()...)
	}
	return items
}

// matches reports whether an item of deniedMcpServers or allowedMcpServers means this server.
func (s *server) matches(item *edit.Node) bool {
	switch name, command, url := item.Get("serverName"), item.Get("serverCommand"), item.Get("serverUrl"); {
	case name.Exists():
		return name.Str() == s.Name
	case command.Exists():
		line := append([]string{s.Target.Command}, s.Target.Args...)
		if s.Gate != nil {
			line = append(s.Gate.Words(), line...)
		}
		return s.IsLocal() && slices.Equal(command.Strings(), line)
	default:
		return s.Target.URL != "" && config.Match(url.Str(), s.Target.URL, false)
	}
}

// allowedBy reads allowedMcpServers. Once it holds a command or an address, a name no longer admits that kind of server.
func (s *server) allowedBy(items []*edit.Node) bool {
	kind := "serverUrl"
	if s.IsLocal() {
		kind = "serverCommand"
	}
	strict := hasKind(items, kind)
	return slices.ContainsFunc(items, func(item *edit.Node) bool { return s.matches(item) && (!strict || item.Get(kind).Exists()) })
}

func hasKind(items []*edit.Node, kind string) bool {
	return slices.ContainsFunc(items, func(item *edit.Node) bool { return item.Get(kind).Exists() })
}
