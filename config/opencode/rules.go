package opencode

import (
	"cmp"
	"maps"
	"runtime"
	"slices"
	"strings"

	"mcptrim/config"
	"mcptrim/config/edit"
)

// The actions of a rule.
const (
	allow = "allow"
	ask   = "ask"
	deny  = "deny"
)

// rule is one key of a permission or tools object, in one layer.
type rule struct {
	key string
	// action is what a call gets, or "" if the rule is only about certain arguments.
	action string
	// denies is set if the rule keeps the tool from being sent.
	denies bool
	layer  *layer // nil for a built-in rule
	at     config.Ref
}

// stem is a key without the " *" that OpenCode lets match nothing. A rule so has two spellings.
func stem(key string) string {
	if runtime.GOOS == "windows" {
		key = strings.ToLower(key)
	}
	return strings.TrimSuffix(key, " *")
}

func isPattern(stem string) bool { return strings.ContainsAny(stem, "*?") }

// mayMatch reports whether a key could match a name that starts with prefix.
func mayMatch(key, prefix string) bool {
	key, prefix = stem(key), stem(prefix)
	if i := strings.IndexAny(key, "*?"); i >= 0 && strings.HasPrefix(prefix, key[:i]) {
		return true
	}
	return strings.HasPrefix(key, prefix)
}

// grants reports whether the slot could let an MCP tool through, whose name always has an underscore.
func (s *slot) grants() bool {
	return !s.winner().denies && strings.ContainsAny(s.stem, "_*?") && !slices.Contains(builtinNames(), s.stem)
}

// position is where a key stands in the merged object.
type position struct{ rank, index int }

func (p position) compare(o position) int {
	return cmp.Or(cmp.Compare(p.rank, o.rank), cmp.Compare(p.index, o.index))
}

// slot is one key of the merged object, with the rule that each layer has for it, weakest first.
type slot struct {
	position
	stem  string
	rules []*rule
}

func (s *slot) winner() *rule { return s.rules[len(s.rules)-1] }

// ruleSet is the merged rules of the top level, or of one agent. A nil set is empty.
type ruleSet struct {
	slots    map[string]*slot
	exact    map[string][]*slot // by stem
	patterns []*slot
	count    int
}

func newRuleSet() *ruleSet { return &ruleSet{slots: map[string]*slot{}, exact: map[string][]*slot{}} }

// positionOf is where a key stands once the layer of that rank has it: a key keeps its place in the weakest layer.
func (s *ruleSet) positionOf(key string, rank int) position {
	if known := s.slots[key]; known != nil && known.rank <= rank {
		return known.position
	}
	return position{rank, s.count}
}

// put adds a rule as the last of the layer of that rank. It must be the strongest rule for its key.
func (s *ruleSet) put(r *rule, rank int) {
	at, known := s.positionOf(r.key, rank), s.slots[r.key]
	s.count++
	if known == nil {
		known = &slot{stem: stem(r.key)}
		if s.slots[r.key] = known; isPattern(known.stem) {
			s.patterns = append(s.patterns, known)
		} else {
			s.exact[known.stem] = append(s.exact[known.stem], known)
		}
	}
	known.position, known.rules = at, append(known.rules, r)
}

// matching returns the slots that match a tool's name, last first.
func (s *ruleSet) matching(name string) []*slot {
	if s == nil {
		return nil
	}
	name = stem(name)
	found := slices.Clone(s.exact[name])
	for _, pattern := range s.patterns {
		if config.Match(pattern.stem, name, true) {
			found = append(found, pattern)
		}
	}
	slices.SortFunc(found, func(a, b *slot) int { return b.compare(a.position) })
	return found
}

// overlapping returns the slots that could match a name that starts with prefix.
func (s *ruleSet) overlapping(prefix string) []*slot {
	if s == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Collect(maps.Values(s.slots)), func(known *slot) bool { return !mayMatch(known.stem, prefix) })
}

// rules are all the permission rules at a place.
type rules struct {
	top, explorer *ruleSet
	agents        map[string]*ruleSet
}

func (v *view) readRules() *rules {
	r := &rules{top: newRuleSet(), explorer: newRuleSet(), agents: map[string]*ruleSet{}}
	r.explorer.put(&rule{key: "*", action: deny, denies: true}, 0)
	// At the top level, the legacy keys of every layer come before any permission.
	for _, section := range []string{"tools", "permission"} {
		for _, l := range v.layers {
			switch {
			case l.agent != "":
			case section == "tools":
				r.top.read(l, edit.Key{section}, -1)
			default:
				r.top.read(l, edit.Key{section}, l.rank)
			}
		}
	}
	for pass, section := range []string{"agent", "mode"} {
		for _, l := range v.layers {
			if l.agent != "" && pass > 0 {
				continue
			}
			for name, key := range l.agentKeys(section) {
				r.of(name).read(l, key.Child("tools"), l.rank+pass*len(v.layers))
				r.of(name).read(l, key.Child("permission"), l.rank+pass*len(v.layers))
			}
		}
	}
	return r
}

// of returns the set that an agent's rules go into; for "", the top level.
func (r *rules) of(agent string) *ruleSet {
	if agent == "" {
		return r.top
	}
	if r.agents[agent] == nil {
		r.agents[agent] = newRuleSet()
	}
	return r.agents[agent]
}

func (s *ruleSet) read(l *layer, key edit.Key, rank int) {
	object := l.file.At(key...)
	if object.Node.Kind() == edit.String {
		s.put(newRule("*", l, object), rank)
	}
	for _, member := range object.Node.Members() {
		if r := newRule(member.Name, l, config.Ref{File: l.file, Key: key.Child(member.Name), Node: member.Node}); r != nil {
			s.put(r, rank)
		}
	}
}

// newRule reads an action, a legacy boolean, or an object of actions by argument. An empty object is no rule.
func newRule(key string, l *layer, at config.Ref) *rule {
	r := &rule{key: key, layer: l, at: at}
	switch node := at.Node; {
	case node.IsTrue():
		r.action = allow
	case node.IsFalse():
		r.action, r.denies = deny, true
	case node.Kind() == edit.String:
		r.action, r.denies = node.Str(), node.Str() == deny
	case len(node.Members()) == 0:
		return nil
	}
	for _, argument := range at.Node.Members() {
		if argument.Name == "*" {
			r.action = argument.Node.Str()
		}
		r.denies = argument.Name == "*" && r.action == deny
	}
	return r
}

// sets returns the sets that hold for an agent, the one that counts most first. For "" that is the top level alone.
func (r *rules) sets(agent string) []*ruleSet {
	if agent == explorer {
		return []*ruleSet{r.agents[agent], r.top, r.explorer}
	}
	return []*ruleSet{r.agents[agent], r.top}
}

// decider returns the last rule that matches a name, or nil.
func (r *rules) decider(agent, name string) *rule {
	for _, set := range r.sets(agent) {
		if found := set.matching(name); len(found) > 0 {
			return found[0].winner()
		}
	}
	return nil
}

// beneath returns the rule that would decide a call if those that skip accepts were gone, or nil.
func (r *rules) beneath(agent, name string, skip func(*rule) bool) *rule {
	for _, set := range r.sets(agent) {
		for _, known := range set.matching(name) {
			for _, candidate := range slices.Backward(known.rules) {
				if candidate.action != "" && !skip(candidate) {
					return candidate
				}
			}
		}
	}
	return nil
}
