package edit

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"reflect"
	"regexp"
	"slices"
	"testing"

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
