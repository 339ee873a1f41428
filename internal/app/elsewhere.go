package app

import (
	"slices"

	"mcptrim/config"
	"mcptrim/config/plan"
)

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
		before, after := weigh(sides[0]), weigh(sides[1])
		if saving := (Saving{CLI: cli.Name, Title: cli.Title, Before: before.Sent, After: after.Sent, Unweighed: before.Unweighed != after.Unweighed}); saving.differs() {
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
	here := SavingTable{Savings: slices.DeleteFunc(slices.Clone(p.Savings), func(s Saving) bool { return !s.Changes() || p.Elsewhere != nil && !s.differs() })}
	if p.Elsewhere != nil {
		here.Where = "here"
	}
	return slices.DeleteFunc([]SavingTable{{"in other projects", p.Elsewhere}, here}, func(t SavingTable) bool { return len(t.Savings) == 0 })
}
