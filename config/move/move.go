// Package move carries a server's definition from one file to another, and back. It keeps secrets out of repositories,
// and what it records for the way back holds none of the entry's values.
package move

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"mcptrim/config"
	"mcptrim/config/commit"
	"mcptrim/config/edit"
	"mcptrim/config/ledger"
	"mcptrim/internal/secret"
)

// Item is one CLI's part of a move. Several may share a source or a destination.
type Item struct {
	Title string // of the CLI
	Mover config.Mover
	From  config.Ref
	To    config.Home
	// Public is set when the destination lies in a repository.
	Public bool
	// Tidy lets the source file go if the entry was all that it held.
	Tidy bool
}

// Record is what it takes to move back.
type Record struct {
	Hops []Hop `json:"hops"`
	// Variables are those that stand for secrets, and Added those of them that the vault did not have.
	Variables []string `json:"variables,omitempty"`
	Added     []string `json:"added,omitempty"`
	// Touches has, by path, what a file needs after the entries are back to have its exact bytes again.
	Touches map[string]ledger.Stencil `json:"touches,omitempty"`
	// Leftovers names a private file with the words that did not travel, such as comments, or "".
	Leftovers string `json:"leftovers,omitempty"`
}

// Hop is one entry's way.
type Hop struct {
	From Spot `json:"from"`
	To   Spot `json:"to"`
	// Index is the entry's place among its former neighbours.
	Index int `json:"index"`
	// Found is how many parts of the destination's key existed; -1 if its file did not.
	Found int `json:"found"`
	// Entry rebuilds the entry as it was from the one that it became.
	Entry ledger.Stencil `json:"entry"`
}

// Spot is a key in a file, which starts with Seed if it has to be made.
type Spot struct {
	Path string   `json:"path"`
	Key  edit.Key `json:"key"`
	Seed string   `json:"seed,omitempty"`
}

func spotOf(ref config.Ref) Spot { return Spot{ref.File.Path, ref.Key, ref.File.Seed()} }

func (s Spot) is(other Spot) bool { return s.Path == other.Path && slices.Equal(s.Key, other.Key) }

func (s Spot) in(files *config.Files) config.Ref { return files.Load(s.Path).At(s.Key...) }

// Move is a move, or the way back from one, laid over a snapshot.
type Move struct {
	Record Record
	Notes  []string

	files     *config.Files
	vault     *Vault
	leftovers commit.Change
}

// Files is the snapshot with the entries in their new places.
func (m *Move) Files() *config.Files { return m.files }

// Private returns the changes to mcptrim's own files, which are never to be shown.
func (m *Move) Private() []commit.Change {
	return slices.DeleteFunc([]commit.Change{m.vault.Change, m.leftovers}, func(c commit.Change) bool { return !c.Changes() })
}

// VaultPath names the file that holds the values of the variables.
func (m *Move) VaultPath() string { return m.vault.Path }

func start(files *config.Files, record Record) (*Move, error) {
	vault, err := OpenVault(files.Host)
	return &Move{Record: record, files: files.Overlay(), vault: vault}, err
}

func (m *Move) openLeftovers() (err error) {
	m.leftovers, err = privateFile(filepath.Join(m.files.Host.DataDir(), "moves", filepath.Base(m.Record.Leftovers)))
	return err
}

// Make moves the entries, which must be free of mcptrim's marks.
func Make(files *config.Files, items []Item) (*Move, error) {
	m, err := start(files, Record{})
	if err != nil {
		return nil, err
	}
	for _, item := range items {
		item.From = spotOf(item.From).in(files)
		if err := m.copy(item); err != nil {
			return nil, err
		}
	}
	leftovers := ""
	for i, item := range items {
		hop := &m.Record.Hops[i]
		hop.From = spotOf(item.From)
		was := hop.From.in(files).Node.Value()
		hop.Entry = ledger.CutStencil(was.JSON+"\x00"+was.Text, m.source(hop), &leftovers)
		parent := m.files.Load(hop.From.Path).Get(hop.From.Key[:len(hop.From.Key)-1]...)
		hop.Index = slices.IndexFunc(parent.Members(), func(member edit.Member) bool { return member.Name == item.From.Name() })
		if err := m.cut(hop.From, len(hop.From.Key), item.Tidy); err != nil {
			return nil, err
		}
	}
	return m, m.rehearse(files, leftovers)
}

// source is the text from which a hop's entry is rebuilt: what it became, and the secrets that were taken out.
func (m *Move) source(hop *Hop) string {
	parts := []string{hop.To.in(m.files).Node.Value().JSON}
	for _, variable := range m.Record.Variables {
		value, _ := m.vault.lookup(variable)
		parts = append(parts, edit.Of(value).JSON)
	}
	return strings.Join(parts, "")
}

// copy writes an entry at its destination. Where another CLI's entry has just gone, it adds the keys which that lacks.
func (m *Move) copy(item Item) error {
	hop := Hop{To: spotOf(item.To.At), Found: -1}
	there := hop.To.in(m.files)
	for there.File.Doc != nil && hop.Found < len(there.Key) && there.File.Get(there.Key[:hop.Found+1]...).Exists() {
		hop.Found++
	}
	joins := slices.ContainsFunc(m.Record.Hops, func(earlier Hop) bool { return earlier.To.is(hop.To) })
	m.Record.Hops = append(m.Record.Hops, hop)
	value, err := m.fitted(item)
	switch {
	case err != nil:
		return err
	case !there.Node.Exists():
		return m.edit(hop.To, func(doc *edit.Doc) (*edit.Doc, error) { return paste(doc, there.Key, -1, value) })
	case joins:
		return m.edit(hop.To, func(doc *edit.Doc) (*edit.Doc, error) { return join(doc, there.Key, value) })
	case there.Node.Value().JSON != value.JSON:
		return fmt.Errorf("%s already has other settings for %s; remove them, or join the two by hand", there.Cite(m.files.Host), there.Name())
	}
	return nil
}

