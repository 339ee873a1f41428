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

// Report is what was called in some conversations. Its lists have the most used first.
type Report struct {
	Totals
	// Tools has built-in tools too, with an empty server. Families and Servers have only MCP tools.
	Tools     []*Row      `json:"tools"`
	Families  []*Row      `json:"families"`
	Servers   []*Row      `json:"servers"`
	Projects  []*Project  `json:"projects"`
	Undefined []Undefined `json:"undefinedServers"`

	tools, families, servers tally
}

// Use returns the use of some of a server's tools, or with none, of all of them. For several tools, its Conversations
// are those of the most widely used.
func (r *Report) Use(server string, tools ...string) Use {
	if len(tools) == 0 {
		return r.servers.use(Tool{Server: server})
	}
	var sum Use
	for _, tool := range tools {
		one := r.tools.use(Tool{server, tool})
		sum.add(one)
		sum.Conversations = max(sum.Conversations, one.Conversations)
	}
	return sum
}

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
		r.add(c)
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
	r.Tools, r.Families, r.Servers, r.Undefined = r.tools.ranked(), r.families.ranked(), r.servers.ranked(), UndefinedIn(conversations)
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
