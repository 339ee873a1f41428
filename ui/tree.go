package ui

import (
	"cmp"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"mcptrim/internal/app"
	"mcptrim/internal/usage"
	"mcptrim/scopes"
)

// tree is the servers, families and tools that the main screen lists.
type tree struct {
	rows           []row
	cursor, offset int
	// moved is set once the user has pressed a key, after which the cursor follows its row as others arrive.
	moved  bool
	order  order
	filter app.Filter
	// open has the rows that are unfolded. A filter unfolds all but those in folded.
	open, folded map[rowID]bool
	// heaviest has the most tokens that a row has, by level.
	heaviest [3]int
	// matches counts the tools that pass the filter.
	matches int
}

// rowID names a row in any workspace. twin counts the earlier servers of the same name.
type rowID struct {
	server       string
	twin         int
	family, tool string
}

// row is one line of the tree. Under a filter, its Tools are only those that pass, and whole counts them all.
type row struct {
	app.Part
	id     rowID
	depth  int
	whole  int
	tokens int
	// rank is the figure that the tree is ordered by, if that is not tokens.
	rank int
}

func (r *row) name() string { return cmp.Or(r.Tool, r.Family, r.id.server) }

func (r *row) narrowed() bool { return len(r.Tools) < r.whole }

func (r *row) folds() bool { return r.Tool == "" && len(r.Tools) > 0 }

type order int

const (
	byWeight order = iota
	bySent
	byName
	byCalls
	orders
)

func (t *tree) unfolded(id rowID) bool {
	if t.filter.Empty() {
		return t.open[id]
	}
	return !t.folded[id]
}

func (t *tree) sort(rows []row) {
	slices.SortStableFunc(rows, func(a, b row) int {
		if t.order == byName {
			return strings.Compare(strings.ToLower(a.name()), strings.ToLower(b.name()))
		}
		return cmp.Or(b.rank-a.rank, b.tokens-a.tokens)
	})
}

// row returns the one under the cursor, or nil.
func (m *Model) row() *row {
	if m.tree.cursor >= len(m.tree.rows) {
		return nil
	}
	return &m.tree.rows[m.tree.cursor]
}

func (m *Model) server() *app.Server { return m.w.Servers[m.row().Server] }

func (m *Model) tally(r *row) app.Tally { return m.w.Tally(m.sheet(m.cli, true), r.Part) }

func (m *Model) use(r *row) usage.Use {
	if !m.counted() {
		return usage.Use{}
	}
	var names []string
	if r.Level() != scopes.ServerLevel || r.narrowed() {
		names = m.toolNames(r)
	}
	return m.past.Calls(m.scope, r.id.server, names...)
}

func (m *Model) toolNames(r *row) []string {
	names := make([]string, len(r.Tools))
	for n, i := range r.Tools {
		names[n] = m.w.Servers[r.Server].Tools[i].Name
	}
	return names
}

// newRow returns the row for some of a server's tools, of which there are whole without the filter.
func (m *Model) newRow(id rowID, server int, tools []int, whole int) row {
	r := row{Part: app.Part{Server: server, Family: id.family, Tool: id.tool, Tools: tools}, id: id, whole: whole}
	for _, i := range tools {
		r.tokens += m.w.Servers[server].Tools[i].Tokens
	}
	switch m.tree.order {
	case bySent:
		// Pending changes are left out, so that a row stays under the cursor when it is switched.
		r.rank = m.w.Tally(m.sheet(m.cli, false), r.Part).EveryRequest.Tokens
	case byCalls:
		r.rank = m.use(&r).Calls
	}
	return r
}

// rebuild lists the rows afresh, and keeps the cursor on its row or the nearest one above it in the tree.
func (m *Model) rebuild() {
	t := &m.tree
	var was rowID
	if r := m.row(); r != nil && t.moved {
		was = r.id
	}
	if t.rows, t.heaviest, t.matches = t.rows[:0], [3]int{}, 0; m.w == nil || m.cli == nil {
		return
	}
	passes := m.w.Search(t.filter)
	servers := m.serverRows(passes)
	for _, server := range servers {
		t.rows, t.matches = append(t.rows, server), t.matches+len(server.Tools)
		if t.unfolded(server.id) {
			m.addFamilies(server, passes[server.Server])
		}
	}
	for i := range t.rows {
		r := &t.rows[i]
		t.heaviest[r.Level()] = max(t.heaviest[r.Level()], r.tokens)
	}
	t.cursor = 0
	for _, id := range []rowID{was, {was.server, was.twin, was.family, ""}, {server: was.server, twin: was.twin}} {
		if i := slices.IndexFunc(t.rows, func(r row) bool { return r.id == id }); i >= 0 {
			t.cursor = i
			break
		}
	}
}

// serverRows lists the servers that pass the filter, those that the shown CLI has first.
func (m *Model) serverRows(passes [][]bool) []row {
	var present, absent []row
	filter, twins := m.tree.filter, map[string]int{}
	for i, server := range m.w.Servers {
		id := rowID{server: server.Name, twin: twins[server.Name]}
		twins[server.Name]++
		var tools []int
		for j, pass := range passes[i] {
			if pass {
				tools = append(tools, j)
			}
		}
		unnamed := slices.ContainsFunc(filter.Words(), func(word string) bool { return !strings.Contains(strings.ToLower(server.Name), word) })
		switch r := m.newRow(id, i, tools, len(server.Tools)); {
		case len(tools) == 0 && (filter.Hint != app.AnyHint || unnamed):
		case server.In(m.cli):
			present = append(present, r)
		default:
			absent = append(absent, r)
		}
	}
	m.tree.sort(present)
	m.tree.sort(absent)
	return append(present, absent...)
}

