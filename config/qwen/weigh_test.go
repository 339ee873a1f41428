package qwen

import (
	"encoding/json"
	"strings"
	"testing"

	"mcptrim/config"
	lt "mcptrim/config/internal/layered/layeredtest"
	"mcptrim/mcpprobe"
)

func TestToolsAreDeferredUnlessSettingsSayOtherwise(t *testing.T) {
	tool := &mcpprobe.Tool{Name: "t", Description: " One \"q\".\nTwo", InputSchema: json.RawMessage(`{"type":"object"}`)}
	full := len(`,{"type":"function","function":{"name":"mcp__db__t","description":" One \"q\".\nTwo","parameters":{"type":"object"}}}`)
	deferred, upFront := config.Sent{EveryRequest: len(`\n- \"mcp__db__t\": \"One \\\"q\\\".\"`), OnDemand: full}, config.Sent{EveryRequest: full}
	for _, c := range []struct {
		name, agent, entry, tools string
		want                      config.Sent
	}{
		{name: "by default", want: deferred},
		{name: "for an agent", agent: generalPurpose, want: upFront},
		{name: "alwaysLoadTools", entry: `,"alwaysLoadTools":true`, want: upFront},
		{name: "tools.visible", tools: `"visible":["mcp__db__t"]`, want: upFront},
		{name: "search off", tools: `"toolSearch":{"enabled":false}`, want: upFront},
		{name: "search disabled", tools: `"disabled":["tool_search"]`, want: upFront},
		{name: "under the threshold", tools: `"toolSearch":{"threshold":10}`, want: upFront},
		{name: "over the threshold", tools: `"toolSearch":{"threshold":0.001}`, want: deferred},
	} {
		t.Run(c.name, func(t *testing.T) {
			w := lt.Read(t, Adapter{}, lt.Files{userFile: server(`"command":"x"` + c.entry), folderFile: `{"tools":{` + c.tools + `}}`}, "")
			load := w.Weigh(c.agent, []config.Offer{{Entry: w.Entry("db"), Catalog: &mcpprobe.Catalog{}, Tools: []*mcpprobe.Tool{tool}}})
			lt.Equal(t, load.Servers[0].Tools[0], c.want)
			lt.Equal(t, load.SharedBytes > 0, c.want == deferred)
		})
	}
}

func TestLongSummaryIsCutByUTF16Units(t *testing.T) {
	lt.Equal(t, summary(strings.Repeat("é", 160)), strings.Repeat("é", 160))
	lt.Equal(t, summary(strings.Repeat("é", 161)), strings.Repeat("é", 157)+"...")
}

func TestSchemaWeighsWhatIsLeftOnceRelaxed(t *testing.T) {
	for listed, sent := range map[string]string{
		`{"$schema":"u","properties":{"a":{"type":"array","uniqueItems":true}},"additionalProperties":false}`: `,"parameters":{"properties":{"a":{"type":"array"}}}`,
		`{"properties":{"a":{"properties":{"b":{}},"additionalProperties":false}},"required":["a"],"additionalProperties":false}`: `,"parameters":` +
			`{"properties":{"a":{"properties":{"b":{}}}},"required":["a"],"additionalProperties":false}`,
		`{"type":"object","properties":{}}`: "",
	} {
		lt.Equal(t, parametersBytes(listed), len(sent))
	}
}
