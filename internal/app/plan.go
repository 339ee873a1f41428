package app

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"time"
	"unicode/utf8"

	"mcptrim/config"
	"mcptrim/config/commit"
	"mcptrim/config/edit"
	"mcptrim/config/ledger"
	"mcptrim/config/plan"
	"mcptrim/config/policy"
	"mcptrim/internal/journal"
	"mcptrim/internal/memo"
	"mcptrim/internal/text"
	"mcptrim/mcpprobe"
	"mcptrim/scopes"
)

// Request is a change of rules. With no edits it only brings the files in line with the policy.
type Request struct {
	Edits   []RuleEdit
	Sharing Sharing
	// NoGate leaves a gap where only the gate could hold a rule.
	NoGate bool
	// All takes in the committed files of every other project too.
	All bool
	// Title names the change in the journal. By default it is made from the edits.
	Title string
	// Notes go before the plan's own.
	Notes []string
}

// Plan is the edits that a request needs, ready to be reviewed and applied. Nothing is written until Apply.
type Plan struct {
	Title string
	// Rules says, one line each, which rules are set and removed.
	Rules []string
	Gaps  []plan.Gap
	// Notes say what an edit costs, or why it is made.
	Notes []string
	// Reminder is the one of the notes that the user has to act on afterwards, or "".
	Reminder string
	// Problems are the files that kept a CLI out of the plan.
	Problems []config.Problem
	// Savings has one for each CLI with servers here, if the plan changes rules or the CLIs' files.
	Savings []Saving
	// Elsewhere has those of every other project, for a plan that scopes a server.
	Elsewhere []Saving

	app    *App
	edits  []plan.Edit
	after  *config.Files
	ledger *ledger.Ledger
	// base is the ledger's and the policy's files as the plan found them. If they have moved on, it is made again.
	base []commit.Change
	// entry is for the journal. An undo has none, and removes the one in undone instead.
	entry  *journal.Entry
	undone []commit.Change
	// private are changes to mcptrim's own files that no diff shows, and shown is what a diff may show of moved entries.
	private []commit.Change
	shown   []string
	made    time.Time
	again   func(*Workspace) (*Plan, error)
}

// Empty reports whether the plan changes no file of the user's.
func (p *Plan) Empty() bool { return len(p.edits) == 0 }

// Plan plans a request on the files as they are now. It can run on any goroutine.
func (a *App) Plan(ctx context.Context, request Request) (*Plan, error) {
	w, err := a.Load(ctx)
	if err != nil {
		return nil, err
	}
	return w.Plan(request)
}

// Plan plans a request on the workspace's files.
func (w *Workspace) Plan(request Request) (*Plan, error) {
	for i := range request.Edits {
		if rule := &request.Edits[i].Rule; request.Sharing == Shared && w.unshareable(rule) != nil {
			return nil, w.unshareable(rule)
		}
	}
	d := draft{title: request.Title, rules: w.withNewMembers(w.edited(request.Edits, request.Sharing)), noGate: request.NoGate}
	switch {
	case request.All:
		d.reach = plan.Everywhere
	case len(request.Edits) > 0:
		d.reach = plan.Personal
	}
	if len(request.Edits) > 0 {
		d.agent = request.Edits[0].Rule.Agent
	}
	p, err := w.planDraft(d)
	if err != nil {
		return nil, err
	}
	p.Notes = slices.Concat(request.Notes, p.Notes, w.overruled(request.Edits, d.rules))
	p.again = func(w *Workspace) (*Plan, error) { return w.Plan(request) }
	return p, nil
}

// draft is the rules that a plan is to bring about.
type draft struct {
	title  string
	rules  []scopes.Rule
	reach  plan.Reach
	noGate bool
	// agent is whose savings are shown.
	agent string
	// files and ledger take the place of those on disk, if they are set.
	files  *config.Files
	ledger *ledger.Ledger
}

// planDraft plans a set of rules, with a stand-in for each setting of the user's own that they make an exception to.
func (w *Workspace) planDraft(d draft) (*Plan, error) {
	p, err := w.newPlan(d.title)
	if err != nil {
		return nil, err
	}
	if d.ledger == nil {
		d.ledger = p.ledger
	}
	d.rules = withoutIdleStandIns(d.rules)
	result, err := w.makeFiles(d)
	if err != nil {
		return nil, err
	}
	if standIns := newStandIns(result.Gaps, d.rules); len(standIns) > 0 {
		wider := d
		wider.rules = slices.Concat(d.rules, standIns)
		if better, err := w.makeFiles(wider); err == nil && len(better.Gaps) < len(result.Gaps) {
			d, result = wider, better
		}
	}
	if err := w.addPolicyEdits(p, d.rules, result); err != nil {
		return nil, err
	}
	p.take(result)
	if err := checkPaths(d.rules, p.Paths()); err != nil {
		return nil, err
	}
	if p.Title == "" {
		p.Title = "bring the files in line with the policy"
		if len(p.Rules) > 0 {
			p.Title = text.Some(p.Rules, 2)
		}
	}
	return p, w.addSavings(p, d.agent)
}

// checkPaths refuses a path that JSON cannot spell: the policy and the ledger would name another folder.
func checkPaths(rules []scopes.Rule, paths []string) error {
	for i := range rules {
		paths = append(paths, rules[i].Path)
	}
	if i := slices.IndexFunc(paths, func(path string) bool { return !utf8.ValidString(path) }); i >= 0 {
		return fmt.Errorf("the path %q is not valid UTF-8, so no rule can name it; rename the folder", paths[i])
	}
	return nil
}

