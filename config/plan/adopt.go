package plan

import (
	"fmt"
	"slices"

	"mcptrim/config"
	"mcptrim/config/ledger"
	"mcptrim/internal/atomicfile"
	"mcptrim/scopes"
)

// adopt takes in entries that mcptrim wrote but this ledger does not know: after the ledger was deleted, in a second
// home with the same dotfiles, or in a clone whose shared rules a teammate applied.
func (p *planner) adopt() error {
	if p.adoptGates() {
		if err := p.strip(); err != nil {
			return err
		}
	}
	unknown := func(r scopes.Rule) bool {
		return p.Ledger.Version == 0 || r.Shared && !slices.Contains(p.Ledger.SharedRules, ruleID(&r))
	}
	if rules, err := p.Before.RulesAt(p.Place); err != nil || !slices.ContainsFunc(rules, unknown) {
		return err
	}

	// Plan the earlier policy on files from which its offs are lifted. Whatever that adds and the files already hold is ours.
	in := p.Input
	in.Ledger = p.owned
	earlier, err := newPlanner(in, p.Before)
	if err != nil {
		return err
	}
	if err := earlier.liftOffs(unknown); err != nil {
		return err
	}
	if err := earlier.draftAll(); err != nil {
		return err
	}
	for realPath, d := range earlier.work.drafts {
		doc := p.Files.Load(realPath).Doc
		if doc == nil {
			continue
		}
		record := p.record(realPath, d.record.Path).Adopt(doc, d.marks)
		record.Seed = d.record.Seed
		if d.exclude != nil {
			if text, _ := atomicfile.Read(d.exclude.File); d.exclude.WrittenIn(string(text)) {
				record.Exclude = d.exclude
			}
		}
		p.owned.Put(realPath, record)
	}
	return p.strip()
}

func ruleID(r *scopes.Rule) string {
	return ledger.Digest(fmt.Append(nil, r.Slot(), r.State))[:16]
}

func (p *planner) record(realPath, path string) ledger.Record {
	if record := p.owned.Files[realPath]; record != nil {
		return *record
	}
	return ledger.Record{Path: path}
}

// adoptGates takes in every gate that is left once the ledger's are out. Nobody else writes one.
func (p *planner) adoptGates() bool {
	found := false
	for _, c := range p.passes {
		for _, l := range c.launches {
			for _, entry := range l.own.Setup().Servers {
				if entry.Gate == nil {
					continue
				}
				file, mark := entry.At.File, entry.At.Gated(*entry.Gate)
				if entry.Repository && !slices.Contains([]config.Origin{config.FromUser, config.FromLocal, config.FromAgent}, entry.Origin) {
					// The gate stands in a copy of the repository's entry, and the whole copy is ours.
					mark = file.Copy(entry.At.Key, entry.At.Node)
				}
				record := p.record(file.Real, file.Path)
				marks := []ledger.Mark{ledger.NewMark(mark, ledger.Owner{CLI: c.traits.Name, Project: l.project()})}
				p.owned.Put(file.Real, record.Adopt(p.Files.Load(file.Real).Doc, marks))
				found = true
			}
		}
	}
	return found
}

// liftOffs removes from the base whatever switches off what the chosen rules do.
func (p *planner) liftOffs(chosen func(scopes.Rule) bool) error {
	for range maxRounds {
		lifts := map[string][]ledger.Mark{}
		for _, c := range p.passes {
			for _, l := range c.launches {
				for _, mark := range l.liftsFor(chosen) {
					lifts[mark.File] = append(lifts[mark.File], ledger.NewMark(mark, ledger.Owner{}))
				}
			}
		}
		if len(lifts) == 0 {
			break
		}
		for path, marks := range lifts {
			doc, _, err := ledger.Reconcile(p.base.Load(path).Doc, ledger.Record{Path: path}, ledger.Normalize(marks))
			if err != nil {
				return editError(path, err)
			}
			p.base.Put(path, doc)
		}
		p.startPasses()
	}
	return nil
}

func (l *launch) liftsFor(chosen func(scopes.Rule) bool) []config.Mark {
	var lifts []config.Mark
	for _, agent := range l.agents() {
		for _, entry := range l.servers(l.own, agent) {
			for _, tool := range l.toCheck(entry) {
				if want, rule := l.wanted(agent, entry, tool); want == scopes.Off && rule != nil && chosen(*rule) {
					lifts = append(lifts, l.own.State(agent, entry, tool).Lift...)
				}
			}
		}
	}
	return lifts
}
