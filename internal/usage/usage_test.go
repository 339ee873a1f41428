package usage

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"mcptrim/config/claude"
	"mcptrim/config/transcript"
	"mcptrim/internal/host"
	"mcptrim/mcpprobe"
)

type adapter interface {
	transcript.Reader
	Joiner
}

// machine is a throwaway home with one CLI's transcripts.
type machine struct {
	testing.TB
	host    host.Host
	adapter adapter
	known   []Known
}

func newMachine(t testing.TB, a adapter) *machine {
	home := t.TempDir()
	return &machine{TB: t, host: host.At(home, home), adapter: a}
}

func (m *machine) write(path string, lines ...string) {
	path = filepath.Join(m.host.Home, path)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		m.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(strings.Join(lines, "\n")+"\n"), 0o600); err != nil {
		m.Fatal(err)
	}
}

func (m *machine) scan() *History {
	history, err := Scan(m.Context(), m.host, []CLI{{"cli", m.adapter}})
	if err != nil || len(history.Problems) > 0 {
		m.Fatal(err, history)
	}
	return history
}

func (m *machine) conversations(since time.Time) []*Conversation {
	names := NewNames(m.adapter, m.known)
	return m.scan().Conversations(since, func(l *Log) Place { return Place{l.Folder(), names} })
}

// expect checks a first scan and then one from the cache. Each tool reads "NAME CALLS RESULT_TOKENS".
func (m *machine) expect(want Totals, tools ...string) (report *Report) {
	m.Helper()
	for range 2 {
		report = Sum(m.conversations(time.Time{}))
		var got []string
		for _, row := range report.Tools {
			got = append(got, fmt.Sprint(Tool{row.Server, row.Name}, " ", row.Calls, row.ResultTokens))
		}
		if report.Totals != want || !reflect.DeepEqual(got, tools) {
			m.Fatalf("got %+v %q\nwant %+v %q", report.Totals, got, want, tools)
		}
	}
	return report
}

// reply is a Claude Code row with 123 input tokens and one call.
func reply(cwd, id string, output int, callID, tool string) string {
	return fmt.Sprintf(`{"message":{"id":%q,"model":"m","content":[{"type":"tool_use","id":%q,"name":%q,"input":{"q":"private-argument"}}],`+
		`"usage":{"input_tokens":100,"cache_read_input_tokens":20,"cache_creation_input_tokens":3,"output_tokens":%d}},`+
		`"type":"assistant","cwd":%q,"timestamp":"2030-01-10T00:00:00Z"}`, id, callID, tool, output, cwd)
}

func result(callID, text string) string {
	return fmt.Sprintf(`{"type":"user","message":{"content":[{"tool_use_id":%q,"type":"tool_result","content":%q}]},"toolUseResult":%[2]q}`, callID, text)
}

func claudeTotals(conversations, requests, output int) Totals {
	return Totals{conversations, requests, 123 * requests, 20 * requests, 3 * requests, output}
}

func TestRowsOfOneReplyAreOneRequestWithAllTheirCalls(t *testing.T) {
	m := newMachine(t, claude.Adapter{})
	m.write(".claude/projects/p/a.jsonl", reply("/p", "m1", 2, "a", "Read"), reply("/p", "m1", 2, "b", "mcp__db__get"),
		result("b", "12345678"), reply("/p", "m1", 310, "c", "mcp__db__get"),
		`{"type":"api-request-blob","message":{"id":"blob","usage":{"input_tokens":9}}}`,
		`{"type":"assistant","message":{"id":"error","model":"<synthetic>","usage":{"input_tokens":0,"output_tokens":0}}}`)
	m.expect(claudeTotals(1, 1, 310), "db › get 2 2", "Read 1 0")
}

func TestSubagentsAtAnyDepthAndForksCountOnce(t *testing.T) {
	m := newMachine(t, claude.Adapter{})
	sub := func(row string) string { return `{"isSidechain":true,"agentId":"x","sessionId":"a",` + row[1:] }
	m.write(".claude/projects/p/a.jsonl", reply("/p", "m1", 1, "a", "Read"))
	m.write(".claude/projects/p/a/subagents/deep/agent-x.jsonl", sub(reply("/elsewhere", "m2", 1, "b", "Grep")))
	m.write(".claude/projects/p/fork.jsonl", reply("/p", "m1", 7, "a", "Read"), result("a", "1234"), reply("/p", "m3", 1, "c", "Read"))
	if report := m.expect(claudeTotals(2, 3, 9), "Read 2 1", "Grep 1 0"); len(report.Projects) != 1 {
		t.Errorf("projects: %+v", report.Projects)
	}
}

