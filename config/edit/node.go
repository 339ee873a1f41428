package edit

import (
	"encoding/json"
	"slices"
	"strconv"
	"sync"
)

// Kind is the type of a value.
type Kind int

// The kinds. Missing is the kind of a nil Node.
const (
	Missing Kind = iota
	Null
	Bool
	Number
	String
	List
	Object
)

// String names the kind for messages, with its article.
func (k Kind) String() string {
	return [...]string{"nothing", "null", "a boolean", "a number", "a string", "a list", "an object"}[k]
}

// form is the way a value is written.
type form uint8

const (
	inline  form = iota // a scalar, or a container in brackets
	implied             // not written in one place: an empty file's root, a TOML table named only by its sub-tables
	header              // a TOML [table], or the root table
	dotted              // a TOML table made by dotted keys
	tables              // a TOML [[array of tables]]
	block               // an indented YAML list or map
	alias               // a YAML alias
)

// smallObject is the most members that are searched without an index.
const smallObject = 8

// Node is a value in a Doc. Every method is safe on nil.
type Node struct {
	span
	doc  *Doc
	kind Kind
	form form
	at   int    // where its key starts, or else the value
	str  string // a scalar's meaning, in formats other than JSON
	// spelling is the text to write, for a value on its way into a document.
	spelling string

	parent *Node   // in TOML, and for an item of a comma string
	pairs  []entry // the key = value pairs of a TOML section or inline table, dotted ones too

	loaded  sync.Once
	entries []entry // as written, duplicates included

	indexed sync.Once
	index   map[string]int // the last entry of each name
}

// entry is an item of a list or a member of an object. Its span takes in the
// key and the value.
type entry struct {
	span
	name   string
	keyEnd int
	node   *Node
}

// Member is a named value in an object.
type Member struct {
	Name string
	Node *Node
}

func (n *Node) children() []entry {
	if n == nil {
		return nil
	}
	n.loaded.Do(func() {
		switch {
		case n.doc == nil || n.form != inline:
		case n.doc.format == JSON && n.kind >= List:
			n.entries = jsonEntries(n)
		case n.doc.format == FrontMatter && n.kind == String:
			n.entries = commaEntries(n)
		}
	})
	return n.entries
}

// find returns the index of the last entry of that name, or -1.
func (n *Node) find(name string) int {
	if n.Kind() != Object {
		return -1
	}
	entries := n.children()
	if len(entries) <= smallObject {
		i := len(entries) - 1
		for i >= 0 && entries[i].name != name {
			i--
		}
		return i
	}
	n.indexed.Do(func() {
		n.index = make(map[string]int, len(entries))
		for i, e := range entries {
			n.index[e.name] = i
		}
	})
	if i, ok := n.index[name]; ok {
		return i
	}
	return -1
}

// Kind returns the type of the value.
func (n *Node) Kind() Kind {
	if n == nil {
		return Missing
	}
	return n.kind
}

// Exists reports whether there is a value, even null.
func (n *Node) Exists() bool { return n != nil }

// Get returns the value at key, or nil. Of duplicate names the last wins.
func (n *Node) Get(key ...string) *Node {
	for _, name := range key {
		i := n.find(name)
		if i < 0 {
			return nil
		}
		n = n.entries[i].node
	}
	return n
}

// Members lists an object in file order. A duplicate keeps its first place
// and its last value, as in JavaScript.
func (n *Node) Members() []Member {
	if n.Kind() != Object {
		return nil
	}
	members := make([]Member, 0, len(n.children()))
	listed := make([]bool, len(n.entries))
	for _, e := range n.entries {
		if last := n.find(e.name); !listed[last] {
			listed[last] = true
			members = append(members, Member{e.name, n.entries[last].node})
		}
	}
	return members
}

// Duplicates lists, in sorted order, the names that an object holds twice.
func (n *Node) Duplicates() []string {
	var names []string
	for i, e := range n.children() {
		if n.find(e.name) > i {
			names = append(names, e.name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Items lists a list. In front matter a string such as `a, b` also reads as a
// list; commas inside parentheses do not split it.
func (n *Node) Items() []*Node {
	if n.Kind() == Object {
		return nil
	}
	items := slices.Grow([]*Node(nil), len(n.children()))
	for _, e := range n.children() {
		items = append(items, e.node)
	}
	return items
}

// Str returns a string's value, the spelling of a number or bool, or else "".
func (n *Node) Str() string {
	switch kind := n.Kind(); {
	case kind < Bool || kind > String:
		return ""
	case n.doc.format != JSON:
		return n.str
	case kind == String:
		return unquote(n.doc.src[n.start:n.end])
	}
	return n.doc.text(n.start, n.end)
}

// Strings returns the Str of each item.
func (n *Node) Strings() []string {
	var all []string
	for _, item := range n.Items() {
		all = append(all, item.Str())
	}
	return all
}

// StringMap returns the Str of each member, or nil if there is none.
func (n *Node) StringMap() map[string]string {
	members := n.Members()
	if len(members) == 0 {
		return nil
	}
	all := make(map[string]string, len(members))
	for _, m := range members {
		all[m.Name] = m.Node.Str()
	}
	return all
}

// IsTrue reports whether the value is the boolean true.
func (n *Node) IsTrue() bool { return n.Kind() == Bool && n.Str() == "true" }

// IsFalse reports whether the value is the boolean false.
func (n *Node) IsFalse() bool { return n.Kind() == Bool && !n.IsTrue() }

// Float returns a number's value, or else 0.
func (n *Node) Float() float64 {
	if n.Kind() != Number {
		return 0
	}
	f, _ := strconv.ParseFloat(n.number(), 64) // what JSON cannot hold reads as 0
	return f
}

// Line returns the line of the value's key, or else of the value; 0 for nil.
func (n *Node) Line() int {
	if n == nil {
		return 0
	}
	return n.doc.line(n.at)
}

// Value returns the value with its source spelling, or a zero Value for nil.
func (n *Node) Value() Value {
	if n == nil {
		return Value{}
	}
	return Value{JSON: n.meaning(), Text: n.doc.editor().spelling(n)}
}

// Decode stores the value in into, through encoding/json. A nil Node leaves
// into as it is.
func (n *Node) Decode(into any) error {
	if n == nil {
		return nil
	}
	return json.Unmarshal([]byte(n.meaning()), into)
}
