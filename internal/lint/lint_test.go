package lint

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"mcptrim/mcpprobe"
)

func tool(name, description, properties string) mcpprobe.Tool {
	return mcpprobe.Tool{Name: name, Description: description, InputSchema: json.RawMessage(`{"properties":{` + properties + `}}`)}
}

func findings(tools ...mcpprobe.Tool) string {
	var all []string
	for _, f := range Check(&mcpprobe.Catalog{Tools: tools}, func(t *mcpprobe.Tool) []string {
		if t.Name == "refused" {
			return []string{"no"}
		}
		return nil
	}) {
		all = append(all, strings.Join(strings.Fields(fmt.Sprintln(f.Rule, f.Parameter, f.SavesBytes)), " "))
	}
	return strings.Join(all, "; ")
}

func TestEachRuleNamesWhatItSaves(t *testing.T) {
	for _, c := range []struct {
		tool mcpprobe.Tool
		want string
	}{
		{tool("t", "Lists notes, e.g. drafts. Two. Three.", `"title":{"description":"Shown in the inbox."}`), ""},
		{tool("t", "Notes a call. Use this to remember.", `"n":{"type":"integer","description":"1 to 50"}`), ""},
		{tool("refused", "Lists.", ""), "rejected 0"},
		{tool("t", "One. Two. Three.\nFour.", ""), "long-description 7"},
		{tool("t", "", ""), "weak-opening 0"},
		{tool("t", "This tool allows you to list.", ""), "weak-opening 24"},
		{tool("t", "**IMPORTANT**: sign in. Lists.", ""), "weak-opening 23"},
		{tool("t", strings.Repeat("😀", 2048), ""), ""},
		{tool("t", strings.Repeat("😀", 2049), ""), "cut-text 4"},
		{mcpprobe.Tool{Description: "Lists.", Definition: make([]byte, 4001)}, "large-tool 1"},
		{tool("t", "Lists.", `"a":{"items":{"description":"Long. Text."}}`), "long-parameter a[] 6"},
		{tool("t", "Lists.", `"userId":{"type":"string","description":"The user's ID"}`), "redundant-parameter userId 30"},
		{tool("t", "Lists.", `"s":{"enum":["on","off"],"description":"One of: on, off"}`), "redundant-parameter s 32"},
		{tool("t", "Lists.", `},"$defs":{"a":{}`), "unused-defs 17"},
	} {
		if got := findings(c.tool); got != c.want {
			t.Errorf("%.60s %s: got %q, want %q", c.tool.Description, c.tool.InputSchema, got, c.want)
		}
	}
}

func TestOneParameterWithTwoWordingsIsReportedOnce(t *testing.T) {
	with := func(kind, description string) mcpprobe.Tool {
		return tool("t", "Lists.", fmt.Sprintf(`"repo":{"type":%q,"description":%q}`, kind, description))
	}
	got := findings(with("string", "Its slug"), with("string", "Its own slug"), with("string", "Its own slug"), with("number", "Its row"))
	if got != "inconsistent-parameter repo 8" {
		t.Errorf("got %q", got)
	}
}
