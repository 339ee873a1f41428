package edit

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/tidwall/jsonc"
	"go.yaml.in/yaml/v3"
	"pgregory.net/rapid"
)

var frontMatter = regexp.MustCompile(`(?s)^---[ \t\r]*\n(|.*?\n)---[ \t\r]*(\n|$)`)

// oracle decodes a document with a library, and none of this package's code.
func oracle(f Format, src []byte) (map[string]any, error) {
	src = bytes.TrimPrefix(src, []byte(bom))
	var tree map[string]any
	var err error
	switch f {
	case JSON:
		if strict := bytes.TrimSpace(jsonc.ToJSON(src)); len(strict) > 0 {
			err = json.Unmarshal(strict, &tree)
		}
	case TOML:
		err = toml.Unmarshal(src, &tree)
	default:
		if m := frontMatter.FindSubmatch(src); m != nil {
			err = yaml.Unmarshal(m[1], &tree)
		}
	}
	if err != nil || tree == nil {
		return map[string]any{}, err
	}
	raw, err := json.Marshal(tree)
	if err != nil {
		return nil, err
	}
	tree = nil
	return tree, json.Unmarshal(raw, &tree)
}

// trial edits one document at random and checks each step against the oracle.
type trial struct {
	rapid.TB
	chooser
	*Doc
	original *Doc
	// wild marks a document from the fuzzer, for which an edit may be refused.
	wild  bool
	names int
}

// anyText returns a text that the document does not hold yet.
func (t *trial) anyText() string {
	t.names++
	for bytes.Contains(t.original.src, fmt.Append(nil, t.names)) {
		t.names++
	}
	return fmt.Sprint(pick(t.chooser, "mcp__s__t", "*", "a: b #c", `"q'\`, "line\nbreak", "a.b, c", "é\u2028", "- [", "1"), t.names)
}

func (t *trial) anyValue() any {
	switch t.chooser(7) {
	case 0:
		return []any{t.anyText(), strings.Repeat("long", t.chooser(2)*30)}
	case 1:
		return map[string]any{"args": []any{}, "env": map[string]any{t.anyText(): "v"}, "on": true}
	case 2:
		return pick[any](t.chooser, 1.5, false, "true", "", map[string]any{}, []any{map[string]any{"serverName": "x"}})
	}
	return t.anyText()
}

// keys lists the keys of the values that pass a test.
func keys(n *Node, key Key, match func(*Node) bool) (found []Key) {
	if match(n) {
		found = append(found, key)
	}
	for _, m := range n.Members() {
		found = append(found, keys(m.Node, key.Child(m.Name), match)...)
	}
	return found
}

func (t *trial) anyKey(d *Doc, match func(*Node) bool) (Key, bool) {
	found := keys(d.root, nil, match)
	if len(found) == 0 {
		return nil, false
	}
	return pick(t.chooser, found...), true
}

func isFilled(n *Node) bool { return len(n.children()) > 0 }

// step accepts an edit if the oracle reads it as the old document with the
// value at key replaced.
func (t *trial) step(next *Doc, err error, key Key, value any) {
	t.Helper()
	if t.wild && errors.Is(err, ErrUnsafe) {
		t.Skip(err, string(t.src))
	}
	if err != nil {
		t.Fatalf("%s: %v\n%s\n%[3]q", key, err, t.src)
	}
	want, _ := oracle(t.format, t.src)
	got, err := oracle(t.format, next.src)
	if err != nil {
		t.Fatalf("%s: %v\n%q\n%q", key, err, t.src, next.src)
	}
	changeAt(want, key, value)
	if !reflect.DeepEqual(pruned(t.format, want), pruned(t.format, got)) {
		t.Fatalf("%s: want %v\ngot %v\n%q\n%q", key, want, got, t.src, next.src)
	}
	t.Doc = next
}

func changeAt(tree map[string]any, key Key, value any) {
	for _, name := range key[:len(key)-1] {
		if tree[name] == nil {
			tree[name] = map[string]any{}
		}
		tree = tree[name].(map[string]any)
	}
	name := key[len(key)-1]
	if tree[name] = value; value == (deleted{}) {
		delete(tree, name)
	}
}

type deleted struct{}

// pruned drops empty tables from TOML, where some forms cannot be empty.
func pruned(f Format, tree map[string]any) map[string]any {
	for name, value := range tree {
		if table, ok := value.(map[string]any); ok && f == TOML && len(pruned(f, table)) == 0 {
			delete(tree, name)
		}
	}
	return tree
}

func (t *trial) set(key Key, index int, value Value) {
	t.Helper()
	last := len(key) - 1
	next, err := t.SetAt(key[:last], index, Field{key[last], value})
	t.step(next, err, key, decoded(value))
}

func (t *trial) delete(key Key) {
	t.Helper()
	last := len(key) - 1
	next, err := t.Delete(key[:last], key[last])
	t.step(next, err, key, deleted{})
}

func decoded(v Value) (value any) {
	_ = json.Unmarshal([]byte(v.JSON), &value)
	return value
}

// listStep is step for a list, which in front matter may be a string.
func (t *trial) listStep(next *Doc, err error, key Key, change func([]any) []any) {
	t.Helper()
	items := func(d *Doc) []any {
		all := []any{}
		for _, item := range d.Get(key...).Items() {
			all = append(all, decoded(item.Value()))
		}
		return all
	}
	want := change(items(t.Doc))
	if err == nil && !reflect.DeepEqual(want, items(next)) {
		t.Fatalf("%s: want %v\n%q\n%q", key, want, t.src, next.src)
	}
	t.step(next, err, key, decoded(next.Get(key...).Value()))
}

func (t *trial) insert(key Key, index int, value Value) {
	t.Helper()
	next, err := t.Insert(key, index, value)
	t.listStep(next, err, key, func(old []any) []any { return slices.Insert(old, index, decoded(value)) })
}

func (t *trial) remove(key Key, indexes ...int) {
	t.Helper()
	next, err := t.Remove(key, indexes...)
	t.listStep(next, err, key, func(old []any) []any {
		for _, i := range slices.Backward(indexes) {
			old = slices.Delete(old, i, i+1)
		}
		return old
	})
}

func (t *trial) wantOriginal(edited []byte) {
	t.Helper()
	if !bytes.Equal(t.src, t.original.src) {
		t.Fatalf("not restored\nwant %q\ngot  %q\nvia  %q", t.original.src, t.src, edited)
	}
}
