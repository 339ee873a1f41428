package ui

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"mcptrim/internal/app"
	"mcptrim/internal/text"
	"mcptrim/scopes"
)

// stage makes some edits the pending ones, as one step that undo takes back.
func (m *Model) stage(pending []app.RuleEdit, err error) tea.Cmd {
	if err != nil {
		return m.fail(err)
	}
	if slices.EqualFunc(pending, m.pending, app.RuleEdit.Same) {
		return m.tell(warning, "That changes no rule at this scope.")
	}
	m.earlier = append(m.earlier, m.pending)
	m.setPending(pending)
	return nil
}

func (m *Model) setPending(pending []app.RuleEdit) {
	m.pending = pending
	maps.DeleteFunc(m.sheets, func(key sheetKey, _ *app.Sheet) bool { return key.pending })
}

// selection names a row. Under a filter that is the tools that it shows, so that a key changes only what can be seen.
func (m *Model) selection(r *row) app.Selection {
	if !r.narrowed() {
		return m.w.Selection(r.Part)
	}
	return app.Selection{Server: r.id.server, Tools: m.toolNames(r)}
}

// switchRows switches rows off if any of them is on, and else on.
func (m *Model) switchRows(rows ...*row) tea.Cmd {
	on := !slices.ContainsFunc(rows, func(r *row) bool { return m.tally(r).On })
	selections := make([]app.Selection, len(rows))
	for i, r := range rows {
		selections[i] = m.selection(r)
	}
	pending, err := m.w.SwitchAll(m.pending, on, selections, m.where(), m.cli)
	if m.stage(pending, err); err != nil {
		return nil
	}
	for _, r := range rows {
		if t := m.tally(r); t.On != on {
			return m.tell(warning, m.unmoved(r, t))
		}
	}
	return nil
}

// unmoved says why a switch did not show.
func (m *Model) unmoved(r *row, t app.Tally) string {
	if t.Unheld {
		return fmt.Sprintf("A rule already says off, and %s still sends it. Press enter to mend that, or to see why it cannot be.", m.cli.Title)
	}
	rules := []*scopes.Rule{t.Rule}
	for _, i := range r.Tools {
		if tool := m.sheet(m.cli, true).Servers[r.Server].Tools[i]; tool.On == t.On {
			rules = append(rules, tool.Rule)
		}
	}
	for _, rule := range rules {
		if rule != nil && (rule.State == scopes.On) == t.On {
			return fmt.Sprintf("Another rule has the last word: %s. Press w to see every scope.", m.w.DescribeRule(rule))
		}
	}
	return fmt.Sprintf("%s leaves it out whatever the rules say. Press i to see why.", m.cli.Title)
}

func (m *Model) switchRow() tea.Cmd { return m.switchRows(m.row()) }

func (m *Model) switchMatches() tea.Cmd {
	var servers []*row
	for i := range m.tree.rows {
		if r := &m.tree.rows[i]; r.depth == 0 && !m.tally(r).Absent {
			servers = append(servers, r)
		}
	}
	return m.switchRows(servers...)
}

func (m *Model) onlyThis() tea.Cmd {
	r := m.row()
	m.tell(plain, fmt.Sprintf("The rest of %s is switched off, and so are tools that it adds later.", r.id.server))
	if r.depth == 0 && !r.narrowed() {
		m.tell(plain, fmt.Sprintf("Every server but %s is switched off.", r.name()))
	}
	return m.stage(m.w.Only(m.pending, m.selection(r), m.where()))
}

func (m *Model) clearRow() tea.Cmd {
	return m.stage(m.w.Clear(m.pending, m.row().Part, m.where()), nil)
}

// offByName switches off a tool of a server whose tools cannot be listed.
func (m *Model) offByName() tea.Cmd {
	server := m.server().Name
	return m.ask(&prompt{label: "Tool of " + server + " to switch off", entered: func(name string) tea.Cmd {
		if name = strings.TrimSpace(name); name == "" || m.w == nil {
			return nil
		}
		edits, err := m.w.Set(scopes.Off, app.Selection{Server: server, Tools: []string{name}}, m.where())
		m.tell(plain, fmt.Sprintf("%s %s is switched off. Press enter to review that.", server, name))
		return m.stage(m.w.Stage(m.pending, edits...), err)
	}}, "")
}

// undo takes back the last change that is pending, or with none, the last apply.
func (m *Model) undo() tea.Cmd {
	if len(m.earlier) == 0 {
		return m.reviewPlan(m.app.PlanUndo)
	}
	last := len(m.earlier) - 1
	m.setPending(m.earlier[last])
	m.earlier = m.earlier[:last]
	return m.tell(plain, fmt.Sprintf("Took back the last switch: %s pending.", text.Plural(len(m.pending), "change")))
}

func (m *Model) discard() tea.Cmd {
	m.tell(plain, fmt.Sprintf("Discarded %s. Press u to have that back.", text.Plural(len(m.pending), "pending change")))
	return m.stage(nil, nil)
}

func (quitScreen) title() string { return "Quit" }

func (quitScreen) keys() []binding {
	return []binding{
		{keys: "enter", label: "review and apply", help: "Review the pending changes",
			do: func(m *Model) tea.Cmd { m.back(); return m.reviewPending() }},
		{keys: "y", label: "quit without them", help: "Quit, and lose the pending changes", do: func(*Model) tea.Cmd { return tea.Quit }},
		{keys: "n", label: "stay", help: "Go back", do: (*Model).back},
	}
}

func (quitScreen) draw(m *Model, p *page) {
	p.say(strong, fmt.Sprintf("Quit without applying %s?", text.Plural(len(m.pending), "change")))
	p.gap()
	for _, edit := range m.pending {
		if edit.Unset {
			p.hang(dim.of("remove  "), plain, m.w.DescribeRule(&edit.Rule))
		} else {
			p.hang(dim.of("set     "), plain, m.w.DescribeRule(&edit.Rule))
		}
	}
}
