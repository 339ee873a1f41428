package opencode

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"mcptrim/config"
	"mcptrim/config/edit"
	"mcptrim/scopes"
)

// layersFor returns the layers that may take an agent's rules, or for "" the top-level ones, best first.
func (e *editor) layersFor(agent string) []*layer {
	if known, ok := e.choices[agent]; ok {
		return known
	}
	var found []*layer
	for _, l := range e.layers {
		if e.suits(l, agent) {
			found = append(found, l)
		}
	}
	// Config files that exist, strongest first; then new ones; then the agent's own file; a new .opencode last.
	order := func(l *layer) (int, int) {
		switch {
		case e.want.Shared && l.agent == "" && e.files.Committed(e.at, l.file.Path):
			return 0, -l.rank
		case l.agent != "":
			return 4, -l.rank
		case l.file.Exists() && !l.spare && (!l.optional || filepath.Dir(l.file.Path) == e.userDir()):
			return 1, -l.rank
		case l.file.Exists() && !l.optional:
			return 2, -l.rank
		case !l.spare && !l.optional:
			return 3, l.rank
		}
		return 5, l.rank
	}
	slices.SortStableFunc(found, func(a, b *layer) int {
		aClass, aRank := order(a)
		bClass, bRank := order(b)
		return cmp.Or(cmp.Compare(aClass, bClass), cmp.Compare(aRank, bRank))
	})
	e.choices[agent] = found
	return found
}

func (e *editor) suits(l *layer, agent string) bool {
	inScope := l.origin == config.FromUser
	if e.want.Scope != scopes.Global {
		inScope = l.dir == e.want.Dir
	}
	switch {
	case l.fixed, l.file.Err != nil, l.optional && !l.file.Exists():
		return false
	case l.agent != "" && l.agent != agent:
		return false
	case !inScope && (l.agent == "" || !e.want.AgentFile || agent != e.want.Agent):
		return false
	case agent != "" && l.file.Get("agents", agent).Exists() && !l.file.Get("agent", agent).Exists():
		// agent.NAME would hide the definition under agents.NAME.
		return false
	case e.want.Shared:
		return l.origin == config.FromProject
	}
	return !e.files.Committed(e.at, l.file.Path)
}

func (e *editor) refuseUnplaced(agent string, blocker *layer) {
	switch {
	case len(e.layersFor(agent)) == 0 && e.flag("OPENCODE_DISABLE_PROJECT_CONFIG"):
		e.refuse("OPENCODE_DISABLE_PROJECT_CONFIG keeps OpenCode from reading a project's files")
	case len(e.layersFor(agent)) == 0 || blocker == nil:
		e.refuse("OpenCode reads no file here that can take the rule")
	case !e.want.Shared && e.files.Committed(e.at, blocker.file.Path):
		e.refuse("%s is committed and beats every personal file here; --shared puts the rule there", e.files.Host.Tilde(blocker.file.Path))
	default:
		e.refuse("a setting in %s beats any that this scope can hold", e.files.Host.Tilde(blocker.file.Path))
	}
}

// switchServer starts or stops the server for every agent, and reports whether a file could.
func (e *editor) switchServer(on bool) bool {
	decider, decided := e.switcher(e.entry.Name)
	for _, l := range e.layersFor("") {
		if !decided || l.rank >= decider.layer.rank {
			e.edits.Add(l.part(e.entry.Name).mark(on))
			return true
		}
	}
	if on {
		e.refuseUnplaced("", decider.layer)
	}
	return false
}

// write adds a rule for a name or for a server's pattern, spelled and placed so that it is the last to match.
func (e *editor) write(agent, name, action string) {
	if agent == "" && action != deny {
		e.keepExplorerOut(name)
	}
	set := e.rules.of(agent)
	rivals := set.matching(name)
	if prefix, ok := strings.CutSuffix(name, "*"); ok {
		rivals = set.overlapping(prefix)
	}
	// A value of the user's is replaced only as a last resort, and never an "ask": switching on has to find it again.
	for _, replaceable := range []string{deny, allow} {
		for _, l := range e.layersFor(agent) {
			for _, key := range []string{name, name + " *"} {
				if set.canTake(l, key, replaceable) && set.comesLast(l, key, action, rivals) {
					e.set(agent, l, key, action)
					return
				}
			}
		}
	}
	var blocker *layer
	if len(rivals) > 0 {
		blocker = slices.MaxFunc(rivals, func(a, b *slot) int { return a.compare(b.position) }).winner().layer
	}
	e.refuseUnplaced(agent, blocker)
}

// canTake reports whether a value for the key in that layer would count, and replace at most a deny or the given action.
func (s *ruleSet) canTake(l *layer, key, replaceable string) bool {
	known := s.slots[key]
	if known == nil {
		return true
	}
	r := known.winner()
	return r.layer.rank < l.rank || r.layer == l && r.at.Node.Kind() != edit.Object && (r.denies || r.action == replaceable)
}

// comesLast reports whether every rule that would follow the key agrees with it.
func (s *ruleSet) comesLast(l *layer, key, action string, rivals []*slot) bool {
	at := s.positionOf(key, l.rank)
	return !slices.ContainsFunc(rivals, func(rival *slot) bool {
		r := rival.winner()
		// Rules for single tools may follow one that opens their server: they are meant to hold.
		exception := action != deny && isPattern(stem(key)) && !covers(r.key, strings.TrimSuffix(stem(key), "*"))
		disagrees := r.denies != (action == deny) || action == ask && r.action == allow
		return r.key != key && rival.compare(at) > 0 && disagrees && !exception
	})
}

func (e *editor) set(agent string, l *layer, key, action string) {
	object := edit.Key{"permission"}
	if agent != "" && l.agent == "" {
		object = edit.Key{"agent", agent, "permission"}
	}
	if bare := l.file.Get(object...); bare.Kind() == edit.String {
		e.edits.Add(l.file.Set(object, map[string]string{"*": bare.Str()}))
	}
	e.edits.Add(l.file.Set(object.Child(key), action))
	e.rules.of(agent).put(&rule{key: key, action: action, denies: action == deny, layer: l}, l.rank)
}

// keepExplorerOut goes before a top-level rule that switches on, which would also hand the tool to that agent.
func (e *editor) keepExplorerOut(name string) {
	sample := name
	if prefix, ok := strings.CutSuffix(name, "*"); ok {
		sample = prefix + config.LaterTool
	}
	own := e.rules.of(explorer).matching(sample)
	usual := e.rules.beneath(explorer, sample, func(r *rule) bool { return r.denies && stem(r.key) != "*" })
	if len(own) == 0 && usual.denies && e.hasAgent(explorer) {
		e.write(explorer, name, deny)
	}
}
