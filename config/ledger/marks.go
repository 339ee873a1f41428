package ledger

import (
	"cmp"
	"fmt"
	"slices"

	"mcptrim/config"
	"mcptrim/config/edit"
)

// runs groups marks that one edit can make together: items of one list, or members of one object.
// Their order within each list or object is kept, since it can be meaning.
func runs(marks []Mark) [][]Mark {
	var groups [][]Mark
	open := map[string]int{}
	for _, mark := range marks {
		id := string(mark.Kind) + keyID(mark.Key)
		if mark.Kind == config.SetMark {
			id = string(mark.Kind) + keyID(mark.Key[:len(mark.Key)-1])
		}
		if i, ok := open[id]; ok {
			groups[i] = append(groups[i], mark)
		} else {
			open[id], groups = len(groups), append(groups, []Mark{mark})
		}
	}
	return groups
}

// add makes the marks that the document does not hold yet, and records them.
func (e *editor) add(marks []Mark) {
	for _, run := range runs(marks) {
		reader := newReader(e.doc, nil)
		run = slices.DeleteFunc(run, func(m Mark) bool { return reader.holds(&m) })
		if len(run) == 0 || e.err != nil {
			continue
		}
		if run[0].Kind != config.DropMark {
			e.noteContainers(containerOf(e.doc, &run[0]))
		}
		switch run[0].Kind {
		case config.ItemMark:
			e.addItems(run)
		case config.ListMark:
			e.do(func(doc *edit.Doc) (*edit.Doc, error) { return doc.Insert(run[0].Key, -1) })
		case config.SetMark:
			e.set(run)
		case config.DropMark:
			run = e.drop(run)
		case config.GateMark:
			e.wrap(&run[0])
		}
		e.record.Marks = append(e.record.Marks, run...)
	}
}

func byPosition(a, b Mark) int {
	position := func(m Mark) uint {
		if m.At == nil {
			return ^uint(0)
		}
		return uint(*m.At)
	}
	return cmp.Compare(position(a), position(b))
}

// addItems appends items, or for an undo, puts them back where they stood.
func (e *editor) addItems(run []Mark) {
	slices.SortStableFunc(run, byPosition)
	key := run[0].Key
	for start := 0; start < len(run); {
		at, end := -1, len(run)
		if first := run[start].At; first != nil {
			at, end = min(*first, len(e.doc.Get(key...).Items())), start+1
			for end < len(run) && run[end].At != nil && *run[end].At == *first+end-start {
				end++
			}
		}
		var values []edit.Value
		for ; start < end; start++ {
			values, run[start].At = append(values, edit.Value{JSON: cmp.Or(run[start].copied, run[start].Value)}), nil
		}
		e.do(func(doc *edit.Doc) (*edit.Doc, error) { return doc.Insert(key, at, values...) })
	}
}

func (e *editor) set(run []Mark) {
	slices.SortStableFunc(run, byPosition)
	parent, _ := split(run[0].Key)
	members := len(e.doc.Get(parent...).Members())
	var last []edit.Field
	for i := range run {
		mark := &run[i]
		field := edit.Field{Name: mark.Key[len(parent)], Value: edit.Value{JSON: cmp.Or(mark.copied, mark.Value)}}
		at, node := mark.At, e.doc.Get(mark.Key...)
		mark.At, mark.Old = nil, nil
		if node.Exists() {
			old := node.Value()
			mark.Old = &old
		}
		switch {
		case mark.Private && node.Exists():
			// Replacing an entry would put the old one in the ledger.
			e.err = fmt.Errorf("%s is already defined", mark.Key)
		case at != nil && *at < members && !node.Exists():
			e.do(func(doc *edit.Doc) (*edit.Doc, error) { return doc.SetAt(parent, *at, field) })
			members++
		default:
			last = append(last, field)
		}
	}
	if len(last) > 0 {
		e.do(func(doc *edit.Doc) (*edit.Doc, error) { return doc.Set(parent, last...) })
	}
}

// drop takes values out, last first, so that putting them back in the reverse order finds each position valid.
func (e *editor) drop(run []Mark) []Mark {
	key := run[0].Key
	if run[0].Value == "" {
		parent, name := split(key)
		at, _ := newReader(e.doc, nil).find(parent, name)
		old := e.doc.Get(key...).Value()
		run[0].At, run[0].Old = &at, &old
		e.do(func(doc *edit.Doc) (*edit.Doc, error) { return doc.Delete(parent, name) })
		return run[:1]
	}
	wanted := map[string]Mark{}
	for _, mark := range run {
		wanted[mark.Value] = mark
	}
	var dropped []Mark
	var indexes []int
	for at, item := range slices.Backward(e.doc.Get(key...).Items()) {
		old := item.Value()
		if mark, ok := wanted[old.JSON]; ok {
			mark.At, mark.Old = &at, &old
			dropped, indexes = append(dropped, mark), append(indexes, at)
		}
	}
	e.do(func(doc *edit.Doc) (*edit.Doc, error) { return doc.Remove(key, indexes...) })
	return dropped
}

// remove takes marks back, newest first. One that was changed by hand is left as it is.
func (e *editor) remove(marks []Mark) {
	for _, run := range slices.Backward(runs(marks)) {
		reader := newReader(e.doc, nil)
		if run[0].Kind == config.GateMark {
			e.unwrap(&run[0])
			continue
		}
		run = slices.DeleteFunc(run, func(m Mark) bool { return !reader.holds(&m) })
		var indexes []int
		var names []string
		for _, mark := range slices.Backward(run) {
			at, added := reader.position(&mark)
			switch {
			case mark.Kind == config.ItemMark:
				indexes = append(indexes, at)
			case added:
				names = append(names, mark.Key[len(mark.Key)-1])
			case mark.Kind == config.SetMark:
				e.restore(mark.Key, mark.Old)
			case mark.Kind == config.DropMark:
				e.putBack(&mark)
			}
		}
		if len(indexes) > 0 {
			e.do(func(doc *edit.Doc) (*edit.Doc, error) { return doc.Remove(run[0].Key, indexes...) })
		}
		if len(names) > 0 {
			e.do(func(doc *edit.Doc) (*edit.Doc, error) { return doc.Delete(run[0].Key[:len(run[0].Key)-1], names...) })
		}
	}
}

// putBack returns a dropped value to its place, unless the user has since removed what held it.
func (e *editor) putBack(m *Mark) {
	if m.Old == nil || m.At == nil {
		return
	}
	e.do(func(doc *edit.Doc) (*edit.Doc, error) {
		parent, name := split(m.Key)
		switch list, object := doc.Get(m.Key...), doc.Get(parent...); {
		case m.Value != "" && list.Exists():
			return doc.Insert(m.Key, min(*m.At, len(list.Items())), *m.Old)
		case m.Value == "" && object.Exists():
			return doc.SetAt(parent, min(*m.At, len(object.Members())), edit.Field{Name: name, Value: *m.Old})
		}
		return doc, nil
	})
}
