package ledger

import (
	"slices"
	"strings"

	"mcptrim/config"
	"mcptrim/config/edit"
)

// blanks are all that a file with no members may end in.
const blanks = "{} \t\r\n"

// editor carries one file through a series of edits. After an error it does nothing more.
type editor struct {
	doc    *edit.Doc
	record *Record
	err    error
}

func (e *editor) do(change func(*edit.Doc) (*edit.Doc, error)) {
	if e.err != nil {
		return
	}
	if doc, err := change(e.doc); err != nil {
		e.err = err
	} else {
		e.doc = doc
	}
}

// Reconcile moves a file from the marks in its record to the wanted ones, and returns the new file and record.
// A nil document is a missing file. What the file already says without being marked stays the user's.
func Reconcile(doc *edit.Doc, old Record, wanted []Mark) (*edit.Doc, *Record, error) {
	record := old
	record.Marks, record.Containers = nil, slices.Clone(old.Containers)
	e := &editor{doc: doc, record: &record}
	if doc == nil {
		if len(wanted) == 0 {
			return nil, &record, nil
		}
		old.Marks, record.Made, record.Containers, record.Tail = nil, true, nil, nil
		if e.doc, e.err = edit.Parse(edit.FormatOf(record.Path), []byte(record.Seed)); e.err != nil {
			return nil, nil, e.err
		}
	}

	kept, gone := partition(e.doc, old.Marks, wanted)
	e.remove(gone)
	var missing []Mark
	for _, mark := range wanted {
		if own, ok := kept[mark.ID()]; ok {
			own.Owner = mark.Owner
			record.Marks = append(record.Marks, own)
		} else if mark.Known() {
			missing = append(missing, mark)
		}
	}
	e.add(missing)
	e.prune()
	if e.err != nil {
		return nil, nil, e.err
	}
	if len(record.Marks) == 0 && record.Made && holdsOnlySeed(e.doc, &record) {
		return nil, &record, nil
	}
	return e.doc, &record, nil
}

// partition splits a record's marks into those that can stay as they stand and those to take out.
func partition(doc *edit.Doc, owned, wanted []Mark) (kept map[string]Mark, gone []Mark) {
	wantedIDs := map[string]bool{}
	for i := range wanted {
		wantedIDs[wanted[i].ID()] = true
	}
	reader := newReader(doc, owned)
	stays := func(m Mark) bool { return wantedIDs[m.ID()] && reader.holds(&m) }
	// A dropped value's position counts from the list as it then was, so if one returns, all do and are dropped again.
	redrop := slices.ContainsFunc(owned, func(m Mark) bool { return m.Kind == config.DropMark && !stays(m) })
	kept = map[string]Mark{}
	for _, mark := range owned {
		if stays(mark) && (mark.Kind != config.DropMark || !redrop) {
			kept[mark.ID()] = mark
		} else {
			gone = append(gone, mark)
		}
	}
	return kept, gone
}

// Present returns the record with only the marks that the document still holds, each with its position.
func (r Record) Present(doc *edit.Doc) *Record {
	marks := r.Marks
	r.Marks = nil
	if doc == nil {
		return &r
	}
	reader := newReader(doc, marks)
	for _, mark := range marks {
		if reader.holds(&mark) {
			if at, ok := reader.position(&mark); ok {
				mark.At = &at
			}
			r.Marks = append(r.Marks, mark)
		}
	}
	r.Order = r.positions(reader)
	return &r
}

// Adopt returns the record with those of the marks that the document already holds taken in as mcptrim's own.
// Whatever they leave empty goes with them, as if mcptrim had made it.
func (r Record) Adopt(doc *edit.Doc, marks []Mark) *Record {
	r.Made = r.Made || len(r.Marks) == 0
	r.Marks, r.Containers = slices.Clone(r.Marks), slices.Clone(r.Containers)
	reader := newReader(doc, marks)
	for _, mark := range marks {
		if mark.Kind == config.DropMark || !reader.holds(&mark) {
			continue
		}
		r.Marks = append(r.Marks, mark)
		key := containerOf(doc, &mark)
		for depth := 1; depth <= len(key); depth++ {
			r.note(Container{Key: key[:depth]})
		}
	}
	r.Marks = Normalize(r.Marks)
	return &r
}

