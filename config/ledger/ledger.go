// Package ledger records which parts of the CLIs' files are mcptrim's, and moves a file from one set of such marks to
// another without touching the rest. It keeps no server's variables, headers or arguments.
package ledger

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"mcptrim/config"
	"mcptrim/config/edit"
)

const version = 1

// Ledger is all that mcptrim has written on this machine.
type Ledger struct {
	Version int                `json:"version"`
	Files   map[string]*Record `json:"files,omitempty"` // by real path
	// Places are folders that needed a mark though no personal rule names them, so that later plans look there again.
	Places []string `json:"places,omitempty"`
	// SharedRules identifies the shared rules that were applied here. Entries for any other came with the repository.
	SharedRules []string `json:"sharedRules,omitempty"`
	// Folders are those that mcptrim made. Each is removed once it is empty.
	Folders []string `json:"folders,omitempty"`
}

// Record is mcptrim's part of one file.
type Record struct {
	Path       string      `json:"path"` // as the CLI names it
	Made       bool        `json:"made,omitempty"`
	Seed       string      `json:"seed,omitempty"`
	Marks      []Mark      `json:"marks"`
	Containers []Container `json:"containers,omitempty"`
	// Tail is the braces and blanks that ended the file while it had no members.
	Tail *string `json:"tail,omitempty"`
	// Exclude is the line that keeps the file out of git.
	Exclude *Exclude `json:"exclude,omitempty"`
	// Touch turns what is left once all marks are taken back into the user's own bytes, where those two differ.
	Touch *Stencil `json:"touch,omitempty"`
	// Mode is the one that the file had before a copy of an entry closed it to other users.
	Mode fs.FileMode `json:"mode,omitempty"`
	// Order is where the members that marks added stood, in a record that an undo may return to.
	Order []Position `json:"order,omitempty"`
}

// Container is a list or object that was missing or empty before marks went into it.
type Container struct {
	Key edit.Key    `json:"key"`
	Old *edit.Value `json:"old,omitempty"` // nil if it was missing
}

// Mark is a config.Mark as it is stored.
type Mark struct {
	Kind config.MarkKind `json:"kind"`
	Key  edit.Key        `json:"key"`
	// Value is compact JSON, or for a private mark, its digest.
	Value   string `json:"value,omitempty"`
	Private bool   `json:"private,omitempty"`
	Owner
	// Old is what the mark replaced or took out.
	Old *edit.Value `json:"old,omitempty"`
	// At is the position that a dropped value came from, or that a mark is to return to.
	At *int `json:"at,omitempty"`

	copied string // a private mark's value, while it is known
}

// Owner says on whose behalf a mark was made.
type Owner struct {
	CLI     string `json:"cli"`
	Project string `json:"project,omitempty"` // "" for the global layer
	Shared  bool   `json:"shared,omitempty"`
}

// NewMark prepares an adapter's mark for the ledger.
func NewMark(m config.Mark, owner Owner) Mark {
	mark := Mark{Kind: m.Kind, Key: m.Key, Value: m.Value.JSON, Private: m.Private, Owner: owner}
	if m.Private {
		mark.Value, mark.copied = Digest([]byte(m.Value.JSON)), m.Value.JSON
	}
	return mark
}

// Digest identifies bytes without revealing them. A missing file, nil, gives "".
func Digest(data []byte) string {
	if data == nil {
		return ""
	}
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// ID is equal for marks that make the same edit.
func (m *Mark) ID() string { return string(m.Kind) + keyID(m.Key) + m.Value }

// Known reports whether the mark can be written: a private one read from disk cannot.
func (m *Mark) Known() bool { return !m.Private || m.copied != "" }

func keyID(key edit.Key) string { return "\x00" + strings.Join(key, "\x00") + "\x01" }

// Decode reads a ledger. With no data it is empty, and its Version is 0.
func Decode(data []byte) (*Ledger, error) {
	ledger := &Ledger{}
	if len(data) > 0 {
		if err := json.Unmarshal(data, ledger); err != nil {
			return nil, fmt.Errorf("%w; delete the file, and the entries that the policy derives are adopted", err)
		}
	}
	if ledger.Version > version {
		return nil, fmt.Errorf("version %d is from a newer mcptrim; upgrade to read it", ledger.Version)
	}
	maps.DeleteFunc(ledger.Files, func(_ string, record *Record) bool { return record == nil })
	return ledger.Clone(), nil
}

// Encode returns the ledger's text.
func (l *Ledger) Encode() []byte {
	stored := *l
	stored.Version = version
	// Strings, numbers and containers of them always encode.
	data, _ := json.Marshal(stored)
	return append(data, '\n')
}

// Clone returns a ledger whose files can be replaced or deleted without changing this one.
func (l *Ledger) Clone() *Ledger {
	clone := *l
	clone.Files = make(map[string]*Record, len(l.Files))
	maps.Copy(clone.Files, l.Files)
	return &clone
}

// Put stores a file's record, or forgets the file if the record has no marks.
func (l *Ledger) Put(realPath string, record *Record) {
	if record == nil || len(record.Marks) == 0 {
		delete(l.Files, realPath)
		return
	}
	l.Files[realPath] = record
}

// Normalize resolves marks that override one another, keeping the order of the rest.
func Normalize(marks []Mark) []Mark {
	slots, gone := map[string]int{}, make([]bool, len(marks))
	for i := range marks {
		mark := &marks[i]
		slot := string(mark.Kind) + keyID(mark.Key)
		switch {
		case mark.Kind == config.SetMark, mark.Kind == config.DropMark && mark.Value == "":
			slot = "member" + keyID(mark.Key)
		case mark.Kind == config.ItemMark, mark.Kind == config.DropMark:
			slot = "item" + keyID(mark.Key) + mark.Value
		}
		earlier, taken := slots[slot]
		switch {
		case !taken:
			slots[slot] = i
		case marks[earlier].ID() == mark.ID():
			gone[i] = true
		default:
			gone[earlier], slots[slot] = true, i
		}
	}
	var kept []Mark
	for i, mark := range marks {
		if !gone[i] {
			kept = append(kept, mark)
		}
	}
	return kept
}

// Moved returns the ledger with every path passed through move, as after a project has gone to another folder.
func (l *Ledger) Moved(move func(path string) string) *Ledger {
	moved := &Ledger{Version: l.Version, Files: map[string]*Record{}, SharedRules: l.SharedRules}
	for realPath, old := range l.Files {
		record := *old
		record.Path, record.Marks = move(old.Path), slices.Clone(old.Marks)
		for i := range record.Marks {
			record.Marks[i].Project = move(record.Marks[i].Project)
		}
		if old.Exclude != nil {
			record.Exclude = &Exclude{File: move(old.Exclude.File), Pattern: old.Exclude.Pattern}
		}
		moved.Files[move(realPath)] = &record
	}
	for _, dir := range l.Places {
		moved.Places = append(moved.Places, move(dir))
	}
	for _, dir := range l.Folders {
		moved.Folders = append(moved.Folders, move(dir))
	}
	return moved
}
