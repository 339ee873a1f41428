package sdkcheck

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/anthropics/anthropic-sdk-go"
	"github.com/anthropics/anthropic-sdk-go/option"
	"github.com/tidwall/gjson"
)

const exported = "../testdata/TestEveryKindOfElementKeepsItsShape.golden"

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func sameJSON(a, b string) bool {
	return reflect.DeepEqual(gjson.Parse(a).Value(), gjson.Parse(b).Value())
}

func TestTheSDKsTypesWriteWhatExportDoes(t *testing.T) {
	hour := anthropic.NewCacheControlEphemeralParam()
	hour.TTL = anthropic.CacheControlEphemeralTTLTTL1h
	want, err := json.Marshal([]anthropic.ToolUnionParam{
		{OfCodeExecutionTool20260120: &anthropic.CodeExecutionTool20260120Param{}},
		{OfTool: &anthropic.ToolParam{
			Name: "mcp__db__count", Description: anthropic.String("Counts rows.\n\nReturns JSON: {rows?: integer}"),
			InputSchema: anthropic.ToolInputSchemaParam{
				Properties: json.RawMessage(`{"table":{"type":"string"}}`), Required: []string{"table"},
				ExtraFields: map[string]any{"additionalProperties": false},
			},
			AllowedCallers: []string{string(anthropic.ServerToolCaller20260120Param{}.Type.Default())}, CacheControl: hour,
		}},
		{OfTool: &anthropic.ToolParam{
			Name: "mcp__db__ping", InputSchema: anthropic.ToolInputSchemaParam{Type: "object"},
			Strict: anthropic.Bool(true), CacheControl: anthropic.NewCacheControlEphemeralParam(),
		}},
	})
	if got := read(t, exported); err != nil || !sameJSON(got, string(want)) {
		t.Errorf("export writes %s\nthe SDK writes %s (%v)", got, want, err)
	}
}

func TestTheLoopResumesAPausedTurnInItsContainer(t *testing.T) {
	const caller = `{"type":"code_execution_20260120","tool_id":"script"}`
	replies := []string{
		`{"role":"assistant","stop_reason":"pause_turn","container":{"id":"box"},
			"content":[{"type":"server_tool_use","id":"script","name":"code_execution","input":{"code":"..."}}]}`,
		`{"role":"assistant","stop_reason":"tool_use",
			"content":[{"type":"tool_use","id":"call","name":"mcp__db__count","input":{"table":"t"},"caller":` + caller + `}]}`,
		`{"role":"assistant","stop_reason":"end_turn","content":[{"type":"text","text":"Seven."}]}`,
	}
	var requests []gjson.Result
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		requests = append(requests, gjson.ParseBytes(body))
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, replies[len(requests)-1])
	}))
	defer api.Close()

	tools := read(t, exported)
	client := anthropic.Client{Messages: anthropic.NewMessageService(option.WithBaseURL(api.URL))}
	reply, err := Run(t.Context(), client, json.RawMessage(tools), "Count.", func(name string, input json.RawMessage) (string, bool) {
		return name + " " + gjson.GetBytes(input, "table").Str, false
	})
	if err != nil || reply.Content[0].Text != "Seven." {
		t.Fatal(reply, err)
	}
	for path, want := range map[string]string{
		"tools": tools, "container": `"box"`, "cache_control": `{"type":"ephemeral"}`,
		"messages.#.role": `["user","assistant","assistant","user"]`, "messages.2.content.0.caller": caller,
		"messages.3.content.#.[tool_use_id,content.0.text]": `[["call","mcp__db__count t"]]`,
	} {
		if got := requests[2].Get(path).Raw; !sameJSON(got, want) {
			t.Errorf("%s is %s, not %s", path, got, want)
		}
	}
}

func TestTheDocsPrintThisLoop(t *testing.T) {
	source := read(t, "loop.go")
	if !strings.Contains(read(t, "../../../docs/export.md"), source[strings.Index(source, "// Run "):]) {
		t.Error("docs/export.md differs from loop.go")
	}
}
