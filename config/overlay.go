package config

import (
	"maps"

	"mcptrim/config/edit"
)

// Overlay returns a copy of the snapshot, for planned versions of files that the original should not see.
func (f *Files) Overlay() *Files {
	overlay := *f
	overlay.planned, overlay.shared = maps.Clone(f.planned), maps.Clone(f.shared)
	return &overlay
}

// AsTeammate returns the same snapshot, planned files included, as seen by somebody who has only this checkout.
func (f *Files) AsTeammate(checkout string) *Files {
	teammate := *f
	teammate.clone = checkout
	return &teammate
}

// Put lays a planned version over a file. A nil document removes the file.
func (f *Files) Put(path string, doc *edit.Doc) { f.planned[f.Real(path)] = doc }

// Share notes that a file is meant to be committed, though git may not track it yet.
func (f *Files) Share(path string) { f.shared[f.Real(path)] = true }
