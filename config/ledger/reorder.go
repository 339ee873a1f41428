package ledger

import (
	"cmp"
	"slices"

	"mcptrim/config"
	"mcptrim/config/edit"
)

// Position is where a member stands in its object. It counts from the end, where the last word is, so that keys which
// the user has since added never come to stand behind it.
type Position struct {
	Key    edit.Key `json:"key"`
	Behind int      `json:"behind,omitempty"` // how many members follow it
}

// positions finds the members that the record's marks have added.
func (r *Record) positions(reader *reader) []Position {
	var keys []edit.Key
	for _, container := range r.Containers {
		if container.Old == nil {
			keys = append(keys, container.Key)
		}
	}
	for _, mark := range r.Marks {
		if mark.Kind == config.SetMark && mark.Old == nil {
			keys = append(keys, mark.Key)
		}
	}
	var positions []Position
	for _, key := range keys {
		if behind, ok := reader.behind(key); ok {
			positions = append(positions, Position{key, behind})
		}
	}
	return positions
}

func (r *reader) behind(key edit.Key) (int, bool) {
	parent, name := split(key)
	at, ok := r.find(parent, name)
	return len(r.positions[keyID(parent)]) - 1 - at, ok
}

// Reorder moves the members that an undo has brought back to where they stood when Present made the record. before is
// the document without them. Where that cannot be done safely they stay where they are.
func (r *Record) Reorder(before, doc *edit.Doc) *edit.Doc {
	if before == nil || doc == nil {
		return doc
	}
	members := slices.DeleteFunc(slices.Clone(r.Order), func(m Position) bool {
		return len(m.Key) == 0 || before.Get(m.Key...).Exists() || !doc.Get(m.Key...).Exists()
	})
	parentID := func(m Position) string { return keyID(m.Key[:len(m.Key)-1]) }
	// Inner members first, while the outer ones still have the text that they were written with.
	slices.SortFunc(members, func(a, b Position) int {
		return cmp.Or(len(b.Key)-len(a.Key), cmp.Compare(parentID(a), parentID(b)), a.Behind-b.Behind)
	})
	members = slices.CompactFunc(members, func(a, b Position) bool { return slices.Equal(a.Key, b.Key) })
	for len(members) > 0 {
		end := slices.IndexFunc(members, func(m Position) bool { return parentID(m) != parentID(members[0]) })
		if end < 0 {
			end = len(members)
		}
		doc, members = place(doc, members[:end]), members[end:]
	}
	return doc
}

// place gives some members of one object their positions, the last member first.
func place(doc *edit.Doc, members []Position) *edit.Doc {
	reader := newReader(doc, nil)
	if !slices.ContainsFunc(members, func(m Position) bool { behind, _ := reader.behind(m.Key); return behind != m.Behind }) {
		return doc
	}
	parent, _ := split(members[0].Key)
	var names []string
	for _, member := range members {
		names = append(names, member.Key[len(parent)])
	}
	moved, err := doc.Delete(parent, names...)
	for i := 0; i < len(members) && err == nil; i++ {
		at := max(0, len(moved.Get(parent...).Members())-members[i].Behind)
		moved, err = moved.SetAt(parent, at, edit.Field{Name: names[i], Value: doc.Get(members[i].Key...).Value()})
	}
	if err != nil {
		return doc
	}
	return moved
}
