package edit

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"
	"github.com/tidwall/jsonc"
	"go.yaml.in/yaml/v3"
	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	// Defaults only: the command line is parsed after this.
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "200", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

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

func (t *trial) anyText() string {
	t.names++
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
		t.Skip("refused")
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

func isSubsequence(short, long []byte) bool {
	for _, c := range long {
		if len(short) > 0 && short[0] == c {
			short = short[1:]
		}
	}
	return len(short) == 0
}

// addOne adds to a container that the original has filled, and returns the
// step that takes the addition out again.
func (t *trial) addOne(key Key) func() {
	n := t.Get(key...)
	index := t.chooser(len(n.children()) + 1)
	if n.kind == Object {
		key = key.Child(t.anyText())
		made := key.Child([]string{"made", "too"}[:t.chooser(3)]...)
		t.set(made, pick(t.chooser, -1, -1, index), Of(t.anyValue()))
		return func() {
			for ; len(made) >= len(key); made = made[:len(made)-1] {
				t.delete(made)
			}
		}
	}
	value := Of(t.anyText())
	if n.kind == String {
		value = Of(fmt.Sprint("mcp__s__", t.names))
	} else if n.form == tables || t.chooser(4) == 0 {
		value = Of(map[string]string{"serverName": t.anyText()})
	}
	t.insert(key, index, value)
	if t.Get(key...).kind != n.kind {
		t.Skip("a string that cannot hold the item became a list")
	}
	return func() {
		t.remove(key, slices.IndexFunc(t.Get(key...).Items(), func(n *Node) bool { return n.Value().JSON == value.JSON }))
	}
}

func additionsComeOutInAnyOrder(t *trial) {
	var undo []func()
	var edited []byte
	key, ok := t.anyKey(t.original, isFilled)
	for adds := 1 + t.chooser(5); ok && (adds > 0 || len(undo) > 0); {
		if adds > 0 && (len(undo) == 0 || t.chooser(4) > 0) {
			if t.chooser(2) == 0 {
				key, _ = t.anyKey(t.original, isFilled)
			}
			undo = append(undo, t.addOne(key))
			adds, edited = adds-1, t.src
		} else {
			i := t.chooser(len(undo))
			undo[i]()
			undo = slices.Delete(undo, i, i+1)
		}
		if !isSubsequence(t.original.src, t.src) {
			t.Fatalf("original bytes changed\n%q\n%q", t.original.src, t.src)
		}
	}
	t.wantOriginal(edited)
}

var generatedComment = regexp.MustCompile(`note-k\d+;`)

func removalsKeepComments(t *trial) {
	key, ok := t.anyKey(t.Doc, isFilled)
	if !ok {
		return
	}
	n, before := t.Get(key...), t.Doc
	var indexes []int
	var inside []byte
	for i, e := range n.children() {
		if t.chooser(2) == 0 {
			continue
		}
		indexes = append(indexes, i)
		inside = append(inside, before.src[e.start:e.end]...)
		for _, s := range slices.Concat(before.statements, n.allPairs()) {
			if within(e)(s) {
				inside = append(inside, before.src[s.start:s.end]...)
			}
		}
		if n.kind == Object {
			t.delete(key.Child(e.name))
		}
	}
	if n.kind != Object && (n.form != tables || len(indexes) < len(n.entries)) {
		t.remove(key, indexes...)
	}
	for _, comment := range generatedComment.FindAll(before.src, -1) {
		if !t.wild && !bytes.Contains(t.src, comment) && !bytes.Contains(inside, comment) {
			t.Fatalf("lost %s\n%q\n%q", comment, before.src, t.src)
		}
	}
	if n.kind == Object && len(indexes) > 0 {
		var names []string
		for _, i := range indexes {
			names = append(names, n.entries[i].name)
		}
		// One call for all the names must mean the same as one call for each.
		next, err := before.Delete(key, names...)
		t.step(next, err, key.Child(names[0]), deleted{})
	}
}

func (n *Node) allPairs() []entry {
	if n == nil {
		return nil
	}
	return slices.Concat(n.pairs, n.parent.allPairs())
}

func oldValuesComeBack(t *trial) {
	key, ok := t.anyKey(t.Doc, func(n *Node) bool { return n != t.root })
	if !ok {
		return
	}
	old := t.Get(key...)
	t.set(key, -1, Of(t.anyValue()))
	edited := t.src
	inPlace := t.format == JSON || old.form == inline && !t.wild && (t.format == TOML || t.Get(key...).form == inline)
	t.set(key, -1, old.Value())
	if inPlace {
		t.wantOriginal(edited)
	}
}

func removedEntriesGoBack(t *trial) {
	key, ok := t.anyKey(t.Doc, isFilled)
	if !ok {
		return
	}
	n := t.Get(key...)
	index := t.chooser(len(n.entries))
	e := n.entries[index]
	if n.kind == Object {
		t.delete(key.Child(e.name))
	} else {
		t.remove(key, index)
	}
	edited := t.src
	if len(t.root.children()) == 0 || !t.Get(key...).Exists() || !bytes.ContainsRune(edited, '\n') && bytes.ContainsRune(t.original.src, '\r') {
		t.Skip("nothing is left to show the style or the place")
	}
	if n.kind == Object {
		t.set(key.Child(e.name), index, e.node.Value())
	} else {
		t.insert(key, index, e.node.Value())
	}
	t.wantOriginal(edited)
}

func readsAsTheLibraryDoes(t *trial) {
	want, err := oracle(t.format, t.src)
	if got := decoded(t.root.Value()); err != nil || !reflect.DeepEqual(got, any(want)) {
		t.Fatalf("want %v (%v)\ngot %v\n%q", want, err, got, t.src)
	}
}

func checkProperty(t *testing.T, regular bool, property func(*trial)) {
	for name, f := range map[string]Format{"JSON": JSON, "TOML": TOML, "FrontMatter": FrontMatter} {
		t.Run(name, rapid.MakeCheck(func(t *rapid.T) {
			c := func(n int) int { return rapid.IntRange(0, n-1).Draw(t, "") }
			src := generate(c, f, regular || c(4) == 0)
			d, err := Parse(f, []byte(src))
			if err != nil {
				t.Fatalf("%v\n%q", err, src)
			}
			property(&trial{TB: t, chooser: c, Doc: d, original: d})
		}))
	}
}

func TestDocumentsReadAsTheLibraryReadsThem(t *testing.T) {
	checkProperty(t, false, readsAsTheLibraryDoes)
}

func TestAdditionsComeOutInAnyOrder(t *testing.T) {
	checkProperty(t, false, additionsComeOutInAnyOrder)
}

func TestRemovalsKeepCommentsAndNeighbours(t *testing.T) {
	checkProperty(t, false, removalsKeepComments)
}

func TestOldValuesComeBackAsSpelled(t *testing.T) { checkProperty(t, false, oldValuesComeBack) }

func TestRemovedEntriesGoBackInRegularFiles(t *testing.T) {
	checkProperty(t, true, removedEntriesGoBack)
}

func fuzzFormat(f *testing.F, format Format) {
	for seed := range uint64(30) {
		f.Add([]byte(generate(rand.New(rand.NewPCG(seed, 0)).IntN, format, seed%3 == 0)), seed)
	}
	f.Fuzz(func(t *testing.T, src []byte, seed uint64) {
		d, err := Parse(format, src)
		if err != nil {
			if bad, ok := errors.AsType[*SyntaxError](err); !ok || bad.Line < 1 {
				t.Fatalf("error without a line: %v", err)
			}
			if format == JSON && json.Valid(src) && !strings.Contains(err.Error(), tooDeep()) {
				t.Fatalf("valid JSON is refused: %v", err)
			}
			return
		}
		// Dates, huge numbers and loose YAML read differently in the libraries.
		got := decoded(d.root.Value())
		if want, err := oracle(format, src); err != nil || !reflect.DeepEqual(got, any(want)) {
			if format == JSON && err == nil && d.root.kind == Object && d.Quirks() == (Quirks{}) {
				t.Fatalf("want %v, got %v", want, got)
			}
			return
		}
		for _, property := range []func(*trial){additionsComeOutInAnyOrder, removalsKeepComments, oldValuesComeBack} {
			property(&trial{TB: t, chooser: rand.New(rand.NewPCG(seed, 0)).IntN, Doc: d, original: d, wild: true})
		}
	})
}

func FuzzJSON(f *testing.F)        { fuzzFormat(f, JSON) }
func FuzzTOML(f *testing.F)        { fuzzFormat(f, TOML) }
func FuzzFrontMatter(f *testing.F) { fuzzFormat(f, FrontMatter) }
