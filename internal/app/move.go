package app

import (
	"fmt"
	"slices"
	"strings"

	"mcptrim/config"
	"mcptrim/config/ledger"
	"mcptrim/config/move"
	"mcptrim/config/plan"
	"mcptrim/internal/approval"
	"mcptrim/internal/journal"
	"mcptrim/scopes"
)

// MoveRequest asks to define a server at another level.
type MoveRequest struct {
	Server string
	// To is scopes.Project or scopes.Global.
	To  scopes.Scope
	CLI string // "" for every CLI that has the server
	// Sharing says which of a project's files may take it. Auto takes a personal one wherever a CLI has one.
	Sharing Sharing
	NoGate  bool
	// Why is the plan's first note, for a move that the user did not ask for by name.
	Why string
}

// PlanMove plans moving a server's definition, in all CLIs or none. mcptrim's marks come out of the entries first, and
// the rules are planned again for the new places.
func (w *Workspace) PlanMove(request MoveRequest) (*Plan, error) {
	places := map[scopes.Scope]string{scopes.Project: "this project", scopes.Global: "your own files"}
	p, err := w.newPlan(fmt.Sprintf("move %s to %s", request.Server, places[request.To]))
	if err != nil {
		return nil, err
	}
	p.again = func(w *Workspace) (*Plan, error) { return w.PlanMove(request) }
	if err := w.adoptIfUnowned(p); err != nil {
		return nil, err
	}
	m := &moving{w: w, MoveRequest: request, plan: p, owned: p.ledger, record: &journal.Move{}}
	if err := m.route(); err != nil || len(m.routes) == 0 {
		return p, err
	}
	unmarked, err := plan.Unmark(w.files, m.owned, w.app.Adapters, m.inTheWay)
	if err != nil {
		return nil, err
	}
	moved, err := move.Make(unmarked.Files, m.items())
	if err != nil {
		return nil, err
	}
	if err := m.checkArrival(unmarked.Files, moved); err != nil {
		return nil, err
	}
	m.record.Unmarked, m.record.Record, p.entry.Move = unmarked.Steps(), moved.Record, m.record
	if err := m.approve(moved.Files()); err != nil {
		return nil, err
	}
	if err = m.finish(unmarked, moved); request.Why != "" {
		p.Notes = slices.Insert(p.Notes, 0, request.Why)
	}
	return p, err
}

// moving is a move while it is planned.
type moving struct {
	MoveRequest
	w      *Workspace
	plan   *Plan
	owned  *ledger.Ledger
	routes []route
	record *journal.Move
}

func (m *moving) items() []move.Item {
	items := make([]move.Item, len(m.routes))
	for i, r := range m.routes {
		items[i] = r.Item
	}
	return items
}

// inTheWay picks the marks that lie in an entry or where it is going, the copies of it, and all in a personal file
// that is about to be shared.
func (m *moving) inTheWay(realPath string, mark *ledger.Mark) bool {
	if mark.Private && (mark.Kind == config.ItemMark || mark.Project == m.w.Place.Project && mark.Key[len(mark.Key)-1] == m.Server) {
		return true
	}
	holds := func(at config.Ref) bool {
		return at.File.Real == realPath && len(mark.Key) >= len(at.Key) && slices.Equal(mark.Key[:len(at.Key)], at.Key)
	}
	return slices.ContainsFunc(m.routes, func(r route) bool {
		return holds(r.From) || holds(r.To.At) || m.Sharing == Shared && r.To.At.File.Real == realPath && m.owned.Files[realPath].Exclude != nil
	})
}

// approve lets the entries that the user has moved into the project be started, as any CLI reads them there. The
// catalog of each stands in until it is listed again, so that the plan can weigh it.
func (m *moving) approve(files *config.Files) error {
	a := m.w.app
	approvals, err := approval.Load(a.Host)
	if err != nil {
		return err
	}
	for _, cli := range m.w.CLIs {
		entry := mainEntry(cli.adapter.Read(files, m.top()), m.Server)
		i := slices.IndexFunc(m.routes, func(r route) bool { return entry != nil && r.To.At.File.Real == entry.At.File.Real })
		if i < 0 {
			continue
		}
		was := m.routes[i].entry
		if key := targetKey(entry); a.known(key, entry.Target).catalog == nil {
			a.answers.Set(key, Answer{key: key, catalog: a.known(targetKey(was), was.Target).catalog})
		}
		// A value that the repository supplies is not the user's to have moved.
		if !approvals.Allows(m.w.Place, entry) && len(entry.Borrowed) <= len(was.Borrowed) {
			approvals.Set(m.w.Place, entry, true)
			m.record.Approved = append(m.record.Approved, entry.Fingerprint())
		}
	}
	if len(m.record.Approved) > 0 {
		m.plan.private = append(m.plan.private, approvals.Change(a.Host))
	}
	approving := *m.w
	approving.approvals, m.w = approvals, &approving
	return nil
}

