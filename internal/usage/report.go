package usage

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"mcptrim/config/transcript"
)

// Use is how much a tool, a family or a server was called.
type Use struct {
	Calls         int       `json:"calls"`
	Conversations int       `json:"conversations"`
	ResultTokens  int       `json:"resultTokens"` // an estimate
	LastUsed      time.Time `json:"lastUsed,omitzero"`
}

func (u *Use) add(inOne Use) {
	u.Calls += inOne.Calls
	u.ResultTokens += inOne.ResultTokens
	if inOne.LastUsed.After(u.LastUsed) {
		u.LastUsed = inOne.LastUsed
	}
}

// Row is the use of a tool, a family or a server.
type Row struct {
	Server string `json:"server"`
	Name   string `json:"name,omitempty"`
	Family string `json:"family,omitempty"`
	Use
	last *Conversation // the latest one to be counted
}

// Totals adds up requests.
type Totals struct {
	Conversations    int `json:"conversations"`
	Requests         int `json:"requests"`
	InputTokens      int `json:"inputTokens"` // plain, read from the cache and written to it
	CacheReadTokens  int `json:"cacheReadTokens"`
	CacheWriteTokens int `json:"cacheWriteTokens"`
	OutputTokens     int `json:"outputTokens"`
}

// Project is the share of one project.
type Project struct {
	Path string `json:"path"`
	Totals
	MCPCalls int `json:"mcpCalls"`
}

// Unlisted is a server that a CLI's transcripts name and none of its config does, such as an account connector.
type Unlisted struct {
	CLI    string   `json:"cli"`
	Server string   `json:"server"`
	Tools  []string `json:"tools"` // called or only offered, as the model knew them
}

// Report is what was called in some conversations. Its lists have the most used first.
type Report struct {
	Totals
	// Tools has built-in tools too, with an empty server. Families and Servers have only MCP tools.
	Tools    []*Row     `json:"tools"`
	Families []*Row     `json:"families"`
	Servers  []*Row     `json:"servers"`
	Projects []*Project `json:"projects"`
	Unlisted []Unlisted `json:"unlistedServers"`

	tools, families, servers tally
}

// Tool returns the use of one tool.
func (r *Report) Tool(server, name string) Use { return r.tools.use(Tool{server, name}) }

// Family returns the use of one family.
func (r *Report) Family(server, family string) Use { return r.families.use(Tool{server, family}) }

// Server returns the use of all of a server's tools.
func (r *Report) Server(server string) Use { return r.servers.use(Tool{Server: server}) }

type tally map[Tool]*Row

func (t tally) use(key Tool) Use {
	if row := t[key]; row != nil {
		return row.Use
	}
	return Use{}
}

func (t tally) add(key Tool, blank Row, c *Conversation, use Use) *Row {
	row := t[key]
	if row == nil {
		row = new(blank)
		t[key] = row
	}
	if row.add(use); row.last != c {
		row.last = c
		row.Conversations++
	}
	return row
}

func (t tally) ranked() []*Row {
	rows := slices.AppendSeq([]*Row{}, maps.Values(t))
	slices.SortFunc(rows, func(a, b *Row) int {
		return cmp.Or(b.Calls-a.Calls, cmp.Compare(a.Server, b.Server), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Family, b.Family))
	})
	return rows
}

// Sum adds up conversations.
func Sum(conversations []*Conversation) *Report {
	r := &Report{Projects: []*Project{}, tools: tally{}, families: tally{}, servers: tally{}}
	projects := map[string]*Project{}
	for _, c := range conversations {
		project := projects[c.Project]
		if project == nil {
			project = &Project{Path: c.Project}
			projects[c.Project] = project
			r.Projects = append(r.Projects, project)
		}
		r.Totals.add(c)
		project.add(c)
		for name, use := range uses(c) {
			tool := c.Names.Resolve(name)
			row := r.tools.add(tool, Row{Server: tool.Server, Name: tool.Name}, c, *use)
			if tool.Server == "" {
				continue
			}
			project.MCPCalls += use.Calls
			r.servers.add(Tool{Server: tool.Server}, Row{Server: tool.Server}, c, *use)
			if row.Family == "" {
				row.Family = c.Names.Family(tool)
			}
			if row.Family != "" {
				r.families.add(Tool{tool.Server, row.Family}, Row{Server: tool.Server, Family: row.Family}, c, *use)
			}
		}
	}
	r.Tools, r.Families, r.Servers, r.Unlisted = r.tools.ranked(), r.families.ranked(), r.servers.ranked(), unlisted(conversations)
	slices.SortFunc(r.Projects, func(a, b *Project) int { return cmp.Or(b.InputTokens-a.InputTokens, cmp.Compare(a.Path, b.Path)) })
	return r
}

func (t *Totals) add(c *Conversation) {
	t.Conversations++
	t.Requests += c.Requests
	t.InputTokens += c.InputTokens
	for r := range c.EachRequest {
		t.CacheReadTokens += r.CacheRead
		t.CacheWriteTokens += r.CacheWrite
		t.OutputTokens += r.Output
	}
}

func uses(c *Conversation) map[transcript.Name]*Use {
	byName := map[transcript.Name]*Use{}
	for call := range c.EachCall {
		use := byName[call.Name]
		if use == nil {
			use = &Use{}
			byName[call.Name] = use
		}
		use.add(Use{Calls: 1, ResultTokens: call.ResultTokens, LastUsed: time.UnixMilli(call.Time).UTC()})
	}
	return byName
}

func unlisted(conversations []*Conversation) []Unlisted {
	type source struct {
		cli   string
		names *Names
	}
	named := map[source]map[transcript.Name]bool{}
	for _, c := range conversations {
		seen := named[source{c.CLI, c.Names}]
		if seen == nil {
			seen = map[transcript.Name]bool{}
			named[source{c.CLI, c.Names}] = seen
		}
		for call := range c.EachCall {
			seen[call.Name] = true
		}
		for _, offer := range c.Logs[0].Offers {
			seen[transcript.Name{Tool: offer.Wire}] = true
		}
	}
	tools := map[[2]string][]string{}
	for from, seen := range named {
		for name := range seen {
			if tool := from.names.Resolve(name); tool.Server != "" && !from.names.Knows(tool.Server) {
				key := [2]string{from.cli, tool.Server}
				tools[key] = append(tools[key], tool.Name)
			}
		}
	}
	servers := []Unlisted{}
	for key, names := range tools {
		slices.Sort(names)
		servers = append(servers, Unlisted{CLI: key[0], Server: key[1], Tools: slices.Compact(names)})
	}
	slices.SortFunc(servers, func(a, b Unlisted) int { return cmp.Or(cmp.Compare(a.CLI, b.CLI), cmp.Compare(a.Server, b.Server)) })
	return servers
}
