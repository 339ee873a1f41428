package suggest

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"mcptrim/config/claude"
	"mcptrim/config/transcript"
	"mcptrim/internal/cost"
	"mcptrim/internal/usage"
	"mcptrim/scopes"
)

// world has one server, db, with the families rows (get, put) and admin (drop). Each tool weighs 1,000 tokens.
type world struct {
	root    string
	server  Server
	history usage.History
	saving  func([]scopes.Rule) map[string]int
}

func newWorld(t *testing.T, loading Loading) *world {
	w := &world{root: t.TempDir(), server: Server{
		Name: "db", Everywhere: true, Local: true, Families: map[string][]string{"rows": {"get", "put"}, "admin": {"drop"}},
		Sent: map[string][]Tool{"a": {{"get", loading}, {"put", loading}, {"drop", loading}}},
	}}
	w.saving = func(rules []scopes.Rule) map[string]int {
		tokens := 0
		for _, rule := range rules {
			tools := map[scopes.Level]int{scopes.ServerLevel: 3, scopes.FamilyLevel: len(rule.Members), scopes.ToolLevel: 1}[rule.Level()]
			if rule.State == scopes.Preload {
				tools = -tools
			}
			tokens += 1000 * tools
		}
		return map[string]int{"a": tokens}
	}
	return w
}

// talk adds conversations of CLI a, each with one request that writes the cache and one that reads it.
func (w *world) talk(count int, project string, tools ...string) (logs []*usage.Log) {
	for range count {
		log := &usage.Log{CLI: "a", Log: transcript.Log{
			Conversation: fmt.Sprint(len(w.history.Logs)), Dir: filepath.Join(w.root, project),
			Requests: []transcript.Request{{Model: "claude-sonnet-5", CacheWrite: 9000}, {Model: "claude-sonnet-5", CacheRead: 9000}},
		}}
		for _, tool := range tools {
			log.Calls = append(log.Calls, transcript.Call{Name: transcript.Name{Server: "db", Tool: tool}})
		}
		w.history.Logs, logs = append(w.history.Logs, log), append(logs, log)
	}
	return logs
}

// expect plans from the project "here". Each suggestion is given as its rules.
func (w *world) expect(t *testing.T, want ...string) *Plan {
	t.Helper()
	prices, err := cost.LoadPrices(filepath.Join(w.root, "none"))
	if err != nil {
		t.Fatal(err)
	}
	names := usage.NewNames(claude.Adapter{}, []usage.Known{{Name: "db"}})
	plan := Build(Input{
		Project: filepath.Join(w.root, "here"), Servers: []Server{w.server}, Prices: prices, Saving: w.saving,
		Conversations: w.history.Conversations(time.Time{}, func(l *usage.Log) usage.Place { return usage.Place{Project: l.Dir, Names: names} }),
		Title:         strings.ToUpper, ProjectName: filepath.Base, Held: func([]scopes.Rule) bool { return false },
	})
	var got []string
	for _, s := range plan.Suggestions {
		var rules []string
		for _, rule := range s.Rules {
			if err := rule.Validate(); err != nil {
				t.Error(err)
			}
			rules = append(rules, fmt.Sprint(rule.State, " ", rule.Subject(), " in ", filepath.Base(rule.Path+"/")))
		}
		got = append(got, strings.ReplaceAll(strings.Join(rules, ", "), " in "+string(filepath.Separator), " globally"))
	}
	if !slices.Equal(got, want) {
		t.Fatalf("got %q\nwant %q\n%s", got, want, plan.Note)
	}
	return plan
}

func TestAnUnusedFamilyComesWithItsEvidenceAndItsSavingAfterTheCache(t *testing.T) {
	w := newWorld(t, Fixed)
	w.talk(12, "here", "get")
	s := w.expect(t, "off db family admin globally").Suggestions[0]
	if s.Evidence != "no calls in 12 conversations" || s.Effect != "saves 1.0k tokens on every request in A" || s.SavedTokens != 24_000 ||
		math.Abs(*s.Saved-12*1000*(2.5+0.2)/1e6) > 1e-9 {
		t.Errorf("%+v, $%v", s, *s.Saved)
	}
}

func TestTooLittleHistoryIsSaid(t *testing.T) {
	w := newWorld(t, Fixed)
	w.talk(MinConversations-1, "here")
	if note := w.expect(t).Note; !strings.HasPrefix(note, "Too little history: 9 conversations") {
		t.Error(note)
	}
	w.talk(1, "here")
	w.expect(t, "off db globally")
}

