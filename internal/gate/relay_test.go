package gate

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"testing/quick"

	"github.com/tidwall/gjson"

	"mcptrim/mcpprobe"
	"mcptrim/scopes"
)

func rulesOf(rules ...scopes.Rule) Rules {
	for i := range rules {
		rules[i].Server = "wiki"
	}
	return Rules{Server: "wiki", Resolver: scopes.Resolve(rules, scopes.Launch{}), PreloadKey: "acme/alwaysLoad"}
}

func off(tool string) scopes.Rule { return scopes.Rule{State: scopes.Off, Tool: tool} }

type output struct{ bytes.Buffer }

func (*output) Close() error { return nil }

// wire drives a relay one side at a time.
type wire struct {
	t        *testing.T
	relay    *relay
	toClient *output
}

func newWire(t *testing.T, rules ...scopes.Rule) *wire {
	out := &output{}
	return &wire{t, newRelay(rulesOf(rules...), Client{Out: out}, func() {}), out}
}

// client sends text, and returns what the server got and what the gate answered itself.
func (w *wire) client(text string) (passed, answered string) {
	w.t.Helper()
	var server bytes.Buffer
	w.toClient.Reset()
	if err := w.relay.fromClient(strings.NewReader(text), &server); err != nil {
		w.t.Fatal(err)
	}
	return server.String(), w.toClient.String()
}

// server sends text, and returns what the client got.
func (w *wire) server(text string) string {
	w.t.Helper()
	w.toClient.Reset()
	if err := w.relay.fromServer(iotest.HalfReader(strings.NewReader(text))); err != nil {
		w.t.Fatal(err)
	}
	return w.toClient.String()
}

// list asks for a page, has the server answer with the given members, and returns the result that the client got.
func (w *wire) list(params, members string) gjson.Result {
	w.t.Helper()
	w.client(`{"jsonrpc":"2.0","id":1,"method":"tools/list","params":{` + params + "}}\n")
	got := w.server(`{"jsonrpc":"2.0","id":1,"result":{` + members + "}}\n")
	if !gjson.Valid(got) {
		w.t.Fatalf("the client got no JSON: %s", got)
	}
	return gjson.Get(got, "result")
}

func same(t *testing.T, what, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("%s:\n got %.400q\nwant %.400q", what, got, want)
	}
}

func named(names ...string) string {
	tools := make([]string, len(names))
	for i, name := range names {
		tools[i] = fmt.Sprintf(`{"name":%q}`, name)
	}
	return `"tools":[` + strings.Join(tools, ",") + `]`
}

func names(result gjson.Result) string {
	var found []string
	for _, name := range result.Get("tools.#.name").Array() {
		found = append(found, name.Str)
	}
	return strings.Join(found, " ")
}

const listRequest = `{"jsonrpc":"2.0","id":7,"method":"tools/list"}` + "\n"

func TestOtherTrafficPassesByteForByte(t *testing.T) {
	long := strings.Repeat("x", 3*bufferBytes)
	for _, line := range []string{
		`{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"capabilities":{"roots":{}}}}` + "\n",
		`{ "id" : 9007199254740993, "method":"tools/call", "params":{"name":"read","arguments":{"name":"drop","n":1.0,"s":"\u00e9<&>"}} }` + "\r\n",
		`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":7}}` + "\n",
		`{"jsonrpc":"2.0","method":"notifications/tools/list_changed"}` + "\n",
		`{"jsonrpc":"2.0","method":"notifications/progress","params":{"progressToken":7,"progress":1}}` + "\n",
		`{"jsonrpc":"2.0","id":7,"method":"sampling/createMessage","params":{"tools":[{"name":"drop"}]}}` + "\n",
		`{"jsonrpc":"2.0","id":8,"result":{"tools":[{"name":"drop"}]}}` + "\n",
		`{"jsonrpc":"2.0","id":9,"method":"prompts/get","params":{"name":"drop"}}` + "\n",
		`[ {"id":1,"method":"ping"} , {"id":2,"method":"ping"} ]` + "\n",
		`{"id":3,"method":"tools/call","params":{"name":"read","arguments":{"text":"` + long + `"}}}` + "\n",
		`{"id":3,"result":{"contents":[{"text":"` + long + `"}]}}` + "\n",
		"ready!\n", "\n", "[]\n", "[1,null]\n", "{\n", "\xff\xfe\x00\n", long + "\n", `{"id":4,"method":"no line end"}`,
	} {
		w := newWire(t, off("drop"))
		w.client(listRequest)
		passed, answered := w.client(line)
		same(t, "to the server", passed+answered, line)
		same(t, "to the client", w.server(line), line)
	}
}

