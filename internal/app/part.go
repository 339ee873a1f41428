package app

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"

	"github.com/tidwall/gjson"

	"mcptrim/config"
	"mcptrim/scopes"
)

// Part is a server, a family or a tool of one workspace.
type Part struct {
	Server int // an index into the workspace's Servers
	// Family and Tool are the part's names as far as it has them.
	Family, Tool string
	Tools        []int // indexes into the server's Tools
}

// Level returns how much of the server the part is.
func (p Part) Level() scopes.Level {
	rule := scopes.Rule{Family: p.Family, Tool: p.Tool}
	return rule.Level()
}

// Selection names a part.
func (w *Workspace) Selection(p Part) Selection {
	selection := Selection{Server: w.Servers[p.Server].Name}
	if p.Tool != "" {
		selection.Tools = []string{p.Tool}
	} else if p.Family != "" {
		selection.Families = []string{p.Family}
	}
	return selection
}

// Tally is the state of a part on one sheet. It is On if any of it is, and has a Rule if one decides for all of it.
type Tally struct {
	State
	// Absent is set when the CLI does not have the server.
	Absent bool
	// Withheld is set when a rule switches some of it on and the CLI does not send that: the opposite of Unheld.
	Withheld       bool
	Tools, ToolsOn int
	// Bytes and Tokens are as listed, and TokensOn is the share of the tools that are on.
	Bytes, Tokens, TokensOn int
}

// Partly reports whether some of the part is on and some off.
func (t Tally) Partly() bool { return t.ToolsOn > 0 && t.ToolsOn < t.Tools }

// Tally adds up a part.
func (w *Workspace) Tally(sheet *Sheet, p Part) Tally {
	server, state := w.Servers[p.Server], &sheet.Servers[p.Server]
	t := Tally{Absent: state.Entry == nil, Tools: len(p.Tools)}
	for n, i := range p.Tools {
		tool := &state.Tools[i]
		t.On, t.Pending, t.Unheld, t.Sent = t.On || tool.On, t.Pending || tool.Pending, t.Unheld || tool.Unheld, t.Plus(tool.Sent)
		t.Bytes, t.Tokens = t.Bytes+server.Tools[i].Bytes(), t.Tokens+server.Tools[i].Tokens
		if tool.On {
			t.ToolsOn, t.TokensOn = t.ToolsOn+1, t.TokensOn+server.Tools[i].Tokens
		}
		t.Withheld = t.Withheld || tool.withheld(sheet.Agent, state)
		if n == 0 {
			t.Rule = tool.Rule
		} else if t.Rule != tool.Rule {
			t.Rule = nil
		}
	}
	if p.Level() != scopes.ServerLevel || len(p.Tools) < len(server.Tools) {
		return t
	}
	t.Sent, t.Rule, t.Pending, t.Unheld = state.Sent, state.Rule, t.Pending || state.Pending, t.Unheld || state.Unheld
	if t.Rule != nil && t.Rule.Level() != scopes.ServerLevel {
		t.Rule = nil
	}
	if server.Catalog == nil || t.Tools == 0 {
		t.On, t.Withheld = state.On, t.Withheld || state.withheld(sheet.Agent, state)
	}
	return t
}

// withheld leaves out what an on does not ask for: it lifts no block on a tool by naming its server, and widens no agent.
func (s *State) withheld(agent string, server *ServerState) bool {
	return !s.On && s.Rule != nil && s.Rule.State == scopes.On && s.Rule.Agent == agent && (s.Rule.Level() != scopes.ServerLevel || !server.On) &&
		server.Entry != nil && (server.Entry.Agent == "" || server.Entry.Agent == agent)
}

// Warm does the reading that the first Sheet, Why, Switch and Search would do for some CLIs, so that a screen can call
// them at any time. It returns their Drift.
func (w *Workspace) Warm(clis []*CLI, agent string) (drift []string) {
	sheets := w.Sheets(slices.DeleteFunc(slices.Clone(clis), func(cli *CLI) bool { return !cli.HasAgent(agent) }), agent, nil)
	inParallel(w.Servers, (*Server).searchTexts)
	for _, server := range w.Servers {
		w.forecast(server.Name, []RuleEdit{{Rule: w.Rule(scopes.On, server.Name, Where{Scope: scopes.Project})}})
	}
	return w.Drift(sheets)
}

