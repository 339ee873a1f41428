package plan

import (
	"slices"

	"mcptrim/config"
	"mcptrim/scopes"
)

// miss is one thing that a view gets wrong.
type miss struct {
	entry *config.Entry
	// tool is "" for the server as a whole, or config.LaterTool.
	tool string
	want scopes.State
	// rule asks for it; nil where the user's own files do, and one of mcptrim's marks got in the way.
	rule    *scopes.Rule
	verdict config.Verdict
}

func (m *miss) byAgentRule() bool { return m.rule != nil && m.rule.Scope == scopes.Agent }

// misses compares a view with what should be, for one agent.
func (l *launch) misses(v *view, agent string) []miss {
	var found []miss
	for _, entry := range l.servers(v, agent) {
		for _, tool := range l.toCheck(entry) {
			if want, rule := l.wanted(agent, entry, tool); want != "" && (tool != "" || want == scopes.Off || !l.hasNothingOn(agent, entry)) {
				if verdict := v.Verdict(agent, entry, tool); verdict.Off != (want == scopes.Off) || l.widens(agent, entry, tool, verdict) {
					found = append(found, miss{entry, tool, want, rule, verdict})
				}
			}
		}
		if agent == "" && l.audience != sharer {
			found = append(found, l.settingMisses(v, entry)...)
		}
	}
	return found
}

// hasNothingOn reports whether each tool of a server is to be off, as when the last one leaves an allow list. Asking for
// the server back would then let the others in.
func (l *launch) hasNothingOn(agent string, entry *config.Entry) bool {
	mayBeOn := func(tool string) bool { want, _ := l.wanted(agent, entry, tool); return want != scopes.Off }
	known := l.pass.known(entry)
	return len(known) > 0 && !mayBeOn(config.LaterTool) && !slices.ContainsFunc(known, mayBeOn) &&
		!slices.ContainsFunc(l.resolver(agent).Named(entry.Name), mayBeOn)
}

// widens reports whether a mark made for a wider scope lets a tool run unasked where the user's own files ask.
func (l *launch) widens(agent string, entry *config.Entry, tool string, verdict config.Verdict) bool {
	return !verdict.Off && !verdict.Asks && verdict.At.File != nil && l.ownVerdict(agent, entry, tool).Asks
}

// toCheck lists the tools of a server that a mark could have affected, or that a rule is about.
func (l *launch) toCheck(entry *config.Entry) []string {
	if tools, ok := l.checked[entry.Name]; ok {
		return tools
	}
	var tools []string
	// Where the user is, nothing is taken for granted.
	all := l.place == l.pass.Place && l.audience == user
	for _, rule := range l.nearby() {
		// An agent's allow list, made for any server, leaves out those that only this place has.
		all = all || rule.Scope == scopes.Agent && entry.Origin != config.FromUser && l.audience == user
		if rule.Server == entry.Name && rule.State.Aspect() == scopes.Sending {
			all = all || rule.Level() == scopes.ServerLevel || rule.State == scopes.On
			tools = append(append(tools, rule.Tool), rule.Members...)
		}
	}
	if all {
		tools = slices.Concat(tools, []string{"", config.LaterTool}, l.pass.known(entry))
	}
	for key := range l.pass.twins {
		if key.server == entry.Name {
			tools = append(tools, key.tool)
		}
	}
	slices.Sort(tools)
	if l.checked == nil {
		l.checked = map[string][]string{}
	}
	l.checked[entry.Name] = slices.Compact(tools)
	return l.checked[entry.Name]
}

// ownVerdict is what the user's own files say.
func (l *launch) ownVerdict(agent string, entry *config.Entry, tool string) config.Verdict {
	if own := l.own.entry(entry); own != nil {
		return l.own.State(agent, own, tool)
	}
	return config.Verdict{}
}

// wanted returns Off or On, or "" where either is fine. Where no rule speaks, the user's own files do.
func (l *launch) wanted(agent string, entry *config.Entry, tool string) (scopes.State, *scopes.Rule) {
	decision := l.resolver(agent).Tool(entry.Name, tool)
	if tool == "" {
		decision = l.resolver(agent).Server(entry.Name)
	}
	rule := decision.Rule
	if decision.Off() {
		return scopes.Off, rule
	}
	own := l.ownVerdict(agent, entry, tool)
	switch {
	case !own.Off:
		return scopes.On, rule
	case rule == nil && tool == "":
		return "", nil
	case rule == nil:
		return scopes.Off, nil
	case rule.Shared && l.audience != teammate && (own.At.File == nil || !l.pass.Files.Committed(l.place, own.At.File.Path)):
		// A repository cannot turn on what its user turned off.
		return "", nil
	case agent != "" && rule.Scope != scopes.Agent:
		// An agent that the user restricted stays so, unless the rule is about that agent.
		return offIf(own.Scope == scopes.Agent), nil
	case tool != "" && rule.Level() == scopes.ServerLevel:
		// Turning a server on leaves the offs of its tools standing. Under an off of the whole server, they cannot be seen.
		return offIf(tool != config.LaterTool && !l.ownVerdict(agent, entry, config.LaterTool).Off), nil
	}
	return scopes.On, rule
}

func offIf(condition bool) scopes.State {
	if condition {
		return scopes.Off
	}
	return ""
}

// settingMisses compares how a server's tools are loaded and slimmed.
func (l *launch) settingMisses(v *view, entry *config.Entry) []miss {
	var found []miss
	resolver := l.resolver("")
	if resolver.Server(entry.Name).Off() {
		return nil
	}
	if slim := resolver.Setting(scopes.Slimming, entry.Name, ""); slim.Rule != nil && slim.State() != scopes.Full && l.audience == user &&
		v.Setting(scopes.Slimming, entry, "") != slim.State() {
		found = append(found, miss{entry: entry, want: slim.State(), rule: slim.Rule})
	}
	if !slices.ContainsFunc(l.nearby(), func(r scopes.Rule) bool { return r.Server == entry.Name && r.State.Aspect() == scopes.Loading }) {
		return found
	}
	catalog, own := l.pass.Catalog(entry), l.own.entry(entry)
	if catalog == nil || own == nil {
		return found
	}
	for i := range catalog.Tools {
		tool := &catalog.Tools[i]
		rule := resolver.Setting(scopes.Loading, entry.Name, tool.Name).Rule
		upFront := l.own.Loading(own, tool).UpFront
		if rule != nil {
			upFront = rule.State == scopes.Preload
		}
		loading := v.Loading(entry, v.Served(entry, tool))
		if loading.UpFront == upFront || loading.Fixed && (rule == nil || rule.CLI == "") || v.Verdict("", entry, tool.Name).Off {
			continue
		}
		want := scopes.Defer
		if upFront {
			want = scopes.Preload
		}
		found = append(found, miss{entry, tool.Name, want, rule, config.Verdict{Why: loading.Why, At: loading.At}})
	}
	return found
}
