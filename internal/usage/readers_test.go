package usage

import (
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"mcptrim/config/codex"
	"mcptrim/config/copilot"
	"mcptrim/config/gemini"
	"mcptrim/config/opencode"
	"mcptrim/config/qwen"
)

func codexRow(kind, payload string) string {
	return fmt.Sprintf(`{"timestamp":"2030-01-10T00:00:00Z","type":%q,"payload":%s}`, kind, payload)
}

func codexThread(id, parent string) string {
	return codexRow("session_meta", fmt.Sprintf(`{"id":%q,"forked_from_id":%q,"cwd":"/p"}`, id, parent))
}

func runningTotal(second, input int) string {
	row := codexRow("event_msg", fmt.Sprintf(
		`{"type":"token_count","info":{"total_token_usage":{"input_tokens":%d,"output_tokens":%d,"reasoning_output_tokens":4}}}`, input, input/100))
	return strings.Replace(row, ":00Z", fmt.Sprintf(":%02dZ", second), 1)
}

func TestARepeatedRunningTotalAddsNothing(t *testing.T) {
	m := newMachine(t, codex.Adapter{})
	m.write(".codex/sessions/a.jsonl", codexThread("a", ""), codexRow("event_msg", `{"type":"token_count","info":null}`),
		runningTotal(1, 500), runningTotal(2, 500), runningTotal(3, 900))
	m.expect(Totals{Conversations: 1, Requests: 2, InputTokens: 900, OutputTokens: 9})
}

func TestACodexForkCountsOnlyWhatFollowsTheCopy(t *testing.T) {
	m := newMachine(t, codex.Adapter{})
	call := codexRow("response_item", `{"type":"function_call","name":"shell","call_id":"c1"}`)
	m.write(".codex/sessions/same-dates.jsonl", codexThread("b", "a"), codexThread("a", ""), call, runningTotal(1, 500), runningTotal(2, 900), runningTotal(9, 1200))
	m.write(".codex/sessions/re-dated.jsonl", codexThread("c", "b"), call, runningTotal(20, 500), runningTotal(20, 900), runningTotal(20, 1200), runningTotal(20, 1300))
	m.write(".codex/archived_sessions/a.jsonl", codexThread("a", ""), call, runningTotal(1, 500), runningTotal(2, 900))
	m.write(".codex/sessions/unrelated.jsonl", codexThread("d", ""), runningTotal(1, 500))
	m.expect(Totals{Conversations: 4, Requests: 5, InputTokens: 1800, OutputTokens: 18}, "shell 1 0")
}

func TestACodexForkIsToldFromItsCopyAfterItsParentIsGone(t *testing.T) {
	m := newMachine(t, codex.Adapter{})
	id := func(n int) string { return fmt.Sprintf("01a00000-000%d-7000-8000-000000000000", n) }
	turn := func(n int) string { return codexRow("turn_context", `{"turn_id":"`+id(n)+`"}`) }
	m.write(".codex/sessions/b.jsonl", codexThread(id(3), id(1)), turn(2), runningTotal(1, 500), turn(4), runningTotal(1, 900))
	m.expect(Totals{Conversations: 1, Requests: 1, InputTokens: 400, OutputTokens: 4})
}

func TestCodexCallsAreChargedWhatTheModelSaw(t *testing.T) {
	m := newMachine(t, codex.Adapter{})
	record := func(id string) string {
		return codexRow("token_usage_record", `{"response_id":"`+id+`","usage":{"input_tokens":120,"cached_input_tokens":20,"output_tokens":1}}`)
	}
	mcpCall := func(id, tool string) string {
		return codexRow("event_msg", `{"type":"item_completed","item":{"type":"McpToolCall","id":"`+id+`","server":"my-db","tool":"`+tool+
			`","result":{"content":[{"type":"text","text":"`+strings.Repeat("x", 400)+`"}]}}}`)
	}
	m.write(".codex/sessions/a.jsonl", codexThread("a", ""),
		codexRow("response_item", `{"type":"custom_tool_call","call_id":"1","name":"exec"}`), record("r1"), mcpCall("s1", "scripted"), mcpCall("s2", "scripted"),
		codexRow("response_item", `{"type":"custom_tool_call_output","call_id":"1","output":"12345678"}`), runningTotal(1, 120),
		codexRow("response_item", `{"type":"function_call","call_id":"2","namespace":"mcp__my_db","name":"do_it"}`), record("r2"), mcpCall("2", "do.it"),
		codexRow("response_item", `{"type":"function_call_output","call_id":"2","output":"123456789012"}`), runningTotal(2, 240))
	m.expect(Totals{1, 2, 240, 40, 0, 2}, "my-db › scripted 2 2", "exec 1 0", "my-db › do.it 1 3")
}

func TestGeminiKeepsTheLastFormOfEachMessage(t *testing.T) {
	m := newMachine(t, gemini.Adapter{})
	const head = `{"id":"1","timestamp":"2030-01-10T00:00:00Z","type":"gemini","tokens":{"input":120,"output":1,"cached":20,"thoughts":2}`
	const call = `,"toolCalls":[{"name":"mcp_my_db_get","displayName":"get (my_db MCP Server)"`
	m.write(".gemini/projects.json", `{"projects":{"/code/shop":"shop"}}`)
	m.write(".gemini/tmp/shop/chats/session-a.jsonl", `{"sessionId":"a"}`, head+"}", `{"$set":{}}`, head+call+"}]}",
		head+call+`,"result":[{"functionResponse":{"name":"mcp_my_db_get","response":{"output":"12345678"}}}]}]}`)
	m.write(".gemini/tmp/shop/chats/a/sub.jsonl", `{"sessionId":"sub"}`, strings.Replace(head, `"1"`, `"2"`, 1)+"}")
	if project := m.expect(Totals{1, 2, 240, 40, 0, 6}, "my_db › get 1 2").Projects[0].Path; project != "/code/shop" {
		t.Errorf("project: %s", project)
	}
}

