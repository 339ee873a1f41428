package app_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"mcptrim/internal/app"
	"mcptrim/scopes"
)

// converse records Claude Code conversations of one request, which reads the cache and makes one call.
func (w *world) converse(count int, dir, tool string) {
	for i := range count {
		id := fmt.Sprint(dir, "-", tool, "-", i)
		w.write("home/.claude/projects/p/"+id+".jsonl", fmt.Sprintf(`{"type":"assistant","cwd":%q,"message":{"id":%q,"model":"claude-sonnet-5",`+
			`"content":[{"type":"tool_use","id":"1","name":%q}],"usage":{"cache_read_input_tokens":9000}}}`, w.path(dir), id, tool))
	}
}

func TestThePastCountsCallsAndMoneyAtEachScope(t *testing.T) {
	w := newWorld(t, sample)
	w.converse(2, "repo", "mcp__db__run_query")
	w.converse(1, "repo", "mcp__db__list_tables")
	w.converse(4, "elsewhere", "mcp__db__run_query")
	past, err := w.app("repo").Past(t.Context())
	w.must(err)
	got := []int{
		past.Calls(scopes.Global, "db").Calls, past.Calls(scopes.Project, "db").Calls, past.Calls(scopes.Folder, "db", "run_query", "drop_table").Calls,
		past.Calls(scopes.Global, "notes").Calls, past.Conversations(scopes.Project),
	}
	if !slices.Equal(got, []int{7, 3, 2, 0, 3}) || past.NewServers {
		t.Errorf("%v, new servers: %v", got, past.NewServers)
	}
	if usd, priced := past.Saved(scopes.Project, "claude", 1e6); !priced || math.Abs(usd-3*0.2) > 1e-9 {
		t.Errorf("saved $%v", usd)
	}
	if _, priced := past.Saved(scopes.Global, "codex", 1e6); priced {
		t.Error("a CLI with no conversations has a price")
	}
}

func TestThePastTellsOnceOfAServerThatNoFileDefines(t *testing.T) {
	w := newWorld(t, sample)
	w.converse(1, "elsewhere", "mcp__claude_ai_Mail__send")
	for _, isNew := range []bool{true, false} {
		if past, err := w.app("repo").Past(t.Context()); err != nil || past.NewServers != isNew {
			t.Fatalf("%+v, %v", past, err)
		}
	}
	servers, err := w.load("repo").Named("claude.ai Mail")
	if w.must(err); !servers[0].Undefined() || servers[0].Tools[0].Name != "send" {
		t.Errorf("%+v", servers[0])
	}
}

func TestASuggestionSavesWhatItSaid(t *testing.T) {
	w := newWorld(t, sample)
	w.converse(10, "repo", "mcp__db__run_query")
	ranked, err := w.app("repo").Suggest(t.Context(), app.Period{Days: app.DefaultDays})
	if w.must(err); len(ranked.Suggestions) < 3 {
		t.Fatalf("%+v", ranked)
	}
	for _, s := range ranked.Suggestions {
		p, err := w.app("repo").Plan(t.Context(), app.Request{Edits: app.EditsFor(s)})
		w.must(err)
		if saving := p.Savings[0]; saving.Before.EveryRequest.Tokens-saving.After.EveryRequest.Tokens != s.TokensPerRequest[saving.CLI] || len(p.Gaps) > 0 {
			t.Errorf("%s %s, and its plan says %s, with gaps %v", s.Action, s.Effect, saving, p.Gaps)
		}
	}
}
