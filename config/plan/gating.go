package plan

import (
	"fmt"
	"slices"
	"strings"

	"mcptrim/config"
	"mcptrim/config/state"
	"mcptrim/scopes"
)

// leftMiss is a miss that the CLI's own lists did not mend.
type leftMiss struct {
	miss
	launch *launch
	agent  string
	// spoils is set when the lists hold the off, and the CLI drops the whole server over the tool all the same.
	spoils bool
}

func (c *pass) leftOver() []leftMiss {
	var left []leftMiss
	for _, l := range c.launches {
		left = append(left, l.leftIn(l.now())...)
	}
	return left
}

func (l *launch) leftIn(v *view) []leftMiss {
	var left []leftMiss
	for _, agent := range l.agents() {
		for _, m := range l.misses(v, agent) {
			// An agent shares the main agent's servers, and an allow list's price is told by the adapter's note.
			if m.want.Aspect() == scopes.Sending && (m.tool == "" && agent != "" && m.want == scopes.Off ||
				m.tool == config.LaterTool && m.want == scopes.On) {
				continue
			}
			left = append(left, leftMiss{miss: m, launch: l, agent: agent})
		}
	}
	return left
}

// spoilers lists the tools that are off, and that only the gate can keep from costing their server its other tools.
func (c *pass) spoilers() []leftMiss {
	checker, ok := c.adapter.(config.ListChecker)
	if !ok {
		return nil
	}
	var left []leftMiss
	for _, l := range c.launches {
		rules := l.resolver("")
		for _, entry := range l.servers(l.now(), "") {
			if !rules.Mentions(scopes.Sending, entry.Name) || rules.Server(entry.Name).Off() || c.Catalog(entry) == nil {
				continue
			}
			tools := c.Catalog(entry).Tools
			for i := range tools {
				tool := &tools[i]
				if decision := rules.Tool(entry.Name, tool.Name); decision.Off() && checker.DropsServer(tool) {
					left = append(left, leftMiss{miss: miss{entry: entry, tool: tool.Name, want: scopes.Off, rule: decision.Rule}, launch: l, spoils: true})
				}
			}
		}
	}
	return left
}

// gate returns the marks that route an entry through the gate, or why that cannot be.
func (l *launch) gate(entry *config.Entry) ([]config.Mark, string) {
	c := l.pass
	switch {
	case entry.Origin == config.FromAccount:
		return nil, "no file defines the server, so the gate cannot stand in front of it"
	case !entry.IsLocal():
		return nil, "a remote server stays on the CLI's own connection, so the gate cannot help"
	case c.GateProgram == "":
		return nil, c.NoGate
	case !c.Approved(l.place, entry):
		return nil, "the gate could hold it once you approve the server with `mcptrim trust`"
	}
	marks, whyNot := l.now().Gate(entry, config.GateWords{Program: c.GateProgram, Policy: c.policy.Personal.Source.Path,
		CLI: c.traits.Name, Server: entry.Name, OwnsLoading: l.copyOwnsLoading(entry)})
	if whyNot == "" {
		whyNot = c.forbidden(l.site, false, marks)
	}
	return marks, whyNot
}

func (l *launch) gateable(entry *config.Entry) bool {
	key := [2]string{entry.Name, entry.Agent}
	if _, ok := l.gateables[key]; !ok {
		_, whyNot := l.gate(entry)
		l.gateables[key] = whyNot == ""
	}
	return l.gateables[key]
}

// gateSees reports whether a gate could tell the launch of a miss from those that want otherwise.
func (m *leftMiss) gateSees() bool {
	if m.want.Aspect() == scopes.Loading {
		return m.launch.pass.traits.PreloadKey != ""
	}
	_, namesAgents := m.launch.now().View.(config.AgentNamer)
	return !m.byAgentRule() || namesAgents
}

// underAllowList reports whether marks keep out whatever they do not name, so that no single one of them is at fault.
func (m *leftMiss) underAllowList() bool {
	l := m.launch
	return l.now().State(m.agent, m.entry, config.LaterTool).Off && !l.ownVerdict(m.agent, m.entry, m.tool).Off &&
		!l.ownVerdict(m.agent, m.entry, config.LaterTool).Off
}

