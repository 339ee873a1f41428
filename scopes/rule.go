// Package scopes holds rules and decides which of them wins for a tool in a place. It is pure: no files, no clock.
package scopes

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Scope is how far a rule reaches. A later one is narrower, and wins.
type Scope int

// The scopes, widest first.
const (
	Global Scope = iota
	Project
	Folder
	Agent
)

var scopeNames = [...]string{"global", "project", "folder", "agent"}

func (s Scope) String() string { return scopeNames[s] }

// ParseScope reads a scope's name.
func ParseScope(name string) (Scope, error) {
	if i := slices.Index(scopeNames[:], name); i >= 0 {
		return Scope(i), nil
	}
	return 0, fmt.Errorf("unknown scope %q: use %s", name, strings.Join(scopeNames[:], ", "))
}

// MarshalText writes the scope's name.
func (s Scope) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText reads the scope's name.
func (s *Scope) UnmarshalText(name []byte) (err error) {
	*s, err = ParseScope(string(name))
	return err
}

// State is what a rule asks for.
type State string

// The states. Each belongs to one Aspect.
const (
	Off State = "off"
	On  State = "on"

	Preload State = "preload"
	Defer   State = "defer"

	Full     State = "full"
	Lossless State = "lossless"
	Brief    State = "brief"
	Terse    State = "terse"
)

// HasManuals reports whether the state is a level of slimming that moves text out of the definitions.
func (s State) HasManuals() bool { return s == Brief || s == Terse }

// ManualTool is the tool that the gate adds to a server whose level has manuals.
const ManualTool = "mcptrim_manual"

// Aspect is a question that rules answer. Rules of different aspects never compete.
type Aspect int

// The aspects.
const (
	Sending  Aspect = iota // is the tool sent at all?
	Loading                // up front, or on demand?
	Slimming               // how much of its text?
)

// Aspect returns the question that the state answers.
func (s State) Aspect() Aspect {
	switch s {
	case Preload, Defer:
		return Loading
	case Full, Lossless, Brief, Terse:
		return Slimming
	}
	return Sending
}

// Level is how much of a server a rule names. A later one is finer.
type Level int

// The levels, coarsest first.
const (
	ServerLevel Level = iota
	FamilyLevel
	ToolLevel
)

// AnyServer is the server of the one rule that is about a CLI as a whole: Defer, which switches its tool search on.
const AnyServer = "*"

// Rule sets one aspect of a server, a family or a tool, at one scope.
type Rule struct {
	State   State    `json:"state"`
	Server  string   `json:"server"`
	Family  string   `json:"family,omitempty"`
	Members []string `json:"members,omitempty"` // a family's tools, recorded so that regrouping turns none back on
	Tool    string   `json:"tool,omitempty"`
	Scope   Scope    `json:"scope"`
	// Path is the project or folder. An agent rule with a path holds in that project only.
	Path  string `json:"path,omitempty"`
	Agent string `json:"agent,omitempty"`
	CLI   string `json:"cli,omitempty"` // "" for every CLI
	// Adopted marks a rule that stands in for a setting of the user's own, which a narrower rule made an exception to.
	Adopted bool `json:"adopted,omitempty"`
	// Shared is set for a rule from a repository's committed file.
	Shared bool `json:"-"`
}

// Level returns how much of the server the rule names.
func (r *Rule) Level() Level {
	switch {
	case r.Tool != "":
		return ToolLevel
	case r.Family != "":
		return FamilyLevel
	}
	return ServerLevel
}

// Slot is what a rule is about. Setting a rule replaces the one in the same slot.
type Slot struct {
	Aspect               Aspect
	Server, Family, Tool string
	Scope                Scope
	Path, Agent, CLI     string
}

// Slot returns what the rule is about.
func (r *Rule) Slot() Slot {
	return Slot{r.State.Aspect(), r.Server, r.Family, r.Tool, r.Scope, r.Path, r.Agent, r.CLI}
}

// Subject names the server, family or tool.
func (r *Rule) Subject() string {
	switch r.Level() {
	case ToolLevel:
		return r.Server + " " + r.Tool
	case FamilyLevel:
		return r.Server + " family " + r.Family
	}
	return r.Server
}

// Validate says why the rule could not mean anything.
func (r *Rule) Validate() error {
	states := []State{Off, On, Preload, Defer, Full, Lossless, Brief, Terse}
	switch {
	case !slices.Contains(states, r.State):
		return fmt.Errorf("state is %q, not one of %v", r.State, states)
	case r.Server == "":
		return errors.New("it names no server")
	case r.Family != "" && r.Tool != "":
		return errors.New("it names both a family and a tool")
	case r.State.Aspect() == Slimming && r.Level() != ServerLevel:
		return errors.New("a level of slimming holds for a whole server")
	case r.State.Aspect() != Sending && r.Scope == Agent:
		return errors.New("only off and on can be set for an agent")
	case (r.Scope == Agent) != (r.Agent != ""):
		return errors.New(`"agent" and the scope agent go together`)
	case (r.Scope == Project || r.Scope == Folder) && r.Path == "":
		return fmt.Errorf("a %s rule needs a path", r.Scope)
	case r.Scope == Global && r.Path != "":
		return errors.New("a global rule takes no path")
	}
	return nil
}
