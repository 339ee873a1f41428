package codex

import (
	"strings"
	"testing"

	"mcptrim/config"
	lt "mcptrim/config/internal/layered/layeredtest"
	"mcptrim/mcpprobe"
)

func parseTool(t *testing.T, definition string) *mcpprobe.Tool {
	t.Helper()
	catalog, err := mcpprobe.ParseCatalog([]byte("[" + definition + "]"))
	if err != nil {
		t.Fatal(err)
	}
	return &catalog.Tools[0]
}

func TestWeightFollowsTheModelAndTheServersSetting(t *testing.T) {
	tool := parseTool(t, `{"name":"a-b","title":"T","description":"Do.","inputSchema":{"type":"object","properties":{"n":{"type":"integer","minimum":1}}}}`)
	const (
		function    = `{"type":"function","name":"a_b","description":"Do.","strict":false,"parameters":{"type":"object","properties":{"n":{"type":"integer"}}}},`
		declaration = "\n\n### `mcp__db__a_b`\nDo.\n\nexec tool declaration:\n```ts\ndeclare const tools: { mcp__db__a_b(args: { n?: number; }): Promise<CallToolResult>; };\n```"
		namespace   = `{"type":"namespace","name":"mcp__db","description":"One.\nTwo.","tools":[]}`
		upFront     = "omit_tools_from = ['deferred']"
	)
	summary := config.TextBytes("- mcp__db: One.\n")
	for _, c := range []struct {
		name, model, setting string
		sent                 config.Sent
		overhead, shared     int
	}{
		{"code mode", "", "", config.Sent{OnDemand: config.TextBytes(declaration + "One.\nTwo.")}, summary, 0},
		{"code mode up front", "gpt-6-luna", upFront, config.Sent{EveryRequest: config.TextBytes(declaration)}, config.TextBytes("\n\n## mcp__db\nOne.\nTwo."), 0},
		{"tool search", "openai/gpt-5.5", "", config.Sent{OnDemand: len(function + `"defer_loading":true,`)}, summary, resourceToolBytes},
		{"tool search up front", "gpt-5.5", upFront, config.Sent{EveryRequest: len(function)}, len(namespace), resourceToolBytes},
		{"an unknown model", "other", "", config.Sent{EveryRequest: len(function)}, len(namespace), resourceToolBytes},
		{"a model that Codex has learnt of", "newer-1", "", config.Sent{OnDemand: config.TextBytes(declaration + "One.\nTwo.")}, summary, 0},
	} {
		t.Run(c.name, func(t *testing.T) {
			w := lt.Read(t, Adapter{}, lt.Files{
				userPath:                        "model = '" + c.model + "'\n" + mine + c.setting,
				"home/.codex/models_cache.json": `{"models":[{"slug":"newer","tool_mode":"code_mode_only"}]}`,
			}, "")
			offer := config.Offer{Entry: w.Entry("db"), Catalog: &mcpprobe.Catalog{Instructions: "One.\nTwo."}, Tools: []*mcpprobe.Tool{tool}}
			load := w.Weigh("", []config.Offer{offer})
			lt.Equal(t, load.Servers[0].Tools[0], c.sent)
			lt.Equal(t, load.Servers[0].OverheadBytes, c.overhead)
			lt.Equal(t, load.SharedBytes, c.shared)
			lt.Equal(t, w.Loading(offer.Entry, tool).UpFront, c.sent.EveryRequest > 0)

			offer.Tools = nil
			lt.Equal(t, w.Weigh("", []config.Offer{offer}).Servers[0].OverheadBytes, 0)
		})
	}
}

func TestWireNameIsRewrittenAndCut(t *testing.T) {
	lt.Equal(t, Adapter{}.WireName("my.srv-x", "do/it"), "mcp__my_srv_x__do_it")
	long := strings.Repeat("x", 130)
	first, second := Adapter{}.WireName("db", long+"a"), Adapter{}.WireName("db", long+"b")
	lt.Equal(t, len(first), 128)
	lt.Equal(t, first == second, false)
}

func TestDefinitionsThatCodexDropsAreNamed(t *testing.T) {
	for rest, dropped := range map[string]bool{
		`"inputSchema":{"type":"object","properties":{"required":true,"items":{"enum":[{"items":[]}]}}}`: false,
		`"inputSchema":{"properties":{"a":{"type":"string","required":true}}}`:                           true,
		`"inputSchema":{"properties":{"a":{"type":"array","items":[{}]}}}`:                               true,
		`"inputSchema":{"type":"null"}`:                                                                  true,
		`"inputSchema":{},"_meta":{"ui":{"visibility":["app"]}}`:                                         true,
		`"inputSchema":{},"_meta":{"ui":{"visibility":["model"]}}`:                                       false,
		`"description":"No schema."`:                                                                     true,
	} {
		if why := (Adapter{}).Rejects("db", parseTool(t, `{"name":"t",`+rest+`}`)); (why != "") != dropped {
			t.Errorf("%s: got %q", rest, why)
		}
	}
}
