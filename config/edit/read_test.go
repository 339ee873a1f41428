package edit

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"sync"
	"testing"
)

func must(t testing.TB) func(*Doc, error) *Doc {
	return func(d *Doc, err error) *Doc {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return d
	}
}

func mustParse[T string | []byte](t testing.TB, f Format, src T) *Doc {
	t.Helper()
	return must(t)(Parse(f, []byte(src)))
}

func wantEqual(t *testing.T, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %#v\nwant %#v", got, want)
	}
}

func head(lines ...string) string { return "---\n" + strings.Join(lines, "\n") + "\n---\nBody\n" }

func TestFilesAsPeopleSaveThemMeanTheSame(t *testing.T) {
	const want = `{"servers":{"db":{"command":"é//x","timeout":60}}}`
	for f, sources := range map[Format][]string{
		JSON: {
			"// top\n{\"servers\":\t{\"db\": {\"command\": \"\\u00e9//x\", \"timeout\": 60.0,},}, /* old */}",
			`{"servers":{"db":1,"db":{"command":"é\/\/x","timeout":6e1}}}`,
		},
		TOML: {
			"[servers.db]\ncommand = 'é//x'\ntimeout = 0x3c\n# [servers.old]\n",
			"[ servers . \"db\" ]\n\tcommand = \"\"\"\né//x\"\"\"\ntimeout = 6_0",
			"servers.db.command = 'é//x'\nservers.db.timeout = 60.0\n",
			"[servers]\ndb = { command = 'é//x', timeout = +60 }\n",
		},
		FrontMatter: {
			head("servers:", "  db:", "    command: é//x # c", "    timeout: 60"),
			head("servers:", "\tdb:", "\t\tcommand:\té//x", "\t\ttimeout: 60"),
			head("# c", `"servers": {db: {command: 'é//x',`, "  timeout: 60.0}}"),
		},
	} {
		for _, src := range sources {
			for _, saved := range []string{src, bom + src, strings.ReplaceAll(src, "\n", "\r\n")} {
				wantEqual(t, mustParse(t, f, saved).Root().Value().JSON, want)
			}
		}
	}
}

func TestFilesWithoutContentAreEmptyObjects(t *testing.T) {
	for f, sources := range map[Format][]string{
		JSON:        {"", bom, " \n", "// c", "/* c */\n"},
		TOML:        {"", bom, "# c\n"},
		FrontMatter: {"", "# Title\n---\na: 1\n---\n", "---\n---\n", "---\n# c\n---"},
	} {
		for _, src := range sources {
			wantEqual(t, mustParse(t, f, src).Root().Value().JSON, "{}")
		}
	}
}

func aliasBomb() string {
	lines := []string{"a0: &a0 [x, x]"}
	for i := range 40 {
		lines = append(lines, fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]", i+1, i))
	}
	return head(lines...)
}

func TestErrorsNameLineAndCauseButNoText(t *testing.T) {
	deep := strings.Repeat("[", MaxDepth+1) + strings.Repeat("]", MaxDepth+1)
	for _, c := range []struct {
		format Format
		src    string
		line   int
		cause  string
	}{
		{JSON, "{\n\"a\": \"SECRET\"\n\"b\": 1}", 3, "comma"},
		{JSON, "{\n\"a\": [\"SECRET\",\n", 2, "ends in the middle"},
		{JSON, "{\n\"a\": SECRET}", 2, "double quotes"},
		{JSON, `{"a": "C:\SECRET"}`, 1, "backslash twice"},
		{JSON, "{}\n/* SECRET", 2, "never closed"},
		{JSON, "{}\n{}", 2, "more text"},
		{JSON, "[,]", 1, "value is expected"},
		{JSON, deep, 1, "nest"},
		{JSON, "\xff\xfe{\x00}\x00", 1, "UTF-16"},
		{TOML, "a\x00=\x001\x00", 1, "UTF-16"},
		{TOML, bom + "a = 1\nb = SECRET\n", 2, "unexpected character at start of value"},
		{TOML, "a = 1\nb = [\n", 2, ""},
		{TOML, "SECRET = 1\n'SECRET' = 2\n", 2, "already defined"},
		{TOML, "[a]\n[b]\n[a]\n", 3, "already defined"},
		{TOML, "a = {}\n[a.b]\n", 2, "already defined"},
		{TOML, "a.b = 1\n[a]\n", 2, "already defined"},
		{TOML, "a = " + deep, 1, "nest"},
		{TOML, "[" + strings.Repeat("a.", MaxDepth) + "a]", 1, "nest"},
		{FrontMatter, "---\na: SECRET\n", 1, "no closing"},
		{FrontMatter, head("a: 1", "tools: [SECRET, b"), 3, "not valid YAML"},
		{FrontMatter, head("a: 1", "tools: [SECRET, *]"), 3, "not valid YAML"},
		{FrontMatter, head("a:", "\t- SECRET", "  - b"), 3, "not valid YAML"},
		{FrontMatter, head("a:", "  - *SECRET"), 2, "anchor"},
		{FrontMatter, head("a: 1\rb: 2"), 2, "carriage return"},
		{FrontMatter, head("SECRET"), 2, "key: value"},
		{FrontMatter, head("a: &a [*a]"), 2, "contains it"},
		{FrontMatter, head("a: &a {b: 1}", "<<: *a"), 3, "merge keys"},
		{FrontMatter, aliasBomb(), 16, "aliases"},
		{FrontMatter, head("a: " + deep), 2, "nest"},
		{FrontMatter, head("a: " + strings.Repeat("x", MaxFrontMatterBytes)), 1, "larger than"},
	} {
		_, err := Parse(c.format, []byte(c.src))
		bad, ok := errors.AsType[*SyntaxError](err)
		if !ok || bad.Line != c.line || !strings.Contains(bad.Cause, c.cause) || strings.Contains(bad.Cause, "SECRET") {
			t.Errorf("%.60q: got %v, want line %d and %q", c.src, err, c.line, c.cause)
		}
	}
}

