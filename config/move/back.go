package move

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"mcptrim/config"
	"mcptrim/config/edit"
)

// Back reverses a move on the files as they now stand. An entry that has been edited since goes back as it is now.
func Back(files *config.Files, record Record) (*Move, error) {
	if slices.ContainsFunc(record.Hops, func(hop Hop) bool { return len(hop.From.Key) == 0 || len(hop.To.Key) == 0 }) {
		return nil, errors.New("the journal's record of the move is damaged; `mcptrim move` takes the server back without it")
	}
	m, err := start(files, record)
	if err == nil && record.Leftovers != "" {
		err = m.openLeftovers()
	}
	if err != nil {
		return nil, err
	}
	leftovers := string(m.leftovers.Before)
	exact, err := m.returnEntries(leftovers)
	if err != nil {
		return nil, err
	}
	for path, touch := range record.Touches {
		if doc := m.files.Load(path).Doc; doc != nil {
			if text, ok := touch.Fill(string(doc.Bytes()), leftovers); ok {
				if doc, err = edit.Parse(edit.FormatOf(path), []byte(text)); err == nil {
					m.files.Put(path, doc)
				}
			}
		}
	}
	if m.leftovers.After = nil; exact {
		for _, variable := range record.Added {
			m.vault.remove(variable)
		}
	} else if len(record.Variables) > 0 {
		m.Notes = append(m.Notes, fmt.Sprintf("It goes on reading %s from your environment.", strings.Join(record.Variables, ", ")))
	}
	return m, nil
}

// returnEntries puts each entry where it came from, and reports whether all of them are as they were.
func (m *Move) returnEntries(leftovers string) (exact bool, err error) {
	h, hops := m.files.Host, m.Record.Hops
	values, edited := make([]edit.Value, len(hops)), make([]bool, len(hops))
	for i := range hops {
		now := hops[i].To.in(m.files)
		if now.File.Err != nil {
			return false, fmt.Errorf("%s: %s; mend the file first", h.Tilde(now.File.Path), now.File.Problem().Message)
		}
		text, ok := hops[i].Entry.Fill(m.source(&hops[i]), leftovers)
		if values[i].JSON, values[i].Text, _ = strings.Cut(text, "\x00"); ok {
			continue
		}
		values[i], edited[i] = edit.Value{JSON: now.Node.Value().JSON}, true
		if now.Node.Exists() {
			m.Notes = append(m.Notes, fmt.Sprintf("The entry at %s has changed since, and goes back as it is now.", now.Cite(h)))
		} else {
			m.Notes = append(m.Notes, fmt.Sprintf("%s no longer has %s, so nothing comes back from there.", h.Tilde(now.File.Path), now.Name()))
		}
	}
	for i, hop := range slices.Backward(hops) {
		switch there := hop.From.in(m.files); {
		case values[i].JSON == "", there.Node.Value().JSON == values[i].JSON:
		case there.Node.Exists():
			return false, fmt.Errorf("%s and %s would both be %s; remove the one that you do not want",
				there.Cite(h), hop.To.in(m.files).Cite(h), there.Name())
		default:
			// Of hops from one entry, only the first found it there.
			index := hops[slices.IndexFunc(hops, func(other Hop) bool { return other.From.is(hop.From) })].Index
			if err := m.edit(hop.From, func(doc *edit.Doc) (*edit.Doc, error) { return paste(doc, there.Key, index, values[i]) }); err != nil {
				return false, err
			}
		}
	}
	for _, hop := range slices.Backward(hops) {
		if hop.Found < len(hop.To.Key) && hop.To.in(m.files).Node.Exists() {
			if err := m.cut(hop.To, hop.Found, hop.Found < 0); err != nil {
				return false, err
			}
		}
	}
	return !slices.Contains(edited, true), nil
}
