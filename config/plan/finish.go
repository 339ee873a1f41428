package plan

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"

	"mcptrim/config"
	"mcptrim/config/commit"
	"mcptrim/config/edit"
	"mcptrim/config/ledger"
	"mcptrim/internal/host"
	"mcptrim/scopes"
)

// finish turns the drafts into edits of the files as they stand.
func (p *planner) finish() (*Result, error) {
	// Marks that are already in place stay where they are, unless their order has come to mean something else.
	result, err := p.realize(false)
	if err != nil {
		return nil, err
	}
	var misses int
	if result.Gaps, misses = p.check(result.Files); misses > 0 && p.differsFromDrafts(result.Files) {
		rebuilt, err := p.realize(true)
		if err != nil {
			return nil, err
		}
		if gaps, fewer := p.check(rebuilt.Files); fewer < misses {
			result = rebuilt
			result.Gaps = gaps
		}
	}
	result.Notes = p.newNotes(result)
	for _, c := range p.passes {
		for _, problem := range c.problems {
			if !slices.Contains(result.Problems, problem) {
				result.Problems = append(result.Problems, problem)
			}
		}
	}
	p.remember(result.Ledger)
	return result, result.editExcludes(p.owned)
}

func (p *planner) differsFromDrafts(files *config.Files) bool {
	for realPath := range p.work.drafts {
		if !bytes.Equal(text(files.Load(realPath).Doc), text(p.work.files.Load(realPath).Doc)) {
			return true
		}
	}
	return false
}

// text returns a document's bytes, which are nil only for a missing file.
func text(doc *edit.Doc) []byte {
	if doc == nil {
		return nil
	}
	if data := doc.Bytes(); data != nil {
		return data
	}
	return []byte{}
}

func (p *planner) realize(rebuild bool) (*Result, error) {
	result := &Result{Ledger: p.owned.Clone(), Files: p.Files.Overlay()}
	reals := slices.Concat(slices.Collect(maps.Keys(p.owned.Files)), slices.Collect(maps.Keys(p.work.drafts)))
	for _, realPath := range slices.Compact(slices.Sorted(slices.Values(reals))) {
		d, drafted := p.work.drafts[realPath]
		file, old := p.Files.Load(realPath), p.record(realPath, realPath)
		if drafted {
			old.Path, old.Seed = d.record.Path, d.record.Seed
		}
		marks := p.marksToHold(old, d.marks)
		if file.Err != nil {
			continue
		}
		doc, from := file.Doc, old
		if rest := p.stripped[realPath]; rebuild && rest != nil && !slices.ContainsFunc(marks, func(m ledger.Mark) bool { return !m.Known() }) {
			doc, from = p.base.Load(realPath).Doc, *rest
		}
		if file.Doc == nil && !slices.ContainsFunc(d.marks, p.mayChange) {
			// A file of another project may only be out of sight, as on a drive that is not mounted.
			if !slices.ContainsFunc(old.Marks, p.mayChange) {
				continue
			}
			marks = nil
		}
		doc, record, err := ledger.Reconcile(doc, from, marks)
		if err != nil {
			return nil, editError(old.Path, err)
		}
		if slices.ContainsFunc(record.Marks, func(m ledger.Mark) bool { return m.Shared }) {
			record.Exclude = nil
		} else if file.Doc == nil || old.Made && slices.ContainsFunc(old.Marks, func(m ledger.Mark) bool { return m.Shared }) && !p.tracked(realPath) {
			record.Exclude = d.exclude
		}
		result.put(file, old.Present(file.Doc), doc, record, p.Adapters)
	}
	return result, nil
}

func (p *planner) tracked(realPath string) bool { return p.Files.Committed(p.Place, realPath) }

// marksToHold is the drafted marks that this plan may make, and the old ones that it may not touch.
func (p *planner) marksToHold(old ledger.Record, drafted []ledger.Mark) []ledger.Mark {
	held := map[string]bool{}
	var marks []ledger.Mark
	for _, mark := range old.Marks {
		if held[mark.ID()] = true; !p.mayChange(mark) {
			marks = append(marks, mark)
		}
	}
	for _, mark := range drafted {
		// Any project's need keeps or brings a gate in the user's own files, since native offs may have given way to it.
		if p.mayChange(mark) || held[mark.ID()] || mark.Kind == config.GateMark {
			marks = append(marks, mark)
		}
	}
	return ledger.Normalize(marks)
}

