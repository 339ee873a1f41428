package mcpprobe

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"mcptrim/internal/mockserver"
)

var stringifyCases = map[string]string{
	" { \"a\" : [ 1 , true , null , { } , [ ] ] }\r\n":   `{"a":[1,true,null,{},[]]}`,
	`[1.0,1e2,-0,-0.0,1E21,1e20,1e-7,0.000001,1e999]`:    `[1,100,0,0,1e+21,100000000000000000000,1e-7,0.000001,null]`,
	`[9007199254740993,0.10,-1.5e+3,1e-999]`:             `[9007199254740992,0.1,-1500,0]`,
	`"\u00e9\/\u003c\u2028\u007f"`:                       "\"é/<\u2028\x7f\"",
	`"\u0008\u0009\u000A\u000B\u000c\u000d\u001F\u0022"`: `"\b\t\n\u000b\f\r\u001f\""`,
	`"\ud83d\ude00 \uD83D \ude00\ud83d\u0041 \\u0041"`:   `"😀 \ud83d \ude00\ud83dA \\u0041"`,
	`{"a":1,"b":2,"\u0061":{"c":1,"c":2}}`:               `{"a":{"c":2},"b":2}`,
	`{"b":0,"404":1,"20":2,"01":3,"":4,"4294967295":5}`:  `{"20":2,"404":1,"b":0,"01":3,"":4,"4294967295":5}`,
	"\"\xe2\x82 \xff\"":                                  "\"\ufffd \ufffd\"",
	`{"unclosed":`:                                       `{"unclosed":`,
}

func TestStringifyWritesWhatJavaScriptDoes(t *testing.T) {
	for raw, want := range stringifyCases {
		if got := string(Stringify([]byte(raw))); got != want {
			t.Errorf("%s\n got %s\nwant %s", raw, got, want)
		}
	}
}

func FuzzStringifyKeepsTheValue(f *testing.F) {
	for raw := range stringifyCases {
		f.Add(raw)
	}
	f.Fuzz(func(t *testing.T, raw string) {
		once := Stringify([]byte(raw))
		if twice := Stringify(once); string(once) != string(twice) {
			t.Fatalf("%s became %s, then %s", raw, once, twice)
		}
		if len(Quote(raw)) != QuotedLen(raw) || string(Stringify(Quote(raw))) != string(Quote(raw)) {
			t.Fatalf("%q is quoted as %s", raw, Quote(raw))
		}
		// encoding/json reads every ill-formed character as the same one, which can merge keys.
		var before, after any
		if json.Unmarshal([]byte(raw), &before) == nil && !strings.ContainsRune(fmt.Sprint(before), '\ufffd') {
			if err := json.Unmarshal(once, &after); err != nil || !reflect.DeepEqual(before, after) {
				t.Fatalf("%s became %s", raw, once)
			}
		}
	})
}

func TestCountingByWordsEqualsCountingAtOnce(t *testing.T) {
	t.Parallel()
	pieces := []string{" ", " ", "  ", "\n", "\r\n", "\t", "\u00a0", `"`, `":{"`, "'s", "'", "/", ".", "a", "the", "HTTP", "Id", "é", "e\u0301", "文档", "1", "2024", "😀", "_"}
	random := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		var text strings.Builder
		for range random.IntN(16) {
			text.WriteString(pieces[random.IntN(len(pieces))])
		}
		if want, _ := o200k().Count(text.String()); CountTokens(text.String()) != want {
			t.Fatalf("%q: got %d, want %d", text.String(), CountTokens(text.String()), want)
		}
	}
}

func TestLongRunsAreCountedClosely(t *testing.T) {
	t.Parallel()
	for _, unit := range []string{"a", " ", "文档", "=", "\xff"} {
		run := strings.Repeat(unit, 3*maxRunBytes)
		if want, _ := o200k().Count(run); CountTokens(run) < want-want/20 || CountTokens(run) > want+want/20 {
			t.Errorf("%q: got %d, want about %d", unit, CountTokens(run), want)
		}
	}
}

func TestCatalogWeighsOnlyWhatAModelReads(t *testing.T) {
	t.Parallel()
	catalog, err := NewCatalog("", []json.RawMessage{
		[]byte(`{ "name": "drop", "description": "Drop it.", "inputSchema": {"type": "object"}, "outputSchema": {"title": "never sent"}, "annotations": {"destructiveHint": true} }`),
		[]byte(`{"name":"peek","inputSchema":{"type":"object"},"annotations":{"readOnlyHint":true,"destructiveHint":true}}`),
		[]byte(`{"name":"drop"}`), []byte(`{"Name":"x"}`), []byte(`null`),
	})
	if err != nil || names(catalog) != "drop peek" || len(catalog.Warnings) != 2 {
		t.Fatalf("got %+v, %v", catalog, err)
	}
	drop, peek := catalog.Tools[0], catalog.Tools[1]
	if string(drop.InputSchema) != `{"type":"object"}` || drop.Tokens != 1+3+5 || drop.Family == "" {
		t.Errorf("got %+v", drop)
	}
	if !drop.Destructive || drop.ReadOnly || peek.Destructive || !peek.ReadOnly {
		t.Errorf("wrong hints: %+v, %+v", drop, peek)
	}
}

func TestSavedCatalogReadsTheSameHoweverItWasSaved(t *testing.T) {
	t.Parallel()
	tool := mockserver.Described("café", "Crème <b>")
	want, _ := NewCatalog("", []json.RawMessage{tool})
	report, _ := json.MarshalIndent(want.Report(), "", "\t")
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(report)
	for _, saved := range []string{
		string(report), string(wide), "\ufeff" + strings.ReplaceAll(string(report), "\n", "\r\n"),
		fmt.Sprintf(`{"tools":[%s,] /* mine */}`, tool), fmt.Sprintf(`[%s]`, tool), fmt.Sprintf(`{"id":1,"result":{"tools":[%s]}}`, tool),
	} {
		if got, err := ParseCatalog([]byte(saved)); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v", saved, got, err)
		}
	}
	for saved, want := range map[string]string{
		"": "line 1", "{\n\"tools\": [\n{} {}]}": "line 3", `{"servers":[]}`: `no "tools"`, strings.Repeat("[", 1e5): "256 levels",
		`{"tools":[{"name":"caf` + "\xe9" + `"}]}`: "UTF-8", `[{"type":"function"}]`: "has a name",
	} {
		if _, err := ParseCatalog([]byte(saved)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.20q: got %v, want %q", saved, err, want)
		}
	}
}

// manyTools returns definitions of about 1.3 kB each.
func manyTools(count int) []json.RawMessage {
	nouns := strings.Fields("issue branch label release invoice webhook comment member pipeline snippet")
	tools := make([]json.RawMessage, count)
	for i := range tools {
		noun := nouns[i%len(nouns)]
		var properties []string
		for p := range 12 {
			properties = append(properties, fmt.Sprintf(`"field_%d":{"type":"string","description":"The %s of the %s, as in report %d."}`, p, nouns[p%len(nouns)], noun, i))
		}
		tools[i] = fmt.Appendf(nil, `{"name":"get_%s_%d","description":"Fetch one %[1]s by its number.","inputSchema":{"type":"object","properties":{%[3]s}}}`,
			noun, i, strings.Join(properties, ","))
	}
	return tools
}

func BenchmarkNewCatalog(b *testing.B) {
	o200k()
	for _, count := range []int{1000, 10_000} {
		tools := manyTools(count)
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			for b.Loop() {
				if _, err := NewCatalog("", tools); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
