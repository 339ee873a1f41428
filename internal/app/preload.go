package app

import (
	"cmp"
	"fmt"
	"slices"

	"mcptrim/config"
	"mcptrim/internal/text"
	"mcptrim/mcpprobe"
	"mcptrim/scopes"
)

// Loading is how one CLI loads its tools here.
type Loading struct {
	CLI   string `json:"cli"`
	Title string `json:"-"`
	LoadingCost
	// Search is set when the CLI's settings keep it from deferring tools, always or below a threshold.
	Search *Cause `json:"search,omitempty"`
	// Fixed says why the CLI has no way to defer, if it has none.
	Fixed string `json:"fixed,omitempty"`
	// Servers are those with a tool that is sent, dearest first.
	Servers []ServerLoading `json:"servers"`
	// Unweighed names the servers that are on and whose tools are not known.
	Unweighed []string `json:"unweighed,omitempty"`
}

// LoadingCost is what something adds to every request now, and would if all that can be deferred were.
type LoadingCost struct {
	Now      Weight `json:"now"`
	Deferred Weight `json:"deferred"`
}

// Saves is the tokens that deferring takes off every request.
func (c LoadingCost) Saves() int { return c.Now.Tokens - c.Deferred.Tokens }

// Plus adds two costs.
func (c LoadingCost) Plus(other LoadingCost) LoadingCost {
	return LoadingCost{c.Now.Plus(other.Now), c.Deferred.Plus(other.Deferred)}
}

// Cause is why something is loaded up front, and the file and line that say so.
type Cause struct {
	Why string `json:"why,omitempty"`
	At  string `json:"at,omitempty"`
}

func (r Cause) String() string {
	if r.At == "" {
		return r.Why
	}
	return r.Why + " (" + r.At + ")"
}

// ServerLoading is how one server's tools are loaded.
type ServerLoading struct {
	Name string `json:"name"`
	LoadingCost
	// UpFront counts the tools that are. Cause is theirs if they all have the same.
	UpFront int `json:"upFront"`
	Cause
	// Tools has those that are sent: up front first, then dearest first.
	Tools []ToolLoading `json:"tools"`
}

// Families groups the tools, in the order of each family's first.
func (s *ServerLoading) Families() [][]ToolLoading {
	var families [][]ToolLoading
	places := map[string]int{}
	for _, tool := range s.Tools {
		if _, ok := places[tool.Family]; !ok {
			places[tool.Family], families = len(families), append(families, nil)
		}
		families[places[tool.Family]] = append(families[places[tool.Family]], tool)
	}
	return families
}

// ToolLoading is how one tool is loaded.
type ToolLoading struct {
	Name    string `json:"name"`
	Family  string `json:"family"`
	UpFront bool   `json:"upFront"`
	Cause
	LoadingCost
	// OnDemand is what a deferred definition adds once it is loaded.
	OnDemand Weight `json:"onDemand"`
}

// Loadings says what each of the CLIs loads up front and why, with the one that can save most first. The cost of deferring
// is that of files planned to defer everything, so it counts what the CLI adds for its search and whatever no rule can defer.
func (w *Workspace) Loadings(clis []*CLI) ([]Loading, error) {
	sheets := w.Sheets(clis, "", nil)
	rules := slices.DeleteFunc(slices.Clone(w.rules), func(r scopes.Rule) bool { return r.State.Aspect() == scopes.Loading && w.reaches(&r) })
	others, deferring := len(rules), map[string]bool{}
	for _, sheet := range sheets {
		if sheet.CLI.reader.Setup().Search != nil {
			rules = append(rules, w.Rule(scopes.Defer, scopes.AnyServer, Where{CLI: sheet.CLI.Name}))
		}
		for i, state := range sheet.Servers {
			if server := w.Servers[i]; !deferring[server.Name] && sheet.CLI.asksUpFront(server, &state) {
				rule := w.Rule(scopes.Defer, server.Name, Where{Scope: w.LoadingScope(server.Name, "")})
				rule.Shared = (&sharingChooser{w: w, byProject: map[string]bool{}}).shares(&rule)
				deferring[server.Name], rules = true, append(rules, rule)
			}
		}
	}
	planned := w
	if len(rules) > others {
		owned, err := w.storedLedger()
		if err != nil {
			return nil, err
		}
		result, err := w.makeFiles(draft{rules: rules, ledger: owned})
		if err == nil {
			planned, err = w.reload(result.Files, w.Place)
		}
		if err != nil {
			return nil, err
		}
	}
	loadings := inParallel(sheets, func(sheet *Sheet) Loading {
		return w.loading(sheet, planned, planned.Sheet(planned.findCLI(sheet.CLI.Name), "", nil))
	})
	slices.SortStableFunc(loadings, func(a, b Loading) int {
		return cmp.Or(b.Saves()-a.Saves(), min(len(a.Fixed), 1)-min(len(b.Fixed), 1))
	})
	return loadings, nil
}

