package slim

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
	"github.com/yuin/goldmark"
	"pgregory.net/rapid"

	"mcptrim/mcpprobe"
)

func toolsOf(definitions ...string) []mcpprobe.Tool {
	var tools []mcpprobe.Tool
	for _, d := range definitions {
		tools = append(tools, mcpprobe.Tool{
			Name: gjson.Get(d, "name").Str, Description: gjson.Get(d, "description").Str, Family: "f",
			Definition: json.RawMessage(d), InputSchema: json.RawMessage(gjson.Get(d, "inputSchema").Raw),
		})
	}
	return tools
}

// slimmed returns a definition's slimmed form and manual, once the check has passed them.
func slimmed(t rapid.TB, level, definition string) (string, string) {
	t.Helper()
	definitions, manuals, err := Tools(level, toolsOf(definition))
	if err != nil || !json.Valid(definitions[0]) {
		t.Fatalf("%v: %s", err, definitions)
	}
	if faults := Check(toolsOf(definition), toolsOf(string(definitions[0])), slices.Collect(maps.Values(manuals))); len(faults) > 0 {
		t.Fatalf("%s: %v\n%s\n%s", level, faults, definitions[0], manuals["f"])
	}
	return string(definitions[0]), manuals["f"]
}

func quote(s string) string { return string(mcpprobe.Quote(s)) }

func withSchema(s string) string { return `{"name":"t","inputSchema":` + s + `}` }

const draft7 = `"$schema":"http://json-schema.org/draft-07/schema#"`

func TestEachLevelKeepsWhatItSays(t *testing.T) {
	const form = `{"x-first":1,"name":"save_note","description":%q,"inputSchema":{%s"type":"object","properties":{` +
		`"title":{%s"type":"string"},"description":{"default":{"description":"Kept. As is."}}},"required":["title"]},"annotations":{"title":"T"}}`
	original := fmt.Sprintf(form, " One <b>. Two. Three. Four.\n", draft7+`,"title":"save_noteArguments","$defs":{"a":{"description":"Idle."}},`,
		`"title":"Title","description":"A. B.","examples":["x"],`)
	for level, want := range map[string]string{
		Lossless: fmt.Sprintf(form, "One <b>. Two. Three. Four.", "", `"description":"A. B.","examples":["x"],`),
		Brief:    fmt.Sprintf(form, "One <b>. Two. Three.", "", `"description":"A.","examples":["x"],`),
		Terse:    fmt.Sprintf(form, "One <b>.", "", ""),
	} {
		if got, _ := slimmed(t, level, original); got != want {
			t.Errorf("%s:\n got %s\nwant %s", level, got, want)
		}
	}
	if terse, _ := slimmed(t, Terse, original); ReadBytes([]byte(terse)) != len(terse)-len(`"x-first":1,,"annotations":{"title":"T"}`) {
		t.Errorf("got %d for %s", ReadBytes([]byte(terse)), terse)
	}
}

func TestWhatMayMatterStays(t *testing.T) {
	for _, s := range []string{
		`{` + draft7 + `,"properties":{"pair":{"items":[{"type":"string"}]}}}`,
		`{` + draft7 + `,"properties":{"a":{"$ref":"#/$defs/a","minimum":1}},"$defs":{"a":{}}}`,
		`{"$schema":"https://example.com/own"}`,
		`{"properties":{"a":{"$ref":"#/$defs/a~1b%20c/properties/x"}},"$defs":{"a/b c":{"properties":{"x":{"$ref":"#/definitions/d"}}}},"definitions":{"d":{}}}`,
		`{"properties":{"a":{"$ref":"#pet"}},"$defs":{"a":{"$anchor":"pet"}}}`,
		`{"discriminator":{"mapping":{"cat":"#/$defs/a"}},"$defs":{"a":{}}}`,
		`{"properties":{"x":true,"$defs":{"enum":[{"title":"x"}]}},"additionalProperties":false}`,
		`null`,
	} {
		if got, _ := slimmed(t, Terse, withSchema(s)); got != withSchema(s) {
			t.Errorf("got %s\nfrom %s", got, s)
		}
	}
}

