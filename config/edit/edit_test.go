package edit

import (
	"errors"
	"strings"
	"testing"
)

type change func(*Doc) (*Doc, error)

func path(dots string) Key { return strings.FieldsFunc(dots, func(r rune) bool { return r == '.' }) }

func setting(object, name, json string) change {
	return func(d *Doc) (*Doc, error) { return d.Set(path(object), Field{name, Value{JSON: json}}) }
}

func deleting(object string, names ...string) change {
	return func(d *Doc) (*Doc, error) { return d.Delete(path(object), names...) }
}

func inserting(list string, index int, items ...any) change {
	values := make([]Value, len(items))
	for i, item := range items {
		values[i] = Of(item)
	}
	return func(d *Doc) (*Doc, error) { return d.Insert(path(list), index, values...) }
}

func removing(list string, indexes ...int) change {
	return func(d *Doc) (*Doc, error) { return d.Remove(path(list), indexes...) }
}

// example is an edit, and optionally the one that must give src back.
type example struct {
	name, src string
	do        change
	want      string
	undo      change
}

func checkExamples(t *testing.T, f Format, examples []example) {
	for _, c := range examples {
		t.Run(c.name, func(t *testing.T) {
			d := must(t)(c.do(mustParse(t, f, c.src)))
			wantEqual(t, string(d.Bytes()), c.want)
			if c.undo != nil {
				wantEqual(t, string(must(t)(c.undo(d)).Bytes()), c.src)
			}
		})
	}
}

const server = `{"command":"x","args":["a"],"env":{"K":"v"}}`

func TestJSONEditsFollowTheFile(t *testing.T) {
	checkExamples(t, JSON, []example{
		{"comment after the last item", "{\"l\": [\n\t1 // c\n]}", inserting("l", -1, 2), "{\"l\": [\n\t1, // c\n\t2\n]}", removing("l", 1)},
		{"trailing comma and CRLF", "{\r\n \"a\": 1,\r\n}", setting("", "l", "[1]"), "{\r\n \"a\": 1,\r\n \"l\": [\r\n  1,\r\n ],\r\n}", deleting("", "l")},
		{"minified", `{"a":1}`, setting("s", "db", server), `{"a":1,"s":{"db":` + server + `}}`, deleting("", "s")},
		{"front of a one-line list", `{"l": [ "a" ]}`, inserting("l", 0, "x", "y"), `{"l": [ "x", "y", "a" ]}`, removing("l", 0, 1)},
		{"objects in a list take a line each", "{\n\t\"l\": []\n}", inserting("l", -1, map[string]int{"a": 1}, 2), "{\n\t\"l\": [\n\t\t{\"a\": 1},\n\t\t2\n\t]\n}", setting("", "l", "[]")},
		{"list with no values", `{"a": 1}`, inserting("b.l", -1), `{"a": 1, "b": {"l": []}}`, deleting("", "b")},
		{"null parent", `{"a": null}`, setting("a", "b", "1"), `{"a": {"b": 1}}`, setting("", "a", "null")},
		{"last duplicate is edited", `{"a":1,"a":2}`, setting("", "a", "3"), `{"a":1,"a":3}`, setting("", "a", "2")},
		{"every duplicate is deleted", `{"a":1,"b":2,"a":3}`, deleting("", "a", "absent"), `{"b":2}`, nil},
		{"equal value keeps its spelling", `{"a":60.0}`, setting("", "a", "60"), `{"a":60.0}`, nil},
		{"comment outlives its item", "{\"l\": [\n  1, // c\n  2\n]}", removing("l", 0), "{\"l\": [\n  // c\n  2\n]}", nil},
		{"empty file", "", setting("", "a", "1"), "{\n  \"a\": 1\n}\n", nil},
		{"only a comment", bom + "// c", setting("", "a", "1"), bom + "// c\n{\n  \"a\": 1\n}", nil},
		{"empty root", "{}\n", setting("", "a", "1"), "{\n  \"a\": 1\n}\n", deleting("", "a")},
		{"empty root with a space", "{ }", setting("", "a", "1"), "{\n  \"a\": 1\n }", deleting("", "a")},
		{"empty root on two lines", "{\n}\n", setting("", "a", "1"), "{\n  \"a\": 1\n\n}\n", deleting("", "a")},
		{"root with only a comment", "{\n  // c\n}", setting("", "a", "1"), "{\n  \"a\": 1\n  // c\n}", deleting("", "a")},
	})
}