func TestRepliesThatAGatewayNumbersAlikeStayApart(t *testing.T) {
	m := newMachine(t, claude.Adapter{})
	for _, name := range []string{"a", "b"} {
		m.write(".claude/projects/p/"+name+".jsonl", `{"requestRef":"`+name+`",`+reply("/p", "1", 1, "1", "Read")[1:])
	}
	m.expect(claudeTotals(2, 2, 2), "Read 2 0")
}

func TestACallIDThatComesAgainAfterAResumeIsAnotherCall(t *testing.T) {
	m := newMachine(t, claude.Adapter{})
	m.write(".claude/projects/p/a.jsonl", reply("/p", "m1", 1, "1", "Read"), reply("/p", "m1", 1, "1", "Read"), result("1", "1234"),
		reply("/p", "m2", 1, "1", "Grep"), result("1", "12345678"))
	m.expect(claudeTotals(1, 2, 2), "Grep 1 2", "Read 1 1")
}

func TestARecordWithNoReadableTimeIsAsOldAsItsFile(t *testing.T) {
	m := newMachine(t, claude.Adapter{})
	m.write(".claude/projects/p/a.jsonl", strings.Replace(reply("/p", "m1", 1, "a", "Read"), "2030-01-10T", "10 Jan ", 1))
	if report := Sum(m.conversations(time.Now().AddDate(0, 0, -1))); report.Requests != 1 || report.Use("", "Read").Calls != 1 {
		t.Errorf("%+v", report)
	}
}

func TestProjectsComeFromTheRecordsNotTheFolderName(t *testing.T) {
	m := newMachine(t, claude.Adapter{})
	for i, cwd := range []string{"/my_app", "/my-app", "/my/app", `C:\my\app`} {
		m.write(fmt.Sprintf(".claude/projects/-my-app/%d.jsonl", i), reply(cwd, cwd, 1, "a", "Read"))
	}
	projects := m.expect(claudeTotals(4, 4, 4), "Read 4 0").Projects
	if len(projects) != 4 || projects[3].Path != `C:\my\app` {
		t.Errorf("projects: %+v", projects)
	}
}

func TestOddLinesDoNotStopAScan(t *testing.T) {
	m := newMachine(t, claude.Adapter{})
	lost := reply("/p", "lost", 1, "z", "Read")
	m.write(".claude/projects/p/a.jsonl", reply("/p", "m1", 1, "a", "Read"), result("a", strings.Repeat("x", 20<<20)),
		`{"type":"from-the-future","message":7}`, lost[:strings.Index(lost, "}")+1], reply("/p", "m2", 1, "b", "Read"), lost[:50])
	m.expect(claudeTotals(1, 2, 2), fmt.Sprint("Read 2 ", 5<<20))
	if log := m.scan().Logs[0]; log.Damaged != 2 || log.Ignored != 1 {
		t.Errorf("%d damaged, %d ignored", log.Damaged, log.Ignored)
	}
}

func TestAPeriodGoesByEachRecordsTime(t *testing.T) {
	m := newMachine(t, claude.Adapter{})
	m.write(".claude/projects/p/a.jsonl", strings.Replace(reply("/p", "m1", 1, "a", "Old"), "2030", "2029", 1), reply("/p", "m2", 1, "b", "New"))
	report := Sum(m.conversations(time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)))
	if report.Requests != 1 || len(report.Tools) != 1 || report.Use("", "New").LastUsed.Day() != 10 {
		t.Errorf("%+v", report)
	}
}

