package ui

import (
	"maps"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"
	"github.com/muesli/termenv"

	"mcptrim/internal/mockserver"
)

const localSettings = "code/shop/.claude/settings.local.json"

func TestKeysReachTheFilesAndUndoRestoresThem(t *testing.T) {
	t.Parallel()
	w := demoWorld(t).started()
	before := w.files()
	w.play("/ retry_pipeline enter space enter")
	if !maps.Equal(w.files(), before) {
		t.Fatal("a file changed before the plan was accepted")
	}
	w.play("enter")
	w.shows("Restart Claude Code, Codex, OpenCode")
	for _, file := range []string{localSettings, "code/shop/.codex/config.toml", "code/shop/opencode.json"} {
		if !strings.Contains(w.read(file), "retry_pipeline") {
			t.Errorf("%s does not name the tool:\n%s", file, w.read(file))
		}
	}
	w.play("enter")
	w.shows("○ retry_pipeline set here")
	w.lacks("pending")
	w.play("u enter enter")
	w.shows("● retry_pipeline")
	if !maps.Equal(w.files(), before) {
		t.Error("undo did not give the files back")
	}
}

func TestRulesGoWhereTheSwitchersSay(t *testing.T) {
	t.Parallel()
	w := demoWorld(t).started()
	w.play("s s s c C space enter enter")
	if policy := w.read(".config/mcptrim/policy.json"); !strings.Contains(policy, `"server": "forge", "scope": "global", "cli": "codex"`) {
		t.Errorf("policy: %s", policy)
	}
	w.play("enter s")
	w.shows("○ forge ↑ global")
	w.play("c")
	w.shows("● forge")
}

func TestTheReviewCanShareARule(t *testing.T) {
	t.Parallel()
	w := worldWith(t, "notes", "read", "write").started()
	w.play("right down space enter p p enter")
	if !strings.Contains(w.read("code/shop/.mcptrim.json"), `"notes"`) {
		t.Errorf("no shared rule:\n%s", w.text())
	}
}

func TestOnlyOneAgentGetsAServer(t *testing.T) {
	t.Parallel()
	w := demoWorld(t).started()
	w.play("c c A enter")
	w.shows("[Agent reviewer]", "● forge")
	w.play("s s")
	w.shows("[Project]", "○ forge * set here")
	w.play("s s s")
	w.shows("[Global]", "↓ project")
}

func TestPendingChangesCanBeTakenBack(t *testing.T) {
	t.Parallel()
	w := worldWith(t, "notes", "read", "write", "erase").started()
	w.play("right")
	for _, step := range []struct {
		keys    string
		pending int
	}{{"down space space", 0}, {"space down space", 2}, {"u", 1}, {"D", 0}, {"u", 1}, {"g x", 0}} {
		if w.play(step.keys); len(w.pending) != step.pending {
			t.Fatalf("after %q, %d changes are pending, want %d", step.keys, len(w.pending), step.pending)
		}
	}
}

func TestOnlyThisSwitchesOffTheRest(t *testing.T) {
	t.Parallel()
	w := worldWith(t, "notes", "read", "write", "erase")
	w.define("db", map[string]any{"command": "mock-server", "args": []string{"query"}})
	w.started().play("/ write enter o esc")
	w.shows("● write", "○ read", "○ erase", "● db")
	w.play("D G o")
	w.shows("○ notes", "● db")
}

func TestASearchLimitsWhatIsSwitched(t *testing.T) {
	t.Parallel()
	w := worldWith(t, "notes", "read_page", "write_page", "write_index").started()
	w.play("/ WRITE enter g space esc")
	w.shows("1/3")
	w.play("D / wrtpg enter")
	w.shows("1 tool", "write_page")
	w.play("m")
	w.shows("○ write_page", "1 change pending")
	w.play("/ zz")
	w.shows("No tool fits")
}

func TestASwitchThatANarrowerRuleOverridesSaysSo(t *testing.T) {
	t.Parallel()
	w := worldWith(t, "notes", "read").started()
	w.play("s space s s space")
	w.shows("Another rule has the last word: notes off in and below ~/code/shop", "↓ folder")
}

func TestQuitAsksOnlyWithPendingChanges(t *testing.T) {
	t.Parallel()
	w := worldWith(t, "notes", "read").started()
	w.play("space q n q")
	w.shows("Quit without applying 1 change?")
	w.play("esc u q")
	if w.until(func() bool { return w.quitting }); w.top() != nil || !w.quitting {
		t.Errorf("did not quit at once:\n%s", w.text())
	}
}

func TestARepositorysServerStartsOnlyOnceApproved(t *testing.T) {
	t.Parallel()
	w := emptyWorld(t)
	w.write("code/shop/.mcp.json", `{"mcpServers": {"db": {"command": "mock-server", "args": ["--pid-file", "pids", "query"]}}}`)
	w.started().play("r t enter space")
	w.shows("starts mock-server --pid-file")
	if w.read("code/shop/pids") != "" {
		t.Fatal("it was started unasked")
	}
	w.play("y right")
	w.shows("query")
}

func TestAServerThatCannotBeListedCanBeSwitchedOffByName(t *testing.T) {
	t.Parallel()
	w := worldWith(t, "notes", "--exit", "3").started()
	w.play("n erase enter enter enter")
	if !strings.Contains(w.read(localSettings), "mcp__notes__erase") {
		t.Errorf("no deny entry:\n%s", w.text())
	}
}

