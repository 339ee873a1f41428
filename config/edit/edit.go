package edit

import (
	"errors"
	"fmt"
	"slices"
)

// editor is what a format provides. A place is the chain of nodes from the
// root to the container that changes; an index counts its entries. Each method
// returns the splices that make the change, which the caller checks.
type editor interface {
	parse() error
	spelling(n *Node) string
	replacer(p place) func(old entry, value *Node) []splice
	add(p place, index int, entries []entry) []splice
	drop(p place, indexes []int) []splice
}

func (d *Doc) editor() editor {
	switch d.format {
	case TOML:
		return tomlEditor{d}
	case FrontMatter:
		return yamlEditor{d}
	}
	return jsonEditor{d}
}

// place is a container, with the key and the nodes that lead to it.
type place struct {
	*Node
	key     Key
	parents []*Node
}

func (p place) child(name string) place {
	return place{p.Get(name), p.key.Child(name), append(slices.Clip(p.parents), p.Node)}
}

// reach follows key for as long as it leads to something other than null.
func (d *Doc) reach(key Key) place {
	p := place{Node: d.root}
	for _, name := range key {
		if p.Get(name).Kind() <= Null {
			break
		}
		p = p.child(name)
	}
	return p
}

func (p place) isNot(want Kind) error {
	name := p.key.String()
	if name == "" {
		name = "the document"
	}
	return fmt.Errorf("line %d: %s is %s, where %s is needed; correct it by hand", p.Line(), name, p.kind, want)
}

// Set replaces the values of the members that exist and appends the others.
// It makes the object and its parents if they are missing or null.
func (d *Doc) Set(object Key, fields ...Field) (*Doc, error) {
	return withDrafts(fields, func(entries []entry) (*Doc, error) { return d.set(object, -1, entries) })
}

// SetAt is Set for one field, which, if new, gets the given index among the
// object's Members. An index out of range appends.
func (d *Doc) SetAt(object Key, index int, field Field) (*Doc, error) {
	return withDrafts([]Field{field}, func(entries []entry) (*Doc, error) { return d.set(object, index, entries) })
}

// Insert puts values into a list before index; -1, or any index out of range,
// appends. It makes the list and its parents, even with no values.
func (d *Doc) Insert(list Key, index int, values ...Value) (*Doc, error) {
	fields := make([]Field, len(values))
	for i, v := range values {
		fields[i].Value = v
	}
	return withDrafts(fields, func(entries []entry) (*Doc, error) { return d.insert(list, index, entries) })
}

// Delete takes members out of an object, duplicates included, and leaves the
// object even if it is empty; only a TOML table with no header or braces of its
// own goes with its last member. Absent names are no error.
func (d *Doc) Delete(object Key, names ...string) (*Doc, error) {
	p := d.reach(object)
	if len(p.key) < len(object) || p.kind != Object {
		return d, nil
	}
	gone := make(map[string]bool, len(names))
	for _, name := range names {
		gone[name] = true
	}
	return d.drop(p, func(_ int, e entry) bool { return gone[e.name] })
}

// Remove takes items out of a list, and leaves the list even if it is empty.
func (d *Doc) Remove(list Key, indexes ...int) (*Doc, error) {
	gone := make([]bool, len(d.Get(list...).Items()))
	for _, i := range indexes {
		if i < 0 || i >= len(gone) {
			return nil, fmt.Errorf("%s has no item %d", list, i)
		}
		gone[i] = true
	}
	if len(indexes) == 0 {
		return d, nil
	}
	return d.drop(d.reach(list), func(i int, _ entry) bool { return gone[i] })
}

// withDrafts runs an edit with the values' own spellings and, should one not
// fit its new place, again without them.
func withDrafts(fields []Field, run func([]entry) (*Doc, error)) (*Doc, error) {
	attempt := func(spelled bool) (*Doc, error) {
		entries := make([]entry, len(fields))
		for i, f := range fields {
			n, err := f.Value.draft(spelled)
			if err != nil {
				return nil, err
			}
			entries[i] = entry{name: f.Name, node: n}
		}
		return run(entries)
	}
	d, err := attempt(true)
	if errors.Is(err, ErrUnsafe) && slices.ContainsFunc(fields, func(f Field) bool { return f.Value.Text != "" }) {
		return attempt(false)
	}
	return d, err
}

