package budget

import (
	"mcptrim/config/edit"
	"mcptrim/internal/lint"
)

// Tighten returns the file with each shrunk tool's entry lowered, or removed if the tool needs none. No other byte changes.
func (f *File) Tighten(r *Report) ([]byte, error) {
	doc := f.doc
	for _, s := range r.Shrunk {
		var err error
		if s.Fits {
			doc, err = doc.Delete(s.list, s.Tool)
		} else {
			doc, err = doc.Set(s.list, edit.Field{Name: s.Tool, Value: edit.Of(s.Bytes)})
		}
		if err != nil {
			return nil, err
		}
	}
	return doc.Bytes(), nil
}

// WithFirstLimits returns the file with limits that the measured tools just meet: the total with a twentieth to spare,
// and an entry for each large tool.
func (f *File) WithFirstLimits(r *Report) ([]byte, error) {
	const step = 1000
	oversized := map[string]int{}
	for _, tool := range r.Tools {
		if tool.Bytes > lint.LargeToolBytes {
			oversized[tool.Name] = max(oversized[tool.Name], tool.Bytes)
		}
	}
	doc, err := f.doc.Set(nil,
		edit.Field{Name: "totalBytes", Value: edit.Of((r.Bytes + r.Bytes/20 + step - 1) / step * step)},
		edit.Field{Name: "perToolBytes", Value: edit.Of(lint.LargeToolBytes)},
		edit.Field{Name: "oversized", Value: edit.Of(oversized)})
	if err != nil {
		return nil, err
	}
	return doc.Bytes(), nil
}
