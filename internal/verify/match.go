package verify

import (
	"maps"
	"slices"
	"strings"

	"mcptrim/config"
)

// matches says which tool each arrival is. A joined name cannot be split, so it is looked up among the known ones.
type matches struct {
	Expectation
	byName   map[string][]*Tool
	arrivals map[*Tool]*config.Arrival
	// unlisted are the names that have a server's prefix and are none of its known tools.
	unlisted map[*Server][]string
	// strangers have only the prefix that the CLI gives all MCP tools.
	strangers []string
}

func match(expected Expectation, arrivals []config.Arrival) matches {
	m := matches{Expectation: expected, byName: map[string][]*Tool{}, arrivals: map[*Tool]*config.Arrival{}, unlisted: map[*Server][]string{}}
	for _, server := range expected.Servers {
		for i := range server.Tools {
			name := expected.WireName(server.Name, server.Tools[i].Name)
			m.byName[name] = append(m.byName[name], &server.Tools[i])
		}
	}
	var renamed []*config.Arrival
	for i := range arrivals {
		if candidates := m.byName[arrivals[i].Name]; candidates != nil {
			m.claim(&arrivals[i], candidates)
		} else {
			renamed = append(renamed, &arrivals[i])
		}
	}
	for _, arrival := range renamed {
		if candidates := m.withStem(arrival.Stem); candidates != nil {
			m.claim(arrival, candidates)
		} else {
			m.place(arrival.Name)
		}
	}
	return m
}

func (m *matches) withStem(stem string) []*Tool {
	if exact := m.byName[stem]; exact != nil || stem == "" {
		return exact
	}
	var tools []*Tool
	for _, name := range slices.Sorted(maps.Keys(m.byName)) {
		if strings.HasPrefix(name, stem) {
			tools = append(tools, m.byName[name]...)
		}
	}
	return tools
}

// claim picks among tools of one name by their descriptions, and where those do not tell, takes one that is shown as on.
func (m *matches) claim(arrival *config.Arrival, candidates []*Tool) {
	fit := func(tool *Tool) int {
		score := 2 * len(config.CommonStart(tool.Description, arrival.Description))
		if tool.Shown {
			score++
		}
		return score
	}
	free := slices.DeleteFunc(slices.Clone(candidates), func(tool *Tool) bool { return m.arrivals[tool] != nil })
	if len(free) > 0 {
		m.arrivals[slices.MaxFunc(free, func(a, b *Tool) int { return fit(a) - fit(b) })] = arrival
	}
}

// place gives an unknown name to the server with the longest prefix that fits.
func (m *matches) place(name string) {
	var owner *Server
	longest := 0
	for i, server := range m.Servers {
		prefix := config.CommonStart(m.WireName(server.Name, "a"), m.WireName(server.Name, "b"))
		if len(prefix) > longest && strings.HasPrefix(name, prefix) {
			owner, longest = &m.Servers[i], len(prefix)
		}
	}
	if owner != nil {
		m.unlisted[owner] = append(m.unlisted[owner], name[longest:])
	} else if prefix := config.CommonStart(m.WireName("a", "a"), m.WireName("b", "b")); prefix != "" && strings.HasPrefix(name, prefix) {
		m.strangers = append(m.strangers, name)
	}
}

// twinOf names a tool that is on and arrived under the name that a missing one would have, or returns "".
func (m *matches) twinOf(server *Server, missing *Tool) string {
	for _, tool := range m.byName[m.WireName(server.Name, missing.Name)] {
		if m.arrivals[tool] != nil && tool.Wanted {
			return tool.Name
		}
	}
	return ""
}
