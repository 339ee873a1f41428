package plan

import (
	"fmt"
	"slices"

	"mcptrim/config"
	"mcptrim/config/ledger"
)

// Step is one file's move from one set of marks to another, as the journal keeps it.
type Step struct {
	Real string         `json:"real"`
	Was  *ledger.Record `json:"was"`
	Now  *ledger.Record `json:"now"`
}

// Revert plans the reverse of some steps on the files as they now stand, and changes nothing else in them.
// The journal does not keep copied entries, so copies supplies those that are to come back; it may be nil.
func Revert(files *config.Files, owned *ledger.Ledger, adapters []config.Adapter, steps []Step, copies *Result) (*Result, error) {
	result := &Result{Ledger: owned.Clone(), Files: files.Overlay()}
	old := owned.Clone()
	for _, step := range steps {
		if leftItsProject(files, step.Real, step.Was) || leftItsProject(files, step.Real, step.Now) {
			continue
		}
		step.Real = files.Real(step.Real)
		file := files.Load(step.Real)
		if file.Err != nil {
			problem := file.Problem()
			return nil, fmt.Errorf("%s:%d: %s; mend the file first", problem.File, problem.Line, problem.Message)
		}
		if owned.Version == 0 {
			old.Put(step.Real, step.Now)
		}
		from := old.Files[step.Real]
		if from == nil {
			// The file may have outlived its marks, and is then still one that they made.
			earlier := *step.Was
			earlier.Marks, from = nil, &earlier
		}
		present := from.Present(file.Doc)
		marks := without(present, &ledger.Record{Marks: without(step.Now, step.Was)})
		for _, mark := range without(step.Was, step.Now) {
			if !mark.Known() && copies != nil && copies.Ledger.Files[step.Real] != nil {
				known := copies.Ledger.Files[step.Real].Marks
				if i := slices.IndexFunc(known, func(m ledger.Mark) bool { return m.ID() == mark.ID() }); i >= 0 {
					mark = known[i]
				}
			}
			if mark.Kind == config.GateMark && !file.Get(mark.Key...).Exists() {
				return nil, fmt.Errorf("%s no longer has %s, so its gate cannot come back", from.Path, mark.Key)
			}
			marks = append(marks, mark)
		}
		doc, record, err := ledger.Reconcile(file.Doc, *from, ledger.Normalize(marks))
		if err != nil {
			return nil, editError(from.Path, err)
		}
		doc, record.Exclude = step.Was.Reorder(file.Doc, doc), step.Was.Exclude
		result.put(file, present, doc, record, adapters)
	}
	return result, result.editExcludes(old)
}