func TestListLosesOnlyTheToolsThatAreOff(t *testing.T) {
	for name, c := range map[string]struct{ from, want string }{
		"first":         {`[{"name":"drop"},{"name":"a"}]`, `[{"name":"a"}]`},
		"last":          {`[{"name":"a"},{"name":"drop"}]`, `[{"name":"a"}]`},
		"only":          {`[{"name":"drop"}]`, `[]`},
		"none":          {`[ ]`, `[ ]`},
		"twice":         {`[{"name":"drop"},{"name":"a"},{"name":"drop"}]`, `[{"name":"a"}]`},
		"spacing":       {`[ {"name": "a", "x": 1.0}, {"name": "drop"}, {"z":"\u00e9","name":"b"} ]`, `[ {"name": "a", "x": 1.0}, {"z":"\u00e9","name":"b"} ]`},
		"escaped name":  {`[{"n\u0061me":"dr\u006fp"}]`, `[]`},
		"repeated key":  {`[{"name":"a","name":"drop"},{"name":"drop","name":"b"}]`, `[{"name":"drop","name":"b"}]`},
		"similar names": {`[{"name":"Drop"},{"name":"drop_all"},{"name":"a","title":"drop"}]`, `[{"name":"Drop"},{"name":"drop_all"},{"name":"a","title":"drop"}]`},
		"Python's NaN":  {`[{"name":"a","max":NaN},{"max":Infinity,"name":"drop"}]`, `[{"name":"a","max":NaN}]`},
		"not tools":     {`[null,3,{"name":"drop"},{}]`, `[null,3,{}]`},
		"long":          {`[{"d":"` + strings.Repeat("x", 5<<20) + `","name":"drop"},{"name":"a"}]`, `[{"name":"a"}]`},
	} {
		for _, frame := range []string{
			`{"jsonrpc":"2.0","id":7,"result":{"tools":%s,"_meta":{"k":1}}}` + "\n",
			"\ufeff" + ` {"result": {"nextCursor":"c", "tools": %s}, "id": 7.0}` + " \r\n",
			`{"id":"7","result":{"tools":%s}}`,
		} {
			w := newWire(t, off("drop"))
			w.client(listRequest)
			same(t, name, w.server(fmt.Sprintf(frame, c.from)), fmt.Sprintf(frame, c.want))
		}
	}
}

func TestCallOfAToolThatIsOffNeverReachesTheServer(t *testing.T) {
	long := strings.Repeat("x", 2*bufferBytes)
	for _, params := range []string{
		`{"name":"drop"}`, `{"name":"dr\u006fp"}`,
		`{"name":"drop","arguments":{"text":"` + long + `"}}`, `{"arguments":{"name":"read","text":"` + long + `"},"name":"drop"}`,
	} {
		passed, answered := newWire(t, off("drop")).client(`{"jsonrpc":"2.0","id":"a-1","method":"tools/call","params":` + params + "}\n")
		same(t, "to the server", passed, "")
		same(t, "answer", answered,
			`{"jsonrpc":"2.0","id":"a-1","error":{"code":-32602,"message":"The tool \"drop\" of wiki is switched off here by mcptrim."}}`+"\n")
	}
	passed, answered := newWire(t, off("drop")).client(`{"method":"tools/call","params":{"name":"drop"}}` + "\n")
	same(t, "a call with no id", passed+answered, "")
}

func TestCallIsJudgedWhereverTheBufferCutsIt(t *testing.T) {
	const head, tail = `{"id":1,"method":"tools/call","params":{"arguments":{"text":"`, `"},"name":"read_secret"}}` + "\n"
	for cut := range len(tail) {
		passed, _ := newWire(t, off("read_secret")).client(head + strings.Repeat("x", bufferBytes-len(head)-cut) + tail)
		same(t, fmt.Sprint("cut at ", cut), passed, "")
	}
}

func TestBatchesAreFilteredMessageByMessage(t *testing.T) {
	w := newWire(t, off("drop"))
	const list, refused, allowed = `{"id":1,"method":"tools/list"}`, `{"id":2,"method":"tools/call","params":{"name":"drop"}}`, `{"id":3,"method":"tools/call","params":{"name":"a"}}`
	passed, answered := w.client("[" + list + "," + refused + "," + allowed + "]\n")
	same(t, "to the server", passed, "["+list+","+allowed+"]\n")
	same(t, "refused ids", gjson.Get(answered, "#(error.code==-32602)#.id").Raw, "[2]")
	same(t, "to the client", w.server(`[{"id":3,"result":{}},{"id":1,"result":{`+named("a", "drop")+"}}]\n"), `[{"id":3,"result":{}},{"id":1,"result":{`+named("a")+"}}]\n")

	passed, _ = w.client("[" + refused + "]\n")
	same(t, "a batch with nothing left", passed, "")
}

