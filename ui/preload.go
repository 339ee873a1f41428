package ui

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"mcptrim/internal/app"
	"mcptrim/internal/text"
	"mcptrim/scopes"
)

// preloadScreen lists what each CLI loads up front and why. Its switches are its own until they are reviewed, since
// only a plan can weigh them.
type preloadScreen struct {
	loadings []app.Loading
	open     map[preloadID]bool
	rows     []preloadRow
	switched []app.RuleEdit
}

// preloadID names a row. With no server it is the fold of a CLI's deferred servers.
type preloadID struct{ cli, server, family, tool string }

type preloadRow struct {
	preloadID
	loading *app.Loading
	name    string
	depth   int
	tools   []app.ToolLoading
	cost    app.LoadingCost
	cause   app.Cause
	upFront int
}

func (m *Model) openPreload() tea.Cmd {
	s := &preloadScreen{open: map[preloadID]bool{}}
	m.open(s)
	return start(m, s, "Weighing what deferring saves", func(ctx context.Context) ([]app.Loading, error) {
		w, err := m.app.Load(ctx)
		if err != nil {
			return nil, err
		}
		return w.Loadings(w.WithServers())
	}, func(loadings []app.Loading, err error) tea.Cmd {
		s.loadings = loadings
		s.rebuild()
		return m.failScreen(s, err)
	})
}

func (s *preloadScreen) rebuild() {
	s.rows = nil
	for i := range s.loadings {
		l := &s.loadings[i]
		if l.Fixed != "" {
			continue
		}
		if l.Search != nil {
			s.rows = append(s.rows, preloadRow{preloadID: preloadID{cli: l.CLI, server: scopes.AnyServer}, loading: l,
				name: "tool search", cause: *l.Search})
		}
		deferred := slices.DeleteFunc(slices.Clone(l.Servers), func(server app.ServerLoading) bool { return server.UpFront > 0 })
		for _, server := range l.Servers {
			if server.UpFront > 0 {
				s.addServer(l, &server, 0)
			}
		}
		if len(deferred) == 0 {
			continue
		}
		fold := preloadRow{preloadID: preloadID{cli: l.CLI}, loading: l, name: text.Plural(len(deferred), "server")}
		for _, server := range deferred {
			fold.cost = fold.cost.Plus(server.LoadingCost)
		}
		if s.rows = append(s.rows, fold); s.open[fold.preloadID] {
			for _, server := range deferred {
				s.addServer(l, &server, 1)
			}
		}
	}
}

func (s *preloadScreen) addServer(l *app.Loading, server *app.ServerLoading, depth int) {
	add := func(id preloadID, depth int, tools []app.ToolLoading) bool {
		row := preloadRow{preloadID: id, loading: l, name: cmp.Or(id.tool, id.family, id.server), depth: depth, tools: tools}
		for _, tool := range tools {
			if row.cost = row.cost.Plus(tool.LoadingCost); tool.UpFront {
				row.upFront++
			}
		}
		if id.family == "" {
			row.cost = server.LoadingCost
		}
		// A cause is given once, on the highest row that it covers.
		if id.family == "" || id.tool != "" && tools[0].Cause != server.Tools[0].Cause {
			row.cause = tools[0].Cause
		}
		s.rows = append(s.rows, row)
		return s.open[id]
	}
	if !add(preloadID{cli: l.CLI, server: server.Name}, depth, server.Tools) {
		return
	}
	for _, tools := range server.Families() {
		id := preloadID{cli: l.CLI, server: server.Name, family: tools[0].Family}
		if !add(id, depth+1, tools) {
			continue
		}
		for i := range tools {
			id.tool = tools[i].Name
			add(id, depth+2, tools[i:i+1])
		}
	}
}

func (r *preloadRow) selection() app.Selection { return app.SelectionOf(r.server, r.family, r.tool) }

func (r *preloadRow) folds() bool { return r.tool == "" && r.server != scopes.AnyServer }

func (*preloadScreen) title() string { return "Preload" }

