package plan

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"mcptrim/config"
	"mcptrim/config/ledger"
	"mcptrim/internal/host"
)

// workspace is the user's own files with the marks drafted so far.
type workspace struct {
	files  *config.Files
	drafts map[string]draft // by real path
	notes  []note
	// version changes whenever the files do, which dates the views read from them.
	version int
}

// draft is one file's marks.
type draft struct {
	marks []ledger.Mark
	// record is what the marks amount to in the user's own version of the file.
	record *ledger.Record
	// exclude is the line that would keep the file out of git, if it is in a checkout.
	exclude *ledger.Exclude
}

// note is shown only when one of its marks is new, or always if it has none.
type note struct {
	text  string
	site  *site
	marks []config.Mark
}

func (w *workspace) clone() workspace {
	return workspace{files: w.files.Overlay(), drafts: maps.Clone(w.drafts), notes: slices.Clone(w.notes), version: w.version}
}

func editError(path string, err error) error { return fmt.Errorf("edit %s: %w", path, err) }

// put drafts marks and reports whether any of them is new.
func (p *planner) put(s *site, owner ledger.Owner, marks []config.Mark) (bool, error) {
	changed := map[string]draft{}
	for _, mark := range marks {
		realPath := p.Files.Real(mark.File)
		d, ok := changed[realPath]
		if !ok {
			d = p.openDraft(s, realPath, mark)
		}
		d.marks = append(d.marks, ledger.NewMark(mark, owner))
		changed[realPath] = d
	}
	progress := false
	for realPath, d := range changed {
		d.marks = ledger.Normalize(d.marks)
		before := p.work.files.Load(d.record.Path).Doc
		doc, record, err := ledger.Reconcile(before, *d.record, d.marks)
		if err != nil {
			return false, editError(d.record.Path, err)
		}
		d.record, p.work.drafts[realPath] = record, draft{d.marks, record, d.exclude}
		if owner.Shared {
			p.work.files.Share(realPath)
		}
		if doc != before {
			p.work.files.Put(realPath, doc)
			p.work.version++
			progress = true
		}
	}
	return progress, nil
}

func (p *planner) openDraft(s *site, realPath string, mark config.Mark) draft {
	if d, ok := p.work.drafts[realPath]; ok {
		d.marks = slices.Clip(d.marks)
		return d
	}
	var record ledger.Record
	if rest := p.stripped[realPath]; rest != nil {
		record = *rest
	}
	record.Path, record.Seed = mark.File, mark.Seed
	d := draft{record: &record}
	at := s.place
	if !host.Within(at.Checkout, realPath) {
		at.Checkout = at.Project
	}
	if at.GitDir != "" && host.Within(at.Checkout, realPath) && p.Files.InProject(at, mark.File) && p.Files.Exists(filepath.Join(at.GitDir, "HEAD")) {
		d.exclude = ledger.NewExclude(at, realPath)
	}
	return d
}

// forbidden says why one of the marks may not be made, or "".
func (p *planner) forbidden(s *site, shared bool, marks []config.Mark) string {
	checked := map[string]bool{}
	for _, mark := range marks {
		if checked[mark.File] {
			continue
		}
		checked[mark.File] = true
		file, name := p.work.files.Load(mark.File), p.Files.Host.Tilde(mark.File)
		inProject := p.Files.InProject(s.place, mark.File)
		switch {
		case strings.Contains(mark.File, anyFolder):
			return "it has no file that reaches there"
		case file.Err != nil:
			return fmt.Sprintf("%s cannot be read (%s)", name, file.Problem().Message)
		case inProject && !staysInProject(s.place, file):
			return fmt.Sprintf("%s is a link that leaves the project's own files", name)
		case shared && (!inProject || mark.Private):
			return fmt.Sprintf("%s is not a file that the project can commit", name)
		case !shared && p.work.files.Committed(s.place, mark.File):
			return fmt.Sprintf("git tracks %s, so a personal rule stays out of it; --shared would put it there", name)
		}
	}
	return ""
}