// addFamilies lists what is below a server. A lone family gets no row of its own.
func (m *Model) addFamilies(parent row, passes []bool) {
	t, server := &m.tree, m.w.Servers[parent.Server]
	var families []row
	for _, family := range server.Families {
		id := parent.id
		id.family = family.Name
		if tools := slices.DeleteFunc(slices.Clone(family.Tools), func(i int) bool { return !passes[i] }); len(tools) > 0 {
			families = append(families, m.newRow(id, parent.Server, tools, len(family.Tools)))
		}
	}
	t.sort(families)
	for _, family := range families {
		if len(server.Families) > 1 {
			family.depth = 1
			if t.rows = append(t.rows, family); !t.unfolded(family.id) {
				continue
			}
		}
		first := len(t.rows)
		for n, i := range family.Tools {
			id := family.id
			id.tool = server.Tools[i].Name
			tool := m.newRow(id, parent.Server, family.Tools[n:n+1], 1)
			tool.depth = family.depth + 1
			t.rows = append(t.rows, tool)
		}
		if t.order != byWeight {
			t.sort(t.rows[first:])
		}
	}
}

func (m *Model) setFold(id rowID, open bool) {
	if m.tree.filter.Empty() {
		m.tree.open[id] = open
	} else {
		m.tree.folded[id] = !open
	}
}

func (m *Model) fold(open bool) tea.Cmd {
	m.setFold(m.row().id, open)
	m.rebuild()
	return nil
}

// stepIn unfolds the row, or goes to its first child.
func (m *Model) stepIn() tea.Cmd {
	switch r := m.row(); {
	case !r.folds():
		return m.open(detailScreen{})
	case m.tree.unfolded(r.id):
		return m.move(1)
	}
	return m.fold(true)
}

// stepOut folds the row, or goes to its parent.
func (m *Model) stepOut() tea.Cmd {
	r := m.row()
	if r.folds() && m.tree.unfolded(r.id) {
		return m.fold(false)
	}
	for r.depth > 0 && m.row().depth >= r.depth {
		m.tree.cursor--
	}
	return nil
}

// unfoldAll shows one more level of the whole tree, and after the last, only the servers again.
func (m *Model) unfoldAll() tea.Cmd {
	t, depth := &m.tree, -1
	for i := range t.rows {
		if r := &t.rows[i]; r.folds() && !t.unfolded(r.id) && (depth < 0 || r.depth < depth) {
			depth = r.depth
		}
	}
	for i := range t.rows {
		if r := &t.rows[i]; r.folds() && (depth < 0 || r.depth == depth) {
			m.setFold(r.id, depth >= 0)
		}
	}
	m.rebuild()
	return nil
}

func (m *Model) nextOrder() tea.Cmd {
	if m.tree.order = (m.tree.order + 1) % orders; m.tree.order == byCalls && !m.counted() {
		m.tree.order = byWeight
	}
	m.rebuild()
	return nil
}

// setFilter narrows the tree, and puts the cursor on the first row that has the last word in its name.
func (m *Model) setFilter(filter app.Filter) tea.Cmd {
	t := &m.tree
	if r := m.row(); r != nil && filter.Empty() && !t.filter.Empty() && r.depth > 0 {
		// What was found stays in view.
		t.open[rowID{server: r.id.server, twin: r.id.twin}] = true
		t.open[rowID{r.id.server, r.id.twin, r.id.family, ""}] = r.Tool != ""
	}
	retyped := filter.Match != t.filter.Match
	t.filter, t.folded = filter, map[rowID]bool{}
	m.rebuild()
	if words := filter.Words(); retyped && len(words) > 0 {
		named := slices.IndexFunc(t.rows, func(r row) bool { return strings.Contains(strings.ToLower(r.name()), words[len(words)-1]) })
		if named < 0 {
			named = slices.IndexFunc(t.rows, func(r row) bool { return r.Tool != "" })
		}
		t.cursor, t.offset = max(0, named), 0
	}
	return nil
}

func (m *Model) search() tea.Cmd {
	set := func(words string) tea.Cmd { return m.setFilter(app.Filter{Match: words, Hint: m.tree.filter.Hint}) }
	return m.ask(&prompt{label: "Search", changed: set, cancelled: func() tea.Cmd { return set("") }}, m.tree.filter.Match)
}

func (m *Model) nextHint() tea.Cmd {
	hints := []app.Hint{app.AnyHint, app.Destructive, app.Writing, app.ReadOnly}
	return m.setFilter(app.Filter{Match: m.tree.filter.Match, Hint: after(hints, m.tree.filter.Hint)})
}

// after returns the item that follows one in a ring.
func after[T comparable](ring []T, item T) T { return ring[(slices.Index(ring, item)+1)%len(ring)] }