func TestOnlyConversationsThatHadTheServerAreEvidence(t *testing.T) {
	w := newWorld(t, Fixed)
	for _, log := range w.talk(10, "here") {
		log.Offers = []transcript.Offer{{Wire: "mcp__other__get"}}
	}
	for _, log := range w.talk(10, "here") {
		log.CLI = "b"
	}
	if note := w.expect(t).Note; !strings.HasPrefix(note, "Too little history for db") {
		t.Error(note)
	}
}

func TestOneCallInAnyCLIOrProjectSpeaksAgainstAnOffThatWouldReachIt(t *testing.T) {
	w := newWorld(t, Fixed)
	w.talk(10, "here", "get")
	w.talk(1, "there", "drop")[0].CLI = "b"
	w.expect(t, "off db family admin in here")
	w.talk(1, "here", "drop")[0].CLI = "b"
	w.expect(t)
}

func TestAProjectsOwnServerIsJudgedByThatProjectAlone(t *testing.T) {
	w := newWorld(t, Fixed)
	w.server.Everywhere = false
	w.talk(10, "here")
	w.talk(10, "there", "get")
	w.expect(t, "off db in here")
}

func TestAServerThatOneProjectCallsIsKeptForIt(t *testing.T) {
	w := newWorld(t, Fixed)
	w.talk(3, "shop", "get")
	w.talk(6, "here")
	w.talk(6, "blog")
	if s := w.expect(t, "off db globally, on db in shop").Suggestions[0]; s.SavedTokens != 12*2*3000 {
		t.Errorf("%+v", s)
	}
	w.server.Local = false
	w.expect(t, "off db in blog, off db in here")
}

func TestTheLargestSavingComesFirstAndPreloadingLast(t *testing.T) {
	w := newWorld(t, Deferred)
	w.talk(5, "here", "get")
	w.talk(4, "here", "put")
	w.talk(1, "here")
	w.talk(10, "blog")
	plan := w.expect(t, "off db globally, on db in here", "off db family admin globally", "preload db get in here")
	if s := plan.Suggestions[2]; s.Effect != "adds 1.0k tokens on every request in A" || s.Evidence != "called in 5 of 10 conversations here" {
		t.Errorf("%+v", s)
	}
}

func TestRarelyCalledToolsStopBeingPreloaded(t *testing.T) {
	w := newWorld(t, Preloaded)
	w.talk(10, "here", "get")
	w.talk(1, "here", "put", "drop")
	w.expect(t, "defer db globally, preload db get globally")
	w.server.Sent["a"][1].Loading = Deferred
	w.expect(t, "defer db drop globally")
}

func TestToolSearchIsSuggestedWhereMostToolsGoUncalled(t *testing.T) {
	w := newWorld(t, SearchOff)
	w.talk(10, "here", "get")
	w.expect(t, "defer * in here", "off db family admin globally")
	w.talk(1, "here", "drop")
	w.expect(t)
}

func TestAnOffThatSavesNothingIsNotSuggested(t *testing.T) {
	for _, tokens := range []int{0, -2} {
		w := newWorld(t, Fixed)
		w.saving = func([]scopes.Rule) map[string]int { return map[string]int{"a": tokens} }
		w.talk(10, "here")
		w.expect(t)
	}
}

func TestAServerThatCannotBeListedIsWeighedByWhatWasSentOfIt(t *testing.T) {
	w := newWorld(t, Fixed)
	w.server.Unweighed, w.server.OnlyCLI = true, "a"
	for _, log := range w.talk(10, "here") {
		log.Offers = []transcript.Offer{{Wire: "mcp__db__get", Bytes: 100}, {Wire: "mcp__db__put", Bytes: 300}}
	}
	if s := w.expect(t, "off db globally").Suggestions[0]; s.TokensPerRequest["a"] != 100 || s.Rules[0].CLI != "a" {
		t.Errorf("%+v", s)
	}
}

func TestNoRequestSavesMoreThanItCarried(t *testing.T) {
	w := newWorld(t, Fixed)
	w.saving = func([]scopes.Rule) map[string]int { return map[string]int{"a": 50_000} }
	w.talk(10, "here")
	if s := w.expect(t, "off db globally").Suggestions[0]; s.SavedTokens != 10*2*9000 || s.TokensPerRequest["a"] != 50_000 {
		t.Errorf("%+v", s)
	}
}
