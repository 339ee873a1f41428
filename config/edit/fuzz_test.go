package edit

import (
	"encoding/json"
	"errors"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// checkAnyBytes holds Parse and the edits to their promises on arbitrary input.
func checkAnyBytes(t rapid.TB, format Format, src []byte, c chooser) {
	d, err := Parse(format, src)
	if err != nil {
		bad, ok := errors.AsType[*SyntaxError](err)
		if !ok || bad.Line < 1 {
			t.Fatalf("error without a line: %v", err)
		}
		_, refused := oracle(format, src)
		if bad.Cause != tooDeep() && (format == JSON && json.Valid(src) || format == TOML && refused == nil) {
			t.Fatalf("a valid file is refused: %v\n%q", err, src)
		}
		return
	}
	if d.comment > 0 && strings.Count(string(src), "\r") > strings.Count(string(src), "\r\n") {
		return // the oracle lets a comment run on past a lone carriage return
	}
	// Dates, huge numbers and loose YAML read differently in the libraries.
	got := decoded(d.root.Value())
	if want, err := oracle(format, src); err != nil || !reflect.DeepEqual(got, any(want)) {
		if format == JSON && err == nil && d.root.kind == Object && d.Quirks() == (Quirks{}) {
			t.Fatalf("want %v, got %v", want, got)
		}
		return
	}
	pick(c, additionsComeOutInAnyOrder, removalsKeepComments, oldValuesComeBack)(&trial{TB: t, chooser: c, Doc: d, original: d, wild: true})
}

// damaged puts pieces of syntax into a document and cuts pieces out of it.
func damaged(c chooser, src []byte) []byte {
	pieces := strings.Split("\n|\r| |\t|,|:|: |- |#|//|/*|*/|[|]|{|}|\"|'|\\|=|.|k1|&a |*a|!!str |? |>|---\n|\n  |\u2028|", "|")
	for range 1 + c(3) {
		at := c(len(src) + 1)
		src = slices.Replace(src, at, min(at+pick(c, 0, 0, 1, 4), len(src)), []byte(pick(c, pieces...))...)
	}
	return src
}

func fuzzFormat(f *testing.F, format Format) {
	for seed := range uint64(40) {
		f.Add([]byte(generate(rand.New(rand.NewPCG(seed, 0)).IntN, format, seed%3 == 0)), seed)
	}
	f.Fuzz(func(t *testing.T, src []byte, seed uint64) {
		// Few changes at the level of bytes leave a file that parses, so half the
		// runs make theirs at the level of syntax.
		c := rand.New(rand.NewPCG(seed, 0)).IntN
		if seed%2 == 1 {
			src = damaged(c, slices.Clone(src))
		}
		checkAnyBytes(t, format, src, c)
	})
}

func FuzzJSON(f *testing.F)        { fuzzFormat(f, JSON) }
func FuzzTOML(f *testing.F)        { fuzzFormat(f, TOML) }
func FuzzFrontMatter(f *testing.F) { fuzzFormat(f, FrontMatter) }
