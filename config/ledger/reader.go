package ledger

import (
	"slices"

	"mcptrim/config"
	"mcptrim/config/edit"
)

// reader finds marks in one version of a document.
type reader struct {
	doc *edit.Doc
	// parents are the keys that have marks below them.
	parents map[string]bool
	// positions gives, for each list or object asked about, the last place of each item or member.
	positions map[string]map[string]int
}

func newReader(doc *edit.Doc, marks []Mark) *reader {
	r := &reader{doc: doc, parents: map[string]bool{}, positions: map[string]map[string]int{}}
	for i := range marks {
		if key := marks[i].Key; marks[i].Kind == config.SetMark {
			r.parents[keyID(key[:len(key)-1])] = true
		}
	}
	return r
}

func (r *reader) find(container edit.Key, what string) (int, bool) {
	positions, ok := r.positions[keyID(container)]
	if !ok {
		positions = map[string]int{}
		node := r.doc.Get(container...)
		for i, item := range node.Items() {
			positions[item.Value().JSON] = i
		}
		for i, member := range node.Members() {
			positions[member.Name] = i
		}
		r.positions[keyID(container)] = positions
	}
	at, found := positions[what]
	return at, found
}

// position returns where an added item or member stands.
func (r *reader) position(m *Mark) (int, bool) {
	switch {
	case m.Kind == config.ItemMark && m.Private:
		at := slices.IndexFunc(r.doc.Get(m.Key...).Items(), func(item *edit.Node) bool { return Digest([]byte(item.Value().JSON)) == m.Value })
		return at, at >= 0
	case m.Kind == config.ItemMark:
		return r.find(m.Key, m.Value)
	case m.Kind == config.SetMark && m.Old == nil:
		return r.find(split(m.Key))
	}
	return 0, false
}

// holds reports whether the document says what the mark asks for.
func (r *reader) holds(m *Mark) bool {
	node := r.doc.Get(m.Key...)
	switch m.Kind {
	case config.ItemMark:
		_, found := r.position(m)
		return found
	case config.DropMark:
		if m.Value == "" {
			return !node.Exists()
		}
		_, found := r.find(m.Key, m.Value)
		return !found
	case config.GateMark:
		gate, _ := config.ParseGate(config.CommandLine(node))
		return gate != nil && edit.Of(gate.Words()).JSON == m.Value
	case config.SetMark:
		if node.Kind() == edit.Object && r.parents[keyID(m.Key)] {
			// Later marks have added members to the object that this one made.
			return true
		}
		if m.Private {
			return node.Exists() && Digest([]byte(node.Value().JSON)) == m.Value
		}
		return node.Exists() && node.Value().JSON == m.Value
	}
	return node.Exists()
}

// containerOf returns the list or object that a mark puts its value in.
func containerOf(doc *edit.Doc, m *Mark) edit.Key {
	switch {
	case m.Kind == config.SetMark:
		return m.Key[:len(m.Key)-1]
	case m.Kind != config.GateMark:
		return m.Key
	case doc.Get(m.Key.Child("command")...).Kind() == edit.List:
		return m.Key.Child("command")
	}
	return m.Key.Child("args")
}
