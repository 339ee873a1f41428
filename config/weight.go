package config

import (
	"mcptrim/mcpprobe"
)

// Offer is a server that the CLI starts, with the tools that reach it: possibly none, and as the gate rewrites them.
type Offer struct {
	Entry   *Entry
	Catalog *mcpprobe.Catalog
	Tools   []*mcpprobe.Tool
}

// Sent is what one tool adds to the model's context, in bytes.
type Sent struct {
	EveryRequest int `json:"everyRequest"`
	// OnDemand is what a deferred definition adds once the model loads it; 0 for a tool that is sent up front.
	OnDemand int `json:"onDemand"`
}

// Load is what a set of offers adds to a request, in bytes.
type Load struct {
	Servers []ServerLoad // one for each offer
	// SharedBytes is paid once for all servers: headings, built-in tools that MCP brings, and rules that the prompt quotes.
	SharedBytes int
	// CarriedBytes travel in the request without entering the context, as deferred definitions do in some APIs.
	CarriedBytes int
	// Notes explain a total that could surprise, such as a threshold below which the CLI stops deferring.
	Notes []string
}

// ServerLoad is one offer's part of a Load.
type ServerLoad struct {
	Tools []Sent // one for each offered tool
	// OverheadBytes is the server's instructions and heading.
	OverheadBytes int
}

// Memo keeps what an adapter has worked out about each tool of each entry. Its zero value is ready to use.
type Memo[T any] struct {
	values map[memoKey]T
}

type memoKey struct {
	entry *Entry
	tool  *mcpprobe.Tool
}

// Get returns the kept value, calling compute the first time.
func (m *Memo[T]) Get(entry *Entry, tool *mcpprobe.Tool, compute func(*Entry, *mcpprobe.Tool) T) T {
	key := memoKey{entry, tool}
	value, ok := m.values[key]
	if !ok {
		if m.values == nil {
			m.values = map[memoKey]T{}
		}
		value = compute(entry, tool)
		m.values[key] = value
	}
	return value
}

// Measure returns compute with its results kept beside the catalog, for every view and for later runs. They may depend
// only on the tool, its server's name, and what, which has to be unique among all CLIs.
func Measure(what string, compute func(*Entry, *mcpprobe.Tool) int) func(*Entry, *mcpprobe.Tool) int {
	return func(entry *Entry, tool *mcpprobe.Tool) int {
		return tool.Measured(mcpprobe.Question{What: what, Server: entry.Name}, func() int { return compute(entry, tool) })
	}
}

// TextBytes is the size of text inside a JSON string.
func TextBytes(text string) int { return mcpprobe.QuotedLen(text) - len(`""`) }