func TestJoinedNamesGoBackThroughTheKnownServers(t *testing.T) {
	m := newMachine(t, claude.Adapter{})
	m.known = []Known{{Name: "a"}, {Name: "a__b"}, {Name: "my.db", Catalog: &mcpprobe.Catalog{Tools: []mcpprobe.Tool{{Name: "users/list", Family: "users"}}}}}
	m.write(".claude/projects/p/a.jsonl",
		`{"attachment":{"type":"deferred_tools_delta","addedNames":["Read","mcp__claude_ai_Team_Docs__write"]},"type":"attachment"}`,
		reply("/p", "m", 1, "1", "mcp__my_db__users_list"), reply("/p", "m", 1, "2", "mcp__a__b__run"),
		reply("/p", "m", 1, "3", "mcp__a__x__y"), reply("/p", "m", 1, "4", "mcp__claude_ai_Team_Docs__read"))
	report := m.expect(claudeTotals(1, 1, 1), "a › x__y 1 0", "a__b › run 1 0", "claude.ai Team Docs › read 1 0", "my.db › users/list 1 0")
	if want := []Undefined{{"cli", "claude.ai Team Docs", []string{"read", "write"}, []string{"/p"}}}; !reflect.DeepEqual(report.Undefined, want) {
		t.Errorf("undefined: %+v", report.Undefined)
	}
	if report.Families[0].Family != "users" || report.Use("a").Conversations != 1 || report.Use("a", "x__y", "other").Calls != 1 {
		t.Errorf("families %+v, servers %+v", report.Families, report.Servers)
	}
}

func TestAServerThatAProjectIsNoLongerSentIsNotListedThere(t *testing.T) {
	m := newMachine(t, claude.Adapter{})
	offer := func(tool string) string { return `{"type":"attachment","attachment":{"addedNames":["` + tool + `"]}}` }
	m.write(".claude/projects/p/old.jsonl", offer("mcp__gone__a"), strings.Replace(reply("/p", "m1", 1, "a", "Read"), "2030", "2029", 1))
	m.write(".claude/projects/p/new.jsonl", offer("mcp__kept__a"), reply("/p", "m2", 1, "b", "Read"))
	want := []Undefined{{"cli", "gone", []string{"a"}, []string{}}, {"cli", "kept", []string{"a"}, []string{"/p"}}}
	if got := UndefinedIn(m.conversations(time.Time{})); !reflect.DeepEqual(got, want) {
		t.Errorf("%+v", got)
	}
}

func TestTheCacheHoldsNoTextAndFollowsTheFiles(t *testing.T) {
	m := newMachine(t, claude.Adapter{})
	rows := []string{
		`{"type":"api-request-shape","shape":{"tools":[{"name":"mcp__db__get","description":"private-text"}]}}`,
		`{"type":"user","message":{"content":"private-prompt"}}`, `{"type":"system","subtype":"compact_boundary"}`,
		reply("/p", "m1", 1, "a", "Read"), result("a", "private-result"),
	}
	m.write(".claude/projects/p/a.jsonl", rows...)
	fresh := m.scan().Logs[0]
	path := filepath.Join(m.host.CacheDir(), "history", "cli.bin")
	if cached := loadCache(path, "cli")[fresh.Source]; !reflect.DeepEqual(fresh, cached) || len(cached.Offers) != 1 || !cached.Requests[0].AfterCompaction {
		t.Errorf("read %+v\ncached %+v", fresh, cached)
	}
	stored, _ := os.ReadFile(path)
	if bytes.Contains(stored, []byte("private")) {
		t.Errorf("the cache holds text: %q", stored)
	}
	stored[len(stored)-20] ^= 1
	for _, damaged := range [][]byte{stored, stored[:len(stored)/2], nil} {
		if err := os.WriteFile(path, damaged, 0o600); err != nil {
			t.Fatal(err)
		}
		m.expect(claudeTotals(1, 1, 1), "Read 1 4")
	}
	m.write(".claude/projects/p/a.jsonl", append(rows, reply("/p", "m2", 1, "b", "Read"))...)
	m.expect(claudeTotals(1, 2, 2), "Read 2 4")
	if err := os.Remove(fresh.Source.Path); err != nil {
		t.Fatal(err)
	}
	m.expect(Totals{})
}

func BenchmarkScan(b *testing.B) {
	m := newMachine(b, claude.Adapter{})
	text := strings.Repeat("if (a == \"b\") {\n\treturn c;\n}\n", 200)
	for file := range 100 {
		var rows []string
		for i := range 60 {
			id := fmt.Sprint(file, "-", i)
			rows = append(rows, reply("/p", id, 1, id, "mcp__db__get"), result(id, text))
		}
		m.write(fmt.Sprintf(".claude/projects/p/%d.jsonl", file), rows...)
	}
	for _, kind := range []string{"first", "second"} {
		b.Run(kind, func(b *testing.B) {
			for b.Loop() {
				if kind == "first" {
					_ = os.RemoveAll(m.host.CacheDir())
				}
				Sum(m.conversations(time.Time{}))
			}
		})
	}
}
