package ledger

import (
	"cmp"
	"slices"

	"mcptrim/config"
	"mcptrim/config/edit"
)

// Reorder moves the members that an undo has brought back to where they stood when Present made the record. before is
// the document without them. Where that cannot be done safely they stay where they are, which means the same.
func (r *Record) Reorder(before, doc *edit.Doc) *edit.Doc {
	if before == nil || doc == nil {
		return doc
	}
	members := slices.Clone(r.Containers)
	for _, mark := range r.Marks {
		if mark.Kind == config.SetMark && mark.Old == nil {
			members = append(members, Container{Key: mark.Key, At: mark.At})
		}
	}
	members = slices.DeleteFunc(members, func(m Container) bool {
		return m.At == nil || before.Get(m.Key...).Exists() || !doc.Get(m.Key...).Exists()
	})
	parentID := func(m Container) string { return keyID(m.Key[:len(m.Key)-1]) }
	// Inner members first, while the outer ones still have the text that they were written with.
	slices.SortFunc(members, func(a, b Container) int {
		return cmp.Or(len(b.Key)-len(a.Key), cmp.Compare(parentID(a), parentID(b)), *a.At-*b.At)
	})
	members = slices.CompactFunc(members, func(a, b Container) bool { return slices.Equal(a.Key, b.Key) })
	for len(members) > 0 {
		end := slices.IndexFunc(members, func(m Container) bool { return parentID(m) != parentID(members[0]) })
		if end < 0 {
			end = len(members)
		}
		doc, members = place(doc, members[:end]), members[end:]
	}
	return doc
}

// place gives some members of one object their positions, which are in order.
func place(doc *edit.Doc, members []Container) *edit.Doc {
	reader := newReader(doc, nil)
	if !slices.ContainsFunc(members, func(m Container) bool { at, _ := reader.find(split(m.Key)); return at != *m.At }) {
		return doc
	}
	parent, _ := split(members[0].Key)
	var names []string
	for _, member := range members {
		names = append(names, member.Key[len(parent)])
	}
	moved, err := doc.Delete(parent, names...)
	for i := 0; i < len(members) && err == nil; i++ {
		moved, err = moved.SetAt(parent, *members[i].At, edit.Field{Name: names[i], Value: doc.Get(members[i].Key...).Value()})
	}
	if err != nil {
		return doc
	}
	return moved
}
