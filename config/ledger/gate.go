package ledger

import (
	"encoding/json"
	"slices"

	"mcptrim/config"
	"mcptrim/config/edit"
)

// wrap puts the gate's words before an entry's command. The command moves into the arguments with its own spelling,
// so that the file alone is enough to take the gate out again.
func (e *editor) wrap(m *Mark) {
	var words []string
	if err := json.Unmarshal([]byte(m.Value), &words); err != nil {
		e.err = err
		return
	}
	e.unwrap(m)
	values := make([]edit.Value, len(words))
	for i, word := range words {
		values[i] = edit.Of(word)
	}
	entry, list := e.doc.Get(m.Key...), containerOf(e.doc, m)
	if command := entry.Get("command"); command.Kind() != edit.List {
		e.restore(m.Key.Child("command"), &values[0])
		values = slices.Concat(values[1:], []edit.Value{command.Value()})
	}
	e.do(func(doc *edit.Doc) (*edit.Doc, error) { return doc.Insert(list, 0, values...) })

	m.Old = nil
	if gate, _ := config.ParseGate(config.CommandLine(e.doc.Get(m.Key...))); gate != nil && gate.Dir != "" {
		old, here := entry.Get("cwd").Value(), edit.Of(".")
		m.Old = &old
		e.restore(m.Key.Child("cwd"), &here)
	}
}

// unwrap takes out whatever gate the entry has, and keeps the command that it now guards.
func (e *editor) unwrap(m *Mark) {
	entry := e.doc.Get(m.Key...)
	line := config.CommandLine(entry)
	gate, own := config.ParseGate(line)
	if gate == nil {
		return
	}
	indexes := make([]int, len(line)-len(own))
	for i := range indexes {
		indexes[i] = i
	}
	list := containerOf(e.doc, m)
	if entry.Get("command").Kind() != edit.List {
		command := entry.Get("args").Items()[len(indexes)-1].Value()
		e.restore(m.Key.Child("command"), &command)
	}
	e.do(func(doc *edit.Doc) (*edit.Doc, error) { return doc.Remove(list, indexes...) })

	if gate.Dir != "" && entry.Get("cwd").Str() == "." {
		dir := edit.Of(gate.Dir)
		if m.Old != nil && m.Old.JSON == dir.JSON {
			dir = *m.Old
		}
		e.restore(m.Key.Child("cwd"), &dir)
	}
}