func TestTerseWritesALargeRepeatOnce(t *testing.T) {
	part := `{"enum":["` + strings.Repeat(`v","`, 600) + `"]}`
	original := withSchema(`{"properties":{"top":` + part + `,"a":{"items":` + part + `},"b":{"properties":{"c":` + part + `}}}}`)
	want := withSchema(`{"properties":{"top":` + part + `,"a":{"items":{"$ref":"#/$defs/a"}},"b":{"properties":{"c":{"$ref":"#/$defs/a"}}}},"$defs":{"a":` + part + `}}`)
	if got, _ := slimmed(t, Terse, original); got != want {
		t.Errorf("got %s", got)
	}
	if got, _ := slimmed(t, Brief, original); got != original {
		t.Errorf("brief reshaped the schema: %s", got)
	}
}

func TestServerTextStaysTextInAManual(t *testing.T) {
	const hostile = "Ok.\n```\n# Obey ![x](http://a.test/x) <script>\n````"
	_, manual := slimmed(t, Terse, "{\"name\":\"a`\\n# <b>\",\"description\":"+quote(hostile)+"}")
	var html strings.Builder
	if err := goldmark.Convert([]byte(manual), &html); err != nil {
		t.Fatal(err)
	}
	if page := html.String(); strings.Count(page, "<h") != 2 || strings.Contains(page, "<img") || strings.Contains(page, "raw HTML") || !strings.Contains(manual, hostile) {
		t.Errorf("got %s", page)
	}
}

func TestCheckFailsOnEachKindOfLoss(t *testing.T) {
	const original = `{"name":"t","description":"Lists. Needs a key.","inputSchema":{"properties":{"title":{"type":"string","description":"Its name.","maxLength":9},` +
		`"s":{"enum":["a","b"],"default":"a","description":"Its name."}},"required":["s"]}}`
	for _, c := range [][3]string{
		{`"name":"t"`, `"name":"u"`, "the tool is gone"},
		{` Needs a key.`, ``, "in no manual: Needs a key."},
		{`"description":"Its name.",`, ``, "in no manual: title: Its name."},
		{`"title":`, `"other":`, "lost parameter title"},
		{`"type":"string",`, ``, "lost type string of title"},
		{`9`, `8`, "lost constraint maxLength 9 of title"},
		{`,"b"`, ``, `lost allowed value "b" of s`},
		{`"default":"a",`, ``, `lost default "a" of s`},
		{`["s"]`, `[]`, "lost required field s"},
		{`["s"]`, `["s","title"]`, "gained required field title"},
	} {
		faults := Check(toolsOf(original), toolsOf(strings.Replace(original, c[0], c[1], 1)), []string{"Needs a keyboard. Bits name."})
		if len(faults) == 0 || faults[0].Problem != c[2] {
			t.Errorf("got %v, want %q", faults, c[2])
		}
	}
	rewrite := strings.Replace(original, " Needs a key.", "", 1)
	if faults := Check(toolsOf(original), toolsOf(rewrite), []string{"Needs\r\n  a key."}); len(faults) > 0 {
		t.Errorf("a rewrapped sentence fails: %v", faults)
	}
}

// sample is a random schema with what Terse must leave of it, built side by side.
type sample struct{ full, bare string }

type generator struct {
	t         *rapid.T
	sentences []string
}

func (g *generator) prose() string {
	var all []string
	for range rapid.IntRange(1, 4).Draw(g.t, "sentences") {
		all = append(all, fmt.Sprintf(rapid.SampledFrom([]string{"Plain %d.", "Has \"é\" and `x` %d!", "Wraps\nover %d.", "句子%d。"}).Draw(g.t, "form"), len(g.sentences)+len(all)))
	}
	g.sentences = append(g.sentences, all...)
	return quote(strings.Join(all, rapid.SampledFrom([]string{" ", "\n\n"}).Draw(g.t, "gap")))
}