func (s *preloadScreen) keys() []binding {
	row := func(m *Model) *preloadRow { return &s.rows[m.chosen()] }
	onRow := unless(all(needsResult, needsServers), func(*Model) bool { return len(s.rows) > 0 }, "None of your CLIs can defer tools here.")
	onPart := unless(onRow, func(m *Model) bool { return row(m).server != "" }, "Press → to unfold this, and choose a server.")
	return []binding{
		{keys: "space", label: "switch", help: "Defer it, load it up front, or switch tool search on, in that CLI",
			why: onPart, do: func(m *Model) tea.Cmd {
				edits, err := m.w.SwitchLoading(row(m).loading, row(m).selection())
				if err != nil {
					return m.fail(err)
				}
				return s.toggle(m, edits)
			}},
		{keys: "enter", label: "review", help: "Review the switches, with their exact cost",
			why: unless(onRow, func(*Model) bool { return len(s.switched) > 0 }, "Nothing is switched. Press space on a row."),
			do:  func(m *Model) tea.Cmd { return m.reviewWith(app.Request{Edits: s.switched}) }},
		{keys: "right l", label: "open", help: "Unfold, or fold again",
			why: unless(onRow, func(m *Model) bool { return row(m).folds() }, "There is nothing below this row."),
			do: func(m *Model) tea.Cmd {
				s.open[row(m).preloadID] = !s.open[row(m).preloadID]
				s.rebuild()
				return nil
			}},
		{keys: "x", label: "remove rules", help: "Review removing the rules on how the row is loaded; on any other row, all such rules",
			why: unless(onRow, func(m *Model) bool { return len(m.w.LoadingRules()) > 0 }, "You have no rules on loading here."),
			do: func(m *Model) tea.Cmd {
				edits := m.w.UnsetLoading(row(m).selection(), "")
				if len(edits) == 0 {
					edits = m.w.UnsetLoading(app.Selection{}, "")
				}
				return m.reviewWith(app.Request{Edits: edits})
			}},
	}
}

// toggle adds the edits of one switch, of which the last is its own rule, or takes them out again.
func (s *preloadScreen) toggle(m *Model, edits []app.RuleEdit) tea.Cmd {
	before := len(s.switched)
	had := slices.ContainsFunc(s.switched, edits[len(edits)-1].Same)
	s.switched = app.Unstage(s.switched, edits)
	if !had {
		s.switched = append(s.switched, edits...)
	}
	if len(s.switched) > before {
		return m.tell(plain, "Press enter to review: "+m.w.DescribeRule(&edits[len(edits)-1].Rule)+".")
	}
	return nil
}

// state says how a row is loaded, or how it would be.
func (s *preloadScreen) state(r *preloadRow) line {
	for _, edit := range slices.Backward(s.switched) {
		rule := edit.Rule
		covers := rule.Server == r.server && cmp.Or(rule.Family, r.family) == r.family && cmp.Or(rule.Tool, r.tool) == r.tool
		if edit.Unset || rule.CLI != r.cli || !covers {
			continue
		}
		if r.server == scopes.AnyServer {
			return warning.of("→ on*")
		}
		return warning.of(map[scopes.State]string{scopes.Defer: "→ deferred*", scopes.Preload: "→ up front*"}[rule.State])
	}
	switch {
	case r.server == scopes.AnyServer:
		return bad.of("not in use")
	case r.upFront == 0:
		return good.of("deferred")
	case r.upFront < len(r.tools):
		return plain.f("%d/%d up front", r.upFront, len(r.tools))
	}
	return plain.of("up front")
}

func (s *preloadScreen) draw(m *Model, p *page) {
	p.say(dim, "A tool that is loaded up front costs its whole definition on every request. "+
		"A deferred one costs little, and a search step before its first use.")
	cells := [][]line{headings("", "loaded", "tokens now", "if deferred")}
	for i := range s.rows {
		r, arrow := &s.rows[i], "  "
		if r.folds() {
			arrow = either(s.open[r.preloadID], "▾ ", "▸ ")
		}
		row := []line{join(blank(2*r.depth), dim.of(arrow), plain.of(r.name)), s.state(r), nil, nil}
		if r.server != scopes.AnyServer {
			row[2] = plain.of(text.Count(r.cost.Now.Tokens))
		}
		if r.upFront > 0 {
			row[3] = good.of(text.Count(r.cost.Deferred.Tokens))
		}
		cells = append(cells, row)
	}
	lines := p.columns("llrr", cells)
	if p.gap(); len(s.rows) > 0 {
		p.add(lines[0])
	}
	for i := range s.loadings {
		l := &s.loadings[i]
		if i > 0 {
			p.gap()
		}
		p.hang(heading.of(l.Title+" "), plain, l.Summary())
		for j, r := range s.rows {
			if r.loading != l {
				continue
			}
			p.item(func() {
				if p.add(lines[j+1]); r.cause.Why != "" && (l.Search == nil || r.cause != *l.Search || r.server == scopes.AnyServer) {
					p.hang(blank(2*r.depth+4), dim, r.cause.String())
				}
			})
		}
		if len(l.Unweighed) > 0 {
			p.hang(blank(2), dim, fmt.Sprintf("Not listed, and so not counted: %s.", text.Some(l.Unweighed, 6)))
		}
	}
	if rules := m.w.LoadingRules(); len(rules) > 0 {
		p.section("Your rules")
		for _, rule := range rules {
			p.hang(accent.of("• "), plain, m.w.DescribeRule(&rule))
		}
	}
}
