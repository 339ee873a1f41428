package cost

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"mcptrim/config/claude"
	"mcptrim/config/transcript"
	"mcptrim/internal/usage"
)

func near(got *float64, want, within float64) bool {
	return got != nil && math.Abs(*got-want) <= within
}

func load(t *testing.T, own string) (*Prices, error) {
	path := filepath.Join(t.TempDir(), "prices.json")
	if err := os.WriteFile(path, []byte(own), 0o600); err != nil {
		t.Fatal(err)
	}
	return LoadPrices(path)
}

func builtInPrices(t *testing.T) *Prices {
	prices, err := LoadPrices(filepath.Join(t.TempDir(), "none"))
	if err != nil {
		t.Fatal(err)
	}
	return prices
}

func TestCachedDefinitionsCostWhatWasPublished(t *testing.T) {
	figures := Figures{DefinitionTokens: 3305, Requests: 8, OtherTokens: 1260}
	e := figures.Estimate(new(PriceOf(2)), false)
	if !near(e.Plain, 0.0554, 0.00005) || !near(e.Cached, 0.0154, 0.00005) {
		t.Errorf("plain %v, cached %v", *e.Plain, *e.Cached)
	}
	if e := figures.Estimate(new(PriceOf(2)), true); !near(e.Cached, (3305*2.7+1260)*2/1e6, 1e-9) {
		t.Errorf("for an hour: %v", *e.Cached)
	}
}

func TestAShortPrefixIsNotCached(t *testing.T) {
	for tokens, cached := range map[int]bool{1023: false, 1024: true} {
		e := Figures{DefinitionTokens: tokens, Requests: 8}.Estimate(builtInPrices(t).Find("claude-sonnet-5", 0), false)
		if (*e.Cached < *e.Plain) != cached {
			t.Errorf("%d tokens: plain %v, cached %v", tokens, *e.Plain, *e.Cached)
		}
	}
}

func TestALoopGrowsAsWasPublished(t *testing.T) {
	e := LoopThrough(606, 47_905, 37, 42).Estimate(new(PriceOf(2)), false)
	if off := math.Abs(float64(e.InputTokens)/1_124_799 - 1); off > 0.03 || !near(e.Plain, 2.29, 0.07) {
		t.Errorf("%d tokens, $%v", e.InputTokens, *e.Plain)
	}
	if len(e.Advice) != 2 || !strings.HasPrefix(e.Advice[0], "Cache first") || !strings.Contains(e.Advice[1], "estimate") {
		t.Errorf("advice: %q", e.Advice)
	}
}

func TestModelsAreFoundUnderTheirProvidersNames(t *testing.T) {
	prices := builtInPrices(t)
	for model, want := range map[string]float64{
		"claude-haiku-4-5-20251001": 1, "claude-haiku-4.5": 1, "us.anthropic.claude-haiku-4-5-20251001-v1:0": 1,
		"anthropic/claude-opus-5[1m]": 5, "claude-haiku-4-5@20251001": 1, "gpt-5.5": 5, "claude-sonnet-5-9": 0, "": 0,
	} {
		if price := prices.Find(model, 0); (price == nil) != (want == 0) || price != nil && price.Input != want {
			t.Errorf("%s: %+v", model, price)
		}
	}
	if price := prices.Find("gemini-2.5-pro", 200_001); price.Input != 2.5 {
		t.Errorf("a long request costs %v", price.Input)
	}
}

func TestTheUsersPricesOverrideTheBuiltInOnes(t *testing.T) {
	prices, err := load(t, "\ufeff{\r\n\t// ours\r\n\t\"date\": \"2030-01-01\", \"models\": {\"claude-sonnet-5\": {\"input\": 10}, \"café\": {\"input\": 0},},\r\n}")
	if err != nil {
		t.Fatal(err)
	}
	if prices.Date != "2030-01-01" || prices.Find("claude-sonnet-5", 0).CacheRead != 1 || prices.Find("café", 0) == nil || prices.Find("gpt-5", 0) == nil {
		t.Errorf("%+v", prices)
	}
	for _, bad := range []string{`{"models": {"m": {"input": 1, "ouput": 2}}}`, `{"models": {"m": {"output": 2}}}`, `{"models": {"m": {"input": -1}}}`, `{"models": {"m": {"input": "1"}}}`, `{"models"`} {
		if _, err := load(t, bad); err == nil || !strings.Contains(err.Error(), "prices.json") {
			t.Errorf("%s: error %v", bad, err)
		}
	}
}

