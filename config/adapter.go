// Package config is the common ground of the CLI adapters: the interface they implement, the snapshot of files they
// read, and the marks with which they ask for edits. An adapter never writes.
package config

import (
	"mcptrim/config/transcript"
	"mcptrim/internal/host"
	"mcptrim/mcpprobe"
	"mcptrim/scopes"
)

// Adapter is all that is particular to one CLI.
type Adapter interface {
	transcript.Reader
	Traits() Traits
	// Read takes in the files that the CLI would read when launched at a place, whose folder need not exist.
	// A plan calls it often, so it does no work that a question may never need.
	Read(files *Files, at Place) View
	// Projects lists the folders that the CLI's own files remember.
	Projects(files *Files) []string
	// WireName is the name under which the model sees a tool.
	WireName(server, tool string) string
	// Rejects says why the CLI would leave the tool out or fail on it, or "".
	Rejects(server string, tool *mcpprobe.Tool) string
}

// Traits are the fixed facts about a CLI.
type Traits struct {
	Name  string // as given to --cli, and the name of its program
	Title string // as shown: "Claude Code"
	// WindowTokens is the context window of its default model.
	WindowTokens int
	// PreloadKey is the key in a tool's _meta that makes the CLI load it up front, if there is one.
	PreloadKey string
	// Overriding are the files, from a project's top and written with slashes, whose settings can undo a global off.
	Overriding []string
	// ConnectorPrefix starts the name of a server that comes with the user's account, and so follows them to every project.
	ConnectorPrefix string
}

// View is one CLI's reading of the files at one place. It is not safe for concurrent use.
type View interface {
	Setup() *Setup
	// State says whether the CLI's own settings let a tool through to an agent, "" being the main one. The tool ""
	// asks about the server as a whole. It leaves out the gate and Rejects, and is cheap: it is asked for every tool.
	State(agent string, entry *Entry, tool string) Verdict
	// Loading says whether the CLI's settings and the tool's own definition ask for the tool up front.
	Loading(entry *Entry, tool *mcpprobe.Tool) Loading
	// Edits returns the marks that make as much of a change as the CLI's own settings can. The planner reads the
	// result back, so what is left over becomes a gate or a gap.
	Edits(want *Want) Edits
	// Gate returns the marks that route a local server through the gate, in personal files only, or why it cannot be.
	Gate(entry *Entry, words GateWords) (marks []Mark, whyNot string)
	// Named returns a stand-in for a server that no file defines here, if the CLI's lists can safely name one. Else nil.
	Named(server string) *Entry
	// Weigh says what the offered tools add to a request. It is asked on every key press, so it memoises.
	Weigh(agent string, offers []Offer) Load
	Verifier
}

// Locker is an adapter whose CLI guards a file with a lock that is taken by making a folder.
type Locker interface {
	// LockDir returns that folder, or "" if the file has none. path has its links resolved.
	LockDir(h host.Host, path string) string
}

// ListChecker is an adapter whose CLI checks a server's whole list of tools before it applies its own lists.
type ListChecker interface {
	// DropsServer reports whether a tool costs the server all its others too. Rejects says why.
	DropsServer(tool *mcpprobe.Tool) bool
}

// Collapser is an adapter whose CLI sends only one of the tools that it gives the same name.
type Collapser interface {
	// CollapsedName is the same for such tools.
	CollapsedName(server, tool string) string
	// Displaces reports whether a tool takes that name from one that its server listed before it.
	Displaces(later, earlier string) bool
}

// AgentNamer is a view whose CLI can tell a gate which agent launched it, through AgentVariable.
type AgentNamer interface {
	// NameAgent returns the marks that pass the agent's name to the server, and whether the files already do.
	NameAgent(agent string, entry *Entry) (marks []Mark, named bool)
}

// NamedMain is a view whose main agent is also one of the named ones, and may have settings of its own.
type NamedMain interface {
	// Base returns the view for planning, in which "" stands for what every agent starts from.
	Base() View
}

// Setup is what a CLI finds at a place.
type Setup struct {
	// InUse is set when the CLI's own folder is in the home, or the project has a file that is this CLI's above all.
	InUse bool
	// Servers has the winning entry for each name, also those that are switched off.
	Servers []*Entry
	Agents  []Agent
	// Search is set when the CLI can defer tools but its settings keep that from happening.
	Search   *Loading
	Problems []Problem
	// Instructions returns the existing start-up files, such as AGENTS.md, that the CLI loads here.
	Instructions func() []string
}

// Agent is a named agent or profile.
type Agent struct {
	Name string
	File string // "" for a built-in one
	// InProject is set when the project defines it.
	InProject bool
	// Overrides is set when it has settings that could give it a tool that the main agent lacks.
	Overrides bool
}

// Problem is something wrong with a file.
type Problem struct {
	File    string
	Line    int
	Message string // the cause, and what to do; never the file's text
	// Blocks is set when the file may hold servers or lists that could not be read. No plan then touches this CLI there.
	Blocks bool
}

// Verdict is whether a tool is sent, and what decides that.
type Verdict struct {
	Off bool
	// Asks is set when the tool is sent and each call needs the user's consent, in a CLI whose lists decide that too.
	Asks bool
	// Ungated is set when the tool comes from the agent's own copy of the entry, which no gate stands before.
	Ungated bool
	Why     string // a few words: "listed in permissions.deny"
	At      Ref    // empty when nothing speaks
	// Scope is how far the deciding setting reaches.
	Scope scopes.Scope
	// Lift would take the block away. It is set only if that frees nothing but the tool asked about, or its server.
	Lift []Mark
}

// Loading is whether a tool's definition goes with every request.
type Loading struct {
	UpFront bool
	// Fixed is set when the CLI has no other way, so that there is nothing to review.
	Fixed bool
	Why   string
	At    Ref
}
