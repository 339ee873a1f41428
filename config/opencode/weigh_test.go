package opencode

import (
	"encoding/json"
	"testing"

	"mcptrim/config"
	lt "mcptrim/config/internal/layered/layeredtest"
	"mcptrim/mcpprobe"
)

func TestWeightFollowsTheProvidersShape(t *testing.T) {
	tool := &mcpprobe.Tool{Name: "a.b", Description: `"Do."`, InputSchema: json.RawMessage(`{"$schema":"u","type":"object","additionalProperties":true}`)}
	const text, rest = `"name":"db_a_b","description":"\"Do.\"",`, `"type":"object","additionalProperties":false,"properties":{}}`
	for members, sent := range map[string]string{
		`"model":"local/m"`:     `{"type":"function","function":{` + text + `"parameters":{"$schema":"u",` + rest + `}},`,
		`"model":"anthropic/m"`: `{` + text + `"input_schema":{"$schema":"u",` + rest + `},`,
		`"model":"anthropic/m","agent":{"build":{"model":"own/m"}},"provider":{"own":{"npm":"@ai-sdk/openai"}}`: `{"type":"function",` + text +
			`"parameters":{` + rest + `,"strict":false},`,
	} {
		w := layout{user: members}.read(t)
		load := w.Weigh("", []config.Offer{{Entry: w.Entry("db"), Tools: []*mcpprobe.Tool{tool}}})
		lt.Equal(t, load.Servers[0].Tools[0], config.Sent{EveryRequest: len(sent)})
	}
}

func TestInstructionsGoWithTheLastTool(t *testing.T) {
	w := layout{}.read(t)
	catalog := &mcpprobe.Catalog{Instructions: "One.\nTwo.", Tools: []mcpprobe.Tool{{Name: "a"}}}
	prompt := func(tools ...*mcpprobe.Tool) int {
		load := w.Weigh("", []config.Offer{{Entry: w.Entry("db"), Catalog: catalog, Tools: tools}})
		return load.SharedBytes + load.Servers[0].OverheadBytes
	}
	lt.Equal(t, prompt(&catalog.Tools[0]), config.TextBytes("\n<mcp_instructions>\n  <server name=\"db\">\n    One.\n    Two.\n  </server>\n</mcp_instructions>"))
	lt.Equal(t, prompt(), 0)
}

func TestDefinitionsThatOpenCodeRefusesAreNamed(t *testing.T) {
	for schema, refused := range map[string]bool{
		`{"type":"object","properties":{"a":{"default":true}},"required":[]}`: false,
		`{"type":"object","properties":{"a":true}}`:                           true,
		`{"type":"object","required":true}`:                                   true,
		`{"properties":{}}`:                                                   true,
	} {
		if why := (Adapter{}).Rejects("db", &mcpprobe.Tool{InputSchema: json.RawMessage(schema)}); (why != "") != refused {
			t.Errorf("%s: got %q", schema, why)
		}
	}
}
