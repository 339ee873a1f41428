// Package plan works out the file edits that bring the CLIs in line with the policy, and the gaps that remain.
//
// It takes mcptrim's own marks out of the files, asks each adapter for the marks that the policy needs, from the widest
// layer to the narrowest, and reads the result back. What still differs goes through the gate, or is a gap.
package plan

import (
	"slices"
	"sync"

	"mcptrim/config"
	"mcptrim/config/commit"
	"mcptrim/config/ledger"
	"mcptrim/config/policy"
	"mcptrim/mcpprobe"
	"mcptrim/scopes"
)

// Reach is which projects' files a plan may change, besides the user's own.
type Reach int

// The reaches.
const (
	// Here is the current project.
	Here Reach = iota
	// Personal adds the personal files of every other project.
	Personal
	// Everywhere adds their committed files too.
	Everywhere
)

// Input is all that a plan is made from.
type Input struct {
	Files *config.Files
	// Policy is the one to bring about. Before is the one that the files were last written for.
	Policy, Before *policy.Policy
	Ledger         *ledger.Ledger
	Adapters       []config.Adapter
	Place          config.Place
	Reach          Reach

	// Installed reports whether a CLI's program is on this machine.
	Installed func(cli string) bool
	// Catalog returns a server's tools, or nil if they are not known.
	Catalog func(*config.Entry) *mcpprobe.Catalog
	// Approved reports whether mcptrim may start or gate a server.
	Approved func(config.Place, *config.Entry) bool
	// GateProgram is what gated entries start. If it is "", NoGate says why there is no gate.
	GateProgram, NoGate string
}

// Result is a plan.
type Result struct {
	Edits []Edit
	// Ledger is the one that holds once the edits are made.
	Ledger *ledger.Ledger
	// Files is the snapshot with the edits laid over it.
	Files *config.Files
	Gaps  []Gap
	// Notes say what an edit costs, or why it is made.
	Notes []string
	// Problems are the files that kept a CLI out of the plan.
	Problems []config.Problem
}

// Edit is the change to one file.
type Edit struct {
	commit.Change
	// Was and Now are mcptrim's part of the file before and after; both are nil for a file that holds no marks.
	Was, Now *ledger.Record
	// Secret is set when the file may hold secrets, which a diff must then hide.
	Secret bool
}

// CLIs lists those whose marks the edit adds or removes.
func (e *Edit) CLIs() []string {
	var clis []string
	for _, mark := range slices.Concat(without(e.Was, e.Now), without(e.Now, e.Was)) {
		clis = append(clis, mark.CLI)
	}
	return slices.Compact(slices.Sorted(slices.Values(clis)))
}

// without returns the marks of one record that another lacks.
func without(record, other *ledger.Record) []ledger.Mark {
	if record == nil {
		return nil
	}
	ids := map[string]bool{}
	if other != nil {
		for i := range other.Marks {
			ids[other.Marks[i].ID()] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(record.Marks), func(m ledger.Mark) bool { return ids[m.ID()] })
}

// Gap is a part of the policy that a CLI cannot be made to hold.
type Gap struct {
	CLI    string `json:"cli"`
	Server string `json:"server"`
	// Tools is empty when the gap is about the server as a whole.
	Tools []string `json:"tools,omitempty"`
	// Later is set when it covers tools that the server may add, beyond those that are known.
	Later bool         `json:"later,omitempty"`
	Want  scopes.State `json:"want"`
	// Where names the launches that are affected: "in ~/shop", "below ~/shop/api".
	Where  string `json:"where"`
	Agent  string `json:"agent,omitempty"`
	Reason string `json:"reason"`
	// StandIns are rules that would take the place of the user's own wider setting, and so allow an exception to it.
	StandIns []scopes.Rule `json:"-"`
}

// Make plans all files.
func Make(in Input) (*Result, error) {
	p, err := newPlanner(in, in.Policy)
	if err != nil {
		return nil, err
	}
	if err := p.adopt(); err != nil {
		return nil, err
	}
	if err := p.draftAll(); err != nil {
		return nil, err
	}
	return p.finish()
}

// planner holds what all CLIs share while a plan is made.
type planner struct {
	Input
	policy *policy.Policy
	sites  []*site
	// owned is the ledger, with what was adopted.
	owned *ledger.Ledger
	// base is the snapshot without mcptrim's marks, and stripped is what is left of each record there.
	base     *config.Files
	stripped map[string]*ledger.Record
	work     workspace
	passes   []*pass
	names    map[*mcpprobe.Catalog][]string
	// nearbyCatalogs remembers catalogNearby.
	nearbyCatalogs map[*config.Entry]*mcpprobe.Catalog
	slimmed        func() map[string]bool
}

func newPlanner(in Input, target *policy.Policy) (*planner, error) {
	p := &planner{Input: in, policy: target, owned: in.Ledger.Clone(), names: map[*mcpprobe.Catalog][]string{},
		nearbyCatalogs: map[*config.Entry]*mcpprobe.Catalog{}}
	p.slimmed = sync.OnceValue(p.findSlimmed)
	var err error
	if p.sites, err = findSites(in, target); err != nil {
		return nil, err
	}
	return p, p.strip()
}

// strip derives the user's own files.
func (p *planner) strip() error {
	p.base, p.stripped = p.Files.Overlay(), map[string]*ledger.Record{}
	for realPath, record := range p.owned.Files {
		if file := p.Files.Load(realPath); file.Err == nil {
			doc, rest, err := ledger.Reconcile(file.Doc, *record, nil)
			if err != nil {
				return editError(record.Path, err)
			}
			p.base.Put(realPath, doc)
			p.stripped[realPath] = rest
		}
	}
	p.startPasses()
	return nil
}

// startPasses reads the base as each CLI would, side by side.
func (p *planner) startPasses() {
	p.passes = make([]*pass, len(p.Adapters))
	var group sync.WaitGroup
	for i, adapter := range p.Adapters {
		group.Go(func() { p.passes[i] = newPass(p, adapter) })
	}
	group.Wait()
}

// draftAll collects the marks: first those of shared rules, which decide what files personal ones may go in.
func (p *planner) draftAll() error {
	p.work = workspace{files: p.base.Overlay(), drafts: map[string]draft{}}
	for _, pass := range p.passes {
		if err := pass.draftShared(); err != nil {
			return err
		}
	}
	for _, pass := range p.passes {
		if err := pass.draftPersonal(); err != nil {
			return err
		}
	}
	return nil
}