// mayChange reports whether a mark is this plan's to add or remove.
func (p *planner) mayChange(mark ledger.Mark) bool {
	for _, c := range p.passes {
		if c.traits.Name == mark.CLI && (c.frozen[""] || c.frozen[mark.Project] || len(c.frozen) > 0 && mark.Kind == config.GateMark && !p.drafts(mark)) {
			return false
		}
	}
	if mark.Project == "" || mark.Project == p.Place.Project {
		return true
	}
	planned := slices.ContainsFunc(p.sites, func(s *site) bool { return s.project() == mark.Project })
	if !planned && p.Files.Exists(mark.Project) && slices.Contains(p.Ledger.Places, mark.Project) {
		// Its shared policy could not be read.
		return false
	}
	return p.Reach == Everywhere || p.Reach == Personal && !mark.Shared
}

// drafts reports whether some mark for the same entry was drafted.
func (p *planner) drafts(mark ledger.Mark) bool {
	for _, d := range p.work.drafts {
		if slices.ContainsFunc(d.marks, func(m ledger.Mark) bool {
			return m.CLI == mark.CLI && m.Kind == mark.Kind && slices.Equal(m.Key, mark.Key)
		}) {
			return true
		}
	}
	return false
}

// put records a file's new text and marks.
func (r *Result) put(file *config.File, was *ledger.Record, doc *edit.Doc, now *ledger.Record, adapters []config.Adapter) {
	if doc != file.Doc {
		doc = now.Retouch(file.Doc, was, doc)
	}
	r.Ledger.Put(file.Real, now)
	change := commit.Change{Path: now.Path, Real: file.Real, Before: text(file.Doc), After: text(doc), Mode: 0o644}
	if doc == file.Doc || !change.Changes() {
		return
	}
	r.Files.Put(file.Real, doc)
	change.LockDir = LockDir(r.Files.Host, adapters, file.Real)
	hasCopy := slices.ContainsFunc(now.Marks, func(m ledger.Mark) bool { return m.Private })
	if change.LockDir != "" || hasCopy {
		change.Mode = 0o600
	}
	change.SetMode = modeFor(file.Real, now, hasCopy)
	r.Edits = append(r.Edits, Edit{Change: change, Was: was, Now: now.Present(doc), Secret: true})
}

// modeFor closes a file to other users while it holds a copy of an entry, which may have secrets, and opens it again
// afterwards. It returns 0 where the mode stays.
func modeFor(realPath string, record *ledger.Record, hasCopy bool) fs.FileMode {
	const others = 0o077
	info, err := os.Stat(realPath)
	if err != nil {
		return 0
	}
	mode, was := info.Mode().Perm(), record.Mode
	if hasCopy {
		if mode&others != 0 {
			record.Mode = mode
		}
		return mode &^ others
	}
	if record.Mode = 0; mode == was&^others {
		return was
	}
	return 0
}

// LockDir returns the lock that some CLI takes on a file, or "".
func LockDir(h host.Host, adapters []config.Adapter, realPath string) string {
	for _, adapter := range adapters {
		if locker, ok := adapter.(config.Locker); ok {
			if dir := locker.LockDir(h, realPath); dir != "" {
				return dir
			}
		}
	}
	return ""
}

