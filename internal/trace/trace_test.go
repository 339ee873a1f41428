package trace

import (
	"fmt"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"mcptrim/config/claude"
	"mcptrim/config/transcript"
	"mcptrim/internal/usage"
)

type (
	request = transcript.Request
	call    = transcript.Call
)

func build(log transcript.Log, definitions map[string]int) *Trace {
	history := usage.History{Logs: []*usage.Log{{Log: log}}}
	locate := func(*usage.Log) usage.Place { return usage.Place{Names: usage.NewNames(claude.Adapter{}, nil)} }
	return Build(history.Conversations(time.Time{}, locate)[0], definitions)
}

func TestAResultIsChargedUpToACompaction(t *testing.T) {
	got := build(transcript.Log{
		Requests: []request{
			{Plain: 1000}, {Plain: 12_000}, {Plain: 500, Agent: "helper"}, {Plain: 39_000},
			{AfterCompaction: true}, {Plain: 2000}, {Plain: 12_100},
		},
		Calls: []call{
			{Name: transcript.Name{Tool: "mcp__db__query"}, Request: 0, ResultTokens: 10_001},
			{Name: transcript.Name{Tool: "mcp__db__dump"}, Request: 1, ResultTokens: 25_001},
			{Name: transcript.Name{Tool: "Grep"}, Request: 2, ResultTokens: 90_000},
			{Name: transcript.Name{Tool: "Read"}, Request: 5, ResultTokens: 10_000},
		},
	}, nil)
	want := []Result{
		{usage.Tool{Server: "db", Name: "dump"}, 2, 25_001, 1, 25_001, CutTokens},
		{usage.Tool{Server: "db", Name: "query"}, 1, 10_001, 2, 20_002, WarnTokens},
		{usage.Tool{Name: "Read"}, 4, 10_000, 1, 10_000, 0},
	}
	if fmt.Sprintf("%#v", got.Results) != fmt.Sprintf("%#v", want) {
		t.Errorf("results: %#v", got.Results)
	}
	charged := 0
	for _, fill := range got.Fills {
		charged += fill.ChargedTokens
	}
	if charged != 66_100 || got.SubagentTokens != 500 || got.Fills[0].Tool != "dump" {
		t.Errorf("charged %d, subagents %d, fills %+v", charged, got.SubagentTokens, got.Fills)
	}
}

func TestTheFixedPartCountsOnceForEachRequestHoweverManyTools(t *testing.T) {
	log := transcript.Log{Requests: []request{{Plain: 5000}, {Plain: 5000}}}
	for i := range 20 {
		log.Offers = append(log.Offers, transcript.Offer{Wire: fmt.Sprint("mcp__db__t", i), Bytes: 100})
	}
	got := build(log, map[string]int{"added-since": 4000})
	want := []Fill{{Kind: Start, Tokens: 4500, ChargedTokens: 9000}, {Kind: Definitions, Server: "db", Tokens: 500, ChargedTokens: 1000}}
	if fmt.Sprint(got.Fills) != fmt.Sprint(want) {
		t.Errorf("fills: %+v", got.Fills)
	}
}

func TestRequestsThatLostTheCacheAreMarked(t *testing.T) {
	at := func(minutes int64) transcript.Event { return transcript.Event{Time: minutes * 60_000} }
	got := build(transcript.Log{Requests: []request{
		{CacheWrite: 9000}, {CacheRead: 9000, CacheWrite: 100}, {CacheWrite: 9200}, {Event: at(6), CacheWrite: 9300},
		{Event: at(6), CacheWrite: 9400, Model: "other"}, {Event: at(6), CacheWrite: 2000, Model: "other", AfterCompaction: true},
	}}, nil)
	for i, want := range []string{"", "", "definition", "expired", "model", ""} {
		if cause := got.Steps[i].LostCache; !strings.Contains(cause, want) || want == "" && cause != "" {
			t.Errorf("request %d: %q, want %q", i+1, cause, want)
		}
	}
	if marks := got.Chart(6, 2)[2]; marks != "  xxxc" {
		t.Errorf("marks: %q", marks)
	}
}

func TestTheChartFitsAnyWidth(t *testing.T) {
	var log transcript.Log
	for i := range 50 {
		log.Requests = append(log.Requests, request{Plain: 100 + i*i})
	}
	for width := 1; width < 200; width++ {
		rows := build(log, nil).Chart(width, 4)
		if utf8.RuneCountInString(rows[0]) > width || !strings.HasSuffix(rows[0], "█") {
			t.Fatalf("at %d: %q", width, rows)
		}
	}
}
