package claude

import (
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"mcptrim/config"
	"mcptrim/config/edit"
	"mcptrim/internal/host"
)

// Gate puts the gate into the state file: before the user's own entry, or in a local copy that wins over .mcp.json.
func (v *view) Gate(entry *config.Entry, words config.GateWords) ([]config.Mark, string) {
	if whyNot := v.gateFault(v.server(entry)); whyNot != "" {
		return nil, whyNot
	}
	if slices.ContainsFunc(words.Words(), func(word string) bool { return strings.Contains(word, "${") }) {
		return nil, "Claude Code would read ${ in the gate's arguments as a variable"
	}
	// A changed command line no longer hides a plugin's twin.
	twins := v.twins(entry)
	switch entry.Origin {
	case config.FromUser:
		return append(denyServers(v.userSettings(), twins), entry.At.Gated(words)), ""
	case config.FromLocal:
		return append(v.disabled.Add(twins...), entry.At.Gated(words)), ""
	}
	original := v.server(entry).original
	if words.OwnsLoading {
		// Either value would beat what the gate says of a tool.
		if doc, err := original.File.Doc.Delete(original.Key, "alwaysLoad"); err == nil {
			original.Node = doc.Get(original.Key...)
		}
	}
	shadow, err := v.state.GatedCopy(v.project.Child("mcpServers", entry.Name), original.Node, words)
	if err != nil {
		return nil, err.Error()
	}
	return append(v.disabled.Add(twins...), shadow), ""
}

// gateFault says why a server cannot go through the gate, or "".
func (v *view) gateFault(s *server) string {
	byCommand := func(item *edit.Node) bool { return item.Get("serverCommand").Exists() && s.matches(item) }
	switch {
	case !s.IsLocal():
		return "it is not a local server"
	case s.Origin == config.FromPlugin:
		return "a plugin defines it; copy its entry to your own servers"
	case s.Origin == config.FromAgent:
		return "an agent's file defines it"
	case s.Origin == config.FromSystem:
		return "an administrator defines it"
	case hasKind(v.serverItems(allowedServers), "serverCommand") || slices.ContainsFunc(v.serverItems(deniedServers), byCommand):
		return "Claude Code's settings admit or deny it by its command line, which the gate would change"
	case s.Origin != config.FromProject:
		return ""
	case !host.Within(filepath.Dir(s.original.File.Path), v.at.Top()):
		return "a sub-folder's .mcp.json defines it, and a gated copy would run in the whole project"
	case v.rejection(s.Name).Off:
		return "it is listed in disabledMcpjsonServers, which a gated copy would get past"
	case !v.sameInEveryCheckout(s):
		return "the worktrees' .mcp.json files differ on it, and one gated copy would run in them all"
	}
	return ""
}

// sameInEveryCheckout reports whether a server from the top's .mcp.json starts the same thing in each worktree.
func (v *view) sameInEveryCheckout(s *server) bool {
	if filepath.Dir(s.original.File.Path) != v.at.Top() {
		return true
	}
	return !slices.ContainsFunc(v.at.Checkouts(), func(top string) bool {
		other := v.files.Load(filepath.Join(top, ".mcp.json")).Get(s.original.Key...)
		return !reflect.DeepEqual(config.ReadTarget(other), config.ReadTarget(s.original.Node))
	})
}

// agentCopies returns the marks that give agents their own copy of a user's entry, which wins over the configured one
// both in a subagent and under --agent. A copy holds the entry's secrets, so it goes only into the user's own agents,
// outside any repository. If one of the agents cannot take it, none does.
func (v *view) agentCopies(s *server, names []string) (marks []config.Mark, ok bool) {
	if s.Origin != config.FromUser {
		return nil, false
	}
	item := edit.Value{JSON: "{" + edit.Of(s.Name).JSON + ":" + s.At.Node.Value().JSON + "}"}
	for _, name := range names {
		a := v.agents[name]
		if a == nil {
			continue
		}
		if ok = true; v.hasCopy(name, s) {
			continue
		}
		list := a.file.At("mcpServers")
		if a.InProject || a.fromPlugin || a.own[s.Name] || list.Node.Exists() && list.Node.Kind() != edit.List || !a.file.Unversioned() {
			return nil, false
		}
		mark := a.file.Add(list.Key, item)
		mark.Private = true
		marks = append(marks, mark)
	}
	return marks, ok
}

// hasCopy reports whether an agent's file defines a server of the same name.
func (v *view) hasCopy(agent string, s *server) bool {
	return slices.ContainsFunc(v.setup.Servers, func(e *config.Entry) bool { return e.Agent == agent && e.Name == s.Name })
}