func newStandIns(gaps []plan.Gap, rules []scopes.Rule) []scopes.Rule {
	taken := map[scopes.Slot]bool{}
	for i := range rules {
		taken[rules[i].Slot()] = true
	}
	var standIns []scopes.Rule
	for _, gap := range gaps {
		for _, rule := range gap.StandIns {
			if !taken[rule.Slot()] {
				taken[rule.Slot()], standIns = true, append(standIns, rule)
			}
		}
	}
	return standIns
}

// newPlan returns a plan that changes nothing, with the ledger as it is stored.
func (w *Workspace) newPlan(title string) (*Plan, error) {
	a := w.app
	stored := commit.Change{Path: a.ledgerPath(), Real: w.files.Real(a.ledgerPath()), Mode: 0o600}
	var err error
	if stored.Before, err = commit.Read(stored.Real); err != nil {
		return nil, err
	}
	owned, err := ledger.Decode(stored.Before)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", stored.Path, err)
	}
	p := &Plan{
		Title: title, app: a, after: w.files, ledger: plan.FollowLinks(w.files, owned), base: []commit.Change{stored},
		entry: &journal.Entry{Dir: w.Place.Dir, Places: owned.Places}, made: time.Now(),
	}
	files, _ := w.policy.FilesAt(w.Place)
	for _, file := range files {
		p.base = append(p.base, changeTo(file.Source, file.Source.Doc))
	}
	return p, nil
}

// storedLedger returns the ledger that a plan would start from.
func (w *Workspace) storedLedger() (*ledger.Ledger, error) {
	p, err := w.newPlan("")
	if err != nil {
		return nil, err
	}
	return p.ledger, nil
}

func (a *App) ledgerPath() string { return filepath.Join(a.Host.StateDir(), "ledger.json") }

// changeTo returns the change that gives a file a document, or with nil, removes it.
func changeTo(file *config.File, doc *edit.Doc) commit.Change {
	bytesOf := func(doc *edit.Doc) []byte {
		if doc == nil {
			return nil
		}
		return append([]byte{}, doc.Bytes()...)
	}
	return commit.Change{Path: file.Path, Real: file.Real, Before: bytesOf(file.Doc), After: bytesOf(doc), Mode: 0o644}
}

// take adds the planner's result.
func (p *Plan) take(result *plan.Result) {
	p.edits, p.after, p.ledger = append(p.edits, result.Edits...), result.Files, result.Ledger
	p.Gaps, p.Notes, p.Problems = result.Gaps, append(p.Notes, result.Notes...), result.Problems
	p.entry.Steps, p.made = result.Steps(), time.Now()
}

// makeFiles runs the planner on a snapshot in which the policy files already hold the draft's rules.
func (w *Workspace) makeFiles(d draft) (*plan.Result, error) {
	a, files := w.app, w.files.Overlay()
	if d.files != nil {
		files = d.files.Overlay()
	}
	if err := w.putRules(files, d.rules); err != nil {
		return nil, err
	}
	wanted, err := policy.Load(files, w.policy.Personal.Source.Path)
	if err != nil {
		return nil, err
	}
	// The planner meets each server again in every view, and working out its key asks the disk.
	var catalogs memo.Map[string, *mcpprobe.Catalog]
	in := plan.Input{
		Files: files, Policy: wanted, Before: w.policy, Ledger: d.ledger, Adapters: a.Adapters, Place: w.Place, Reach: d.reach,
		Installed: func(cli string) bool { return w.findCLI(cli).InUse },
		Approved:  w.approvals.Allows,
		Catalog: func(entry *config.Entry) *mcpprobe.Catalog {
			return catalogs.Get(entry.Target.Spelling(), func() *mcpprobe.Catalog { return a.known(targetKey(entry), entry.Target).catalog })
		},
		NoGate: "the gate could hold it, but --no-gate was given",
	}
	if !d.noGate {
		in.GateProgram, in.NoGate = w.gateProgram()
	}
	return plan.Make(in)
}

// overruled says which of the rules just set do not decide here, because a stronger one does.
func (w *Workspace) overruled(edits []RuleEdit, rules []scopes.Rule) []string {
	var notes []string
	resolvers := map[scopes.Launch]*scopes.Resolver{}
	seen := map[*scopes.Rule]bool{}
	for _, e := range edits {
		if e.Unset || e.Rule.State.Aspect() != scopes.Sending {
			continue
		}
		launch := w.Place.Launch(e.Rule.CLI, e.Rule.Agent)
		if resolvers[launch] == nil {
			resolvers[launch] = scopes.Resolve(rules, launch)
		}
		tools := e.Rule.Members
		if e.Rule.Family == "" {
			tools = []string{e.Rule.Tool}
		}
		if e.Rule.Level() == scopes.ServerLevel {
			tools = append(tools, resolvers[launch].Named(e.Rule.Server)...)
		}
		for _, tool := range tools {
			if winner := resolvers[launch].Tool(e.Rule.Server, tool).Rule; winner != nil && winner.State != e.Rule.State && !seen[winner] {
				seen[winner], notes = true, append(notes, w.DescribeRule(winner))
			}
		}
	}
	if len(notes) == 0 {
		return nil
	}
	return []string{"Here, other rules still have the last word: " + text.Some(notes, 3) + "."}
}
