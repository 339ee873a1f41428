package app

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/tidwall/gjson"

	"mcptrim/config"
	"mcptrim/config/state"
	"mcptrim/internal/gate"
	"mcptrim/mcpprobe"
	"mcptrim/scopes"
)

type storedKey struct {
	server *Server
	agent  string
}

// stored is what one CLI's files say of one server, for one agent.
type stored struct {
	ServerState
	rules *scopes.Resolver
	// rejected says why the CLI leaves a tool out whatever its lists say.
	rejected map[int]string
	// dropped says why it leaves them all out, or is "". The server still starts, and its instructions are sent.
	dropped string
	// holders has the tool that is sent under each collapsed name, and prefix is how those names start.
	holders map[string]int
	prefix  string
	// served has the tools as the CLI receives them, where the gate marks them or pending edits would.
	served map[servedKey]*mcpprobe.Tool
}

type servedKey struct {
	tool    *mcpprobe.Tool
	loading scopes.State
}

func (c *CLI) forget(server *Server) {
	c.lock.Lock()
	defer c.lock.Unlock()
	maps.DeleteFunc(c.stored, func(key storedKey, _ *stored) bool { return key.server == server })
}

func (w *Workspace) resolver(cli *CLI, agent string) *scopes.Resolver {
	return cli.resolvers.Get(agent, func() *scopes.Resolver { return scopes.Resolve(w.rules, w.Place.Launch(cli.Name, agent)) })
}

// entryFor returns the entry that an agent would start for a server, or nil. An agent's own hides others of its name.
func (w *Workspace) entryFor(cli *CLI, agent string, server *Server) *config.Entry {
	var found *config.Entry
	for _, entry := range server.Entries {
		if entry.CLI == cli && entry.Agent == agent {
			return entry.Entry
		} else if entry.CLI == cli && (found == nil || entry.Agent == "") {
			found = entry.Entry
		}
	}
	isOwn := func(e *config.Entry) bool { return e.Name == server.Name && e.Agent == agent }
	if agent != "" && slices.ContainsFunc(cli.reader.Setup().Servers, isOwn) {
		return nil
	}
	return found
}

func (w *Workspace) stored(cli *CLI, agent string, server *Server) *stored {
	key := storedKey{server, agent}
	if found := cli.stored[key]; found != nil {
		return found
	}
	s := &stored{rules: w.resolver(cli, agent), rejected: map[int]string{}, served: map[servedKey]*mcpprobe.Tool{}}
	s.Entry, s.Tools = w.entryFor(cli, agent, server), make([]State, len(server.Tools))
	if cli.stored[key] = s; s.Entry == nil {
		return s
	}
	read := func(tool string, decision scopes.Decision) State {
		on := !cli.reader.Verdict(agent, s.Entry, tool).Off
		return State{On: on, Unheld: on && decision.Off(), Rule: decision.Rule}
	}
	s.State, s.Slim = read("", s.rules.Server(server.Name)), cli.reader.Setting(scopes.Slimming, s.Entry, "")
	for i := range server.Tools {
		name := server.Tools[i].Name
		s.Tools[i] = read(name, s.rules.Tool(server.Name, name))
	}
	s.findRejected(cli, agent, server)
	s.findDisplaced(cli, server)
	for i := range s.Tools {
		state := &s.Tools[i]
		if s.rejected[i] != "" {
			state.On, state.Unheld = false, false
		}
		if state.On {
			s.ToolsOn++
		}
	}
	s.On = s.On || s.ToolsOn > 0
	s.Unheld = s.Unheld && (s.ToolsOn > 0 || server.Catalog == nil)
	return s
}

// findRejected notes the tools that the CLI refuses, and all of them if it sees one that makes it drop the server.
func (s *stored) findRejected(cli *CLI, agent string, server *Server) {
	if server.Catalog == nil || !s.On && !slices.ContainsFunc(s.Tools, func(tool State) bool { return tool.On }) {
		return
	}
	objection := config.Measure(cli.Name+" objection", func(entry *config.Entry, tool *mcpprobe.Tool) int {
		return len(cli.adapter.Rejects(entry.Name, tool))
	})
	checker, checks := cli.adapter.(config.ListChecker)
	for i := range server.Tools {
		tool := &server.Tools[i]
		if objection(s.Entry, tool) == 0 {
			continue
		}
		why := cli.adapter.Rejects(server.Name, tool)
		s.rejected[i] = why
		if checks && s.dropped == "" && checker.DropsServer(tool) && !cli.reader.Hidden(agent, s.Entry, tool.Name) {
			s.dropped = "the server lists " + tool.Name + ": " + why
			if s.Entry.IsLocal() && !s.rules.Tool(server.Name, tool.Name).Off() {
				s.dropped += "; switch that tool off, and the gate can hide it"
			}
		}
	}
	for i := 0; s.dropped != "" && i < len(server.Tools); i++ {
		s.rejected[i] = s.dropped
	}
}