// Unasked returns a probe for each server that may be asked for its tools and has not been by this process.
func (w *Workspace) Unasked(servers []*Server) []Probe {
	return slices.DeleteFunc(w.Probes(servers), func(p Probe) bool { return w.app.known(p.key, p.target).fresh })
}

// Key tells the probe apart from those of other servers, also of the same name.
func (p Probe) Key() string { return p.key }

// Share is some of a tool's listed bytes.
type Share struct {
	Name  string
	Bytes int
	// Unsent is set for what no CLI passes to the model.
	Unsent bool
}

// Parameter is one top-level input of a tool.
type Parameter struct {
	Name, Type, Description string
	Required                bool
	Bytes                   int
}

// Anatomy says where a tool's bytes are, and lists its parameters, both heaviest first.
func (s *Server) Anatomy(tool int) (shares []Share, parameters []Parameter) {
	t := &s.Tools[tool]
	rest := t.Bytes()
	names := map[string]string{"description": "description", "inputSchema": "parameters", "outputSchema": "output schema", "annotations": "annotations"}
	for key, value := range gjson.ParseBytes(t.Definition).ForEach {
		if name := names[key.Str]; name != "" {
			shares, rest = append(shares, Share{name, len(value.Raw), key.Str == "outputSchema" || key.Str == "annotations"}), rest-len(value.Raw)
		}
	}
	slices.SortStableFunc(shares, func(a, b Share) int { return b.Bytes - a.Bytes })
	schema, required := gjson.ParseBytes(t.InputSchema), map[string]bool{}
	for _, name := range schema.Get("required").Array() {
		required[name.Str] = true
	}
	if properties := schema.Get("properties"); properties.IsObject() {
		for name, value := range properties.ForEach {
			kind := cmp.Or(value.Get("type").Str, value.Get("type.0").Str, value.Get("anyOf.0.type").Str, value.Get("oneOf.0.type").Str)
			parameters = append(parameters, Parameter{name.Str, kind, value.Get("description").Str, required[name.Str], len(name.Raw) + len(value.Raw)})
		}
	}
	slices.SortStableFunc(parameters, func(a, b Parameter) int { return b.Bytes - a.Bytes })
	return append(shares, Share{Name: "name and the rest", Bytes: rest}), parameters
}

// Reach is the state of a selection at one scope, or for one agent.
type Reach struct {
	Where Where
	// Set has the rules that are set just there, on the selection or on what it is part of.
	Set []scopes.Rule
	// Tallies has one for each CLI with servers in the launch folder.
	Tallies []Tally
}

// Reaches reads what each CLI sends of a server, one family or one tool: outside any project, at the project's root, in
// the launch folder and to each agent. It can run on any goroutine.
func (a *App) Reaches(ctx context.Context, selection Selection, pending []RuleEdit) ([]*CLI, []Reach, error) {
	here, err := a.Load(ctx)
	if err != nil {
		return nil, nil, err
	}
	elsewhere := filepath.Join(a.Host.Home, "any other project")
	at := []*Workspace{scopes.Global: nil, scopes.Project: nil, scopes.Folder: here, scopes.Agent: here}
	for scope, place := range []config.Place{scopes.Global: {Dir: elsewhere, Project: elsewhere}, scopes.Project: config.Locate(here.Place.Top())} {
		if at[scope], err = a.load(here.files, place); err != nil {
			return nil, nil, err
		}
	}
	reaches := []Reach{{Where: Where{Scope: scopes.Global}}, {Where: Where{Scope: scopes.Project}}, {Where: Where{Scope: scopes.Folder}}}
	for _, agent := range here.AgentsOwnFirst() {
		reaches = append(reaches, Reach{Where: Where{Scope: scopes.Agent, Agent: agent}})
	}
	clis, rules := here.WithServers(), here.forecast(selection.Server, pending).rules
	for i := range reaches {
		reach := &reaches[i]
		reach.Set = here.setAt(rules, selection, reach.Where)
		for _, cli := range clis {
			reach.Tallies = append(reach.Tallies, at[reach.Where.Scope].tallyOf(selection, cli.Name, reach.Where.Agent, pending))
		}
	}
	return clis, reaches, nil
}

