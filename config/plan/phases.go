package plan

import (
	"cmp"
	"maps"
	"slices"

	"mcptrim/config"
	"mcptrim/config/ledger"
)

// Unmark plans taking some marks out of the files. The planner puts back those that the policy still needs.
func Unmark(files *config.Files, owned *ledger.Ledger, adapters []config.Adapter,
	gone func(realPath string, mark *ledger.Mark) bool,
) (*Result, error) {
	result := &Result{Ledger: owned.Clone(), Files: files.Overlay()}
	for _, realPath := range slices.Sorted(maps.Keys(owned.Files)) {
		old := owned.Files[realPath]
		kept := slices.DeleteFunc(slices.Clone(old.Marks), func(m ledger.Mark) bool { return gone(realPath, &m) })
		file := files.Load(realPath)
		if len(kept) == len(old.Marks) || file.Doc == nil {
			continue
		}
		doc, record, err := ledger.Reconcile(file.Doc, *old, kept)
		if err != nil {
			return nil, editError(old.Path, err)
		}
		result.put(file, old.Present(file.Doc), doc, record, adapters)
	}
	return result, nil
}

// Steps returns the result's changes of marks, as the journal keeps them.
func (r *Result) Steps() []Step {
	var steps []Step
	for _, e := range r.Edits {
		if e.Was != nil {
			steps = append(steps, Step{Real: e.Real, Was: e.Was, Now: e.Now})
		}
	}
	return steps
}

// After returns the result with earlier edits folded into its own, so that each file is written once.
// owned is the ledger from before all of them, and excludes are changes of the caller's own to git's info/exclude.
func (r *Result) After(owned *ledger.Ledger, earlier, excludes []Edit) (*Result, error) {
	joined := *r
	joined.Edits = nil
	for _, e := range slices.Concat(earlier, r.Edits) {
		i := slices.IndexFunc(joined.Edits, func(other Edit) bool { return other.Real == e.Real })
		switch {
		case !e.Secret:
			// It is to git's list of personal files, which follows from the first ledger and the last.
		case i < 0:
			joined.Edits = append(joined.Edits, e)
		default:
			first := &joined.Edits[i]
			if first.After, first.Mode = e.After, min(first.Mode, e.Mode); e.Now != nil {
				first.Now = e.Now
			}
			if first.SetMode = cmp.Or(e.SetMode, first.SetMode); first.Was == nil {
				first.Was = e.Was
			}
		}
	}
	joined.Edits = append(joined.Edits, excludes...)
	err := joined.editExcludes(owned)
	joined.Edits = slices.DeleteFunc(joined.Edits, func(e Edit) bool { return !e.Changes() })
	return &joined, err
}
