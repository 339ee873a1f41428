package export

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/charmbracelet/x/exp/golden"
	"github.com/tidwall/gjson"

	"mcptrim/mcpprobe"
)

func source(server, definition string) Source {
	tool := gjson.Parse(definition)
	return Source{server, &mcpprobe.Tool{
		Name: tool.Get("name").Str, Description: tool.Get("description").Str, Tokens: 100,
		Definition: json.RawMessage(definition), InputSchema: json.RawMessage(tool.Get("inputSchema").Raw),
	}}
}

func build(t *testing.T, o Options, sources ...Source) (string, *Result) {
	t.Helper()
	result, err := Build(sources, o)
	if err != nil {
		t.Fatal(err)
	}
	encoded, err := json.Marshal(result.Tools)
	if err != nil {
		t.Fatal(err)
	}
	return string(encoded), result
}

func TestTheArrayIsTheSameInAnyOrderAndCachedAtItsEnd(t *testing.T) {
	a, b := source("db", `{"name":"a","description":"A.","inputSchema":{"type":"object"},"annotations":{}}`), source("db", `{"name":"b"}`)
	o := Options{Cache: "1h", MinCacheTokens: 201}
	got, result := build(t, o, b, a)
	again, _ := build(t, o, a, b)
	const want = `[{"name":"mcp__db__a","description":"A.","input_schema":{"type":"object"}},` +
		`{"name":"mcp__db__b","input_schema":{"type":"object"},"cache_control":{"type":"ephemeral","ttl":"1h"}}]`
	if got != want || again != want || len(result.Notes) != 1 || !strings.Contains(result.Notes[0], "too short") {
		t.Errorf("%s\n%s\n%q", got, again, result.Notes)
	}
	if _, result := build(t, Options{Cache: "5m", MinCacheTokens: 200}, a, b); len(result.Notes) > 0 {
		t.Errorf("notes: %q", result.Notes)
	}
}

// The sdkcheck module reads the same file into the types of Anthropic's SDK.
func TestEveryKindOfElementKeepsItsShape(t *testing.T) {
	_, result := build(t, Options{Cache: "1h", Programmatic: true},
		source("db", `{"name":"count","description":"Counts rows.","outputSchema":{"properties":{"rows":{"type":"integer"}}},
			"inputSchema":{"type":"object","properties":{"table":{"type":"string"}},"required":["table"],"additionalProperties":false}}`))
	_, strict := build(t, Options{Cache: "5m"}, source("db", `{"name":"ping","strict":true}`))
	encoded, _ := json.MarshalIndent(append(result.Tools, strict.Tools...), "", "  ")
	golden.RequireEqual(t, append(encoded, '\n'))
}

func TestNamesAreValidDistinctAndRoutedBack(t *testing.T) {
	long := strings.Repeat("x", 70)
	var sources []Source
	for _, name := range []string{"a.b", "a_b", "文", "档", long + "1", long + "2"} {
		sources = append(sources, source("My Docs", `{"name":"`+name+`"}`))
	}
	_, result := build(t, Options{}, sources...)
	for _, tool := range result.Tools {
		if !regexp.MustCompile(`^[\w-]{1,64}$`).MatchString(tool.Name) || result.Routes[tool.Name].Server != "My Docs" {
			t.Errorf("%q goes to %v", tool.Name, result.Routes[tool.Name])
		}
	}
	if len(result.Routes) != len(sources) {
		t.Errorf("routes: %v", result.Routes)
	}
}

func TestSchemasThatTheAPIRefusesAreMendedOrLeftOut(t *testing.T) {
	got, result := build(t, Options{},
		source("s", `{"name":"either","inputSchema":{"anyOf":[{"properties":{"a.b":{}}},{"$ref":"#/$defs/x"}],"$defs":{"x":{"properties":{"1":{}}}}}}`),
		source("s", `{"name":"odd","inputSchema":{"properties":{"a[]":{}}}}`))
	if input := gjson.Get(got, "0.input_schema"); input.Get("anyOf").Exists() || input.Get("properties").Raw != `{"a.b":{},"1":{}}` || input.Get("type").Str != "object" {
		t.Errorf("schema: %s", input.Raw)
	}
	if len(result.Tools) != 1 || !strings.Contains(result.Notes[0], "mcp__s__odd is left out") {
		t.Errorf("%s\n%q", got, result.Notes)
	}
}

func TestProgrammaticToolsSayWhatTheyReturn(t *testing.T) {
	got, result := build(t, Options{Programmatic: true},
		source("s", `{"name":"a","description":"A.","outputSchema":{"type":"object","required":["rows"],"properties":{
			"rows":{"type":"array","items":{"$ref":"#/$defs/row"}},"next":{"type":["string","null"]}},
			"$defs":{"row":{"properties":{"state":{"enum":["open","shut"]}}}}}}`),
		source("s", `{"name":"b","inputSchema":{"properties":{"x":{"$ref":"#/$defs/n"},"y":{"$ref":"#/$defs/n"}},"$defs":{"n":{}}}}`),
		source("s", `{"name":"tree","inputSchema":{"properties":{"x":{"$ref":"#/$defs/n"}},"$defs":{"n":{"items":{"$ref":"#/$defs/n"}}}}}`))
	if want := "A.\n\n" + `Returns JSON: {rows: Array<{state?: "open" | "shut"}>, next?: string | null}`; result.Tools[1].Description != want {
		t.Errorf("description: %q", result.Tools[1].Description)
	}
	if !strings.HasPrefix(got, `[{"type":"code_execution_20260120","name":"code_execution"},`) ||
		!slices.Equal(result.Tools[2].AllowedCallers, []string{"code_execution_20260120"}) || result.Tools[3].AllowedCallers != nil {
		t.Error(got)
	}
	if len(result.Notes) != 2 || !strings.HasSuffix(result.Notes[0], "): mcp__s__b") || !strings.HasSuffix(result.Notes[1], "): mcp__s__tree") {
		t.Errorf("notes: %q", result.Notes)
	}
}

func TestAShapeThatRefersToItselfEnds(t *testing.T) {
	shape := shapeOf(gjson.Parse(`{"properties":{"a":{"$ref":"#"},"b":{"$ref":"#"},"c":{"$ref":"#"},"d":{"$ref":"#"}}}`))
	if len(shape) > 10_000 || !strings.HasPrefix(shape, "{a?: {a?: ") {
		t.Errorf("%d bytes: %.80s", len(shape), shape)
	}
}

func TestWhatTheAPIDoesNotSupportIsRefused(t *testing.T) {
	strict := []Source{source("s", `{"name":"a","strict":true}`)}
	for cause, o := range map[string]Options{
		"strict": {Programmatic: true}, "Haiku 4.5": {Programmatic: true, Model: "claude-haiku-4-5"}, "5m or 1h": {Cache: "2h"},
	} {
		if _, err := Build(strict, o); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s: error %v", cause, err)
		}
	}
}
