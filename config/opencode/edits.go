package opencode

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"mcptrim/config"
)

// editor answers one Want. It keeps its own copy of the rules, so that each mark takes the earlier ones into account.
type editor struct {
	*view
	want  *config.Want
	rules *rules
	edits config.Edits
	entry *config.Entry // the server being changed
	// asks has the names of its tools for which the user's own files ask, whatever wider marks allow.
	asks map[string]bool
	// choices has the layers that may take an agent's rules, best first; under "", the top-level ones.
	choices map[string][]*layer
}

// Edits writes permission rules, and stubs that switch a whole server.
func (v *view) Edits(want *config.Want) config.Edits {
	e := &editor{view: v, want: want, rules: v.readRules(), choices: map[string][]*layer{}}
	for i := range want.Changes {
		change := &want.Changes[i]
		e.entry, e.asks = change.Entry, map[string]bool{}
		for _, tool := range append([]string{config.LaterTool}, change.Keep...) {
			e.asks[wireName(e.entry.Name, tool)] = want.Own(e.entry, tool).Asks
		}
		switch {
		case want.Agent != "" && !e.hasAgent(want.Agent):
			e.refuse("OpenCode has no agent %s here, and a rule for it would create one", want.Agent)
		case want.Shared && e.isUsersAgent(want.Agent):
			// In a committed file, its rules would give teammates an empty agent of that name.
		case change.Stop:
			e.stop(change)
		case change.Start:
			e.start()
		case len(change.Preload)+len(change.Defer) > 0:
			e.refuse("OpenCode has no tool search, so it sends every tool that is on")
		default:
			e.switchTools(change)
		}
	}
	return e.edits
}

func (e *editor) refuse(format string, args ...any) {
	e.edits.Refuse(e.entry, fmt.Sprintf(format, args...))
}

func (e *editor) hasAgent(name string) bool {
	return slices.ContainsFunc(e.Setup().Agents, func(agent config.Agent) bool { return agent.Name == name })
}

func (e *editor) isUsersAgent(name string) bool {
	return slices.ContainsFunc(e.Setup().Agents, func(agent config.Agent) bool {
		return agent.Name == name && agent.File != "" && !agent.InProject
	})
}

func (e *editor) prefix() string { return wireName(e.entry.Name, "") }

func (e *editor) stop(change *config.Change) {
	if e.want.Agent != "" || len(change.ExceptFor) > 0 || !e.switchServer(false) {
		e.closeServer(e.want.Agent)
	}
}

func (e *editor) start() {
	agent, actions := e.want.Agent, e.actions()
	p, decided := e.switcher(e.entry.Name)
	switch clash := e.clash(e.entry.Name, e.want.Known); {
	case !decided || !p.off():
		e.openServer(actions)
	case agent == "":
		e.switchServer(true)
	case clash != "":
		e.refuse("the server would start for every agent, and a pattern that denies it to the others also hits %s", clash)
	case e.switchServer(true):
		// Agents share one process, so the server starts for all and is denied to the others.
		e.closeServer("")
		e.openServer(actions)
	}
}

func (e *editor) switchTools(change *config.Change) {
	kept := map[string]string{}
	for _, tool := range change.Keep {
		name := wireName(e.entry.Name, tool)
		kept[name] = e.actionWhenOn(name)
	}
	on := change.On
	switch {
	case change.Only && e.want.Shared && len(change.Keep) > 0:
		e.refuse("an allow list in a committed file would override what teammates allow, so tools that the server adds later reach them")
	case change.Only:
		e.closeServer(e.want.Agent)
		on = change.Keep
	case change.Later:
		actions := e.actions()
		for _, tool := range e.want.Known(e.entry) {
			name := wireName(e.entry.Name, tool)
			actions[name] = cmp.Or(kept[name], deny)
		}
		e.openServer(actions)
	}
	for _, tool := range on {
		name := wireName(e.entry.Name, tool)
		if e.needsOpening(name) {
			e.write(e.want.Agent, name, cmp.Or(kept[name], e.actionWhenOn(name)))
		}
	}
	for _, tool := range change.Off {
		e.ensure(e.want.Agent, wireName(e.entry.Name, tool), deny)
	}
}

// needsOpening reports whether a tool that should be on is denied, or is allowed where the user asks.
func (e *editor) needsOpening(name string) bool {
	r := e.rules.decider(e.want.Agent, name)
	return r != nil && (r.denies || r.action == allow && e.asks[name])
}

// actionWhenOn is what a call would get without the denies that name the tool or its server. Under a deny of
// everything the least that sends the tool is to ask, and so it is for teammates, whose own rules are unknown.
func (e *editor) actionWhenOn(name string) string {
	r := e.rules.beneath(e.want.Agent, name, func(r *rule) bool { return r.denies && stem(r.key) != "*" })
	if !e.asks[name] && (r == nil && !e.want.Shared || r != nil && r.action == allow) {
		return allow
	}
	return ask
}

// actions returns what each tool that is known or named in a rule would get without the denies of its whole server.
func (e *editor) actions() map[string]string {
	agent := e.want.Agent
	names := []string{wireName(e.entry.Name, config.LaterTool)}
	for _, tool := range e.want.Known(e.entry) {
		names = append(names, wireName(e.entry.Name, tool))
	}
	cautious := false
	for _, set := range e.rules.sets(agent) {
		for _, known := range set.overlapping(e.prefix()) {
			if !isPattern(known.stem) {
				names = append(names, known.stem)
			} else if !covers(known.stem, e.prefix()) && known.winner().action != allow {
				cautious = true
			}
		}
	}
	actions := map[string]string{}
	for _, name := range names {
		actions[name] = e.actionWhenOn(name)
		if r := e.rules.beneath(agent, name, func(r *rule) bool { return r.denies && covers(r.key, e.prefix()) }); r != nil && r.denies {
			actions[name] = deny
		}
	}
	if cautious {
		// A pattern such as db_drop* would lose its hold on tools that are not known yet.
		actions[names[0]] = ask
	}
	return actions
}

// closeServer denies every tool of the server: by pattern, or by name where the pattern would hit something else.
func (e *editor) closeServer(agent string) {
	if clash := e.clash(e.entry.Name, e.want.Known); clash != "" {
		e.refuse("the pattern %s* also hits %s; tools that the server adds later stay on", e.prefix(), clash)
		for _, tool := range e.want.Known(e.entry) {
			e.ensure(agent, wireName(e.entry.Name, tool), deny)
		}
		return
	}
	e.write(agent, e.prefix()+"*", deny)
}

// openServer lets later tools through, and then gives the named ones their own actions back.
func (e *editor) openServer(actions map[string]string) {
	agent, later := e.want.Agent, wireName(e.entry.Name, config.LaterTool)
	if clash := e.clash(e.entry.Name, e.want.Known); clash != "" {
		e.refuse("the pattern %s* also hits %s, so tools that the server adds later stay off", e.prefix(), clash)
	} else if e.needsOpening(later) {
		e.write(agent, e.prefix()+"*", actions[later])
	}
	for _, name := range slices.Sorted(maps.Keys(actions)) {
		if name != later {
			e.ensure(agent, name, actions[name])
		}
	}
}

// ensure writes a rule for one tool, unless it has that action already.
func (e *editor) ensure(agent, name, action string) {
	r := e.rules.decider(agent, name)
	if r == nil && action == allow || r != nil && r.denies == (action == deny) && cmp.Or(r.action, action) == action {
		return
	}
	e.write(agent, name, action)
}
