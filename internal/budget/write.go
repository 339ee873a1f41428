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

// FirstLimits returns limits that the measured tools just meet: the total with a twentieth to spare, and an entry for each large tool.
func FirstLimits(r *Report) Limits {
	const step = 1000
	l := Limits{TotalBytes: (r.Bytes + r.Bytes/20 + step - 1) / step * step, PerToolBytes: lint.LargeToolBytes, Oversized: map[string]int{}}
	for _, tool := range r.Tools {
		if tool.Bytes > l.PerToolBytes {
			l.Oversized[tool.Name] = max(l.Oversized[tool.Name], tool.Bytes)
		}
	}
	return l
}

// WithLimits returns the file with these limits on size at its top level.
func (f *File) WithLimits(l Limits) ([]byte, error) {
	doc, err := f.doc.Set(nil,
		edit.Field{Name: "totalBytes", Value: edit.Of(l.TotalBytes)},
		edit.Field{Name: "perToolBytes", Value: edit.Of(l.PerToolBytes)},
		edit.Field{Name: "oversized", Value: edit.Of(l.Oversized)})
	if err != nil {
		return nil, err
	}
	return doc.Bytes(), nil
}
