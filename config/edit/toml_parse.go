package edit

import (
	"errors"
	"fmt"
	"regexp"
	"sync"

	"github.com/pelletier/go-toml/v2/unstable"
)

// tomlReader builds the tree from the library's expressions. The library
// checks the syntax; keys that clash are found here, in linear time.
type tomlReader struct {
	*Doc
	members map[tomlMember]*Node
}

type tomlMember struct {
	table *Node
	name  string
}

const definedTwice = "this key or table is already defined"

// quotedText finds where the library's messages quote the file.
var quotedText = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`( but got|:)? U\+[0-9A-F]+( '.+')?`) })

func (e tomlEditor) parse() error {
	if len(e.src) > MaxTOMLBytes {
		return e.errorAt(0, fmt.Sprintf("the file is larger than %d MiB", MaxTOMLBytes>>20))
	}
	e.root = &Node{doc: e.Doc, kind: Object, form: header}
	r := tomlReader{e.Doc, map[tomlMember]*Node{}}
	var p unstable.Parser
	p.Reset(e.src[e.textStart():])
	for table := e.root; p.NextExpression(); {
		var statement entry
		var err error
		if expr := p.Expression(); expr.Kind == unstable.KeyValue {
			statement, err = r.pair(table, expr)
		} else {
			statement, err = r.header(expr)
			table = statement.node
		}
		if err != nil {
			return err
		}
		e.statements = append(e.statements, statement)
	}
	if bad, ok := errors.AsType[*unstable.ParserError](p.Error()); ok {
		// Highlight is a tail of the source's array, so its room gives its place.
		at := min(max(cap(e.src)-cap(bad.Highlight), 0), len(e.src))
		return e.errorAt(at, quotedText().ReplaceAllString(bad.Message, ""))
	}
	return p.Error()
}

func (r tomlReader) rangeOf(n *unstable.Node) span {
	start := r.textStart() + int(n.Raw.Offset)
	return span{start, start + int(n.Raw.Length)}
}

// key returns the parts of an expression's key and their extent.
func (r tomlReader) key(expr *unstable.Node) (key Key, extent span) {
	for parts := expr.Key(); parts.Next(); {
		s := r.rangeOf(parts.Node())
		if key == nil {
			extent.start = s.start
		}
		key, extent.end = append(key, string(parts.Node().Data)), s.end
	}
	return key, extent
}

func (r tomlReader) newNode(parent *Node, kind Kind, f form, at int) (*Node, error) {
	depth := 1
	for n := parent; n != nil; n = n.parent {
		depth++
	}
	if kind >= List && depth > MaxDepth {
		return nil, r.errorAt(at, tooDeep())
	}
	return &Node{doc: r.Doc, parent: parent, kind: kind, form: f, at: at, span: span{at, at}}, nil
}

// member returns the table's member of that name, made as given if it is new.
func (r tomlReader) member(table *Node, name string, kind Kind, f form, at int) (*Node, error) {
	if n := r.members[tomlMember{table, name}]; n != nil {
		return n, nil
	}
	n, err := r.newNode(table, kind, f, at)
	r.members[tomlMember{table, name}] = n
	table.entries = append(table.entries, entry{name: name, node: n})
	return n, err
}

func (r tomlReader) header(expr *unstable.Node) (entry, error) {
	key, extent := r.key(expr)
	kind, f, brackets := Object, implied, 1
	if expr.Kind == unstable.ArrayTable {
		kind, f, brackets = List, tables, 2
	}
	s := span{r.backBlanks(extent.start) - brackets, r.skipBlanks(extent.end) + brackets}
	table := r.root
	for _, name := range key[:len(key)-1] {
		next, err := r.member(table, name, Object, implied, s.start)
		if err != nil {
			return entry{}, err
		}
		if table = next; table.form == inline {
			return entry{}, r.errorAt(s.start, definedTwice)
		}
		if table.form == tables {
			table = table.entries[len(table.entries)-1].node
		}
	}
	table, err := r.member(table, key[len(key)-1], kind, f, s.start)
	if err != nil {
		return entry{}, err
	}
	if table.form != f {
		return entry{}, r.errorAt(s.start, definedTwice)
	}
	if list := table; f == tables {
		if table, err = r.newNode(list, Object, header, s.start); err != nil {
			return entry{}, err
		}
		list.entries = append(list.entries, entry{node: table})
	}
	table.form, table.span, table.at = header, s, s.start
	return entry{span: s, node: table}, nil
}

// pair reads key = value into host, a section's table or an inline table.
func (r tomlReader) pair(host *Node, expr *unstable.Node) (entry, error) {
	key, extent := r.key(expr)
	table, name := host, key[len(key)-1]
	for _, part := range key[:len(key)-1] {
		next, err := r.member(table, part, Object, dotted, extent.start)
		if err != nil {
			return entry{}, err
		}
		if table = next; table.form != dotted {
			return entry{}, r.errorAt(extent.start, definedTwice)
		}
	}
	if r.members[tomlMember{table, name}] != nil {
		return entry{}, r.errorAt(extent.start, definedTwice)
	}
	n, err := r.value(table, expr.Value(), r.skipBlanks(r.skipBlanks(extent.end)+1))
	if err != nil {
		return entry{}, err
	}
	n.at = extent.start
	pair := entry{span: span{extent.start, n.end}, name: name, keyEnd: extent.end, node: n}
	r.members[tomlMember{table, name}] = n
	table.entries, host.pairs = append(table.entries, pair), append(host.pairs, pair)
	return pair, nil
}

func tomlKind(kind unstable.Kind) Kind {
	switch kind {
	case unstable.Array:
		return List
	case unstable.InlineTable:
		return Object
	case unstable.Bool:
		return Bool
	case unstable.Integer, unstable.Float:
		return Number
	}
	return String // dates and times too
}

func (r tomlReader) value(parent *Node, v *unstable.Node, start int) (*Node, error) {
	n, err := r.newNode(parent, tomlKind(v.Kind), inline, start)
	if err != nil {
		return nil, err
	}
	if n.kind < List {
		n.str, n.span = string(v.Data), r.rangeOf(v)
		return n, nil
	}
	// The library gives no extent for a container, so follow its children.
	at := r.skipTrivia(start + 1)
	for children := v.Children(); children.Next(); {
		var child entry
		if n.kind == Object {
			child, err = r.pair(n, children.Node())
		} else if child.node, err = r.value(n, children.Node(), at); err == nil {
			child.span = child.node.span
			n.entries = append(n.entries, child)
		}
		if err != nil {
			return nil, err
		}
		at = r.skipComma(child.end)
	}
	n.end = at + 1
	return n, nil
}
