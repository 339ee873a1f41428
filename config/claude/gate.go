package claude

import (
	"path/filepath"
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
	shadow, err := v.state.GatedCopy(v.project.Child("mcpServers", entry.Name), entry.At.Node, words)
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
	case !host.Within(filepath.Dir(s.At.File.Path), v.at.Top()):
		return "a sub-folder's .mcp.json defines it, and a gated copy would run in the whole project"
	case v.rejection(s.Name).Off:
		return "it is listed in disabledMcpjsonServers, which a gated copy would get past"
	}
	return ""
}

// canCopyInto reports whether an agent's file may hold a copy of a gated entry, secrets and all. Only the user's own
// may, outside any repository, and only for a server that they have everywhere.
func (v *view) canCopyInto(a *agent, s *server) bool {
	return s.Origin == config.FromUser && v.gateFault(s) == "" && !a.InProject && !a.fromPlugin &&
		config.Locate(filepath.Dir(a.file.Real)).Checkout == ""
}

// NameAgent gives an agent its own copy of a gated entry, with its name in the environment. The copy wins over the
// configured server of that name, as a subagent and under --agent.
func (v *view) NameAgent(name string, entry *config.Entry) ([]config.Mark, bool) {
	a := v.agents[name]
	if a == nil || entry.Gate == nil {
		return nil, false
	}
	if a.copies[entry.Name] {
		return nil, true
	}
	list := a.file.At("mcpServers")
	if a.own[entry.Name] || list.Node.Exists() && list.Node.Kind() != edit.List || !v.canCopyInto(a, v.server(entry)) {
		return nil, false
	}
	doc, err := edit.Parse(edit.JSON, []byte("{"+edit.Of(entry.Name).JSON+":"+entry.At.Node.Value().JSON+"}"))
	if err == nil {
		doc, err = doc.Set(edit.Key{entry.Name, "env"}, edit.Field{Name: config.AgentVariable, Value: edit.Of(name)})
	}
	if err != nil {
		return nil, false
	}
	mark := a.file.Add(list.Key, doc.Root().Value())
	mark.Private = true
	return []config.Mark{mark}, false
}
