package layered

import (
	"encoding/json"
	"path/filepath"
	"slices"

	"mcptrim/config"
	"mcptrim/config/edit"
	"mcptrim/scopes"
)

// Agent is an agent with the file that defines it.
type Agent struct {
	config.Agent
	// Source is nil for a built-in agent.
	Source    *config.File
	Extension *Extension
}

// AgentFiles lists the agents that files define, strongest first: the launch folder's, the user's, then extensions'.
func (s *Settings) AgentFiles() []*Agent {
	var agents []*Agent
	read := func(dir string, inProject bool, extension *Extension) {
		for _, path := range s.Files.Find(filepath.Join(dir, "agents"), ".md", false) {
			file := s.Files.Load(path)
			if file.Err != nil {
				s.Skip(file)
			}
			if name := file.Get("name").Str(); name != "" {
				agents = append(agents, &Agent{config.Agent{Name: name, File: path, InProject: inProject}, file, extension})
			}
		}
	}
	if s.ReadsProject() {
		read(filepath.Join(s.At.Dir, s.folder()), true, nil)
	}
	read(s.UserDir, false, nil)
	for _, extension := range s.Extensions {
		read(extension.Dir, false, extension)
	}
	return agents
}

// AgentServers lists the definitions at a key of an agent's front matter.
func (s *Settings) AgentServers(agent *Agent, key string, snakeCase bool) []Definition {
	if agent.Source == nil {
		return nil
	}
	var definitions []Definition
	for _, at := range s.setup.Members(agent.Source.At(key)) {
		definitions = append(definitions,
			Definition{At: at, Origin: config.FromAgent, Scope: scopes.Agent, Agent: agent, Verbatim: true, SnakeCase: snakeCase})
	}
	return definitions
}

// Everywhere is why a change to an agent that holds only in one place cannot be made.
func (s *Settings) Everywhere() string {
	return s.Title + " keeps an agent's tools in its own file, which holds wherever the agent runs; use one rule for all places"
}

// WhyNotCopy says why a server cannot be copied into an agent's file, where it would serve that agent alone, or "".
func (s *Settings) WhyNotCopy(agent *Agent, entry *config.Entry) string {
	switch {
	case entry.Origin != config.FromUser || agent.Source == nil || agent.InProject || agent.Extension != nil:
		return "an agent gets a server that the main agent lacks only through a copy of its entry, so both must be your own, in " +
			s.Files.Host.Tilde(s.UserDir)
	case !agent.Source.Unversioned():
		return "the agent would need a copy of the entry, which may hold secrets, and its file lies in a git repository"
	case !Literal(entry.At.Node.Value().JSON):
		return "the agent would need a copy of the entry, and " + s.Title + " does not expand its variables in an agent's file"
	}
	return ""
}

// WhyNotAgent says why an agent's file cannot be edited, or "".
func (s *Settings) WhyNotAgent(agent *Agent, want *config.Want) string {
	switch {
	case agent == nil:
		return s.Title + " has no agent named " + want.Agent + " here"
	case agent.Source == nil:
		return agent.Name + " is built in and has no file; define an agent of your own"
	case agent.Extension != nil:
		return agent.Name + " belongs to an extension; copy its file to " + s.Files.Host.Tilde(filepath.Join(s.UserDir, "agents"))
	case want.Shared && !agent.InProject:
		return agent.Name + " is your own agent, which teammates lack; use --personal"
	case !want.Shared && s.Files.Committed(s.At, agent.File):
		return s.committed(agent.Source)
	}
	return ""
}

// Copy returns the mark that writes the members of an entry at a key of the agent's front matter.
func (a *Agent) Copy(key edit.Key, members map[string]json.RawMessage) config.Mark {
	mark := a.Source.Set(key, members)
	mark.Private = true
	return mark
}

// FilterCopy gives the members of a copy the list that lets just the kept tools through, and unless it is closed, those
// that come later. A copy is one mark, which later marks must not alter, so it gets its filters here.
func FilterCopy(members map[string]json.RawMessage, includeKey, excludeKey string, known []string, change config.Change, closed bool) {
	delete(members, includeKey)
	delete(members, excludeKey)
	key, names := excludeKey, slices.Concat(known, change.Off, change.Entry.At.Node.Get("excludeTools").Strings())
	names = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(names))),
		func(tool string) bool { return slices.Contains(change.Keep, tool) })
	if closed {
		key, names = includeKey, append([]string{}, change.Keep...)
	}
	if closed || len(names) > 0 {
		members[key] = json.RawMessage(edit.Of(names).JSON)
	}
}

// Members returns the members of an entry for Copy.
func Members(entry *config.Entry) map[string]json.RawMessage {
	members := map[string]json.RawMessage{}
	for _, member := range entry.At.Node.Members() {
		members[member.Name] = json.RawMessage(member.Node.Value().JSON)
	}
	return members
}
