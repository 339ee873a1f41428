package plan

import (
	"fmt"
	"slices"

	"mcptrim/config"
	"mcptrim/config/edit"
	"mcptrim/config/ledger"
	"mcptrim/scopes"
)

// maxRounds bounds each loop that asks again for what remains. Two or three rounds are the most that settle anything.
const maxRounds = 6

// draftShared writes shared rules into the files that the project commits.
func (c *pass) draftShared() error {
	var launches []*launch
	for _, l := range c.launches {
		if !l.sharing || l.secondary && l.scope == scopes.Folder {
			continue
		}
		theirs, ours := c.newLaunch(l.site, teammate), c.newLaunch(l.site, sharer)
		ours.hidden = map[string]bool{}
		for _, entry := range theirs.own.Setup().Servers {
			ours.hidden[entry.Name] = true
		}
		if launches = append(launches, theirs); c.inUse(l) {
			launches = append(launches, ours)
		}
	}
	if err := c.draftLists(launches); err != nil {
		return err
	}
	for _, l := range launches {
		for key, why := range l.refusals {
			text := fmt.Sprintf("%s: teammates will not get all of the shared rules for %s: %s", c.traits.Title, key[0], why)
			c.work.notes = append(c.work.notes, note{text: text, site: l.site})
		}
	}
	return nil
}

// draftPersonal writes all rules into the user's own files, and the gate where those fall short. A native off that
// turns out to hit a tool or a place where it is not wanted is withheld, and the CLI is planned again.
func (c *pass) draftPersonal() error {
	c.launches = slices.DeleteFunc(c.launches, func(l *launch) bool { return len(l.nearby()) == 0 || !c.inUse(l) })
	if len(c.launches) == 0 {
		return nil
	}
	c.findTwins()
	start := c.work.clone()
	for round := 1; ; round++ {
		if err := c.draftLists(c.launches); err != nil {
			return err
		}
		left := c.leftOver()
		if round == maxRounds || !c.withhold(left) {
			return c.draftGates(append(c.spoilers(), left...))
		}
		version := c.work.version
		c.work = start.clone()
		c.work.version = version + 1
	}
}

