package config

import "mcptrim/config/edit"

// MarkKind is the way in which a mark changes a file.
type MarkKind string

// The kinds of mark.
const (
	// ItemMark adds Value to the list at Key.
	ItemMark MarkKind = "item"
	// ListMark makes sure that a list exists at Key, even an empty one.
	ListMark MarkKind = "list"
	// SetMark gives the member at Key the Value. A new member goes last.
	SetMark MarkKind = "set"
	// DropMark takes the user's Value out of the list at Key, or with no Value, takes out the member at Key.
	DropMark MarkKind = "drop"
	// GateMark puts the words in Value before the command of the entry at Key.
	GateMark MarkKind = "gate"
)

// Mark is one edit that mcptrim owns and can take back. Missing files, objects and lists are made for it, and go with it.
// A later mark overrides an earlier one: a Set of the same key, or a Drop of an item that an earlier mark added.
type Mark struct {
	Kind  MarkKind
	File  string
	Key   edit.Key
	Value edit.Value
	// Seed is the text that the file starts with if it has to be made.
	Seed string
	// Private keeps Value, which holds a copy of an entry, out of the ledger, the journal and the diff.
	Private bool
}

// Set returns the mark that gives a member a value: anything that encodes as JSON, or an edit.Value.
func (f *File) Set(key edit.Key, value any) Mark {
	return f.mark(SetMark, key, value)
}

// Add returns the mark that adds one item to a list.
func (f *File) Add(key edit.Key, item any) Mark {
	return f.mark(ItemMark, key, item)
}

// Drop returns the mark that takes one item out of a list.
func (f *File) Drop(key edit.Key, item any) Mark {
	return f.mark(DropMark, key, item)
}

// Unset returns the mark that takes a member out. The ledger keeps its value, which must hold no secret.
func (f *File) Unset(key edit.Key) Mark {
	return Mark{Kind: DropMark, File: f.Path, Key: key}
}

func (f *File) mark(kind MarkKind, key edit.Key, value any) Mark {
	encoded, ok := value.(edit.Value)
	if !ok {
		encoded = edit.Of(value)
	}
	return Mark{Kind: kind, File: f.Path, Key: key, Value: edit.Value{JSON: encoded.JSON}, Seed: f.seed}
}