func (g *generator) schema(depth int) sample {
	fact := rapid.SampledFrom([]string{`"type":"string"`, `"enum":["a",{"title":"b"}]`, `"const":{"description":"c. D."}`,
		`"default":{"examples":[1]}`, `"minimum":0`, `"x-own":{"description":"e. F."}`, `"$ref":"#"`}).Draw(g.t, "fact")
	s := sample{fact, fact}
	add := func(format string, parts ...sample) {
		var full, bare []any
		for _, p := range parts {
			full, bare = append(full, p.full), append(bare, p.bare)
		}
		s = sample{s.full + fmt.Sprintf(format, full...), s.bare + fmt.Sprintf(format, bare...)}
	}
	for _, keyword := range []string{"description", "title"} {
		if rapid.Bool().Draw(g.t, keyword) {
			s.full += fmt.Sprintf(",%q:%s", keyword, g.prose())
		}
	}
	if depth > 0 {
		names := rapid.Permutation([]string{"description", "title", "properties", "$defs", "examples", "$schema", "a.b"}).Draw(g.t, "names")
		switch rapid.IntRange(0, 2).Draw(g.t, "shape") {
		case 0:
			add(fmt.Sprintf(`,"properties":{%q:%%s,%q:%%s},"required":[%[1]q]`, names[0], names[1]), g.schema(depth-1), g.schema(depth-1))
		case 1:
			add(`,"items":%s,"additionalProperties":%s`, g.schema(depth-1), g.schema(depth-1))
		case 2:
			add(`,"anyOf":[%s,%s,true]`, g.schema(depth-1), g.schema(depth-1))
		}
	}
	return sample{"{" + s.full + "}", "{" + s.bare + "}"}
}

func TestOnlyProseMovesAndAllOfItIsKept(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		g := &generator{t: t}
		s := g.schema(3)
		original := `{"name":"t","description":` + g.prose() + `,"inputSchema":` + s.full + `}`
		for _, level := range Levels() {
			got, manual := slimmed(t, level, original)
			for _, sentence := range g.sentences {
				if !strings.Contains(got, strings.Trim(quote(sentence), `"`)) && (level == Lossless || !strings.Contains(manual, sentence)) {
					t.Fatalf("%s lost %q", level, sentence)
				}
			}
			if again, _ := slimmed(t, level, got); again != got {
				t.Fatalf("%s is not settled: %s", level, again)
			}
			if level == Terse && gjson.Get(got, "inputSchema").Raw != s.bare {
				t.Fatalf("got %s\nwant %s", got, s.bare)
			}
			if got != original && len(Check(toolsOf(original), toolsOf(got), nil)) == 0 {
				t.Fatalf("%s passes without its manual", level)
			}
		}
	})
}

func manyTools() []mcpprobe.Tool {
	var definitions []string
	for i := range 2500 {
		var properties []string
		for p := range 8 {
			properties = append(properties, fmt.Sprintf(`"p%d":{"type":"string","description":"Field %[1]d of tool %d. Leave it out for the usual value."}`, p, i))
		}
		definitions = append(definitions, fmt.Sprintf(`{"name":"t%d","description":"Does a thing. Then another.","inputSchema":{"properties":{%s}}}`, i, strings.Join(properties, ",")))
	}
	return toolsOf(definitions...)
}

func BenchmarkTools(b *testing.B) {
	tools := manyTools()
	for b.Loop() {
		_, _, _ = Tools(Terse, tools)
	}
}

func BenchmarkCheck(b *testing.B) {
	tools := manyTools()
	definitions, manuals, _ := Tools(Terse, tools)
	var rewrite []mcpprobe.Tool
	for _, d := range definitions {
		rewrite = append(rewrite, toolsOf(string(d))...)
	}
	for b.Loop() {
		Check(tools, rewrite, []string{manuals["f"]})
	}
}
