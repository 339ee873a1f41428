package gate

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"mcptrim/config/policy"
	"mcptrim/mcpprobe"
	"mcptrim/scopes"
)

func wordy(name string) string {
	return fmt.Sprintf(`{"name":%q,"description":"Runs it. Mind the quota of %s.","inputSchema":{"type":"object",`+
		`"properties":{"id":{"type":"string","description":"Which one to use."}},"required":["id"]}}`, name, name)
}

func wordyTools(names ...string) string {
	for i, name := range names {
		names[i] = wordy(name)
	}
	return `"tools":[` + strings.Join(names, ",") + `]`
}

func slimWire(t *testing.T, level scopes.State, rules ...scopes.Rule) *wire {
	w := newWire(t, append(rules, scopes.Rule{State: level})...)
	w.relay.slimmer.rules.Grouping = policy.Grouping{Groups: map[string][]string{"pages": {"page_*"}, "users": {"user_*"}}}
	return w
}

func (w *wire) manual(tool, family string) gjson.Result {
	w.t.Helper()
	passed, answered := w.client(fmt.Sprintf(`{"id":5,"method":"tools/call","params":{"name":%q,"arguments":{"family":%q}}}`+"\n", tool, family))
	same(w.t, "to the server", passed, "")
	return gjson.Get(answered, "result")
}

func TestSlimmedServerListsWhatServedPromises(t *testing.T) {
	for _, level := range []scopes.State{scopes.Lossless, scopes.Brief, scopes.Terse} {
		definitions, instructions := Served(level, []mcpprobe.Tool{
			{Name: "page_get", Family: "pages", Definition: json.RawMessage(wordy("page_get"))},
			{Name: "user_get", Family: "users", Definition: json.RawMessage(wordy("user_get"))},
		}, "Be kind.")
		want, _ := json.Marshal(definitions)

		w := slimWire(t, level, off("page_drop"))
		w.client(`{"id":0,"method":"initialize"}` + "\n")
		same(t, "instructions", gjson.Get(w.server(`{"id":0,"result":{"instructions":"Be kind."}}`+"\n"), "result.instructions").Str, instructions)
		got := w.list("", wordyTools("page_get", "page_drop", "user_get"))
		same(t, string(level), got.Get("tools").Raw, string(want))
		if manuals := level != scopes.Lossless; strings.Contains(names(got), scopes.ManualTool) != manuals || strings.Contains(instructions, "manual") != manuals {
			t.Errorf("%s: tools %s, instructions %q", level, names(got), instructions)
		}
	}
}

func TestAdviceIsAddedWhereAServerHasNoInstructions(t *testing.T) {
	for method, result := range map[string]string{"initialize": `{"capabilities":{}}`, "server/discover": `{ }`} {
		w := slimWire(t, scopes.Terse)
		w.client(`{"id":0,"method":"` + method + `"}` + "\n")
		got := w.server(`{"id":0,"result":` + result + "}\n")
		if !gjson.Valid(got) || gjson.Get(got, "result.instructions").Str != manualAdvice {
			t.Errorf("%s: got %s", method, got)
		}
	}
}

func TestManualHoldsWhatWasCutFromOneFamily(t *testing.T) {
	w := slimWire(t, scopes.Terse, off("page_drop"))
	if listed := w.list("", wordyTools("page_get", "page_drop", "user_get")).Raw; strings.Contains(listed, "quota") || strings.Contains(listed, "Which one") {
		t.Errorf("not slimmed: %s", listed)
	}
	for _, asked := range []string{"pages", "Pages", "page_get", "mcp__wiki__page_get"} {
		manual := w.manual(scopes.ManualTool, asked).Get("content.0.text").Str
		if !strings.Contains(manual, "Mind the quota of page_get.") || !strings.Contains(manual, "Which one to use.") ||
			strings.Contains(manual, "user_get") || strings.Contains(manual, "page_drop") {
			t.Errorf("the manual for %s is:\n%s", asked, manual)
		}
	}
	for _, asked := range []string{"", "nothing", "page_drop"} {
		if result := w.manual(scopes.ManualTool, asked); !result.Get("isError").Bool() {
			t.Errorf("%q: got %s", asked, result.Raw)
		}
	}
	const call = `{"id":6,"method":"tools/call","params":{"name":"page_get","arguments":{"id":"1"}}}` + "\n"
	passed, _ := w.client(call)
	same(t, "a call", passed, call)
}

func TestManualToolEndsTheLastPageOfEachListing(t *testing.T) {
	w := slimWire(t, scopes.Terse)
	for range 2 {
		same(t, "first page", names(w.list("", wordyTools("page_get")+`,"nextCursor":"2"`)), "page_get")
		same(t, "last page", names(w.list(`"cursor":"2"`, wordyTools("user_get"))), "user_get "+scopes.ManualTool)
	}
	if w.manual(scopes.ManualTool, "pages").Get("isError").Bool() {
		t.Error("the first page has no manual")
	}
}

func TestManualToolGivesWayToOneOfTheServers(t *testing.T) {
	w := slimWire(t, scopes.Brief)
	same(t, "names", names(w.list("", wordyTools(scopes.ManualTool))), scopes.ManualTool+" "+scopes.ManualTool+"_2")
	const call = `{"id":6,"method":"tools/call","params":{"name":"` + scopes.ManualTool + `"}}` + "\n"
	passed, _ := w.client(call)
	same(t, "the server's own", passed, call)
}

func TestServerWithNoToolLeftGetsNoManualTool(t *testing.T) {
	same(t, "names", names(slimWire(t, scopes.Terse, off("a")).list("", wordyTools("a"))), "")
}

func TestAllowListKeepsTheManualToolAndNoNamesake(t *testing.T) {
	w := slimWire(t, scopes.Terse, off(""), scopes.Rule{State: scopes.On, Tool: "a"})
	same(t, "names", names(w.list("", wordyTools("a", "b"))), "a "+scopes.ManualTool)
	same(t, "with a namesake", names(w.list("", wordyTools("a", scopes.ManualTool))), "a "+scopes.ManualTool+"_2")
}
