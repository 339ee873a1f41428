package app

import (
	"path/filepath"
	"slices"
	"strings"

	"mcptrim/config"
	"mcptrim/config/commit"
	"mcptrim/config/edit"
	"mcptrim/config/ledger"
	"mcptrim/config/move"
	"mcptrim/config/plan"
	"mcptrim/internal/approval"
	"mcptrim/internal/journal"
	"mcptrim/internal/secret"
)

// entryEdits returns the edits that carry entries from a snapshot to their new places, and gives the plan all else
// that belongs to them.
func (w *Workspace) entryEdits(p *Plan, before *config.Files, moved *move.Move) []plan.Edit {
	var edits []plan.Edit
	for _, path := range moved.Record.Paths() {
		change := changeTo(before.Load(path), moved.Files().Load(path).Doc)
		change.LockDir = plan.LockDir(w.app.Host, w.app.Adapters, change.Real)
		if at := config.Locate(filepath.Dir(path)); at.Checkout == "" || !before.InProject(at, path) {
			change.Mode = 0o600
		}
		edits = append(edits, plan.Edit{Change: change, Secret: true})
	}
	for _, hop := range moved.Record.Hops {
		for _, files := range []*config.Files{before, moved.Files()} {
			p.shown = append(p.shown, showable(files.Load(hop.To.Path).Get(hop.To.Key...), moved.Record.Variables)...)
		}
	}
	p.private, p.Notes = append(p.private, moved.Private()...), append(p.Notes, moved.Notes...)
	return edits
}

// showable lists the strings of an entry that a diff may show: what identifies the server, and references to variables.
func showable(entry *edit.Node, variables []string) []string {
	addresses := []string{secret.URL(entry.Get("url").Str()), secret.URL(entry.Get("httpUrl").Str())}
	shown := slices.Concat(secret.Words(config.CommandLine(entry)), variables, addresses)
	for _, variable := range variables {
		for _, reference := range []string{"${" + variable + "}", "{env:" + variable + "}"} {
			shown = append(shown, reference, "Bearer "+reference)
		}
	}
	return shown
}

// hiddenBlock is what keeps a moved server's file out of git. It outlasts the ledger's own lines, which go with the rules.
func hiddenBlock(line ledger.Exclude) string {
	return "# mcptrim: a personal server\n" + line.Pattern + "\n"
}

func isHidden(line ledger.Exclude) bool {
	data, _ := commit.Read(line.File)
	return strings.Contains(string(data), hiddenBlock(line))
}

// noteExcludes keeps the files that a personal move makes out of git, and forgets those that it removes.
func (m *moving) noteExcludes(before, after *config.Files) {
	at := m.w.Place
	if !m.w.files.Exists(filepath.Join(at.GitDir, "HEAD")) || at.GitDir == "" {
		return
	}
	for _, r := range m.routes {
		hide, reveal := *ledger.NewExclude(at, r.To.At.File.Real), *ledger.NewExclude(at, r.From.File.Real)
		if r.reach == missingFile && m.Sharing != Shared && !isHidden(hide) && !slices.Contains(m.record.Hidden, hide) {
			m.record.Hidden = append(m.record.Hidden, hide)
		}
		removed := before.Load(r.From.File.Path).Exists() && !after.Load(r.From.File.Path).Exists()
		if removed && isHidden(reveal) && !slices.Contains(m.record.Revealed, reveal) {
			m.record.Revealed = append(m.record.Revealed, reveal)
		}
	}
}

// excludeEdits adds and removes lines of one repository's info/exclude. New ones go first, which leaves a last line
// without an end as it is.
func excludeEdits(files *config.Files, hide, reveal []ledger.Exclude) ([]plan.Edit, error) {
	lines := slices.Concat(hide, reveal)
	if len(lines) == 0 {
		return nil, nil
	}
	change, err := plan.OpenExcludes(files, lines[0].File)
	text := string(change.Before)
	for _, line := range slices.Backward(hide) {
		text = hiddenBlock(line) + text
	}
	for _, line := range reveal {
		text = strings.Replace(text, hiddenBlock(line), "", 1)
	}
	if text != "" {
		change.After = []byte(text)
	}
	return []plan.Edit{{Change: change}}, err
}

// moveBack plans the three parts of a move in reverse: the marks made after it, the entries, the marks taken out before it.
func (w *Workspace) moveBack(p *Plan, entry *journal.Entry, files *config.Files) error {
	a, record, owned := w.app, entry.Move, p.ledger
	unmarked, err := plan.Revert(files, owned, a.Adapters, entry.Steps, nil)
	if err != nil {
		return err
	}
	back, err := move.Back(unmarked.Files, record.Record)
	if err != nil {
		return err
	}
	copies, err := w.copiesFor(&journal.Entry{Dir: entry.Dir, Steps: record.Unmarked}, back.Files(), unmarked.Ledger)
	if err != nil {
		return err
	}
	marked, err := plan.Revert(back.Files(), unmarked.Ledger, a.Adapters, record.Unmarked, copies)
	if err != nil {
		return err
	}
	excludes, err := excludeEdits(files, record.Revealed, record.Hidden)
	if err != nil {
		return err
	}
	if was := record.Exclude; was.Path != "" {
		if now, _ := commit.Read(was.Path); ledger.Digest(now) == was.After {
			excludes = []plan.Edit{{Change: commit.Change{Path: was.Path, Real: files.Real(was.Path), Before: now, After: was.Before, Mode: 0o644}}}
		}
	}
	joined, err := marked.After(owned, slices.Concat(unmarked.Edits, w.entryEdits(p, unmarked.Files, back)), excludes)
	if err != nil {
		return err
	}
	if len(record.Approved) > 0 {
		approvals, err := approval.Load(a.Host)
		if err != nil {
			return err
		}
		for _, fingerprint := range record.Approved {
			approvals.SetFingerprint(config.Locate(entry.Dir), fingerprint, false)
		}
		p.private = append(p.private, approvals.Change(a.Host))
	}
	joined.Ledger.Places = entry.Places
	p.take(joined)
	return w.addMoveSavings(p, record)
}