func TestTOMLEditsKeepTheTablesForm(t *testing.T) {
	off, on := inserting("s.db.off", -1, "t"), deleting("s.db", "off")
	long := strings.Repeat("x", lineWidth)
	checkExamples(t, TOML, []example{
		{"header before a sub-table", "[s.db]\nc = 1 # c\n\n[s.db.env]\nK = 1\n", off, "[s.db]\nc = 1 # c\noff = [\"t\"]\n\n[s.db.env]\nK = 1\n", on},
		{"dotted keys", "[s]\ndb.c=1\nz.c=1", off, "[s]\ndb.c=1\ndb.off=[\"t\"]\nz.c=1", on},
		{"inline table", "s = { db = { c = 1 } }\n", off, "s = { db = { c = 1, off = [\"t\"] } }\n", on},
		{"dotted keys in an inline table", "s = { db.c = 1, z = 2 }\n", off, "s = { db.c = 1, db.off = [\"t\"], z = 2 }\n", on},
		{"only a sub-table", "[s.db.env]\nK = 1\n\n[z]\n", off, "[s.db.env]\nK = 1\n\n[s.db]\noff = [\"t\"]\n\n[z]\n", on},
		{"empty header stays", "[s.db]\n[s.db.env]\n", off, "[s.db]\noff = [\"t\"]\n[s.db.env]\n", on},
		{"empty file", "", off, "[s.db]\noff = [\"t\"]\n", deleting("s", "db")},
		{"long list", "[s.db]\r\n", inserting("s.db.off", -1, long), "[s.db]\r\noff = [\r\n  \"" + long + "\",\r\n]\r\n", on},
		{"server beside its siblings", "[s.a]\nc = 1\n# c = 2\n\n# About z\n[[z]]\n", setting("s", "d.b", server),
			"[s.a]\nc = 1\n# c = 2\n\n[s.\"d.b\"]\ncommand = \"x\"\nargs = [\"a\"]\n\n[s.\"d.b\".env]\nK = \"v\"\n\n# About z\n[[z]]\n", deleting("s", "d.b")},
		{"server among inline tables", "[s]\na = {}\n", setting("s", "db", server), "[s]\na = {}\ndb = { command = \"x\", args = [\"a\"], env = { K = \"v\" } }\n", deleting("s", "db")},
		{"server goes with scattered sub-tables", "[s.db]\nc = 1\n\n# About z\n[z]\n\n[s.db.env]\nK = 1\n", deleting("s", "db"), "# About z\n[z]\n", nil},
		{"top-level key precedes the tables", "#:schema x\n\n[a]\n", setting("", "k", "1"), "#:schema x\nk = 1\n\n[a]\n", deleting("", "k")},
	})
}

