package budget

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"mcptrim/mcpprobe"
)

func parsed(t rapid.TB, source string) *File {
	t.Helper()
	f, err := Parse([]byte(source))
	if err != nil {
		t.Fatal(err)
	}
	return f
}

// listing has tools a, b, c... of the given sizes.
func listing(s Server, sizes ...int) Listing {
	catalog := &mcpprobe.Catalog{}
	for i, size := range sizes {
		catalog.Tools = append(catalog.Tools, mcpprobe.Tool{Name: string(rune('a' + i)), Definition: make([]byte, size)})
	}
	return Listing{Server: s, Catalog: catalog}
}

func TestALimitHoldsToTheByte(t *testing.T) {
	f := parsed(t, `{"totalBytes": 100, "perToolBytes": 30, "oversized": {"a": 50}}`)
	for want, sizes := range map[string][]int{
		"[]": {50, 30, 20},
		"[{ a 51 bytes, 1 over its oversized entry (50)}]": {51},
		"[{ b 31 bytes, 1 over perToolBytes (30)}]":        {50, 31},
		"[{  101 bytes, 1 over totalBytes (100)}]":         {50, 30, 21},
		"[{  0 tools listed, but at least 1 expected}]":    {},
	} {
		if r := f.Check([]Listing{listing(Server{}, sizes...)}); fmt.Sprint(r.Problems) != want || r.OK != (want == "[]") {
			t.Errorf("got %v, want %s", r.Problems, want)
		}
	}
}

func TestTightenChangesOnlyTheFigures(t *testing.T) {
	const form = "\ufeff{\r\n\t// ours\r\n\t\"perToolBytes\": 30,\r\n\t\"oversized\": {%s, \"c\": 40}\r\n}"
	f := parsed(t, fmt.Sprintf(form, `"a": 50, "b": 50, "gone": 50`))
	got, err := f.Tighten(f.Check([]Listing{listing(Server{}, 45, 30, 41)}))
	if err != nil || string(got) != fmt.Sprintf(form, `"a": 45`) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestAPartialAnswerLowersNothing(t *testing.T) {
	f := parsed(t, `{"oversized": {"a": 50}, "servers": {"x": {"command": "x", "minTools": 2, "oversized": {"b": 50}}, "y": {"command": "y"}}}`)
	for _, listings := range [][]Listing{
		{listing(f.Servers[0], 10), listing(f.Servers[1], 10)},
		{{Server: f.Servers[0], Err: errors.New("gone")}, listing(f.Servers[1], 10)},
	} {
		if r := f.Check(listings); r.OK || len(r.Shrunk) > 0 {
			t.Errorf("got %+v", r)
		}
	}
	if r := f.Check([]Listing{listing(Server{}, 10)}); len(r.Shrunk) > 0 {
		t.Errorf("another server lowered %v", r.Shrunk)
	}
}

func TestTightenNeverRaisesALimitNorChangesTheOutcome(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n := func() int { return rapid.IntRange(1, 9).Draw(t, "n") }
		f := parsed(t, fmt.Sprintf(`{"perToolBytes":%d,"oversized":{"a":%d,"b":%d},"servers":{"x":{"command":"x","perToolBytes":%d,"oversized":{"a":%d}},"y":{"command":"y"}}}`,
			n(), n(), n(), n(), n()))
		x, y := []int{n(), n()}, []int{n(), n()}
		check := func(f *File) *Report {
			return f.Check([]Listing{listing(f.Servers[0], x...), listing(f.Servers[1], y...)})
		}
		before := check(f)
		source, err := f.Tighten(before)
		if err != nil {
			t.Fatal(err)
		}
		for i, tool := range check(parsed(t, string(source))).Tools {
			if was := before.Tools[i]; tool.Limit > was.Limit || (tool.Bytes > tool.Limit) != (was.Bytes > was.Limit) {
				t.Fatalf("%+v became %+v in %s", was, tool, source)
			}
		}
	})
}

func TestAFileThatCouldMisleadIsRefused(t *testing.T) {
	for source, want := range map[string]string{
		"{\n\"totalbytes\": 1}":                                   `line 2: unknown key "totalbytes"`,
		`{"totalBytes": "100"}`:                                   "whole number",
		`{"totalBytes": 0}`:                                       "whole number",
		`{"totalBytes": 1, "totalBytes": 2}`:                      "twice",
		`{"oversized": ["a"]}`:                                    "must be an object",
		`{"servers": {"x": {"command": ["node"]}}}`:               "needs a program",
		`{"servers": {"x": {"command": "x", "env": {"A": "b"}}}}`: "env must be a list",
		`{"servers": {"x": {"command": "x", "env": ["HOME"]}}}`:   "throwaway home",
	} {
		if _, err := Parse([]byte(source)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", source, err)
		}
	}
}