// signingIn returns the app as it waits for a sign-in, and the address that it shows.
func signingIn(t *testing.T) (*world, string) {
	server := httptest.NewServer(new(mockserver.OAuth).Protect((&mockserver.Server{Tools: mockserver.Tools("list_issues")}).HTTP(false)))
	t.Cleanup(server.Close)
	w := emptyWorld(t)
	w.define("tracker", map[string]any{"type": "http", "url": server.URL + "/mcp"})
	w.started().shows("weight unknown: sign in with L")
	w.take(keyNamed("L"))
	s := w.top().screen.(*loginScreen)
	w.until(func() bool { return s.address != "" })
	return w, s.address
}

func TestSignInWithABrowserOnAnotherMachine(t *testing.T) {
	t.Parallel()
	w, address := signingIn(t)
	browser := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := browser.Get(address)
	w.must(err)
	w.must(response.Body.Close())
	w.take(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune(response.Header.Get("Location")), Paste: true})
	w.play("enter")
	w.shows("Signed in: tracker lists 1 tool")
	w.play("right")
	w.shows("list_issues")
}

// grown returns the app on a server that has gained a tool since the last run.
func grown(t *testing.T) *world {
	w := worldWith(t, "notes", "read").started()
	w.define("notes", map[string]any{"command": "mock-server", "args": []string{"read", "write"}})
	return w.started()
}

func TestGrowthIsMarkedUntilItIsReviewed(t *testing.T) {
	t.Parallel()
	w := grown(t)
	w.shows("▲ grown")
	w.play("d enter")
	w.started().lacks("▲")
}

// drifted returns the app after the file that held an off has been removed by hand.
func drifted(t *testing.T) *world {
	w := worldWith(t, "notes", "read", "write").started()
	w.play("right G space enter enter enter")
	w.must(os.Remove(filepath.Join(w.host.Home, localSettings)))
	w.take(tea.FocusMsg{})
	w.settle()
	return w
}

func TestDriftIsNeverShownAsOffAndEnterMendsIt(t *testing.T) {
	t.Parallel()
	w := drifted(t)
	w.lacks("○")
	w.play("enter enter enter")
	w.lacks("!")
	w.shows("○")
}

func TestAnOnThatTheCLICannotHoldIsNotShownAsPlainOff(t *testing.T) {
	t.Parallel()
	w := worldWith(t, "notes", "read", "write").started()
	w.play("s s s right G space enter enter enter s space enter n")
	w.shows("Gap Claude Code does not send notes write")
	w.play("enter enter")
	w.shows("× write", "A rule says on")
	w.play("enter")
	w.shows("Review")
}

func TestCachedToolsShowBeforeTheServerAnswers(t *testing.T) {
	t.Parallel()
	w := worldWith(t, "notes", "read").started().launch(termenv.ANSI256)
	w.until(func() bool { return w.w != nil })
	w.take(keyNamed("right"))
	w.shows("● read", "Asking notes")
}

func TestALateResultOfAClosedScreenIsDropped(t *testing.T) {
	t.Parallel()
	w := worldWith(t, "notes", "read").started()
	late := w.reviewPlan(w.app.PlanUndo)()
	w.play("esc ?")
	w.take(late)
	w.shows("Help")
}

func TestAnUnavailableActionSaysWhy(t *testing.T) {
	t.Parallel()
	w := worldWith(t, "notes", "read").started()
	for key, why := range map[string]string{"enter": "Nothing is pending", "c": "No other CLI has servers", "v": "none of them is on the PATH", "u": "There is nothing to undo", "m": "No search or filter is set"} {
		w.play(key)
		w.shows(why)
	}
}

func (w *world) click(text string) {
	w.Helper()
	for y, l := range strings.Split(w.text(), "\n") {
		if before, _, ok := strings.Cut(l, text); ok {
			w.take(tea.MouseMsg{X: ansi.StringWidth(before), Y: y, Action: tea.MouseActionPress, Button: tea.MouseButtonLeft})
			w.settle()
			return
		}
	}
	w.Fatalf("nothing to click for %q:\n%s", text, w.text())
}

func TestTheMouseAloneGetsToAReview(t *testing.T) {
	t.Parallel()
	w := worldWith(t, "notes", "read", "write").started()
	for _, text := range []string{"Global", "▸", "● write", "enter review"} {
		w.click(text)
	}
	w.shows("notes write off everywhere")
}

func TestWithoutColourOnlyTheStylesDiffer(t *testing.T) {
	t.Parallel()
	w := worldWith(t, "notes", "read", "write").started()
	w.play("right down space")
	coloured := w.text()
	w.launch(termenv.Ascii).settle()
	if w.play("right down space"); w.text() != coloured {
		t.Errorf("with colour:\n%swithout:\n%s", coloured, w.text())
	}
	if code := regexp.MustCompile(`\x1b\[(\d+;)*[349]\d`).FindString(w.View()); code != "" {
		t.Errorf("a colour code: %q", code)
	}
}

// Keys and clicks come here without waiting, so that they meet screens whose results are still on the way.
func TestNoRunOfKeysBreaksTheScreen(t *testing.T) {
	t.Parallel()
	var keys []string
	for _, g := range everyKey() {
		for _, b := range g.bindings {
			keys = append(keys, strings.Fields(b.keys)...)
		}
	}
	w, random := demoWorld(t).launch(termenv.ANSI256), rand.New(rand.NewPCG(1, 2))
	for range 1000 {
		switch random.IntN(12) {
		case 0:
			w.settle()
		case 1:
			w.take(tea.WindowSizeMsg{Width: 30 + random.IntN(150), Height: 8 + random.IntN(45)})
		case 2:
			w.take(tea.MouseMsg{X: random.IntN(w.width), Y: random.IntN(w.height), Action: tea.MouseActionPress, Button: tea.MouseButtonLeft})
		default:
			w.take(keyNamed(keys[random.IntN(len(keys))]))
		}
		w.fillsTheTerminal()
	}
}