func TestGeminiCompactsWhenItDropsTheStartOfItsHistory(t *testing.T) {
	m := newMachine(t, gemini.Adapter{})
	reply := func(id string) string { return `{"id":"` + id + `","type":"gemini","tokens":{"input":120}}` }
	m.write(".gemini/tmp/shop/chats/session-a.jsonl", `{"sessionId":"a"}`, reply("1"), reply("2"), `{"$patch":{"removeIds":["2"]}}`,
		reply("3"), `{"$patch":{"removeIds":["prompt","1","3"]}}`, reply("4"), reply("5"))
	if carriers := m.conversations(time.Time{})[0].MainThread().Carriers(); !slices.Equal(carriers, []int{2, 1, 0, 1, 0}) {
		t.Errorf("carried by %v", carriers)
	}
}

func TestCopilotKeepsSubagentsOutOfTheMainThread(t *testing.T) {
	m := newMachine(t, copilot.Adapter{})
	const usage = `"type":"session.usage_record","data":{"usage":{"inputTokens":120,"outputTokens":1,"cacheReadTokens":20,"cacheWriteTokens":3}}}`
	m.write(".copilot/session-state/a/events.jsonl", `{"type":"session.start","data":{"context":{"cwd":"/p"}}}`, `{"id":"1",`+usage, `{"id":"2","agentId":"x",`+usage,
		`{"id":"3","agentId":"x","type":"tool.execution_start","data":{"toolCallId":"c","toolName":"my-db-get","mcpServerName":"my.db","mcpToolName":"get"}}`,
		`{"type":"tool.execution_complete","data":{"toolCallId":"c","result":{"content":"12345678","detailedContent":"12345678"}}}`)
	m.expect(Totals{1, 2, 240, 40, 6, 2}, "my.db › get 1 2")
	if thread := m.conversations(time.Time{})[0].MainThread(); len(thread.Requests) != 1 || len(thread.Calls) != 0 {
		t.Errorf("%+v", thread)
	}
}

func TestQwenNamesADeferredCallAndCountsUsageOnce(t *testing.T) {
	m := newMachine(t, qwen.Adapter{})
	m.write(".qwen/projects/p/chats/a.jsonl",
		`{"sessionId":"a","cwd":"/p","type":"system","subtype":"ui_telemetry","systemPayload":{"uiEvent":{"input_token_count":120}}}`,
		`{"uuid":"1","type":"assistant","message":{"parts":[{"text":"hm"},{"functionCall":{"id":"c","name":"tool_call","args":{"name":"mcp__db__get"}}}]},`+
			`"usageMetadata":{"promptTokenCount":120,"cachedContentTokenCount":20,"candidatesTokenCount":1,"totalTokenCount":123}}`,
		`{"type":"tool_result","message":{"parts":[{"functionResponse":{"id":"c","name":"tool_call","response":{"output":"12345678"}}}]}}`)
	m.expect(Totals{1, 1, 120, 20, 0, 3}, "db › get 1 2")
}

func TestQwenDoesNotGuessAServerFromARewrittenName(t *testing.T) {
	for server, guessed := range map[string]bool{"my_db": true, "my.db": false} {
		if got, _, ok := (qwen.Adapter{}).SplitWireName(qwen.Adapter{}.WireName(server, "get")); ok != guessed || ok && got != server {
			t.Errorf("%s: got %q, %v", server, got, ok)
		}
	}
}

func TestOpenCodeIsReadWhileItRunsAndLeftAsItWas(t *testing.T) {
	m := newMachine(t, opencode.Adapter{})
	m.known = []Known{{Name: "my"}, {Name: "my_db"}}
	dir := filepath.Join(m.host.Home, ".local", "share", "opencode")
	if err := os.MkdirAll(dir, 0o755); err != nil {
		t.Fatal(err)
	}
	db, err := sql.Open("sqlite", filepath.Join(dir, "opencode.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	run := func(statements string) {
		if _, err := db.Exec(statements); err != nil {
			t.Fatal(err)
		}
	}
	message := func(id, session string, at int) string {
		return fmt.Sprintf(`INSERT INTO message VALUES ('%s', '%s', %d, %[3]d, '{"role":"assistant","time":{"created":%[3]d,"completed":%[3]d},`+
			`"tokens":{"input":100,"output":1,"reasoning":2,"cache":{"read":20,"write":3}}}');`, id, session, at)
	}
	run(`PRAGMA journal_mode = WAL; CREATE TABLE session (id, parent_id, directory); CREATE TABLE part (id, message_id, data);
		CREATE TABLE message (id, session_id, time_created, time_updated, data);
		INSERT INTO session VALUES ('a', NULL, '/p'), ('sub', 'a', '/p'), ('z-fork', NULL, '/p');
		INSERT INTO part VALUES ('1', 'm1', '{"type":"tool","tool":"my_db_run","callID":"c","state":{"output":"12345678"}}'),
			('2', 'm1', '{"type":"step-finish","tokens":{"input":100}}'), ('3', 'm1', '{"type":"tool","tool":"apply_patch","callID":"d"}');` +
		message("m1", "a", 1) + message("copy", "z-fork", 1))
	m.expect(Totals{1, 1, 123, 20, 3, 3}, "apply_patch 1 0", "my_db › run 1 2")
	run(message("m2", "sub", 2))
	db.Close()
	m.expect(Totals{1, 2, 246, 40, 6, 6}, "apply_patch 1 0", "my_db › run 1 2")
	if left, _ := os.ReadDir(dir); len(left) != 1 {
		t.Errorf("left behind: %v", left)
	}
}