func TestListIsFilteredWhateverComesBeforeItsAnswer(t *testing.T) {
	for name, meanwhile := range map[string]func(*wire){
		"a cancellation": func(w *wire) { w.client(`{"method":"notifications/cancelled","params":{"requestId":7}}` + "\n") },
		"a request from the server under the same id": func(w *wire) {
			w.server(`{"id":7,"method":"roots/list"}` + "\n")
			w.client(`{"id":7,"result":{"roots":[]}}` + "\n")
		},
		"a log line with that id":  func(w *wire) { w.server(`{"id":7,"level":"info"}` + "\n") },
		`the answer to a call "7"`: func(w *wire) { w.server(`{"id":"7","result":{"content":[]}}` + "\n") },
		"another listing":          func(w *wire) { w.list("", named("drop")) },
	} {
		w := newWire(t, off("drop"))
		w.client(listRequest)
		meanwhile(w)
		same(t, name, names(gjson.Get(w.server(`{"id":7,"result":{`+named("a", "drop")+"}}\n"), "result")), "a")
	}
}

func TestFailedListPassesThrough(t *testing.T) {
	w := newWire(t, off("drop"), scopes.Rule{State: scopes.Terse})
	w.client(listRequest)
	const failure = `{"id":7,"error":{"code":-32603,"message":"down"}}` + "\n"
	same(t, "error", w.server(failure), failure)
}

func TestToolsAddedLaterStayOutOfAnAllowList(t *testing.T) {
	w := newWire(t, off(""), scopes.Rule{State: scopes.On, Tool: "a"})
	same(t, "first", names(w.list("", named("a", "b"))), "a")
	w.server(`{"method":"notifications/tools/list_changed"}` + "\n")
	same(t, "after list_changed", names(w.list("", named("new", "a", "b"))), "a")
}

func TestPagesKeepTheirCursorsAndAddUpToTheToolsThatAreOn(t *testing.T) {
	holds := func(isOff []bool, size uint8) bool {
		var all, want, got []string
		var rules []scopes.Rule
		for i, gone := range isOff {
			if all = append(all, fmt.Sprint("tool", i)); gone {
				rules = append(rules, off(all[i]))
			} else {
				want = append(want, all[i])
			}
		}
		w := newWire(t, rules...)
		for page := range slices.Chunk(all, 1+int(size%5)) {
			result := w.list(`"cursor":"before"`, named(page...)+`,"nextCursor":"after"`)
			if got = append(got, strings.Fields(names(result))...); result.Get("nextCursor").Str != "after" {
				return false
			}
		}
		return slices.Equal(got, want)
	}
	if err := quick.Check(holds, &quick.Config{Rand: rand.New(rand.NewSource(1))}); err != nil {
		t.Error(err)
	}
}

func TestPreloadMarksFollowTheRuleForEachTool(t *testing.T) {
	w := newWire(t, scopes.Rule{State: scopes.Preload, Tool: "wanted"}, scopes.Rule{State: scopes.Defer, Tool: "eager"})
	got := w.list("", `"tools":[{"name":"wanted"},{"name":"eager","_meta":{"acme/alwaysLoad":true,"k":1}},{"name":"other","_meta":{"acme/alwaysLoad":true}}]`)
	same(t, "tools", got.Get("tools").Raw,
		`[{"name":"wanted","_meta":{"acme/alwaysLoad":true}},{"name":"eager","_meta":{"acme/alwaysLoad":false,"k":1}},{"name":"other","_meta":{"acme/alwaysLoad":true}}]`)
}

type letters struct{}

func (letters) Read(into []byte) (int, error) {
	return copy(into, bytes.Repeat([]byte("x"), len(into))), nil
}

func TestOnlyAMessageThatMustBeReadHasALimit(t *testing.T) {
	oversized := func(start string) io.Reader {
		return io.MultiReader(strings.NewReader(start), io.LimitReader(letters{}, mcpprobe.MaxBytes+1), strings.NewReader("\"}]}}\n"))
	}
	w := newWire(t, off("drop"))
	w.relay.toClient.to = io.Discard
	w.client(listRequest)
	if err := w.relay.fromServer(oversized(`{"id":3,"result":{"content":[{"text":"`)); err != nil {
		t.Errorf("a call's result: %v", err)
	}
	if err := w.relay.fromServer(oversized(`{"id":7,"result":{"tools":[{"name":"`)); !errors.Is(err, errTooLong) {
		t.Errorf("a list: got %v", err)
	}
}

func FuzzNoRulesChangeNothing(f *testing.F) {
	f.Add(`{"id":7,"result":{"tools":[{"name":"a"}, 1]}}`)
	f.Add(`[{"id":7,"result":{"tools":[{"name":"a"`)
	f.Add(`{"id":7,"result":{"tools":[`)
	f.Fuzz(func(t *testing.T, line string) {
		w := newWire(t)
		w.client(listRequest)
		passed, _ := w.client(line)
		same(t, "to the server", passed, line)
		same(t, "to the client", w.server(line), line)

		// With rules, a broken line may come out changed, but must not stop the gate.
		w = newWire(t, off("a"), scopes.Rule{State: scopes.Terse}, scopes.Rule{State: scopes.Preload})
		w.client(listRequest + `{"id":1,"method":"initialize"}` + "\n" + line)
		w.server(line)
	})
}
