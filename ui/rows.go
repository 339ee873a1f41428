package ui

import (
	"slices"
	"strconv"
	"strings"

	"mcptrim/internal/app"
	"mcptrim/internal/text"
	"mcptrim/scopes"
)

// The widths of the tree's columns, each with the gap before it.
const (
	pendingCells = 2
	leastBar     = 6
	originCells  = 10
	toolsCells   = 8
	bytesCells   = 9
	tokensCells  = 8
	sentCells    = 7
	callsCells   = 7
	// indentCells is one level of the tree, and leastName what a name keeps before columns are dropped.
	indentCells = 2
	leastName   = 30
)

// columns says how wide the parts of a row are. One that has no room is 0.
type columns struct{ name, origin, bytes, bar, calls int }

func (m *Model) columns(width int) columns {
	c := columns{name: width - 2 - pendingCells - toolsCells - tokensCells - sentCells}
	take := func(cells, spare int) int {
		if c.name-cells < leastName+spare {
			return 0
		}
		c.name -= cells
		return cells
	}
	c.origin = take(originCells, 0)
	if m.counted() {
		c.calls = take(callsCells, 0)
	}
	if c.bar = take(leastBar, 0); c.bar > 0 {
		c.bytes = take(bytesCells, 14)
		c.bar += take(min(16, (c.name-leastName)/2), 0)
	}
	return c
}

func (m *Model) headingRow(c columns) line {
	title := func(name string, o order) line {
		if m.tree.order == o {
			return accent.of(name + "▾")
		}
		return dim.of(name)
	}
	return join(
		blank(1), join(blank(4), title("name", byName)).left(c.name+pendingCells), dim.of(" rule").left(c.origin),
		dim.of("tools").right(toolsCells), dim.of("bytes").right(c.bytes), title("tokens", byWeight).right(tokensCells), blank(c.bar),
		title("sent", bySent).right(sentCells), title("calls", byCalls).right(c.calls),
	)
}

// mark is Tally.Mark in colour.
func mark(t app.Tally) line {
	switch {
	case !t.Absent && (t.Unheld || t.Withheld):
		return bad.of(t.Mark())
	case t.Absent || !t.On:
		return dim.of(t.Mark())
	}
	return lit.of(t.Mark())
}

// stateWords is mark in words.
func stateWords(t app.Tally) string {
	switch {
	case t.Absent:
		return "absent"
	case t.Unheld:
		return "still sent"
	case t.Withheld:
		return "not sent"
	case !t.On:
		return "off"
	case t.Partly():
		return strconv.Itoa(t.ToolsOn) + "/" + strconv.Itoa(t.Tools) + " on"
	}
	return "on"
}

func (m *Model) drawRow(r *row, c columns) line {
	server, t := m.w.Servers[r.Server], m.tally(r)
	ink := plain
	if !t.On {
		ink = dim
	}
	label, tail := join(m.rowLabel(r, t, ink), m.badges(r)), blank(pendingCells)
	if t.Pending {
		tail = warning.of(" *")
	}
	tail = join(tail, m.origin(r, t).cut(c.origin))
	// A long name takes the room that the columns after it leave.
	lead := func(cells int) line {
		return join(label.left(clamp(label.width(), c.name, cells-tail.width())), tail).left(cells)
	}
	cells := c.name + pendingCells + c.origin
	if note := m.statusNote(r, t); note != nil {
		// A server without a catalog has no figures, so its note takes their place.
		return join(lead(cells), join(blank(1), note).right(toolsCells+c.bytes+tokensCells+c.bar+sentCells+c.calls))
	}
	start, size, tokens, sent := lead(cells+toolsCells), "?", "?", "?"
	if r.Tool == "" {
		count := ink.of(" " + t.Count())
		start = join(lead(cells+toolsCells-count.width()), count)
	}
	if server.Catalog != nil {
		size, tokens, sent = text.Bytes(t.Bytes), text.Count(t.Tokens), text.Count(t.EveryRequest.Tokens)
	}
	calls, callsInk := m.use(r).Calls, ink
	if calls == 0 {
		callsInk = dim
	}
	return join(start, dim.of(size).right(c.bytes), ink.of(tokens).right(tokensCells),
		join(blank(1), m.bar(r, t, c.bar-1)).left(c.bar), ink.of(sent).right(sentCells), callsInk.of(text.Count(calls)).right(c.calls))
}

