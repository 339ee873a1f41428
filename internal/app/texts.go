package app

import (
	"cmp"
	"io/fs"

	"mcptrim/config/commit"
)

// NewText is the new content of a file that holds no server. Nil bytes are a missing file.
type NewText struct {
	Path          string
	Before, After []byte
	Mode          fs.FileMode // for a new file; 0 for the usual one
}

// PlanTexts plans the replacement of whole files, such as instruction files, so that it can be reviewed and undone.
// texts is asked again if a file changes before the plan is applied.
func (w *Workspace) PlanTexts(title string, texts func(*Workspace) ([]NewText, error)) (*Plan, error) {
	p, err := w.newPlan(title)
	if err != nil {
		return nil, err
	}
	if err := w.adoptIfUnowned(p); err != nil {
		return nil, err
	}
	files, err := texts(w)
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		change := commit.Change{Path: file.Path, Real: w.files.Real(file.Path), Before: file.Before, After: file.After}
		change.Mode = cmp.Or(file.Mode, 0o644)
		p.addText(change, nil, nil)
	}
	p.again = func(w *Workspace) (*Plan, error) { return w.PlanTexts(title, texts) }
	return p, nil
}