func join(doc *edit.Doc, key edit.Key, value edit.Value) (*edit.Doc, error) {
	entry, err := edit.Parse(edit.JSON, []byte(value.JSON))
	for _, member := range entry.Root().Members() {
		if err == nil && !doc.Get(key.Child(member.Name)...).Exists() {
			doc, err = doc.Set(key, edit.Field{Name: member.Name, Value: edit.Value{JSON: member.Node.Value().JSON}})
		}
	}
	return doc, err
}

// fitted returns an entry as its destination may hold it. One that needs no change keeps its spelling.
func (m *Move) fitted(item Item) (edit.Value, error) {
	value := item.From.Node.Value()
	entry, err := edit.Parse(edit.JSON, []byte(value.JSON))
	for _, idle := range item.To.Without {
		if err == nil && entry.Get(idle.Name).Value().JSON == idle.Value.JSON {
			entry, err = entry.Delete(nil, idle.Name)
		}
	}
	if err == nil && item.Public {
		entry, err = m.withoutSecrets(item, entry)
	}
	if err != nil {
		return value, err
	}
	remarks := comments(value.Text)
	spelled, _ := edit.Parse(edit.JSON, []byte(value.Text))
	unfit := item.To.Strict && (spelled == nil || spelled.Quirks() != edit.Quirks{}) ||
		item.Public && (hasTwins(item.From.Node) || slices.ContainsFunc(remarks, func(remark string) bool { return secret.Likely("", remark) }))
	if fitted := entry.Root().Value().JSON; unfit || fitted != value.JSON {
		if value = (edit.Value{JSON: fitted}); len(remarks) > 0 {
			m.Notes = append(m.Notes, fmt.Sprintf("The comments inside the entry at %s do not go with it.", item.From.Cite(m.files.Host)))
		}
	}
	return value, nil
}

// hasTwins reports whether a key occurs twice. The text then holds a value that no search for secrets has seen.
func hasTwins(node *edit.Node) bool {
	return len(node.Duplicates()) > 0 || slices.ContainsFunc(node.Members(), func(m edit.Member) bool { return hasTwins(m.Node) })
}

// edit changes the file of a spot, and makes it if it is missing.
func (m *Move) edit(spot Spot, change func(*edit.Doc) (*edit.Doc, error)) error {
	file := m.files.Load(spot.Path)
	doc, err := file.Doc, file.Err
	if !file.Exists() {
		doc, err = edit.Parse(edit.FormatOf(spot.Path), []byte(spot.Seed))
	}
	if err == nil {
		doc, err = change(doc)
	}
	if err != nil {
		return fmt.Errorf("edit %s: %w", spot.Path, err)
	}
	m.files.Put(spot.Path, doc)
	return nil
}

// cut takes an entry out, with the objects around it that are then empty and deeper than kept parts of its key.
func (m *Move) cut(spot Spot, kept int, tidy bool) error {
	return m.edit(spot, func(doc *edit.Doc) (*edit.Doc, error) {
		last := len(spot.Key) - 1
		doc, err := doc.Delete(spot.Key[:last], spot.Key[last])
		for depth := last; err == nil && depth > max(kept, 0) && doc.Get(spot.Key[:depth]...).Value().JSON == "{}"; depth-- {
			doc, err = doc.Delete(spot.Key[:depth-1], spot.Key[depth-1])
		}
		if seed, _ := edit.Parse(edit.JSON, []byte(spot.Seed)); err == nil && tidy && bare(doc, seed) {
			return nil, nil
		}
		return doc, err
	})
}

// Paths lists the files that the move touches.
func (r *Record) Paths() []string {
	var paths []string
	for _, hop := range r.Hops {
		for _, path := range []string{hop.From.Path, hop.To.Path} {
			if !slices.Contains(paths, path) {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

// rehearse moves back in memory, and records what each file then lacks of its bytes.
func (m *Move) rehearse(original *config.Files, leftovers string) error {
	back := &Move{Record: m.Record, files: m.files.Overlay(), vault: m.vault}
	if _, err := back.returnEntries(leftovers); err != nil {
		return err
	}
	m.Record.Touches = map[string]ledger.Stencil{}
	for _, path := range m.Record.Paths() {
		if was, now := original.Load(path).Doc, back.files.Load(path).Doc; was != nil && now != nil && !slices.Equal(was.Bytes(), now.Bytes()) {
			m.Record.Touches[path] = ledger.CutStencil(string(was.Bytes()), string(now.Bytes()), &leftovers)
		}
	}
	if leftovers == "" {
		return nil
	}
	// The journal's earlier entries may have the same leftovers, and each undo removes its own.
	m.Record.Leftovers = ledger.Digest(fmt.Append(nil, m.files.Host.Now().UnixNano(), m.Record.Hops))[:16]
	err := m.openLeftovers()
	m.leftovers.After = []byte(leftovers)
	return err
}
