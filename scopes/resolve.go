package scopes

import (
	"cmp"
	"os"
	"slices"
	"strings"
)

// Launch is one way to start a CLI. Paths are absolute and clean.
type Launch struct {
	CLI     string
	Project string
	Dir     string
	Agent   string
}

// AppliesTo reports whether the rule reaches a launch.
func (r *Rule) AppliesTo(l Launch) bool {
	if r.CLI != "" && r.CLI != l.CLI {
		return false
	}
	switch r.Scope {
	case Project:
		return r.Path == l.Project
	case Folder:
		const separator = string(os.PathSeparator)
		return r.Path == l.Dir || strings.HasPrefix(l.Dir, strings.TrimSuffix(r.Path, separator)+separator)
	case Agent:
		return r.Agent == l.Agent && (r.Path == "" || r.Path == l.Project)
	}
	return true
}

// Decision is the outcome for one tool. Its zero value means that no rule speaks.
type Decision struct {
	Rule *Rule
}

// State is what the winning rule asks for, or "".
func (d Decision) State() State {
	if d.Rule == nil {
		return ""
	}
	return d.Rule.State
}

// Off reports whether the policy switches the tool off.
func (d Decision) Off() bool { return d.State() == Off }

// Resolver answers for one launch.
type Resolver struct {
	stacks map[stackKey]*stack
}

type stackKey struct {
	aspect Aspect
	server string
}

// stack indexes one server's rules of one aspect. A rule's rank is its index in rules; 0 is the strongest.
type stack struct {
	rules  []*Rule
	server []int
	tools  map[string][]int
}

// Resolve prepares the rules that reach a launch. Their order does not matter.
func Resolve(rules []Rule, launch Launch) *Resolver {
	var applying []*Rule
	for i := range rules {
		if rules[i].AppliesTo(launch) {
			applying = append(applying, &rules[i])
		}
	}
	slices.SortFunc(applying, func(a, b *Rule) int { return compareStrength(b, a) })

	resolver := &Resolver{stacks: map[stackKey]*stack{}}
	for _, rule := range applying {
		key := stackKey{rule.State.Aspect(), rule.Server}
		s := resolver.stacks[key]
		if s == nil {
			s = &stack{tools: map[string][]int{}}
			resolver.stacks[key] = s
		}
		rank := len(s.rules)
		s.rules = append(s.rules, rule)
		switch rule.Level() {
		case ServerLevel:
			s.server = append(s.server, rank)
		case FamilyLevel:
			for _, tool := range rule.Members {
				s.tools[tool] = append(s.tools[tool], rank)
			}
		case ToolLevel:
			s.tools[rule.Tool] = append(s.tools[rule.Tool], rank)
		}
	}
	return resolver
}

func compareStrength(a, b *Rule) int {
	depth := func(r *Rule) int {
		if r.Scope == Folder {
			return len(r.Path)
		}
		return 0
	}
	return cmp.Or(
		cmp.Compare(a.Scope, b.Scope),
		cmp.Compare(depth(a), depth(b)),
		cmp.Compare(a.Level(), b.Level()),
		compareBool(a.CLI != "", b.CLI != ""),
		compareBool(a.State == Off, b.State == Off),
		// The rest only makes the winner independent of the rules' order.
		compareBool(!a.Shared, !b.Shared),
		cmp.Compare(a.State, b.State),
		cmp.Compare(a.Family, b.Family),
		cmp.Compare(a.Path, b.Path),
	)
}

func compareBool(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}

// Tool decides whether a tool is sent. A name that no rule mentions, such as "", stands for the tools a server adds later.
func (r *Resolver) Tool(server, tool string) Decision {
	s := r.stacks[stackKey{Sending, server}]
	if s == nil {
		return Decision{}
	}
	if tool == ManualTool && s.tools[tool] == nil && r.Setting(Slimming, server, "").State().HasManuals() {
		// Any tool that is on needs its manual, also under an allow list.
		return r.Server(server)
	}
	decision := s.sending(tool, true)
	if decision.State() == On {
		// A repository cannot turn on what its user turned off.
		if personal := s.sending(tool, false); personal.Off() {
			return personal
		}
	}
	return decision
}

// sending walks the rules from the strongest. An on cancels only what is as coarse as itself, so finer offs stand.
func (s *stack) sending(tool string, withShared bool) Decision {
	var decision Decision
	coarse, fine := s.server, s.tools[tool]
	for len(coarse)+len(fine) > 0 {
		var rule *Rule
		if len(fine) == 0 || len(coarse) > 0 && coarse[0] < fine[0] {
			rule, coarse = s.rules[coarse[0]], coarse[1:]
		} else {
			rule, fine = s.rules[fine[0]], fine[1:]
		}
		if rule.Shared && !withShared || decision.Rule != nil && rule.Level() <= decision.Rule.Level() {
			continue
		}
		if decision.Rule = rule; rule.State == Off {
			break
		}
	}
	return decision
}

// Server decides whether the server is needed at all: it is off only if no tool of it is switched back on.
func (r *Resolver) Server(server string) Decision {
	decision := r.Tool(server, "")
	if !decision.Off() {
		return decision
	}
	for _, tool := range r.Named(server) {
		if exception := r.Tool(server, tool); !exception.Off() {
			return exception
		}
	}
	return decision
}

// Named returns, sorted, the tools that off and on rules name for a server.
func (r *Resolver) Named(server string) []string {
	var names []string
	if s := r.stacks[stackKey{Sending, server}]; s != nil {
		for name := range s.tools {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// Setting decides an aspect other than Sending, where the strongest rule simply wins. tool is "" for the whole server.
func (r *Resolver) Setting(aspect Aspect, server, tool string) Decision {
	s := r.stacks[stackKey{aspect, server}]
	if s == nil {
		return Decision{}
	}
	ranks := slices.Concat(s.server, s.tools[tool])
	if len(ranks) == 0 {
		return Decision{}
	}
	return Decision{s.rules[slices.Min(ranks)]}
}

// Mentions reports whether any rule of an aspect names the server.
func (r *Resolver) Mentions(aspect Aspect, server string) bool {
	return r.stacks[stackKey{aspect, server}] != nil
}
