package ui

import (
	"fmt"
	"strings"

	"mcptrim/internal/app"
)

// helpScreen lists the keys of the screen that it was opened from, or of the tree.
type helpScreen struct{ of screen }

func (helpScreen) title() string { return "Help" }

func (helpScreen) keys() []binding {
	return []binding{{keys: "?", help: "Close the help", do: (*Model).back}}
}

func (s helpScreen) draw(_ *Model, p *page) {
	const keyCells = 20
	groups := append(treeKeys(), movementKeys())
	if s.of != nil {
		groups = []group{{s.of.title(), s.of.keys()}, screenKeys(), movementKeys()}
	} else {
		drawLegend(p)
	}
	for _, g := range groups {
		if len(g.bindings) > 0 {
			p.section(g.title)
		}
		cells := 0
		for _, b := range g.bindings {
			cells = clamp(len([]rune(strings.Join(b.names(), " ")))+1, max(cells, 9), keyCells)
		}
		for _, b := range g.bindings {
			p.hang(strong.of(strings.Join(b.names(), " ")).left(cells), plain, b.help)
		}
	}
}

func drawLegend(p *page) {
	on := app.State{On: true}
	p.section("Marks")
	p.add(mark(app.Tally{State: on}), plain.of(" on   "), mark(app.Tally{State: on, Tools: 2, ToolsOn: 1}), plain.of(" partly   "),
		mark(app.Tally{}), plain.of(" off   "),
		warning.of("*"), plain.of(" pending   "), mark(app.Tally{Absent: true}), plain.of(" not in this CLI"))
	p.add(mark(app.Tally{State: app.State{Unheld: true}}), plain.of(" sent, though a rule says off   "),
		mark(app.Tally{Withheld: true}), plain.of(" not sent, though a rule says on"))
	for _, column := range [][2]string{
		{"rule", "set here, inherited (↑), or overruled by a narrower scope (↓)"},
		{"tokens", "an estimate of the full definitions; a bar compares rows of one level"},
		{"sent", "the tokens that the shown CLI adds to every request"},
		{"calls", fmt.Sprintf("over %d days: in this project, or at the global scope, in all", app.DefaultDays)},
	} {
		p.hang(strong.of(column[0]).left(9), plain, column[1])
	}
}
