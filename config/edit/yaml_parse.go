package edit

import (
	"bytes"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"
)

// yamlReader builds the tree from the library's. That one has no end
// positions, so the reader follows it through the source.
type yamlReader struct {
	*Doc
	asText  map[int]int // ends of the values read as text, by their starts
	anchors map[*yaml.Node]anchored
	weight  int // values so far, with aliases expanded
	aliased int // the part of weight that aliases stand for
	deepest int
}

// anchored is a value that aliases may repeat.
type anchored struct {
	node           *Node
	weight, height int
}

// textPerNode is the length of text that weighs as much as one more value.
const textPerNode = 64

func (r *yamlReader) unsupported(at int) error {
	return r.errorAt(min(at, r.head.end), "this form of YAML is not supported; write plain keys, lists and values")
}

// node reads y, which starts at or after the offset.
func (r *yamlReader) node(y *yaml.Node, at, depth int) (*Node, error) {
	if y.Kind == yaml.AliasNode {
		return r.alias(y, r.skipTrivia(at), depth)
	}
	if depth > MaxDepth && y.Kind != yaml.ScalarNode {
		return nil, r.errorAt(at, tooDeep())
	}
	at = r.skipProperties(y, at)
	n := &Node{doc: r.Doc}
	n.start = r.skipTrivia(at)
	weight, deepest := r.weight, r.deepest
	r.weight, r.deepest = weight+1+len(y.Value)/textPerNode, depth
	var err error
	switch {
	case n.start > r.head.end:
		err = r.unsupported(at)
	case y.Kind != yaml.ScalarNode:
		err = r.container(n, y, depth)
	case y.Value == "" && y.Style&^yaml.TaggedStyle == 0:
		n.kind, n.span = Null, span{at, at}
	default:
		err = r.scalar(n, y)
	}
	if y.Anchor != "" {
		r.anchors[y] = anchored{n, r.weight - weight, r.deepest - depth}
	}
	n.at, r.deepest = n.start, max(deepest, r.deepest)
	return n, err
}

// skipProperties steps over a value's anchor and tag.
func (r *yamlReader) skipProperties(y *yaml.Node, at int) int {
	anchor, tag := y.Anchor != "", y.Style&yaml.TaggedStyle != 0
	for {
		switch next := r.skipTrivia(at); {
		case anchor && r.byteAt(next) == '&':
			at, anchor = next+1+len(y.Anchor), false
		case tag && r.byteAt(next) == '!':
			at, tag = next+max(bytes.IndexAny(r.src[next:], " \t\r\n"), 0), false
		default:
			return at
		}
	}
}

func (r *yamlReader) alias(y *yaml.Node, at, depth int) (*Node, error) {
	target, ok := r.anchors[y.Alias]
	r.weight, r.aliased = r.weight+target.weight, r.aliased+target.weight
	r.deepest = max(r.deepest, depth+target.height)
	switch {
	case r.byteAt(at) != '*':
		return nil, r.unsupported(at)
	case !ok:
		return nil, r.errorAt(at, "an alias stands for a value that contains it")
	case r.aliased > MaxAliasNodes:
		return nil, r.errorAt(at, fmt.Sprintf("aliases stand for more than %d values", MaxAliasNodes))
	case r.deepest > MaxDepth:
		return nil, r.errorAt(at, tooDeep())
	}
	t := target.node
	return &Node{doc: r.Doc, kind: t.kind, form: alias, str: t.str, entries: t.children(), at: at, span: span{at, at + 1 + len(y.Value)}}, nil
}

func (r *yamlReader) scalar(n *Node, y *yaml.Node) error {
	n.kind, n.str = String, y.Value
	if end, ok := r.asText[n.start]; ok {
		n.end, n.str = end, strings.Join(strings.Fields(r.text(n.start, end)), " ")
		return nil
	}
	switch y.ShortTag() {
	case "!!null":
		n.kind = Null
	case "!!bool":
		n.kind, n.str = Bool, fmt.Sprint(strings.EqualFold(y.Value, "true"))
	case "!!int", "!!float":
		n.kind = Number
	case "!!merge":
		return r.errorAt(n.start, "merge keys are not supported; write the keys out")
	}
	switch {
	case y.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0:
		n.end = r.quotedEnd(n.start)
	case y.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0:
		n.end = r.blockScalarEnd(n.start, y.Value)
	default:
		n.end = r.wordsEnd(n.start, y.Value)
	}
	if n.end < 0 {
		return r.unsupported(n.start)
	}
	return nil
}

func (r *yamlReader) quotedEnd(start int) int {
	mark := r.byteAt(start)
	for at := start + 1; at < r.head.end; at++ {
		switch c := r.src[at]; {
		case mark == '"' && c == '\\', mark == '\'' && c == mark && r.byteAt(at+1) == mark:
			at++
		case c == mark:
			return at + 1
		}
	}
	return -1
}

// wordsEnd finds the end of unquoted text, whose value differs from its source
// in white space alone.
func (r *yamlReader) wordsEnd(at int, value string) int {
	for _, c := range []byte(value) {
		if isBlank(c) || isBreak(c) {
			continue
		}
		for isBlank(r.byteAt(at)) || isBreak(r.byteAt(at)) {
			at++
		}
		if at >= r.head.end || r.src[at] != c {
			return -1
		}
		at++
	}
	return at
}

// blockScalarEnd takes in the blank lines that `|+` keeps.
func (r *yamlReader) blockScalarEnd(start int, value string) int {
	end := r.wordsEnd(r.lineEnd(start), value)
	if end < 0 {
		return -1
	}
	for range strings.Count(value[len(strings.TrimRight(value, " \t\n")):], "\n") - 1 {
		end = r.nextLine(end)
	}
	return r.lineEnd(min(end, r.head.end-1))
}

func (r *yamlReader) container(n *Node, y *yaml.Node, depth int) error {
	n.kind, n.form = List, block
	opener, step := byte('['), 1
	if y.Kind == yaml.MappingNode {
		n.kind, opener, step = Object, '{', 2
	}
	at := n.start
	if y.Style&yaml.FlowStyle != 0 && r.byteAt(at) == opener {
		n.form, at = inline, r.skipTrivia(at+1)
	}
	for i := 0; i < len(y.Content); i += step {
		e := entry{span: span{start: at}, keyEnd: at}
		if n.kind == Object {
			key, err := r.node(y.Content[i], at, depth+1)
			if err != nil {
				return err
			}
			if e.name, e.keyEnd = key.str, key.end; key.kind >= List {
				return r.unsupported(at)
			}
			if colon := r.skipBlanks(key.end); r.byteAt(colon) == ':' {
				e.keyEnd = colon + 1
			}
		} else if n.form == block {
			e.keyEnd++ // the dash
		}
		value, err := r.node(y.Content[i+step-1], e.keyEnd, depth+1)
		if err != nil {
			return err
		}
		value.at, e.node, e.end, n.end = e.start, value, value.end, value.end
		n.entries = append(n.entries, e)
		at = r.skipComma(e.end)
	}
	if n.form == inline {
		if n.end = at + 1; r.byteAt(at) != opener+2 {
			return r.unsupported(at)
		}
	}
	return nil
}