// newNotes returns the notes of marks that the plan adds.
func (p *planner) newNotes(result *Result) []string {
	added := map[string]bool{}
	var notes []string
	for _, e := range result.Edits {
		for _, mark := range without(e.Now, e.Was) {
			added[e.Real+mark.ID()] = true
		}
		// The edit may have been planned under the main checkout's name for the file.
		if at := p.Place; at.Checkout != at.Project && host.Within(at.Project, e.Real) {
			if link := at.Checkout + e.Real[len(at.Project):]; p.Files.Real(link) == e.Real {
				notes = append(notes, fmt.Sprintf("%s is a link, so this edit reaches every checkout that shares %s.",
					p.Files.Host.Tilde(link), p.Files.Host.Tilde(e.Real)))
			}
		}
	}
	for _, n := range p.work.notes {
		isNew := slices.ContainsFunc(n.marks, func(m config.Mark) bool {
			mark := ledger.NewMark(m, ledger.Owner{})
			return added[p.Files.Real(m.File)+mark.ID()]
		})
		if (isNew || len(n.marks) == 0 && p.reaches(n.site)) && !slices.Contains(notes, n.text) {
			notes = append(notes, n.text)
		}
	}
	return notes
}

// remember notes in the ledger what later plans need to know.
func (p *planner) remember(l *ledger.Ledger) {
	l.Places, l.SharedRules = nil, nil
	for _, record := range l.Files {
		for _, mark := range record.Marks {
			if mark.Project != "" && !slices.Contains(l.Places, mark.Project) {
				l.Places = append(l.Places, mark.Project)
			}
		}
	}
	for _, c := range p.passes {
		l.Places = append(l.Places, c.definingPlaces()...)
		for _, at := range c.launches {
			if at.needed && at.dir != "" {
				l.Places = append(l.Places, at.dir)
			}
		}
	}
	for _, s := range p.sites {
		for _, rule := range s.rules {
			if rule.Shared && (s.project() == p.Place.Project || slices.Contains(p.Ledger.SharedRules, ruleID(&rule))) {
				l.SharedRules = append(l.SharedRules, ruleID(&rule))
				// Also a rule that needs no mark must be found by a reset.
				l.Places = append(l.Places, s.place.Project)
			}
		}
	}
	l.Places = slices.Compact(slices.Sorted(slices.Values(l.Places)))
	l.SharedRules = slices.Compact(slices.Sorted(slices.Values(l.SharedRules)))
}

// definingPlaces lists, once for each project, where a server is defined that only a global rule names.
// A plan that did not look there would take the rule's marks away.
func (c *pass) definingPlaces() []string {
	var dirs []string
	seen := map[[2]string]bool{}
	for _, l := range c.launches {
		for _, entry := range l.own.Setup().Servers {
			key := [2]string{l.project(), entry.Name}
			if !seen[key] && !seen[[2]string{"", entry.Name}] && l.project() != "" &&
				slices.ContainsFunc(c.sites[0].rules, func(r scopes.Rule) bool { return r.Server == entry.Name }) {
				dirs = append(dirs, l.dir)
			}
			seen[key] = true
		}
	}
	return dirs
}

// editExcludes brings each repository's info/exclude from the lines of an old ledger to those of the result's.
func (r *Result) editExcludes(old *ledger.Ledger) error {
	was, now := old.Excludes(), r.Ledger.Excludes()
	files := slices.Concat(slices.Collect(maps.Keys(was)), slices.Collect(maps.Keys(now)))
	for _, path := range slices.Compact(slices.Sorted(slices.Values(files))) {
		if slices.Equal(was[path], now[path]) {
			continue
		}
		if i := slices.IndexFunc(r.Edits, func(e Edit) bool { return e.Path == path }); i >= 0 {
			r.Edits[i].After = []byte(ledger.ReconcileExcludes(string(r.Edits[i].After), was[path], now[path]))
			continue
		}
		change, err := OpenExcludes(r.Files, path)
		if errors.Is(err, errForeignExcludes) {
			if len(now[path]) > 0 {
				r.Notes = append(r.Notes, fmt.Sprintf("%v. Keep %s out of git yourself.", err, strings.Join(now[path], " and ")))
			}
			continue
		} else if err != nil {
			return err
		}
		before := change.Before
		if after := ledger.ReconcileExcludes(string(before), was[path], now[path]); after != "" {
			change.After = []byte(after)
		}
		if change.Changes() && (len(before) > 0 || change.After != nil) {
			r.Edits = append(r.Edits, Edit{Change: change})
		}
	}
	return nil
}