func conversation(log transcript.Log) *usage.Conversation {
	history := usage.History{Logs: []*usage.Log{{Log: log}}}
	return history.Conversations(time.Time{}, func(*usage.Log) usage.Place { return usage.Place{Names: usage.NewNames(claude.Adapter{}, nil)} })[0]
}

func TestABillPricesEachKindOfTokenAndLeavesUnknownModelsOut(t *testing.T) {
	c := conversation(transcript.Log{Requests: []transcript.Request{
		{Model: "claude-sonnet-5", Plain: 1e6, CacheRead: 1e6, CacheWrite: 3e6, CacheWriteHour: 1e6, Output: 1e6},
		{Model: "unknown", Plain: 1e6},
		{Model: "claude-sonnet-5", Plain: 1e6, Event: transcript.Event{Copy: true}},
	}})
	bill := builtInPrices(t).Bill(c)
	if !near(bill.Cached, 2+0.2+5+4+10, 1e-9) || !near(bill.Plain, 10+10, 1e-9) || bill.Models[1].Cached != nil || bill.Models[1].InputTokens != 1e6 {
		t.Errorf("plain %v, cached %v, %+v", *bill.Plain, *bill.Cached, bill.Models[1])
	}
}

func TestASavingCountsTheCache(t *testing.T) {
	c := conversation(transcript.Log{Requests: []transcript.Request{
		{Model: "claude-sonnet-5", CacheWrite: 9000}, {Model: "claude-sonnet-5", CacheRead: 9000, CacheWrite: 50},
		{Model: "claude-sonnet-5", Plain: 9000}, {Model: "unknown", Plain: 9000},
	}})
	if usd, priced := builtInPrices(t).Rate([]*usage.Conversation{c}).Saving(1e6); !priced || !near(&usd, 2.5+0.2+2, 1e-9) {
		t.Errorf("saved %v", usd)
	}
}

// lookups makes ten uncached requests that each fetch one record. Each result names the next record if chained.
func lookups(chained bool, change func(*transcript.Log)) *usage.Conversation {
	var log transcript.Log
	for i := range 11 {
		log.Requests = append(log.Requests, transcript.Request{Model: "claude-sonnet-5", Plain: 2000 + 5000*i})
	}
	for i := range 10 {
		text := &transcript.Text{Arguments: fmt.Sprintf(`{"repo": "shop", "id": "item-%d"}`, i), Result: fmt.Sprintf(`"shop item-%d"`, i)}
		if chained {
			text.Result += fmt.Sprintf("next: item-%d", i+1)
		}
		log.Calls = append(log.Calls, transcript.Call{Name: transcript.Name{Server: "db", Tool: "get"}, Request: i, ResultTokens: 5000, Text: text})
	}
	change(&log)
	return conversation(log)
}

func TestIndependentCallsAreAScriptAndTheCacheComesFirst(t *testing.T) {
	bill := builtInPrices(t).Bill(lookups(false, func(*transcript.Log) {}))
	// Nine requests go (243,000), the script adds one (7,500), and the last carries 44,500 less.
	if len(bill.Scripts) != 1 || bill.Scripts[0].Calls != 10 || bill.Scripts[0].SavedTokens != 243_000-7500+44_500 {
		t.Fatalf("%+v", bill.Scripts)
	}
	if len(bill.Advice) != 2 || !strings.HasPrefix(bill.Advice[0], "Cache first") || !strings.Contains(bill.Advice[1], "script") {
		t.Errorf("advice: %q", bill.Advice)
	}
}

func TestCallsThatUseEachOthersResultsAreNoScript(t *testing.T) {
	if scripts := builtInPrices(t).Bill(lookups(true, func(*transcript.Log) {})).Scripts; len(scripts) > 0 {
		t.Errorf("%+v", scripts)
	}
}

func TestAScriptSavesNoMoreThanWasSent(t *testing.T) {
	bill := builtInPrices(t).Bill(lookups(false, func(log *transcript.Log) { log.Requests[10].Plain = 12_000 }))
	if len(bill.Scripts) != 1 || bill.Scripts[0].SavedTokens != 243_000-7500+4500 {
		t.Errorf("%+v", bill.Scripts)
	}
}

func TestAPromptEndsARun(t *testing.T) {
	scripts := builtInPrices(t).Bill(lookups(false, func(log *transcript.Log) { log.Requests[4].AfterPrompt = true })).Scripts
	if len(scripts) != 2 || scripts[0].Calls+scripts[1].Calls != 10 {
		t.Errorf("%+v", scripts)
	}
}
