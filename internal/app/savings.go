package app

import (
	"fmt"
	"slices"
	"strings"

	"mcptrim/config"
	"mcptrim/config/plan"
	"mcptrim/internal/text"
)

// Saving is what a plan changes in one CLI's requests from this folder.
type Saving struct {
	CLI    string `json:"cli"`
	Title  string `json:"-"`
	Agent  string `json:"agent,omitempty"`
	Before Sent   `json:"before"`
	After  Sent   `json:"after"`
	// Unweighed is set when a server whose weight is unknown is switched too.
	Unweighed bool `json:"unweighed,omitempty"`
	// Restart is set when a running CLI has to be started again to see the change.
	Restart bool `json:"restart"`
}

func savingBetween(before, after *Sheet) Saving {
	return Saving{
		CLI: before.CLI.Name, Title: before.CLI.Title, Agent: before.Agent,
		Before: before.Sent, After: after.Sent, Unweighed: before.Unweighed != after.Unweighed,
	}
}

// String says what changes: "71.2k → 23.9k tokens on every request (47.3k less)".
func (s Saving) String() string {
	before, after := s.Before.EveryRequest.Tokens, s.After.EveryRequest.Tokens
	line := fmt.Sprintf("%s → %s tokens on every request", text.Count(before), text.Count(after))
	switch {
	case after < before:
		line += fmt.Sprintf(" (%s less)", text.Count(before-after))
	case after > before:
		line += fmt.Sprintf(" (%s more)", text.Count(after-before))
	default:
		line = fmt.Sprintf("still %s tokens on every request", text.Count(before))
	}
	if before, after := s.Before.OnDemand.Tokens, s.After.OnDemand.Tokens; before != after {
		line += fmt.Sprintf(", %s → %s on demand", text.Count(before), text.Count(after))
	}
	if s.Unweighed {
		line += ", apart from a server of unknown weight"
	}
	return line
}

// tokens is what leaves every request.
func (s Saving) tokens() int { return s.Before.EveryRequest.Tokens - s.After.EveryRequest.Tokens }

// Changes reports whether there is anything to say about the CLI.
func (s Saving) Changes() bool { return s.Restart || s.Before != s.After }

// addSavings weighs the planned files against those on disk.
func (w *Workspace) addSavings(p *Plan, agent string) error {
	if p.Empty() {
		return nil
	}
	planned, err := w.reload(p.after, w.Place)
	if err != nil {
		return err
	}
	var edited []string
	for i := range p.edits {
		edited = append(edited, p.edits[i].CLIs()...)
	}
	clis := slices.DeleteFunc(w.WithServers(), func(cli *CLI) bool { return !cli.HasAgent(agent) })
	var deferring []string
	for _, pair := range inParallel(clis, func(cli *CLI) [2]*Sheet {
		return [2]*Sheet{w.Sheet(cli, agent, nil), planned.Sheet(planned.findCLI(cli.Name), agent, nil)}
	}) {
		before, after := pair[0], pair[1]
		saving := savingBetween(before, after)
		saving.Restart = slices.Contains(edited, saving.CLI) || before.Sent != after.Sent
		p.Savings = append(p.Savings, saving)
		saved := before.EveryRequest.Minus(after.EveryRequest)
		if saved.Bytes < 0 && after.toolsOn() <= before.toolsOn() {
			p.Notes = append(p.Notes, after.Notes...)
		}
		const little = 100
		if saved.Tokens >= 0 && saved.Tokens < little && after.toolsOn() < before.toolsOn() && after.serversOn() == before.serversOn() &&
			after.OnDemand.Bytes < before.OnDemand.Bytes {
			deferring = append(deferring, before.CLI.Title)
		}
	}
	if len(deferring) > 0 {
		p.Notes = append(p.Notes, fmt.Sprintf("This saves little in %s, where the tools are loaded on demand. "+
			"Switching off a whole server, or deferring what `mcptrim preload` lists, saves more.", strings.Join(deferring, " and ")))
	}
	return nil
}

// Restarts names the CLIs that have to be started again to see the plan's changes.
func (p *Plan) Restarts() []string {
	var titles []string
	for _, saving := range p.Savings {
		if saving.Restart {
			titles = append(titles, saving.Title)
		}
	}
	return titles
}

// weighElsewhere says what a plan changes in the requests of every other project.
func (w *Workspace) weighElsewhere(p *Plan) error {
	var sides [2]*Workspace
	for i, files := range []*config.Files{w.files, p.after} {
		var err error
		if sides[i], err = w.reload(files, plan.Elsewhere(w.app.Host)); err != nil {
			return err
		}
	}
	for _, cli := range w.InUse() {
		weigh := func(side *Workspace) *Sheet { return side.Sheet(side.findCLI(cli.Name), "", nil) }
		if saving := savingBetween(weigh(sides[0]), weigh(sides[1])); saving.differs() {
			p.Elsewhere = append(p.Elsewhere, saving)
		}
	}
	return nil
}

func (s Saving) differs() bool { return s.Before != s.After || s.Unweighed }

// SavingTable is what a plan changes in one kind of place.
type SavingTable struct {
	// Where is "" if the plan speaks of this folder alone.
	Where   string
	Savings []Saving
}

// SavingTables returns the savings that are worth showing. The point of a plan that scopes a server lies in other projects.
func (p *Plan) SavingTables() []SavingTable {
	idle := func(s Saving) bool { return !s.Changes() || p.Elsewhere != nil && !s.differs() }
	here := SavingTable{Savings: slices.DeleteFunc(slices.Clone(p.Savings), idle)}
	if p.Elsewhere != nil {
		here.Where = "here"
	}
	return slices.DeleteFunc([]SavingTable{{"in other projects", p.Elsewhere}, here}, func(t SavingTable) bool { return len(t.Savings) == 0 })
}