func TestQuirksGiveTheFirstLines(t *testing.T) {
	filler := `"` + strings.Repeat("x", checkedSize) + `"`
	d := mustParse(t, JSON, bom+"{\n\"a\": ["+filler+", // c\n1,\n], /* d */ \"b\": [1,]}")
	want := Quirks{BOM: true, CommentLine: 2, TrailingCommaLine: 3}
	wantEqual(t, d.Quirks(), want)
	wantEqual(t, must(t)(d.Insert(Key{"b"}, -1, Of(2))).Quirks(), want)
	wantEqual(t, mustParse(t, JSON, `{"a": "// ,}"}`).Quirks(), Quirks{})
}

func TestDuplicateKeepsFirstPlaceAndLastValue(t *testing.T) {
	for _, more := range []string{"", strings.Repeat(`"z":0,`, smallObject)} {
		root := mustParse(t, JSON, `{"db":1,"DB":2,`+more+`"db":3}`).Root()
		wantEqual(t, root.Members()[0], Member{"db", root.Get("db")})
		wantEqual(t, root.Get("db").Float(), 3.0)
		wantEqual(t, root.Get("DB").Str(), "2")
		wantEqual(t, root.Duplicates()[0], "db")
	}
}

func TestNilNodeReadsAsMissing(t *testing.T) {
	n := mustParse(t, JSON, `{"a":1}`).Get("a", "b", "c")
	got := []any{n.Kind(), n.Exists(), n.Get("x"), n.Members(), n.Duplicates(), n.Items(), n.Str(), n.Strings(),
		n.StringMap(), n.IsTrue(), n.IsFalse(), n.Float(), n.Line(), n.Value(), n.Decode(new(int))}
	for i, v := range got {
		if v != nil && !reflect.ValueOf(v).IsZero() {
			t.Errorf("result %d is %#v", i, v)
		}
	}
}

func TestLineIsThatOfTheKey(t *testing.T) {
	wantEqual(t, mustParse(t, JSON, "{"+strings.Repeat("\n", 3*lineBlock)+"\"a\":\n1}").Get("a").Line(), 3*lineBlock+1)
	wantEqual(t, mustParse(t, TOML, "[a.b]\n\n[a]\nl = [\n1]").Get("a", "l").Items()[0].Line(), 5)
	wantEqual(t, mustParse(t, FrontMatter, head("é: 1", "tools:", "  - a")).Get("tools").Line(), 3)
}

func TestFrontMatterListsReadInEveryForm(t *testing.T) {
	for _, form := range []string{" Read, Bash(a, b)", ` "Read,Bash(a, b),"`, " [Read, 'Bash(a, b)']", "\n- Read\n- Bash(a, b)", " >\n  Read,\n  Bash(a, b)", " *t"} {
		d := mustParse(t, FrontMatter, head("t: &t [Read, 'Bash(a, b)']", "tools:"+form))
		wantEqual(t, d.Get("tools").Strings(), []string{"Read", "Bash(a, b)"})
	}
}

func TestProseThatIsNotYAMLReadsAsText(t *testing.T) {
	for _, prose := range []string{"Use when: tests fail", "[beta] é", `"Quoted" and more`, "*", "`x` runs", "Examples: <a>\n  user: \"b\""} {
		d := mustParse(t, FrontMatter, head("description: "+prose, "tools: [a,", "  b]"))
		wantEqual(t, d.Get("description").Str(), strings.ReplaceAll(prose, "\n ", ""))
		wantEqual(t, d.Get("tools").Strings(), []string{"a", "b"})
	}
}

func TestOfAndValueAgree(t *testing.T) {
	type server struct {
		Command string  `json:"command"`
		Timeout float64 `json:"timeout"`
	}
	want := server{"a && <b>\u2028\x7f", 60}
	n := mustParse(t, TOML, `command = "a && <b>\u2028\u007F"`+"\ntimeout = 60.0").Root()
	wantEqual(t, n.Value().JSON, Of(want).JSON)
	wantEqual(t, Of("a && b").JSON, `"a && b"`)
	var got server
	wantEqual(t, n.Decode(&got), nil)
	wantEqual(t, got, want)
}

func TestDocIsSafeForConcurrentUse(t *testing.T) {
	d := mustParse(t, JSON, `{"a":{`+strings.Repeat(`"z":0,`, lineBlock)+`"l":[1]}}`)
	var wg sync.WaitGroup
	for range 4 {
		wg.Go(func() {
			next, err := d.Insert(Key{"a", "l"}, -1, Of(d.Get("a", "l").Line()))
			wantEqual(t, err, nil)
			wantEqual(t, next.Get("a", "l").Value().JSON, "[1,1]")
		})
	}
	wg.Wait()
}

func TestKeysAndFormats(t *testing.T) {
	wantEqual(t, Key{"projects"}.Child("/a.b", "x").String(), `projects."/a.b".x`)
	wantEqual(t, []Format{FormatOf("a.toml"), FormatOf("a.agent.MD"), FormatOf("a.jsonc")}, []Format{TOML, FrontMatter, JSON})
}