func (c *pass) draftLists(launches []*launch) error {
	launches = slices.DeleteFunc(slices.Clone(launches), func(l *launch) bool { return !l.writable() })
	for _, step := range []func(*launch, string) error{(*launch).lift, (*launch).settle} {
		for _, l := range launches {
			for _, agent := range l.agents() {
				if err := step(l, agent); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (l *launch) put(marks []config.Mark, notes ...string) (bool, error) {
	c := l.pass
	progress, err := c.put(l.site, ledger.Owner{CLI: c.traits.Name, Project: l.project(), Shared: l.audience != user}, marks)
	for _, text := range notes {
		if len(marks) > 0 {
			c.work.notes = append(c.work.notes, note{text, l.site, marks})
		}
	}
	l.needed = l.needed || len(marks) > 0
	return progress, err
}

// lift takes away entries of the user's own that block what a rule turns on. An entry that reaches further than
// the rule stays, unless another rule stands in for it out there.
func (l *launch) lift(agent string) error {
	if l.above != nil || l.audience == sharer || !slices.ContainsFunc(l.rules, func(r scopes.Rule) bool { return r.State == scopes.On }) {
		return nil
	}
	for range maxRounds {
		progress := false
		for _, m := range l.misses(l.now(), agent) {
			v := m.verdict
			if m.want != scopes.On || m.rule == nil || len(v.Lift) == 0 || !l.ownVerdict(agent, m.entry, m.tool).Off ||
				v.Scope < m.rule.Scope && !l.standsIn(&m) {
				continue
			}
			if why := l.pass.forbidden(l.site, l.audience != user, v.Lift); why != "" {
				l.refusals[[2]string{m.entry.Name, agent}] = why
				continue
			}
			made, err := l.put(v.Lift, fmt.Sprintf("%s: this changes a setting of your own, by which %s is %s (%s). Unsetting the rule puts it back.",
				l.pass.traits.Title, subject(m.entry.Name, m.tool), v.Why, l.pass.cite(v.At)))
			if err != nil {
				return err
			}
			if progress = progress || made; made && m.tool == "" {
				// The tools' verdicts were about the server, and must be asked for again.
				break
			}
		}
		if !progress {
			break
		}
	}
	return nil
}

func (l *launch) standsIn(m *miss) bool {
	wider := slices.DeleteFunc(slices.Clone(l.rules), func(r scopes.Rule) bool { return r.Scope > m.verdict.Scope })
	return scopes.Resolve(wider, l.place.Launch(l.pass.traits.Name, "")).Tool(m.entry.Name, m.tool).Off()
}

// step is one kind of Change. Servers come first, since starting one changes what there is to say about its tools.
type step int

const (
	wholeServers step = iota
	singleTools
	loading
)

func (m *miss) step() step {
	switch {
	case m.want.Aspect() != scopes.Sending:
		return loading
	case m.tool == "":
		return wholeServers
	}
	return singleTools
}

// settle asks the adapter for marks until the launch is right, or no new mark comes.
func (l *launch) settle(agent string) error {
	if err := l.settleSearch(agent); err != nil {
		return err
	}
	if err := l.unload(agent); err != nil {
		return err
	}
	misses := l.misses(l.now(), agent)
	for _, step := range []step{wholeServers, singleTools, loading} {
		for round := 0; round < maxRounds && len(misses) > 0; round++ {
			progress := false
			for _, want := range l.wants(agent, step, misses) {
				made, err := l.ask(want)
				if err != nil {
					return err
				}
				if progress = made; made {
					break
				}
			}
			if !progress {
				break
			}
			misses = l.misses(l.now(), agent)
		}
	}
	return nil
}

func (l *launch) newWant(agent string) *config.Want {
	return &config.Want{Scope: l.scope, Dir: l.dir, Agent: agent, Shared: l.audience != user, Known: l.pass.known,
		Own: func(entry *config.Entry, tool string) config.Verdict { return l.ownVerdict(agent, entry, tool) }}
}

func (l *launch) ask(want *config.Want) (bool, error) {
	edits := l.now().Edits(want)
	for server, why := range edits.Refusals {
		l.refusals[[2]string{server, want.Agent}] = why
	}
	// One file that may not be written does not keep the others from being.
	byFile := map[string]string{}
	marks := slices.DeleteFunc(edits.Marks, func(mark config.Mark) bool {
		why, checked := byFile[mark.File]
		if !checked {
			why = l.pass.forbidden(l.site, want.Shared, []config.Mark{mark})
			byFile[mark.File] = why
		}
		if why != "" && !checked {
			for _, change := range want.Changes {
				l.refusals[[2]string{change.Entry.Name, want.Agent}] = why
			}
		}
		return why != ""
	})
	return l.put(marks, edits.Notes...)
}

// settleSearch switches the CLI's tool search on, if a rule asks for that.
func (l *launch) settleSearch(agent string) error {
	if agent != "" || l.above != nil || l.searchRule(l.now) == nil {
		return nil
	}
	want := l.newWant("")
	want.Search = true
	_, err := l.ask(want)
	return err
}

// searchRule returns the rule that asks for tool search, if it is off in a view.
func (l *launch) searchRule(v func() *view) *scopes.Rule {
	decision := l.resolver("").Setting(scopes.Loading, scopes.AnyServer, "")
	if decision.State() != scopes.Defer || l.audience != user || v().Setup().Search == nil {
		return nil
	}
	return decision.Rule
}

// unload turns off a server's own switch for loading up front, where the gate is to choose for each tool instead.
func (l *launch) unload(agent string) error {
	if agent != "" || l.above != nil || l.audience != user || len(l.pass.unloaded) == 0 {
		return nil
	}
	want := l.newWant("")
	for _, entry := range l.servers(l.now(), "") {
		if l.pass.unloaded[entry.Name] && l.scope == reachOf(entry) && l.loadingIsRuled(entry) && l.gateable(entry) {
			want.Changes = append(want.Changes, config.Change{Entry: entry, Defer: l.pass.known(entry), Whole: true, Gateable: true})
		}
	}
	_, err := l.ask(want)
	return err
}

// wants turns the misses of one step into requests: one for what the agent's own file may take, one for the rest.
func (l *launch) wants(agent string, step step, misses []miss) []*config.Want {
	var wants []*config.Want
	for _, agentFile := range []bool{true, false} {
		want := l.newWant(agent)
		want.AgentFile = agentFile
		for i := range misses {
			m := &misses[i]
			if m.step() != step || l.fitsAgentFile(agent, m) != agentFile || !l.askable(agent, m) {
				continue
			}
			if n := len(want.Changes); n == 0 || want.Changes[n-1].Entry != m.entry {
				want.Changes = append(want.Changes, l.newChange(agent, step, m.entry))
			}
			include(&want.Changes[len(want.Changes)-1], m)
		}
		if len(want.Changes) > 0 {
			wants = append(wants, want)
		}
	}
	return wants
}

// fitsAgentFile reports whether a miss is one wherever the agent runs.
func (l *launch) fitsAgentFile(agent string, m *miss) bool {
	if agent == "" {
		return false
	}
	inProject := slices.ContainsFunc(l.own.Setup().Agents, func(a config.Agent) bool { return a.Name == agent && a.InProject })
	if m.byAgentRule() {
		return m.rule.Path == "" || inProject
	}
	return l.scope == scopes.Global || inProject && l.scope == scopes.Project
}

// askable reports whether the CLI's own lists are the place for a miss.
func (l *launch) askable(agent string, m *miss) bool {
	c := l.pass
	switch {
	case m.want.Aspect() == scopes.Slimming, l.above != nil && m.want != scopes.Off:
		return false
	case l.secondary && l.scope == scopes.Folder && m.byAgentRule() && m.want == scopes.On:
		// A folder with no rules of its own gets no more than those that stand for it.
		return false
	case m.rule == nil && agent != "" && m.want == scopes.Off && m.tool == config.LaterTool:
		return false
	case m.want == scopes.On && l.twinIsOff(agent, m):
		// Asking would free the twin too, and the two would take turns.
		return false
	case m.byAgentRule() || l.audience != user:
		return true
	case m.want.Aspect() == scopes.Loading && c.unloaded[m.entry.Name]:
		return !l.gateable(m.entry)
	}
	withheld := m.want == scopes.Off && (c.withheld[toolKey{m.entry.Name, ""}] || c.withheld[toolKey{m.entry.Name, m.tool}])
	if withheld && m.entry.Origin == config.FromAccount {
		return !c.defined[m.entry.Name]
	}
	// An agent that only lacks what the main agent lacks, or has what it has, is mended with it.
	return (!withheld && !l.leftToGate(m.entry) && !l.mainMisses(agent, m)) || !l.gateable(m.entry)
}

// twinIsOff reports whether one entry blocks a miss's tool for the sake of another tool that has its name.
func (l *launch) twinIsOff(agent string, m *miss) bool {
	return m.verdict.At.Node.Kind() != edit.List && slices.ContainsFunc(l.pass.twins[toolKey{m.entry.Name, m.tool}], func(twin toolKey) bool {
		entry := l.now().entry(&config.Entry{Name: twin.server})
		if entry == nil || !l.resolver(agent).Tool(twin.server, twin.tool).Off() {
			return false
		}
		return l.now().State(agent, entry, twin.tool).At.Node == m.verdict.At.Node
	})
}

// leftToGate reports whether a site gets no files of its own for a server. A gate that cannot tell agents apart
// would keep from an agent what a rule gives back to it, so a worktree then does.
func (l *launch) leftToGate(entry *config.Entry) bool {
	if _, namesAgents := l.now().View.(config.AgentNamer); namesAgents || !l.secondary || l.scope == scopes.Folder {
		return l.secondary
	}
	return !slices.ContainsFunc(l.rules, func(r scopes.Rule) bool { return l.givesToAgent(&r, entry) })
}

// givesToAgent reports whether a rule switches some of a server on for an agent of this CLI.
func (l *launch) givesToAgent(r *scopes.Rule, entry *config.Entry) bool {
	return r.Server == entry.Name && r.Scope == scopes.Agent && r.State == scopes.On && (r.CLI == "" || r.CLI == l.pass.traits.Name)
}

// mainMisses reports whether the main agent has the same miss as another.
func (l *launch) mainMisses(agent string, m *miss) bool {
	if agent == "" || m.entry.Agent != "" {
		return false
	}
	want, _ := l.wanted("", m.entry, m.tool)
	return want == m.want && l.now().Verdict("", m.entry, m.tool).Off == m.verdict.Off
}

func (l *launch) newChange(agent string, step step, entry *config.Entry) config.Change {
	change := config.Change{Entry: entry}
	for _, rule := range l.rules {
		change.PerCLI = change.PerCLI || rule.Server == entry.Name && rule.CLI != ""
		if agent == "" && l.givesToAgent(&rule, entry) && !slices.Contains(change.ExceptFor, rule.Agent) {
			change.ExceptFor = append(change.ExceptFor, rule.Agent)
		}
	}
	change.Gateable = step != loading && len(change.ExceptFor) > 0 && l.audience == user && l.gateable(entry)
	switch step {
	case singleTools:
		change.Keep = l.kept(agent, entry)
	case loading:
		setting := func(tool string) scopes.State {
			return l.resolver("").Setting(scopes.Loading, entry.Name, tool).State()
		}
		change.Whole = setting("") != "" && !slices.ContainsFunc(l.pass.known(entry), func(tool string) bool { return setting(tool) != setting("") })
	case wholeServers:
		if agent != "" && !l.resolver(agent).Server(entry.Name).Off() {
			later, _ := l.wanted(agent, entry, config.LaterTool)
			change.Keep, change.Closed = l.kept(agent, entry), later != scopes.On
		}
	}
	return change
}

// kept lists the known tools that should be sent.
func (l *launch) kept(agent string, entry *config.Entry) []string {
	names := slices.Concat(l.pass.known(entry), l.resolver(agent).Named(entry.Name))
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(tool string) bool {
		want, _ := l.wanted(agent, entry, tool)
		return want == scopes.Off || want == "" && l.now().State(agent, entry, tool).Off
	})
}

func include(change *config.Change, m *miss) {
	off := m.want == scopes.Off
	switch {
	case m.want == scopes.Preload:
		change.Preload = append(change.Preload, m.tool)
	case m.want == scopes.Defer:
		change.Defer = append(change.Defer, m.tool)
	case m.tool == "":
		change.Stop, change.Start = off, !off
	case m.tool == config.LaterTool:
		change.Only, change.Later = off, !off
	case off:
		change.Off = append(change.Off, m.tool)
	default:
		change.On = append(change.On, m.tool)
	}
}