// bar draws a row's tokens against the heaviest of its level, solid for the tools that are on. On one scale for all
// levels, no tool would fill a cell. Each level has a colour of its own, and less room than the one above.
func (m *Model) bar(r *row, t app.Tally, cells int) line {
	if cells -= cells * int(r.Level()) / 4; t.Tokens == 0 || cells <= 0 {
		return nil
	}
	ink := [...]look{accent, familyBar, toolBar}[r.Level()]
	halves := max(1, t.Tokens*cells*2/m.tree.heaviest[r.Level()])
	if t.TokensOn == t.Tokens {
		return ink.of(strings.Repeat("━", halves/2) + strings.Repeat("╸", halves%2))
	}
	return gauge(t.TokensOn, t.Tokens, (halves+1)/2, ink)
}

func (m *Model) rowLabel(r *row, t app.Tally, ink look) line {
	arrow := "  "
	if r.folds() {
		if arrow = "▸ "; m.tree.unfolded(r.id) {
			arrow = "▾ "
		}
	}
	if r.depth == 0 && ink == plain {
		ink = strong
	}
	return join(blank(r.depth*indentCells), dim.of(arrow), mark(t), blank(1), highlight(r.name(), m.tree.filter.Words(), ink))
}

// highlight marks the first of some lower-case words that stands in a name.
func highlight(name string, words []string, ink look) line {
	lower := strings.ToLower(name)
	for _, word := range words {
		if i := strings.Index(lower, word); i >= 0 && len(lower) == len(name) {
			return join(ink.of(name[:i]), found.of(name[i:i+len(word)]), ink.of(name[i+len(word):]))
		}
	}
	return ink.of(name)
}

// badges follow a name, and say what its figures do not.
func (m *Model) badges(r *row) line {
	server := m.w.Servers[r.Server]
	var badges line
	if r.narrowed() {
		// The mark and the figures are those of the tools that are shown, not of the whole.
		badges = dim.f(" (%d of %d)", len(r.Tools), r.whole)
	}
	if r.depth > 0 || server.Catalog == nil {
		return badges
	}
	if state := &m.sheet(m.cli, true).Servers[r.Server]; state.Slimmed() {
		badges = join(badges, accent.f(" %s", state.Slim))
	}
	if growth := server.Growth(); growth != nil {
		badges = join(badges, warning.f(" ▲ grown %s", text.Bytes(growth.Bytes)))
	}
	if server.Status != app.OK {
		badges = join(badges, warning.of(" outdated"))
	}
	return badges
}

// statusNote says why a server has no figures, and which key helps.
func (m *Model) statusNote(r *row, t app.Tally) line {
	switch server := m.w.Servers[r.Server]; {
	case r.depth > 0:
		return nil
	case t.Absent:
		return dim.f("not in %s", m.cli.Title)
	case server.Catalog != nil:
		return nil
	case slices.Contains(m.probing(), server.Name):
	case server.Undefined():
		return dim.of("weight unknown: in no file")
	case server.Status == app.Untrusted:
		return join(dim.of("weight unknown: "), warning.of("approve with t"))
	case server.Status == app.NeedsLogin:
		return join(dim.of("weight unknown: "), warning.of("sign in with L"))
	case server.Status == app.Failed:
		return join(dim.of("weight unknown: "), bad.of("failed"), dim.of(", see i"))
	}
	return dim.f("%s listing its tools", m.spinner.View())
}

// origin says whether a row's state is set here, or comes from a row above it, another scope or the CLI's own settings.
func (m *Model) origin(r *row, t app.Tally) line {
	switch rule := t.Rule; {
	case t.Absent, r.narrowed(), rule == nil && (t.On || r.Tool == "" && m.ruled(r)):
		return nil
	case rule == nil:
		return dim.of(" ↑ config")
	case !m.w.SetHere(rule, m.where()) && rule.Scope > m.scope:
		return warning.f(" ↓ %s", rule.Scope)
	case !m.w.SetHere(rule, m.where()):
		return dim.f(" ↑ %s", rule.Scope)
	case rule.Level() == scopes.ServerLevel && r.depth > 0:
		return dim.of(" ↑ server")
	case rule.Level() == scopes.FamilyLevel && r.Tool != "":
		return dim.of(" ↑ family")
	}
	return accent.of(" set here")
}

// ruled reports whether a rule decides for any tool of a row.
func (m *Model) ruled(r *row) bool {
	tools := m.sheet(m.cli, true).Servers[r.Server].Tools
	for _, i := range r.Tools {
		if tools[i].Rule != nil {
			return true
		}
	}
	return false
}
