package ui

import (
	"fmt"
	"slices"
	"strings"

	"mcptrim/internal/app"
	"mcptrim/internal/text"
	"mcptrim/scopes"
)

// labelCells is the room for a word that stands before a fact.
const labelCells = 8

// cramped is the brief of a pane so low that it leaves out empty lines, and has the CLIs side by side.
const cramped = 2

// detailScreen is the detail pane in full.
type detailScreen struct{}

func (detailScreen) title() string   { return "Details" }
func (detailScreen) keys() []binding { return nil }

func (detailScreen) draw(m *Model, p *page) {
	if r := m.row(); r != nil {
		p.say(strong, r.path())
		m.drawDetail(p, r, 0)
	}
}

func (r *row) path() string {
	return strings.Join(slices.DeleteFunc([]string{r.id.server, r.Family, r.Tool}, func(name string) bool { return name == "" }), " › ")
}

func (m *Model) detailTitle() line {
	if r := m.row(); r != nil && r.Tool != "" {
		return join(dim.of(r.id.server+" › "), heading.of(r.Tool))
	} else if r != nil {
		return heading.of(r.path())
	}
	return nil
}

// detailPane returns just so many lines about the row under the cursor.
func (m *Model) detailPane(width, rows int) []line {
	p, lines := &page{width: width}, make([]line, rows)
	if r := m.row(); r != nil {
		m.drawDetail(p, r, max(cramped, rows/4))
	}
	if rows/4 <= cramped {
		p.lines = slices.DeleteFunc(p.lines, func(l line) bool { return len(l) == 0 })
	}
	for i := range min(rows, len(p.lines)) {
		lines[i] = p.lines[i].cut(width)
	}
	if len(p.lines) > rows || rows/4 <= cramped && len(p.lines) > 0 {
		lines[rows-1] = spread(lines[rows-1], join(heading.of("  i"), dim.of(" more ")), width)
	}
	return lines
}

// drawDetail describes a row, the most telling first. A brief other than 0 is the most lines that any one text takes.
func (m *Model) drawDetail(p *page, r *row, brief int) {
	server := m.w.Servers[r.Server]
	m.drawState(p, r)
	if r.depth == 0 {
		m.drawStatus(p, server, brief)
	}
	if server.Catalog != nil {
		m.drawSummary(p, r, brief)
	}
	if brief == cramped {
		return
	}
	m.drawWeights(p, r)
	if r.Tool != "" && server.Catalog != nil {
		drawAnatomy(p, server, r.Tools[0], brief)
	}
	m.drawWhy(p, r, brief)
	if r.depth == 0 {
		m.drawServer(p, server, brief)
	} else if r.Tool == "" {
		drawHeaviest(p, server, r.Tools)
	}
}

func (m *Model) drawState(p *page, r *row) {
	t := m.tally(r)
	words := strings.TrimSuffix(sentence(stateWords(t)), ".")
	switch {
	case t.Absent:
		words = m.cli.Title + " does not have this server"
	case t.Unheld:
		words = fmt.Sprintf("A rule says off, but %s still sends it. Press enter to mend that, or to see why it cannot be", m.cli.Title)
	case t.Withheld:
		words = fmt.Sprintf("A rule says on, but %s does not send all of it. Press enter to mend that, or to see why it cannot be", m.cli.Title)
	case t.Rule != nil && !t.Partly() && t.On == (t.Rule.State == scopes.On):
		if words += " " + m.w.DescribeReach(t.Rule); t.Rule.Level() < r.Level() {
			words += [...]string{", with its server", ", with its family"}[t.Rule.Level()]
		}
	case !t.On && !m.ruled(r):
		words += ", by " + m.cli.Title + "'s own settings"
	}
	if r.narrowed() {
		words = fmt.Sprintf("The %d of %d tools that are shown: %s", len(r.Tools), r.whole, strings.ToLower(words[:1])+words[1:])
	}
	if t.Pending {
		words += " (pending)"
	}
	p.hang(join(mark(t), blank(1)), strong, words)
}

func (m *Model) drawStatus(p *page, server *app.Server, brief int) {
	next := map[app.Status]string{
		app.Untrusted:  "Press t to see what it starts, and approve that.",
		app.NeedsLogin: "Press L to sign in. Without that, space still switches it off, and n one tool by name.",
		app.Failed:     "Press r to try again. Space still switches it off, and n one tool by name.",
		app.Undefined:  "Space switches it off, and n one tool by name.",
	}[server.Status]
	if growth := server.Growth(); growth != nil {
		p.say(warning, fmt.Sprintf("▲ Has %s since it was reviewed, %s. Press d to see where.", growth, m.app.Ago(growth.Since)))
	}
	if next != "" {
		p.excerpt(warning, sentence(server.Cause), brief)
		p.say(plain, next)
	}
}

