package usage

import (
	"slices"
	"strings"

	"mcptrim/config/transcript"
	"mcptrim/mcpprobe"
)

// Tool is a called tool under its own names. Server is empty for a CLI's built-in tool.
type Tool struct {
	Server string `json:"server"`
	Name   string `json:"name"`
}

func (t Tool) String() string {
	if t.Server == "" {
		return t.Name
	}
	return t.Server + " › " + t.Name
}

// Known is a server that a CLI's config defines. Its catalog is nil if it has not been listed.
type Known struct {
	Name    string
	Catalog *mcpprobe.Catalog
	// Undefined is set when the config has only its name.
	Undefined bool
}

// Joiner is how one CLI joins and splits names.
type Joiner interface {
	WireName(server, tool string) string
	SplitWireName(wire string) (server, tool string, ok bool)
}

// Names maps one CLI's joined names back to servers and tools. It is not safe for concurrent use.
type Names struct {
	joiner Joiner
	known  []Known
	tools  map[string]Tool // by joined name; filled on first use
}

// NewNames prepares the mapping. Where two tools join to one name, the earlier server's wins.
func NewNames(joiner Joiner, known []Known) *Names { return &Names{joiner: joiner, known: known} }

// Resolve names a called tool: from the record itself, a catalog, the longest known server, or else by splitting.
func (n *Names) Resolve(name transcript.Name) Tool {
	if name.Server != "" {
		return Tool{name.Server, name.Tool}
	}
	if n.tools == nil {
		n.tools = map[string]Tool{}
		for _, server := range slices.Backward(n.known) {
			if server.Catalog == nil {
				continue
			}
			for _, tool := range slices.Backward(server.Catalog.Tools) {
				n.tools[n.joiner.WireName(server.Name, tool.Name)] = Tool{server.Name, tool.Name}
			}
		}
	}
	tool, ok := n.tools[name.Tool]
	if !ok {
		tool = n.guess(name.Tool)
		n.tools[name.Tool] = tool
	}
	return tool
}

func (n *Names) guess(wire string) Tool {
	const marker = "Q0Q"
	best := Tool{Name: wire}
	for _, server := range n.known {
		// Joining a marker shows the server's prefix, whatever the CLI does to the name around it.
		joined := n.joiner.WireName(server.Name, marker)
		if end := strings.LastIndex(joined, marker); end > 0 {
			if rest, ok := strings.CutPrefix(wire, joined[:end]); ok && rest != "" && len(rest) < len(best.Name) {
				best = Tool{server.Name, rest}
			}
		}
	}
	if server, tool, ok := n.joiner.SplitWireName(wire); ok && best.Server == "" {
		return Tool{server, tool}
	}
	return best
}

// Knows reports whether a config defines the server.
func (n *Names) Knows(server string) bool {
	return slices.ContainsFunc(n.known, func(k Known) bool { return k.Name == server && !k.Undefined })
}

// Family returns a tool's family, or "" if no catalog has the tool.
func (n *Names) Family(tool Tool) string {
	for _, server := range n.known {
		if server.Name != tool.Server || server.Catalog == nil {
			continue
		}
		for i := range server.Catalog.Tools {
			if listed := &server.Catalog.Tools[i]; listed.Name == tool.Name {
				return listed.Family
			}
		}
	}
	return ""
}
