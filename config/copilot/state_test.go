package copilot

import (
	"encoding/json"
	"fmt"
	"maps"
	"strings"
	"testing"

	"mcptrim/config"
	lt "mcptrim/config/internal/layered/layeredtest"
	"mcptrim/mcpprobe"
)

func TestStateFollowsEveryList(t *testing.T) {
	const disabled, all = `{"disabledMcpServers":["db"]}`, "db/+ db/a+ db/b.c+ db/0later0+"
	for _, c := range []struct {
		name, dir, agent, members string
		files                     lt.Files
		want                      string
	}{
		{name: "excludeTools applies after tools", members: `,"tools":["a","b.c"],"excludeTools":["a"]`, want: "db/a+ db/0later0"},
		{name: "excludeTools takes raw names only", members: `,"tools":["*"],"excludeTools":["*","db-a","b-c"]`},
		{name: "an empty allow list", members: `,"tools":[]`, want: "db/+ db/a+ db/b.c+ db/0later0"},
		{name: "disabled", members: `,"disabled":true`, want: all},
		{name: "enabled means nothing", members: `,"enabled":false`},
		{name: "the user's settings", files: lt.Files{userJSON: disabled}, want: all},
		{name: "the project's reach below", dir: "repo/sub", files: lt.Files{stateJSON: trust, localJSON: disabled}, want: all},
		{name: "the project's need trust", files: lt.Files{localJSON: disabled}},
		{name: "a sub-folder's are ignored", dir: "repo/sub", files: lt.Files{stateJSON: trust, "repo/sub/.github/copilot/settings.json": disabled}},
		{name: "an agent's wildcard", agent: "r", files: lt.Files{userAgent: agentWith("tools: [db/*]\n")}},
		{name: "an agent's wire name", agent: "r", files: lt.Files{userAgent: agentWith("tools: [db-b-c]\n")}, want: "db/a+ db/0later0"},
		{name: "a bare server matches nothing", agent: "r", files: lt.Files{userAgent: agentWith("tools: [db]\n")}, want: "db/+ db/a+ db/b.c+ db/0later0"},
		{name: "an agent has no deny list", agent: "r", files: lt.Files{userAgent: agentWith("disallowedTools: [db/a]\n")}},
	} {
		t.Run(c.name, func(t *testing.T) {
			files := lt.Files{serversJSON: db("x", c.members)}
			maps.Copy(files, c.files)
			lt.Equal(t, lt.Read(t, Adapter{}, files, c.dir).Off(c.agent, "db/ db/a db/b.c db/0later0"), c.want)
		})
	}
}

func TestWireNames(t *testing.T) {
	for names, want := range map[[2]string]string{
		{"my.srv", "a/b__C"}: "my-srv-a-b__C", {"文档", "a"}: "xn--7dvp7d-a", {"s", strings.Repeat("a", 70)}: "s-" + strings.Repeat("a", 62),
	} {
		lt.Equal(t, Adapter{}.WireName(names[0], names[1]), want)
	}
}

func TestSchemaWeighsAsRewritten(t *testing.T) {
	for listed, sent := range map[string]string{
		`{"type":"object"}`:                                                `{"type":"object","properties":{}}`,
		`{"properties":{"a":{"type":"array"}}}`:                            `{"properties":{"a":{"type":"array","items":{}}}}`,
		`{"properties":{"a":{"description":"d","minimum":1,"maximum":3}}}`: `{"properties":{"a":{"description":"d\n\n{minimum: 1, maximum: 3}"}}}`,
		`{"properties":{"format":{"type":"string","format":"uri"}}}`:       `{"properties":{"format":{"type":"string","description":"{format: \"uri\"}"}}}`,
	} {
		lt.Equal(t, api{}.schemaSize([]byte(listed)), len(sent))
	}
	lt.Equal(t, api{fewKeywords: true}.schemaSize([]byte(`{"properties":{},"$schema":"u"}`)), len(`{"properties":{},"description":"{$schema: \"u\"}"}`))
}

func TestDeferralStartsPastThirtyTools(t *testing.T) {
	const definition = `{"name":"db-t0","description":"d","input_schema":{"type":"object","properties":{}}},`
	upFront := config.Sent{EveryRequest: len(definition)}
	for _, c := range []struct {
		name, env, members, settings string
		tools, notes                 int
		want                         config.Sent
	}{
		{name: "at the threshold", tools: 13, notes: 1, want: upFront},
		{name: "past it", tools: 14, notes: 1, want: config.Sent{EveryRequest: len(`\n- t0`), OnDemand: len(definition + `,"defer_loading":true`)}},
		{name: "a server that opts out", members: `,"deferTools":"never"`, tools: 40, want: upFront},
		{name: "with search off", settings: `{"toolSearch":false}`, tools: 14, want: upFront},
		{name: "with an unknown model", env: "COPILOT_MODEL=other", tools: 14, want: config.Sent{EveryRequest: len(
			`{"type":"function","function":{"name":"db-t0","description":"d","parameters":{"type":"object","properties":{}}}},`)}},
	} {
		t.Run(c.name, func(t *testing.T) {
			w := lt.Read(t, Adapter{}, lt.Files{serversJSON: db("x", c.members), userJSON: c.settings}, "", strings.Fields(c.env)...)
			offer := config.Offer{Entry: w.Entry("db")}
			for i := range c.tools {
				offer.Tools = append(offer.Tools, &mcpprobe.Tool{Name: fmt.Sprint("t", i), Description: "d", InputSchema: json.RawMessage(`{"type":"object"}`)})
			}
			load := w.Weigh("", []config.Offer{offer})
			lt.Equal(t, load.Servers[0].Tools[0], c.want)
			lt.Equal(t, len(load.Notes), c.notes)
		})
	}
}