func (m *Model) drawSummary(p *page, r *row, brief int) {
	server, t := m.w.Servers[r.Server], m.tally(r)
	fact := func(label, words string) { p.hang(dim.of(label).left(labelCells), plain, words) }
	if p.gap(); r.Tool != "" && server.Tools[r.Tools[0]].Description != "" {
		p.excerpt(plain, server.Tools[r.Tools[0]].Description, brief)
		p.gap()
	}
	if brief == cramped {
		var sent []string
		for _, cli := range m.weighed() {
			if t := m.w.Tally(m.sheet(cli, true), r.Part); !t.Absent {
				at := either(cli == m.cli, 0, len(sent))
				sent = slices.Insert(sent, at, text.Count(t.EveryRequest.Tokens)+" by "+cli.Title)
			}
		}
		p.add(dim.of("sent").left(labelCells), plain.of(strings.Join(sent, ", ")))
	}
	fact("listed", fmt.Sprintf("%s, ~%s tokens (bytes/4: %s)", text.Bytes(t.Bytes), text.Count(t.Tokens), text.Count(t.Bytes/4)))
	if use := m.use(r); use.Calls > 0 {
		fact("calls", fmt.Sprintf("%d, last %s", use.Calls, m.app.Ago(use.LastUsed)))
		fact("results", "~"+text.Count(use.ResultTokens)+" tokens")
	} else if m.counted() {
		fact("calls", "none in "+text.Plural(m.past.Conversations(m.scope), "conversation"))
	}
	for _, hint := range []app.Hint{app.ReadOnly, app.Destructive} {
		if r.Tool != "" && hint.Fits(&server.Tools[r.Tools[0]]) {
			fact("hint", string(hint))
		}
	}
}

func (m *Model) drawWeights(p *page, r *row) {
	rows := [][]line{{heading.of("Tokens sent"), dim.of("every request"), dim.of("on demand")}}
	for _, cli := range m.weighed() {
		before, now := m.w.Tally(m.sheet(cli, false), r.Part), m.w.Tally(m.sheet(cli, true), r.Part)
		row := []line{join(mark(now), plain.of(" "+cli.Title)), change(before.EveryRequest.Tokens, now.EveryRequest.Tokens),
			change(before.OnDemand.Tokens, now.OnDemand.Tokens)}
		if now.On && m.w.Servers[r.Server].Catalog == nil {
			row[1], row[2] = warning.of("unknown"), nil
		}
		if before.OnDemand.Tokens+now.OnDemand.Tokens == 0 {
			row[2] = nil
		}
		if !now.Absent {
			rows = append(rows, row)
		}
	}
	p.gap()
	p.table("lrr", rows)
}

func drawAnatomy(p *page, server *app.Server, tool, brief int) {
	shares, parameters := server.Anatomy(tool)
	p.section("Where the bytes are")
	var rows [][]line
	for _, share := range shares {
		row := []line{plain.of(share.Name), plain.of(text.Bytes(share.Bytes)), gauge(share.Bytes, server.Tools[tool].Bytes(), 12, accent)}
		if share.Unsent {
			row[2] = dim.of("never sent")
		}
		rows = append(rows, row)
	}
	if p.table("lrl", rows); len(parameters) == 0 {
		return
	}
	p.section("Parameters")
	rows = nil
	for i, parameter := range parameters {
		if brief > 0 && i == brief {
			rows = append(rows, []line{dim.f("and %d more", len(parameters)-i)})
			break
		}
		if parameter.Required {
			parameter.Type = strings.TrimPrefix(parameter.Type+", required", ", ")
		}
		rows = append(rows, []line{plain.of(parameter.Name), dim.of(parameter.Type), dim.of(text.Bytes(parameter.Bytes))})
	}
	for i, l := range p.columns("llr", rows) {
		if p.add(l); brief == 0 && parameters[i].Description != "" {
			p.hang(blank(4), dim, parameters[i].Description)
		}
	}
}

func drawHeaviest(p *page, server *app.Server, tools []int) {
	const most = 8
	if server.Catalog == nil {
		return
	}
	p.section("Heaviest tools")
	var rows [][]line
	for _, i := range tools[:min(most, len(tools))] {
		rows = append(rows, []line{plain.of(server.Tools[i].Name), dim.of(text.Count(server.Tools[i].Tokens))})
	}
	p.table("lr", rows)
}

// drawWhy gives the rule, file and line that decide in the shown CLI, and in the full view, in every CLI.
func (m *Model) drawWhy(p *page, r *row, brief int) {
	clis, tool := m.weighed(), r.Tool
	if brief > 0 {
		clis = []*app.CLI{m.cli}
	}
	if r.Level() == scopes.FamilyLevel {
		// One tool speaks for a family that one rule decides.
		if t := m.tally(r); t.Partly() || t.On && t.Rule == nil {
			return
		}
		tool = m.w.Servers[r.Server].Tools[r.Tools[0]].Name
	}
	// The names come from the workspace, so it knows them.
	reasons, _ := m.w.Why(clis, m.where().Agent, r.id.server, tool)
	for _, reason := range reasons {
		p.section(reason.Title + "'s files now say " + either(reason.On, "on", "off"))
		for _, fact := range m.w.Facts(reason) {
			p.hang(dim.of(fact.Label).left(labelCells), plain, strings.TrimSpace(fact.Text+" "+fact.At))
		}
	}
}

func (m *Model) drawServer(p *page, server *app.Server, brief int) {
	if server.Display() != "" {
		p.section(either(server.Remote(), "Address", "Command"))
		p.excerpt(plain, server.Display(), brief)
	}
	if catalog := server.Catalog; catalog != nil {
		p.say(dim, "Tools listed "+m.app.Ago(catalog.ProbedAt))
		for _, note := range catalog.Warnings {
			p.excerpt(warning, note, brief)
		}
		if catalog.Instructions != "" {
			p.section(fmt.Sprintf("Instructions, %s tokens", text.Count(catalog.InstructionTokens)))
			p.excerpt(plain, catalog.Instructions, brief)
		}
	}
	if notes := m.sheet(m.cli, true).Notes; len(notes) > 0 {
		p.section("About the total")
		p.say(plain, strings.Join(notes, "\n"))
	}
}