// state returns the server's state under edited rules, or with none, as it is stored.
func (s *stored) state(server *Server, edited *scopes.Resolver) ServerState {
	state := s.ServerState
	if state.Tools = slices.Clone(s.Tools); edited == nil || s.Entry == nil {
		return state
	}
	state.State, state.ToolsOn = s.forecast(edited.Server(server.Name), true), 0
	for i := range state.Tools {
		decision := edited.Tool(server.Name, server.Tools[i].Name)
		// Turning a server on leaves the offs of its tools standing.
		frees := !s.On || decision.Rule != nil && decision.Rule.Level() != scopes.ServerLevel
		if s.rejected[i] == "" {
			state.Tools[i] = s.Tools[i].forecast(decision, frees)
		}
		if state.Tools[i].On {
			state.ToolsOn++
		}
	}
	state.On = state.On || state.ToolsOn > 0
	was, now := s.rules.Setting(scopes.Slimming, server.Name, ""), edited.Setting(scopes.Slimming, server.Name, "")
	if (was.State() != now.State() || was.Rule != nil && was.Rule.Slot() != now.Rule.Slot()) && s.Entry.IsLocal() {
		state.Slim = now.State()
	}
	return state
}

// forecast returns the state under a new decision. frees says whether an on would lift a block of the user's own.
func (s State) forecast(decision scopes.Decision, frees bool) State {
	before, after := scopes.Decision{Rule: s.Rule}, s
	after.Rule = decision.Rule
	switch {
	case before.State() == decision.State() && (s.Rule == nil || s.Rule.Slot() == decision.Rule.Slot()):
		return after
	case decision.Off():
		after.On = false
	case before.Off(), decision.Rule != nil && frees:
		after.On = true
	}
	after.Pending, after.Unheld = after.On != s.On, false
	return after
}

// offer returns the tools of a server that are on, as the CLI receives them.
func (s *stored) offer(cli *CLI, server *Server, now *ServerState, edited *scopes.Resolver) config.Offer {
	offer := config.Offer{Entry: s.Entry, Catalog: server.Catalog, Tools: make([]*mcpprobe.Tool, 0, now.ToolsOn+1)}
	tools := server.Tools
	if now.Slimmed() {
		tools = server.slimmedTools(now.Slim)
	}
	loads := s.Entry.Gate != nil || edited != nil && edited.Mentions(scopes.Loading, server.Name)
	for i := range tools {
		tool := &tools[i]
		if !now.Tools[i].On {
			continue
		}
		if loads {
			tool = s.marked(cli, tool, edited)
		}
		offer.Tools = append(offer.Tools, tool)
	}
	if now.Slim != "" {
		addManual(&offer, now.Slim)
	}
	return offer
}

// marked returns a tool with the gate's say on its loading. An adapter remembers tools by address, so each copy is kept.
func (s *stored) marked(cli *CLI, tool *mcpprobe.Tool, edited *scopes.Resolver) *mcpprobe.Tool {
	key := servedKey{tool, cli.reader.Setting(scopes.Loading, s.Entry, tool.Name)}
	if edited != nil {
		loading := edited.Setting(scopes.Loading, s.Entry.Name, tool.Name).State()
		if loading != s.rules.Setting(scopes.Loading, s.Entry.Name, tool.Name).State() {
			key.loading = loading
		}
	}
	if key.loading == "" {
		return tool
	}
	if s.served[key] == nil {
		served := *tool
		served.Definition = state.WithLoading(tool.Definition, cli.PreloadKey, key.loading)
		s.served[key] = &served
	}
	return s.served[key]
}

func (s *Server) slimmedTools(level scopes.State) []mcpprobe.Tool {
	return s.slimmed.Get(level, func() []mcpprobe.Tool {
		definitions, _ := gate.Served(level, s.Tools, "")
		tools := make([]mcpprobe.Tool, len(s.Tools))
		for i := range tools {
			tools[i] = redefined(s.Tools[i], definitions[i])
		}
		mcpprobe.Remember(tools)
		return tools
	})
}

// redefined returns a tool with another definition. Its tokens are scaled, which spares loading the vocabulary.
func redefined(tool mcpprobe.Tool, definition json.RawMessage) mcpprobe.Tool {
	old, parts := tool, gjson.GetManyBytes(definition, "name", "description", "inputSchema")
	tool.Definition, tool.Name, tool.Description, tool.InputSchema = definition, parts[0].Str, parts[1].Str, json.RawMessage(parts[2].Raw)
	tool.Tokens = toolWeight(&old, readBytes(&tool)).Tokens
	return tool
}

// addManual adds what the gate adds to a slimmed server. That depends only on which families have a tool on.
func addManual(offer *config.Offer, level scopes.State) {
	var samples []mcpprobe.Tool
	seen := map[string]bool{}
	for _, tool := range offer.Tools {
		if !seen[tool.Family] {
			seen[tool.Family], samples = true, append(samples, mcpprobe.Tool{Name: tool.Name, Family: tool.Family, Definition: []byte("{}")})
		}
	}
	catalog := *offer.Catalog
	definitions, instructions := gate.Served(level, samples, catalog.Instructions)
	catalog.Instructions, offer.Catalog = instructions, &catalog
	if len(definitions) > len(samples) {
		offer.Tools = append(offer.Tools, new(redefined(mcpprobe.Tool{}, definitions[len(samples)])))
	}
}
