package ui

import (
	"mcptrim/internal/app"
)

type sheetKey struct {
	cli     *app.CLI
	pending bool
}

// weighed returns the CLIs whose sheets are at hand.
func (m *Model) weighed() []*app.CLI {
	if m.partial {
		return []*app.CLI{m.cli}
	}
	return m.clis()
}

// sheet returns what a CLI sends, with the pending changes or without.
func (m *Model) sheet(cli *app.CLI, pending bool) *app.Sheet {
	key := sheetKey{cli, pending && len(m.pending) > 0}
	if m.sheets[key] == nil {
		var edits []app.RuleEdit
		if key.pending {
			edits = m.pending
		}
		m.sheets[key] = m.w.Sheet(cli, m.where().Agent, edits)
	}
	return m.sheets[key]
}

// reweigh forgets every sheet, after a change of workspace or agent.
func (m *Model) reweigh() {
	m.sheets = map[sheetKey]*app.Sheet{}
	m.rebuild()
}