// setAt returns the offs and ons at a reach, for any CLI, that cover a server, one family or one tool.
func (w *Workspace) setAt(rules []scopes.Rule, selection Selection, where Where) []scopes.Rule {
	family, tool := cmp.Or(selection.Families...), cmp.Or(selection.Tools...)
	return slices.DeleteFunc(slices.Clone(rules), func(rule scopes.Rule) bool {
		covers := rule.Level() == scopes.ServerLevel || rule.Family == family && rule.Tool == tool || slices.Contains(rule.Members, tool)
		return !covers || rule.State.Aspect() != scopes.Sending || !w.SetHere(&rule, where)
	})
}

// AgentsOwnFirst is Agents with those that a file defines before the built-in ones.
func (w *Workspace) AgentsOwnFirst() []string {
	var own, builtIn []string
	for _, name := range w.Agents() {
		defined := func(agent config.Agent) bool { return agent.Name == name && agent.File != "" }
		if slices.ContainsFunc(w.WithServers(), func(cli *CLI) bool { return slices.ContainsFunc(cli.Agents, defined) }) {
			own = append(own, name)
		} else {
			builtIn = append(builtIn, name)
		}
	}
	return append(own, builtIn...)
}

// SetHere reports whether a rule is set at just that reach, as opposed to a wider or a narrower one.
func (w *Workspace) SetHere(rule *scopes.Rule, where Where) bool {
	here := w.Rule(rule.State, rule.Server, where)
	return rule.Scope == here.Scope && rule.Agent == here.Agent && (rule.Path == here.Path || rule.Scope == scopes.Agent && w.reaches(rule))
}

func (w *Workspace) tallyOf(selection Selection, cliName, agent string, pending []RuleEdit) Tally {
	cli := w.findCLI(cliName)
	i := slices.IndexFunc(w.Servers, func(s *Server) bool { return s.Name == selection.Server && w.entryFor(cli, agent, s) != nil })
	if i < 0 || !cli.HasAgent(agent) {
		return Tally{Absent: true}
	}
	part := Part{Server: i, Family: cmp.Or(selection.Families...), Tool: cmp.Or(selection.Tools...)}
	for j, tool := range w.Servers[i].Tools {
		if cmp.Or(part.Family, tool.Family) == tool.Family && cmp.Or(part.Tool, tool.Name) == tool.Name {
			part.Tools = append(part.Tools, j)
		}
	}
	if len(part.Tools) == 0 && part.Level() != scopes.ServerLevel {
		return Tally{Absent: true}
	}
	return w.Tally(w.Sheet(cli, agent, pending), part)
}

// Clear returns pending edits that leave a part, and all within it, without an off or an on of its own at a reach.
func (w *Workspace) Clear(pending []RuleEdit, p Part, where Where) []RuleEdit {
	server, tools := w.Servers[p.Server], map[string]bool{}
	for _, i := range p.Tools {
		tools[server.Tools[i].Name] = true
	}
	var removals []RuleEdit
	for _, rule := range w.forecast(server.Name, pending).rules {
		within := p.Level() == scopes.ServerLevel || tools[rule.Tool] || p.Tool == "" && rule.Family == p.Family
		if within && rule.State.Aspect() == scopes.Sending && w.SetHere(&rule, where) && cmp.Or(where.CLI, rule.CLI) == rule.CLI {
			removals = append(removals, RuleEdit{Rule: rule, Unset: true})
		}
	}
	return w.Stage(pending, removals...)
}