func (d *Doc) set(object Key, index int, entries []entry) (*Doc, error) {
	p := d.reach(object)
	if p.kind != Object {
		return nil, p.isNot(Object)
	}
	for _, name := range slices.Backward(object[len(p.key):]) {
		entries, index = []entry{{name: name, node: &Node{kind: Object, entries: entries}}}, -1
	}
	var added, replaced []entry
	var spread []string
	for _, m := range (&Node{kind: Object, entries: entries}).Members() {
		e := entry{name: m.Name, node: m.Node}
		switch old := p.Get(m.Name); {
		case old == nil:
			added = append(added, e)
		case m.Node.spelling == "" && m.Node.meaning() == old.meaning():
		case d.format == TOML && old.form != inline:
			added, spread, index = append(added, e), append(spread, m.Name), p.find(m.Name)
		default:
			replaced = append(replaced, e)
		}
	}
	// One kind of change at a time, so that no splice leans on text that another
	// one takes away.
	var err error
	switch {
	case len(replaced) > 0:
		var splices []splice
		replace := d.editor().replacer(p)
		for _, e := range replaced {
			splices = append(splices, replace(p.entries[p.find(e.name)], e.node)...)
		}
		d, err = d.commit(p, splices, slices.Concat(p.children(), replaced))
	case len(spread) > 0:
		// A TOML table that is spread over lines has no one place to overwrite.
		d, err = d.Delete(p.key, spread...)
	case len(added) > 0:
		return d.commit(p, d.editor().add(p, p.entryIndex(index), added), slices.Concat(p.children(), added))
	}
	if err != nil || len(added) == 0 {
		return d, err
	}
	return d.set(p.key, index, added)
}

// entryIndex turns an index among Members into one among entries.
func (n *Node) entryIndex(index int) int {
	if index >= 0 {
		if members := n.Members(); index < len(members) {
			return slices.IndexFunc(n.entries, func(e entry) bool { return e.name == members[index].Name })
		}
	}
	return len(n.children())
}

func (d *Doc) insert(list Key, index int, entries []entry) (*Doc, error) {
	p := d.reach(list)
	if len(p.key) < len(list) {
		last := len(list) - 1
		return d.set(list[:last], -1, []entry{{name: list[last], node: &Node{kind: List, entries: entries}}})
	}
	if p.kind != List && (d.format != FrontMatter || p.kind != String) {
		return nil, p.isNot(List)
	}
	if len(entries) == 0 {
		return d, nil
	}
	old := p.children()
	if index < 0 || index > len(old) {
		index = len(old)
	}
	return d.commit(p, d.editor().add(p, index, entries), slices.Concat(old[:index], entries, old[index:]))
}

func (d *Doc) drop(p place, gone func(int, entry) bool) (*Doc, error) {
	var indexes []int
	var kept []entry
	for i, e := range p.children() {
		if gone(i, e) {
			indexes = append(indexes, i)
		} else {
			kept = append(kept, e)
		}
	}
	if len(indexes) == 0 {
		return d, nil
	}
	return d.commit(p, d.editor().drop(p, indexes), kept)
}

// ErrUnsafe is wrapped by the error of an edit whose result would not mean the
// old document plus the one change, such as a null in TOML or a change to a
// YAML value that an alias shares.
var ErrUnsafe = errors.New("cannot be changed safely in the form it is written in; change it by hand")

// commit makes the splices and checks that the container now holds want, and
// that nothing else changed.
func (d *Doc) commit(p place, splices []splice, want []entry) (*Doc, error) {
	if next, err := d.spliced(splices); err == nil && next.loose <= d.loose && p.holds(next, want) {
		return next, nil
	}
	if isCommaString(p.Node) {
		// An item that such a string cannot hold makes it a real list.
		last := len(p.key) - 1
		list := &Node{kind: List, entries: want}
		list.spelling = yamlFlow(list)
		return d.set(p.key[:last], -1, []entry{{name: p.key[last], node: list}})
	}
	if len(p.key) == 0 {
		return nil, fmt.Errorf("the document %w", ErrUnsafe)
	}
	return nil, fmt.Errorf("line %d: %s %w", p.Line(), p.key, ErrUnsafe)
}

func (p place) holds(next *Doc, want []entry) bool {
	got := next.root
	for i, parent := range p.parents {
		name := p.key[i]
		// JSON outside the container is untouched text that means what it did.
		if next.format != JSON && !sameBeside(name, parent, got) {
			return false
		}
		got = got.Get(name)
	}
	if p.kind == Object {
		// A TOML table with no header of its own goes with its last member.
		vanished := got == nil && len(want) == 0 && next.format == TOML
		return vanished || same(&Node{kind: Object, entries: want}, got)
	}
	return (got.Kind() == List || got.Kind() == String) &&
		slices.EqualFunc(want, got.Items(), func(e entry, n *Node) bool { return same(e.node, n) })
}

// sameBeside reports whether two objects agree in every member but one.
func sameBeside(name string, a, b *Node) bool {
	rest := func(n *Node) *Node {
		entries := slices.DeleteFunc(slices.Clone(n.children()), func(e entry) bool { return e.name == name })
		return &Node{kind: Object, entries: entries}
	}
	return same(rest(a), rest(b))
}