// finish plans the rules on the moved entries, and joins all edits.
func (m *moving) finish(unmarked *plan.Result, moved *move.Move) error {
	w, p := m.w, m.plan
	marked, err := m.mark(moved.Files(), unmarked.Ledger)
	if err != nil {
		return err
	}
	if err := m.checkOtherProjects(marked.Files); err != nil {
		return err
	}
	if err := w.addPolicyEdits(p, w.rules, marked); err != nil {
		return err
	}
	m.noteExcludes(unmarked.Files, moved.Files())
	excludes, err := excludeEdits(w.files, m.record.Hidden, m.record.Revealed)
	if err != nil {
		return err
	}
	joined, err := marked.After(m.owned, slices.Concat(unmarked.Edits, w.entryEdits(p, unmarked.Files, moved)), excludes)
	if err != nil {
		return err
	}
	p.take(joined)
	p.entry.Steps = marked.Steps()
	if i := slices.IndexFunc(joined.Edits, func(e plan.Edit) bool { return !e.Secret }); i >= 0 {
		e := joined.Edits[i]
		m.record.Exclude = journal.Text{Path: e.Path, Before: e.Before, After: ledger.Digest(e.After)}
	}
	m.explain(moved, marked.Ledger)
	return w.addMoveSavings(p, m.record)
}

// addMoveSavings is addSavings for a move, or the way back, after which each of its CLIs needs a restart.
func (w *Workspace) addMoveSavings(p *Plan, record *journal.Move) error {
	if err := w.addSavings(p, ""); err != nil {
		return err
	}
	for i := range p.Savings {
		p.Savings[i].Restart = p.Savings[i].Restart || slices.Contains(record.CLIs, p.Savings[i].CLI)
	}
	return w.weighElsewhere(p)
}

// mark plans the rules. Until git tracks a shared file, personal rules may go into it, unless they would break a
// teammate's CLI.
func (m *moving) mark(files *config.Files, owned *ledger.Ledger) (*plan.Result, error) {
	d := draft{rules: m.w.rules, reach: plan.Personal, noGate: m.NoGate, files: files.Overlay(), ledger: owned}
	marked, err := m.w.makeFiles(d)
	if err != nil || m.Sharing != Shared {
		return marked, err
	}
	harmful := false
	for _, r := range m.routes {
		problems := r.cli.adapter.Read(marked.Files.AsTeammate(m.w.Place.Top()), m.top()).Setup().Problems
		if path := r.To.At.File.Path; slices.ContainsFunc(problems, func(p config.Problem) bool { return p.File == path }) {
			harmful = true
			d.files.Share(path)
		}
	}
	if harmful {
		return m.w.makeFiles(d)
	}
	return marked, nil
}

// explain says what the user has yet to do.
func (m *moving) explain(moved *move.Move, owned *ledger.Ledger) {
	h := m.w.app.Host
	var notes, mixed []string
	if variables := moved.Record.Variables; len(variables) > 0 {
		vault := h.Tilde(moved.VaultPath())
		m.plan.Reminder = fmt.Sprintf("No secret goes into the repository: export %s before you start a CLI. "+
			"The values are kept in %s, so adding `. %[2]s` to your shell's profile does that.", strings.Join(variables, ", "), vault)
		notes = append(notes, m.plan.Reminder)
	}
	for _, r := range m.routes {
		file := h.Tilde(r.To.At.File.Path)
		if r.To.Caveat != "" {
			notes = append(notes, fmt.Sprintf("%s %s.", r.cli.Title, r.To.Caveat))
		}
		if m.w.files.Committed(m.w.Place, r.From.File.Path) {
			notes = append(notes, fmt.Sprintf("It leaves files that git tracks, so teammates lose %s once you commit this.", m.Server))
		}
		record := owned.Files[r.To.At.File.Real]
		switch {
		case !r.Public:
		case m.Sharing == Auto && r.reach == committedFile:
			notes = append(notes, fmt.Sprintf("%s has no personal file here, so it goes into %s, which git tracks.", r.cli.Title, file))
		case m.Sharing != Shared && r.reach == untrackedFile && m.w.Place.Checkout != "":
			notes = append(notes, fmt.Sprintf("%s is a file of your own, which mcptrim does not keep out of git.", file))
		case m.Sharing == Shared && record != nil && slices.ContainsFunc(record.Marks, func(mark ledger.Mark) bool { return !mark.Shared }):
			mixed = append(mixed, file)
		}
		if r.Public && len(m.w.Place.Checkouts()) > 1 {
			notes = append(notes, "The files in this checkout do not reach the project's other worktrees.")
		}
	}
	if mixed = distinct(mixed); len(mixed) > 0 {
		notes = append(notes, "Your personal rules are also written in "+strings.Join(mixed, ", ")+
			". Before you commit, `git add` and then `mcptrim apply` take them out.")
	}
	for _, note := range notes {
		if !slices.Contains(m.plan.Notes, note) {
			m.plan.Notes = append(m.plan.Notes, note)
		}
	}
}