func TestFrontMatterEditsKeepTheListsForm(t *testing.T) {
	checkExamples(t, FrontMatter, []example{
		{"comma string beside prose", head("description: Use when: x", "t: a, b # c"), inserting("t", -1, "m__*"), head("description: Use when: x", "t: a, b, m__* # c"), removing("t", 2)},
		{"emptied comma string", head("t: a"), removing("t", 0), head("t: [  ]"), inserting("t", -1, "a")},
		{"emptied block list", head("t:", "    - a", "z: 1"), removing("t", 0), head("t:", "    []", "z: 1"), inserting("t", -1, "a")},
		{"emptied list without indent", head("t:", "- a"), removing("t", 0), head("t:", " []"), inserting("t", -1, "a")},
		{"emptied flow list", head("t: [a]"), removing("t", 0), head("t: []"), inserting("t", -1, "a")},
		{"emptied padded flow list", head("t: [  a  ]"), removing("t", 0), head("t: [ ]"), nil},
		{"emptied map", head("p:", "  a: deny"), deleting("p", "a"), head("p:", "  {}"), setting("p", "a", `"deny"`)},
		{"item that a string cannot hold", head("t: a"), inserting("t", -1, "b: c, d"), head(`t: [a, "b: c, d"]`), nil},
		{"item that would break the YAML", head("t: a"), inserting("t", 0, "*"), head(`t: ["*", a]`), nil},
		{"key with no value", head("t: # c", "z: 1"), inserting("t", -1, "no"), head("t: # c", `  - "no"`, "z: 1"), setting("", "t", "null")},
		{"deny follows the catch-all", head("p:", `    "*": allow`), setting("p", "db_*", `"deny"`), head("p:", `    "*": allow`, `    "db_*": deny`), deleting("p", "db_*")},
		{"server in a list", head("a: 1"), inserting("m", -1, Value{JSON: `{"db":{"args":["a"]}}`}), head("a: 1", "m:", "  - db:", "      args:", "        - a"), deleting("", "m")},
		{"tabs", head("t:", "\t- a"), setting("p", "a", "[1]"), head("t:", "\t- a", "p:", "\ta:", "\t\t- 1"), deleting("", "p")},
		{"comment keeps the space before it", head("t: [a,b, # c", " d]"), removing("t", 1, 2), head("t: [a # c", " ]"), nil},
		{"no front matter", bom + "Body\r\n", setting("", "a", "1"), bom + "---\r\na: 1\r\n---\r\nBody\r\n", deleting("", "a")},
		{"empty front matter", "---\n---\n", setting("", "a", "1"), "---\na: 1\n\n---\n", deleting("", "a")},
	})
}

func TestSpellingTravelsFromCommandToArgsAndBack(t *testing.T) {
	for f, src := range map[Format]string{
		JSON:        `{"command": "\u0078", "args": [ ]}`,
		TOML:        "command = 'x'\nargs = [\n]\n",
		FrontMatter: head("command: 'x'", "args: [ ]"),
	} {
		d := mustParse(t, f, src)
		args := d.Get("args").Value()
		d = must(t)(d.Insert(Key{"args"}, 0, Of("--"), d.Get("command").Value()))
		d = must(t)(d.Set(nil, Field{"command", Of("gate")}))
		wantEqual(t, d.Root().Value().JSON, `{"command":"gate","args":["--","x"]}`)
		d = must(t)(d.Set(nil, Field{"command", d.Get("args").Items()[1].Value()}, Field{"args", args}))
		wantEqual(t, string(d.Bytes()), src)
	}
}

func TestSpellingThatMeansSomethingElseIsIgnored(t *testing.T) {
	d := must(t)(mustParse(t, TOML, "a = 1\n").Set(nil, Field{"a", Value{JSON: "2", Text: "2\nb = 3"}}))
	wantEqual(t, string(d.Bytes()), "a = 2\n")
}

func TestEditsThatWouldChangeMoreAreRefused(t *testing.T) {
	_, err := setting("", "a", "null")(mustParse(t, TOML, ""))
	wantEqual(t, errors.Is(err, ErrUnsafe), true)
	for _, list := range []string{"a", "b"} {
		_, err = inserting(list, -1, "y")(mustParse(t, FrontMatter, head("a: &l [x]", "b: *l")))
		wantEqual(t, errors.Is(err, ErrUnsafe), true)
	}
}

func TestWrongEditsSayWhatIsWrong(t *testing.T) {
	d := mustParse(t, JSON, "{\n\"a\": \"x\", \"l\": []}")
	for want, c := range map[string]change{
		"line 2: a is a string, where a list is needed":    inserting("a", -1, 1),
		"line 2: a is a string, where an object is needed": setting("a.b", "c", "1"),
		"l has no item 0": removing("l", 0),
		"not JSON":        inserting("l", -1, func() {}),
	} {
		if _, err := c(d); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestEditsStepOverLargeUntouchedValues(t *testing.T) {
	large := `{"x":["` + strings.Repeat("x", checkedSize) + `"]}`
	d := mustParse(t, JSON, `{"a":`+large+`,"b":`+large+`,"c":`+large+`}`)
	for _, c := range []change{inserting("b.x", 0, 1), deleting("", "a"), inserting("c.x", -1, 2), removing("b.x", 1), setting("b", "y", large)} {
		d = must(t)(c(d))
		wantEqual(t, d.checked, mustParse(t, JSON, d.Bytes()).checked)
	}
}
