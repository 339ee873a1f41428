package ledger

import (
	"bytes"
	"slices"

	"mcptrim/config"
	"mcptrim/config/edit"
)

// Retouch keeps a file on course to end at its own bytes. A value that was taken out comes back in the list's usual
// layout, which is not its own where that was uneven or had a comment beside it. before and was are the file and its
// record as they stood. Retouch notes the difference in r, and returns doc with it made up once no mark is left.
func (r *Record) Retouch(before *edit.Doc, was *Record, doc *edit.Doc) *edit.Doc {
	drops := slices.ContainsFunc(r.Marks, func(m Mark) bool { return m.Kind == config.DropMark })
	if r.Touch = nil; before == nil || doc == nil || was.Touch == nil && !drops {
		return doc
	}
	own, bare := was.without(before), r.without(doc)
	if own == nil || bare == nil {
		return doc
	}
	if was.Touch != nil {
		if text, ok := was.Touch.Fill(string(own), ""); ok {
			own = []byte(text)
		}
	}
	if bytes.Equal(own, bare) {
		return doc
	}
	var leftovers string
	touch := CutStencil(string(own), string(bare), &leftovers)
	original, err := edit.Parse(edit.FormatOf(r.Path), own)
	rebuilt, _ := edit.Parse(edit.FormatOf(r.Path), bare)
	switch {
	case err != nil || leftovers != "" || rebuilt == nil || original.Root().Value().JSON != rebuilt.Root().Value().JSON:
	case len(r.Marks) == 0:
		return original
	default:
		r.Touch = &touch
	}
	return doc
}

// without returns a file's text with all the record's marks taken back, or nil if nothing would be left.
func (r *Record) without(doc *edit.Doc) []byte {
	bare, _, err := Reconcile(doc, *r, nil)
	if err != nil || bare == nil {
		return nil
	}
	return bare.Bytes()
}