func (r *Record) note(container Container) {
	if !slices.ContainsFunc(r.Containers, func(c Container) bool { return slices.Equal(c.Key, container.Key) }) {
		r.Containers = append(r.Containers, container)
	}
}

// noteContainers remembers what the way to a key looked like before anything is put there.
func (e *editor) noteContainers(key edit.Key) {
	if len(e.doc.Root().Members()) == 0 && e.record.Tail == nil && edit.FormatOf(e.record.Path) == edit.JSON {
		text := string(e.doc.Bytes())
		tail := text[len(strings.TrimRight(text, blanks)):]
		e.record.Tail = &tail
	}
	for depth := 1; depth <= len(key); depth++ {
		node := e.doc.Get(key[:depth]...)
		if !node.Exists() {
			e.record.note(Container{Key: key[:depth]})
		} else if old := node.Value; isEmpty(node) && !hasComment(old().Text) {
			value := old()
			e.record.note(Container{Key: key[:depth], Old: &value})
		}
	}
}

func isEmpty(node *edit.Node) bool {
	switch node.Kind() {
	case edit.Null:
		return true
	case edit.Object:
		return len(node.Members()) == 0
	case edit.List, edit.String:
		return len(node.Items()) == 0 && node.Str() == ""
	}
	return false
}

func hasComment(emptyContainer string) bool { return strings.ContainsAny(emptyContainer, "/#") }

// prune gives back each container that marks no longer need, deepest first.
func (e *editor) prune() {
	needed := map[string]bool{}
	for _, mark := range e.record.Marks {
		for depth := 1; depth <= len(mark.Key); depth++ {
			needed[keyID(mark.Key[:depth])] = true
		}
	}
	containers := e.record.Containers
	e.record.Containers = nil
	slices.SortStableFunc(containers, func(a, b Container) int { return len(b.Key) - len(a.Key) })
	for _, container := range containers {
		node := e.doc.Get(container.Key...)
		switch {
		case !node.Exists():
		case needed[keyID(container.Key)] || !isEmpty(node):
			e.record.Containers = append(e.record.Containers, container)
		case !hasComment(node.Value().Text):
			e.restore(container.Key, container.Old)
		}
	}
	if e.record.Tail != nil && e.err == nil && len(e.doc.Root().Members()) == 0 {
		text := strings.TrimRight(string(e.doc.Bytes()), blanks) + *e.record.Tail
		if doc, err := edit.Parse(edit.JSON, []byte(text)); err == nil {
			e.doc = doc
		}
	}
}

// restore gives a member its old value, or with none, deletes it.
func (e *editor) restore(key edit.Key, old *edit.Value) {
	parent, name := split(key)
	e.do(func(doc *edit.Doc) (*edit.Doc, error) {
		if old == nil {
			return doc.Delete(parent, name)
		}
		return doc.Set(parent, edit.Field{Name: name, Value: *old})
	})
}

func split(key edit.Key) (parent edit.Key, name string) { return key[:len(key)-1], key[len(key)-1] }

// holdsOnlySeed reports whether removing a file would lose nothing that the user wrote.
func holdsOnlySeed(doc *edit.Doc, record *Record) bool {
	format := edit.FormatOf(record.Path)
	if format != edit.JSON {
		return strings.TrimSpace(string(doc.Bytes())) == strings.TrimSpace(record.Seed)
	}
	seed, err := edit.Parse(format, []byte(record.Seed))
	return err == nil && doc.Quirks().CommentLine == 0 &&
		!slices.ContainsFunc(doc.Root().Members(), func(m edit.Member) bool { return !seed.Get(m.Name).Exists() })
}
