package config

import "mcptrim/scopes"

// LaterTool stands for any tool that a server may add later. It is a name that no CLI rewrites and no list holds.
const LaterTool = "0later0"

// Want asks for changes in one layer of a CLI's files. The planner goes from the widest layer to the narrowest, and
// each view already reads the marks made so far, so a Want lists only what still differs. It may be asked again with
// what remains, also on a view from below Dir; marks that are returned twice count once.
type Want struct {
	// Scope is Global, Project or Folder.
	Scope scopes.Scope
	// Dir is the top of the checkout for Project (outside git, the folder itself) and the folder for Folder.
	Dir string
	// Agent is set when only that agent differs: by a rule of its own, or because it overrides what the main agent has.
	Agent string
	// AgentFile says that the change holds wherever the agent runs, so that the file that defines it may take it.
	AgentFile bool
	// Shared asks for files that are committed, and for marks that are safe for a teammate who has nothing else.
	// Otherwise no file for which Files.Committed holds may be marked.
	Shared  bool
	Changes []Change
	// Search asks to switch the CLI's tool search on.
	Search bool
	// Known returns the sorted names of any server's tools, for checking patterns and spelling out allow lists.
	// It returns nil for a server that has not been probed.
	Known func(*Entry) []string
	// Own says what the user's own files make of a tool for Agent, which tells their allow list from one that marks made.
	Own func(entry *Entry, tool string) Verdict
}

// Change is what must change for one server. Start, Stop, the tool lists and the loading lists are never mixed.
type Change struct {
	Entry *Entry

	// Start: the server is off as a whole and is needed.
	Start bool
	// Closed goes with Start and Keep, for an agent: the tools that the server adds later should stay off.
	Closed bool
	// Stop: no tool is needed, now or later. Where it can, the CLI should not even start the server.
	Stop bool
	// ExceptFor names agents that will be asked to get back what this change takes away.
	ExceptFor []string
	// PerCLI: a rule on the server names a CLI, so a list that several CLIs read may not suit them all.
	PerCLI bool
	// Gateable is set, along with ExceptFor or Defer, when the gate will hold whatever the marks leave undone.
	Gateable bool

	// Off are sent and should not be; On are not and should be. Keep are all known tools that should then be sent.
	Off, On, Keep []string
	// Only: tools that the server adds later should be off too. Later: they are off, and should be on again.
	Only, Later bool

	// Preload and Defer are tools whose loading must change. Whole: every tool of the server should end up that way.
	Preload, Defer []string
	Whole          bool
}

// Edits is an adapter's answer to a Want.
type Edits struct {
	Marks []Mark
	// Notes name the price of a mark: "Qwen Code will ask you to approve db again".
	Notes []string
	// Refusals say, by server, why a change cannot be made here, and the nearest thing that works.
	Refusals map[string]string
}

// Add appends marks.
func (e *Edits) Add(marks ...Mark) { e.Marks = append(e.Marks, marks...) }

// Note appends a note.
func (e *Edits) Note(note string) { e.Notes = append(e.Notes, note) }

// Refuse records why a server's change cannot be made.
func (e *Edits) Refuse(entry *Entry, why string) {
	if e.Refusals == nil {
		e.Refusals = map[string]string{}
	}
	e.Refusals[entry.Name] = why
}
