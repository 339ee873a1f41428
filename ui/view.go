package ui

import (
	"slices"
	"strings"

	"mcptrim/internal/text"
)

const (
	leastWidth, leastHeight = 40, 10
	// From splitWidth on the details stand beside the tree, and below that under it.
	splitWidth = 116
	widestPage = 132
	// headerRows and footerRows each include their rule.
	headerRows, footerRows = 3, 2
)

func (m *Model) bodyRows() int { return max(1, m.height-headerRows-footerRows) }

// panes returns the width of the tree, and how many rows the details take under it, with their rule.
func (m *Model) panes() (treeWidth, detailRows int) {
	if m.width >= splitWidth {
		return m.width - clamp(m.width*36/100, 0, 72), 0
	}
	if m.height < 20 {
		return m.width, 0
	}
	return m.width, clamp(m.bodyRows()*3/10, 5, 14)
}

// pageRows is how many rows of the tree, or lines of the top screen, are in view.
func (m *Model) pageRows() int {
	if m.top() != nil {
		return m.bodyRows()
	}
	_, detailRows := m.panes()
	return max(1, m.bodyRows()-1-detailRows)
}

// View draws the screen.
func (m *Model) View() string {
	if m.width < leastWidth || m.height < leastHeight {
		return m.styles.render(plain.f("mcptrim needs %d×%d", leastWidth, leastHeight).cut(m.width), false)
	}
	var body []string
	switch {
	case m.top() != nil:
		body = m.screenBody(m.top())
	case m.cli == nil || m.w == nil:
		body = m.screenBody(&frame{page: m.emptyPage()})
	default:
		body = m.treeBody()
	}
	view := slices.Concat(m.renderAll(flatten(m.titleBar()), m.totalBar(), m.topRule()), body, m.renderAll(m.bottomRule(), m.footer()))
	if m.notice.text != "" {
		// A notice covers the bottom rule, and as many lines above it as it needs.
		p := page{width: m.width - 2}
		p.hang(m.notice.look.of("▌ "), m.notice.look, m.notice.text)
		lines := m.renderAll(p.lines[:min(len(p.lines), m.bodyRows())]...)
		copy(view[len(view)-1-len(lines):], lines)
	}
	return strings.Join(view, "\n")
}

func (m *Model) renderAll(lines ...line) []string {
	rendered := make([]string, len(lines))
	for i, l := range lines {
		rendered[i] = m.styles.render(l.cut(m.width), false)
	}
	return rendered
}

func gutter(selected bool) line {
	if selected {
		return plain.of("›")
	}
	return blank(1)
}

func (m *Model) screenBody(f *frame) []string {
	body := make([]string, m.bodyRows())
	for i := range min(len(body), len(f.page.lines)-f.offset) {
		at, l, selected := f.offset+i, f.page.lines[f.offset+i], false
		if f.page.edgeToEdge.has(at) {
			body[i] = m.styles.render(l, false)
			continue
		}
		if len(f.page.items) > 0 {
			selected = at == f.page.items[f.cursor].first
		}
		if l = l.cut(f.page.width); selected {
			l = l.left(f.page.width + 1)
		}
		body[i] = m.styles.render(join(gutter(selected), blank(1), l), selected)
	}
	return body
}

// emptyPage stands in for a tree that has nothing to show, and says what to do next.
func (m *Model) emptyPage() *page {
	p := &page{width: m.width - 4}
	p.add()
	switch {
	case m.loadErr != nil:
		p.say(bad, m.explain(m.loadErr))
		p.gap()
		p.say(plain, "Nothing has been changed. Mend that, and press r to read the files again.")
	case m.w != nil:
		p.say(strong, "No MCP servers are set up for "+m.app.Host.Tilde(m.w.Place.Dir)+".")
		var titles []string
		for _, cli := range m.w.CLIs {
			titles = append(titles, cli.Title)
		}
		p.gap()
		p.say(plain, "Add one to any of "+strings.Join(titles, ", ")+
			", and press r. To look around on sample servers, quit with q and run `mcptrim demo`.")
		for _, alert := range m.alerts {
			p.gap()
			p.hang(bad.of("! "), plain, alert)
		}
	}
	return p
}

func (m *Model) treeBody() []string {
	t := &m.tree
	width, detailRows := m.panes()
	c, body := m.columns(width), make([]string, m.bodyRows())
	for i := range m.pageRows() + 1 {
		var l line
		at := t.offset + i - 1
		selected := i > 0 && at == t.cursor && at < len(t.rows)
		switch {
		case i == 0:
			l = m.headingRow(c)
		case at < len(t.rows):
			l = join(gutter(selected), m.drawRow(&t.rows[at], c))
		case len(t.rows) == 0 && i == 2:
			l = plain.f("     No tool fits %s. Press esc to show everything.", t.filter)
		}
		body[i] = m.styles.render(l.left(width), selected)
	}
	switch {
	case width < m.width:
		lines := m.detailPane(m.width-width-3, len(body))
		for i := range body {
			body[i] += m.styles.render(join(dim.of("│ "), lines[i]), false)
		}
	case detailRows > 0:
		under := body[len(body)-detailRows:]
		under[0] = m.styles.render(rule(m.detailTitle(), width), false)
		for i, l := range m.detailPane(width-2, detailRows-1) {
			under[i+1] = m.styles.render(join(blank(1), l), false)
		}
	}
	return body
}

// across draws a rule over the screen, with a joint where the tree meets the details.
func (m *Model) across(left, right line, joint string) line {
	width, _ := m.panes()
	if m.top() != nil || m.cli == nil || m.w == nil || width == m.width {
		return rule(left, m.width)
	}
	return join(rule(left, width), dim.of(joint), rule(right, m.width-width-1))
}

func (m *Model) topRule() line {
	if f := m.top(); f != nil {
		return rule(heading.of(f.title()), m.width)
	}
	var title line
	if filter := m.tree.filter; !filter.Empty() {
		title = join(warning.of(filter.String()), dim.f(": %s", text.Plural(m.tree.matches, "tool")))
	}
	return m.across(title, m.detailTitle(), "┬")
}

// bottomRule says what is going on behind the screen, or how much more there is to scroll to.
func (m *Model) bottomRule() line {
	f, doing := m.top(), ""
	switch probing := m.probing(); {
	case m.busy(writing):
		doing = m.tasks[writing].label
	case f != nil && m.busy(f.screen):
		doing = m.tasks[f.screen].label
	case f != nil:
		if below := len(f.page.lines) - f.offset - m.bodyRows(); below > 0 {
			return rule(accent.f("↓ %s", text.Plural(below, "more line")), m.width)
		}
	case len(probing) > 0:
		doing = "Asking " + text.Some(probing, 3)
	case m.w == nil:
		doing = m.tasks[loading].label
	case len(m.alerts) > 0:
		return m.across(join(bad.f("! %s", text.Plural(len(m.alerts), "problem")), plain.of(": press ! to see")), nil, "┴")
	case len(m.tree.rows) > m.pageRows():
		return m.across(dim.f("%d of %d", m.tree.cursor+1, len(m.tree.rows)), nil, "┴")
	}
	if doing == "" {
		return m.across(nil, nil, "┴")
	}
	return m.across(join(accent.of(m.spinner.View()), plain.f(" %s…", doing)), nil, "┴")
}