// asksUpFront reports whether a setting or a mark, and not the CLI's nature, loads one of a server's tools up front.
func (c *CLI) asksUpFront(server *Server, state *ServerState) bool {
	for i := range state.Tools {
		if state.Tools[i].On && server.Catalog != nil {
			if loading := c.loadingOf(state.Entry, &server.Tools[i]); loading.UpFront && !loading.Fixed {
				return true
			}
		}
	}
	return false
}

func (c *CLI) loadingOf(entry *config.Entry, tool *mcpprobe.Tool) config.Loading {
	served := c.reader.Served(entry, tool)
	loading := c.reader.Loading(entry, served)
	if loading.UpFront && served != tool && !c.reader.Loading(entry, tool).UpFront {
		loading.Why = "a rule has the gate mark it"
	}
	return loading
}

func (w *Workspace) loading(now *Sheet, planned *Workspace, deferred *Sheet) Loading {
	cli := now.CLI
	report := Loading{CLI: cli.Name, Title: cli.Title, LoadingCost: LoadingCost{now.EveryRequest, deferred.EveryRequest}, Servers: []ServerLoading{}}
	// A CLI may send in full what nothing asks it to, as below a threshold.
	var unasked Cause
	if search := cli.reader.Setup().Search; search != nil {
		unasked = Cause{search.Why, search.At.Cite(w.app.Host)}
		report.Search = &unasked
	} else if len(now.Notes) > 0 {
		unasked.Why = now.Notes[0]
	}
	for i, state := range now.Servers {
		server := w.Servers[i]
		if state.On && server.Catalog == nil {
			report.Unweighed = append(report.Unweighed, server.Name)
		}
		if state.ToolsOn == 0 || server.Catalog == nil {
			continue
		}
		after := state
		if j := slices.IndexFunc(planned.Servers, func(s *Server) bool { return s.Name == server.Name && s.key == server.key }); j >= 0 {
			after = deferred.Servers[j]
		}
		row := ServerLoading{Name: server.Name, LoadingCost: LoadingCost{state.EveryRequest, after.EveryRequest}}
		for j, sent := range state.Tools {
			if !sent.On {
				continue
			}
			tool := ToolLoading{Name: server.Tools[j].Name, Family: server.Tools[j].Family, OnDemand: sent.OnDemand,
				UpFront:     sent.OnDemand.Bytes == 0 && sent.EveryRequest.Bytes > 0,
				LoadingCost: LoadingCost{sent.EveryRequest, after.Tools[j].EveryRequest}}
			if loading := cli.loadingOf(state.Entry, &server.Tools[j]); loading.UpFront {
				if tool.Cause = (Cause{loading.Why, loading.At.Cite(w.app.Host)}); loading.Fixed {
					report.Fixed = loading.Why
				}
			} else if tool.UpFront {
				tool.Cause = unasked
			}
			row.add(tool)
		}
		slices.SortStableFunc(row.Tools, func(a, b ToolLoading) int {
			return cmp.Or(min(a.OnDemand.Bytes, 1)-min(b.OnDemand.Bytes, 1), b.Now.Plus(b.OnDemand).Tokens-a.Now.Plus(a.OnDemand).Tokens)
		})
		report.Servers = append(report.Servers, row)
	}
	slices.SortStableFunc(report.Servers, func(a, b ServerLoading) int { return b.Now.Tokens - a.Now.Tokens })
	return report
}

func (s *ServerLoading) add(tool ToolLoading) {
	if s.Tools = append(s.Tools, tool); !tool.UpFront {
		return
	}
	if s.UpFront++; s.UpFront == 1 {
		s.Cause = tool.Cause
	} else if s.Cause != tool.Cause {
		s.Cause = Cause{}
	}
}

// Summary says in a line what the CLI loads up front, and what deferring would change.
func (l *Loading) Summary() string {
	upFront, all := 0, 0
	for _, server := range l.Servers {
		upFront, all = upFront+server.UpFront, all+len(server.Tools)
	}
	now := text.Count(l.Now.Tokens) + " tokens on every request"
	switch {
	case all == 0:
		return "no tool is sent"
	case l.Fixed != "":
		return fmt.Sprintf("%s up front, %s; %s", text.Plural(all, "tool"), now, l.Fixed)
	case upFront == 0:
		return "nothing up front, " + now
	case l.Saves() <= 0:
		return fmt.Sprintf("%d of %d tools up front, %s; deferring saves nothing", upFront, all, now)
	}
	return fmt.Sprintf("%d of %d tools up front, %s; deferred, %s", upFront, all, now, text.Count(l.Deferred.Tokens))
}

// Brief is a reason for one row, where that of the whole CLI stands above it.
func (l *Loading) Brief(reason Cause) string {
	if l.Search != nil && reason == *l.Search {
		return "tool search is not in use"
	}
	return reason.String()
}
