package claude

import (
	"strings"
	"testing"

	"mcptrim/config"
	lt "mcptrim/config/internal/layered/layeredtest"
	"mcptrim/mcpprobe"
)

const (
	listed = `{"name":"a.b","title":"T","description":"x < \"é\"","inputSchema":{"type":"object"},"annotations":{"readOnlyHint":true}}`
	onWire = `{"name":"mcp__db__a_b","description":"x < \"é\"","input_schema":{"type":"object"}},`
)

func weigh(w lt.World, tools ...*mcpprobe.Tool) config.Load {
	return w.Weigh("", []config.Offer{{Entry: w.Entry("db"), Catalog: &mcpprobe.Catalog{}, Tools: tools}})
}

func TestWeightFollowsToolSearch(t *testing.T) {
	upFront := config.Sent{EveryRequest: len(onWire)}
	deferred := config.Sent{EveryRequest: len(`mcp__db__a_b\n`), OnDemand: len(onWire + `,"defer_loading":true`)}
	for _, c := range []struct {
		name, env, settings, state, meta string
		want                             config.Sent
	}{
		{name: "by default", want: deferred},
		{name: "switched off", env: "ENABLE_TOOL_SEARCH=false", want: upFront},
		{name: "settings beat the shell", env: "ENABLE_TOOL_SEARCH=false", settings: `{"env":{"ENABLE_TOOL_SEARCH":"true"}}`, want: deferred},
		{name: "under the threshold", env: "ENABLE_TOOL_SEARCH=auto", want: config.Sent{EveryRequest: upFront.EveryRequest + deferred.EveryRequest}},
		{name: "past it by the built-in tools alone", env: "ENABLE_TOOL_SEARCH=auto:1", want: deferred},
		{name: "past an older model's", env: "ENABLE_TOOL_SEARCH=auto:5", settings: `{"model":"claude-opus-4-5"}`, want: deferred},
		{name: "with no threshold", env: "ENABLE_TOOL_SEARCH=auto:0", want: deferred},
		{name: "without betas", env: "CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS=1", want: upFront},
		{name: "with ToolSearch denied", settings: deny(`"ToolSearch"`), want: upFront},
		{name: "alwaysLoad on the server", state: `,"alwaysLoad":true`, want: upFront},
		{name: "the server's false beats the tool's true", state: `,"alwaysLoad":false`, meta: `"_meta":{"anthropic/alwaysLoad":true},`, want: deferred},
		{name: "alwaysLoad on the tool", meta: `"_meta":{"anthropic/alwaysLoad":true},`, want: upFront},
	} {
		t.Run(c.name, func(t *testing.T) {
			files := lt.Files{stateJSON: `{"mcpServers":{"db":{"command":"x"` + c.state + `}}}`, userJSON: c.settings}
			w := lt.Read(t, Adapter{}, files, "", strings.Fields(c.env)...)
			lt.Equal(t, weigh(w, tool(t, "{"+c.meta+listed[1:])).Servers[0].Tools[0], c.want)
		})
	}
}

func TestOnlyTheFirstOfTwoLikeNamesWeighs(t *testing.T) {
	w := lt.Read(t, Adapter{}, lt.Files{stateJSON: db("x")}, "", "ENABLE_TOOL_SEARCH=false")
	sent := weigh(w, tool(t, listed), tool(t, strings.Replace(listed, "a.b", "a_b", 1))).Servers[0].Tools
	lt.Equal(t, [2]config.Sent(sent), [2]config.Sent{{EveryRequest: len(onWire)}, {}})
}

func TestTextIsCleanedAndCutByUTF16Units(t *testing.T) {
	lt.Equal(t, visible("ﬁ\u200bx"), "fix")
	lt.Equal(t, cut("é😀", 3), "é😀")
	lt.Equal(t, cut("é😀a", 3), "é😀"+cutMark)
}

func TestAutoModeQuotesDenyRules(t *testing.T) {
	for mode, want := range map[string]int{"default": 0, "auto": rulesHeading + len("mcp__db__a") + ruleFrame} {
		settings := `{"permissions":{"defaultMode":"` + mode + `","deny":["mcp__db__a"]}}`
		lt.Equal(t, weigh(lt.Read(t, Adapter{}, lt.Files{stateJSON: db("x"), userJSON: settings}, "")).SharedBytes, want)
	}
}

func TestAlternativesAtTheTopAreMerged(t *testing.T) {
	size, constraint := flatten([]byte(`{"type":"object","anyOf":[{"properties":{"a":{}},"required":["a"]},{"properties":{"b":{}},"required":["b"]}]}`))
	lt.Equal(t, size, len(`{"type":"object","properties":{"a":{},"b":{}},"required":[],"additionalProperties":true}`))
	lt.Equal(t, constraint, "Input constraint: Provide parameters for at least one of: (a) or (b).\n\n")
}