// withhold notes which native marks must give way to the gate, and reports whether it found new ones.
func (c *pass) withhold(left []leftMiss) bool {
	before := len(c.withheld) + len(c.unloaded)
	for i := range left {
		m := &left[i]
		key := toolKey{m.entry.Name, m.tool}
		switch {
		case !m.gateSees():
		case m.want == scopes.On && (m.agent == "" || m.byAgentRule()):
			c.withheld[key] = true
			for _, twin := range c.twins[key] {
				c.withheld[twin] = true
			}
			if m.underAllowList() {
				c.withheld[toolKey{m.entry.Name, ""}] = true
			}
		case m.want == scopes.Off && m.tool == config.LaterTool && m.agent == "" && m.launch.above == nil && m.launch.gateable(m.entry) &&
			m.rule != nil && !m.launch.resolver("").Server(m.entry.Name).Off():
			// The gate holds an allow list whole; spelling out every other tool beside it would only cost bytes.
			c.withheld[toolKey{m.entry.Name, ""}] = true
		case m.want.Aspect() == scopes.Loading && m.launch.loadingIsRuled(m.entry):
			c.unloaded[m.entry.Name] = true
		}
	}
	return len(c.withheld)+len(c.unloaded) > before
}

// loadingIsRuled reports whether a rule that reaches as far as the entry says how the server's other tools are to be loaded.
func (l *launch) loadingIsRuled(entry *config.Entry) bool {
	rules := slices.DeleteFunc(slices.Clone(l.rules), func(r scopes.Rule) bool { return r.Scope > reachOf(entry) })
	return scopes.Resolve(rules, l.place.Launch(l.pass.traits.Name, "")).Setting(scopes.Loading, entry.Name, "").State() != ""
}

// reachOf is how far the keys of an entry hold.
func reachOf(entry *config.Entry) scopes.Scope {
	if entry.Origin == config.FromProject || entry.Origin == config.FromLocal {
		return scopes.Project
	}
	return scopes.Global
}

// copyOwnsLoading reports whether a gated copy of a repository's entry is to leave out the entry's own switch.
func (l *launch) copyOwnsLoading(entry *config.Entry) bool {
	return entry.Origin == config.FromProject && l.pass.unloaded[entry.Name] && l.loadingIsRuled(entry)
}

// draftGates routes through the gate each server for which that mends something.
func (c *pass) draftGates(left []leftMiss) error {
	type gating struct {
		launch *launch
		marks  []config.Mark
		note   string
	}
	type gatingKey struct {
		entry *config.Entry
		agent string
	}
	// All marks are asked for before any is made, as the entries belong to the views of this moment.
	var gatings []gating
	seen := map[gatingKey]bool{}
	for i := range left {
		m := &left[i]
		key := gatingKey{m.entry, m.agent}
		if seen[key] || m.rule == nil || m.want == scopes.On || !m.gateSees() || !m.launch.gateable(m.entry) || !m.gateMends() {
			continue
		}
		seen[key] = true
		marks, _ := m.launch.gate(m.entry)
		// What follows a semicolon is advice for a gap, and there is none.
		cause, _, _ := strings.Cut(m.cause(), "; ")
		gatings = append(gatings, gating{m.launch, marks, fmt.Sprintf("%s: %s goes through the gate, because %s.", c.traits.Title, m.entry.Name, cause)})
		// A gate that knows of agents must be told of each one that has rules, not only of those that miss something now.
		namer, ok := m.launch.now().View.(config.AgentNamer)
		for _, agent := range m.launch.agents()[1:] {
			if !ok || !m.launch.hasAgentRule(agent, m.entry.Name) {
				continue
			}
			if marks, _ := namer.NameAgent(agent, m.entry); c.forbidden(m.launch.site, false, marks) == "" {
				gatings = append(gatings, gating{launch: m.launch, marks: marks})
			}
		}
	}
	for _, g := range gatings {
		made, err := g.launch.put(g.marks)
		if err != nil {
			return err
		}
		if made && g.note != "" {
			c.work.notes = append(c.work.notes, note{g.note, c.sites[0], g.marks})
		}
	}
	return nil
}

func (l *launch) hasAgentRule(agent, server string) bool {
	for _, rule := range l.rules {
		if rule.Agent == agent && rule.Server == server {
			return true
		}
	}
	return false
}

// gateMends reports whether marking a tool's definition would change how it is loaded. The gate mends all else that passes it.
func (m *leftMiss) gateMends() bool {
	if m.want.Aspect() != scopes.Loading || m.launch.copyOwnsLoading(m.entry) && m.launch.now().Setup().Search == nil {
		return !m.verdict.Ungated
	}
	for _, tool := range m.launch.pass.Catalog(m.entry).Tools {
		if tool.Name == m.tool {
			tool.Definition = state.WithLoading(tool.Definition, m.launch.pass.traits.PreloadKey, m.want)
			return m.launch.now().Loading(m.entry, &tool).UpFront == (m.want == scopes.Preload)
		}
	}
	return false
}
