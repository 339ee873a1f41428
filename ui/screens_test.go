package ui

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/aymanbagabas/go-udiff"
	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/exp/golden"
	"github.com/muesli/termenv"

	"mcptrim/internal/app"
	"mcptrim/internal/verify"
)

func onDemo(keys string) func(*testing.T) *world {
	return func(t *testing.T) *world {
		w := demoWorld(t).started()
		w.play(keys)
		return w
	}
}

// screenCases reach each screen, and each state of the main one.
var screenCases = map[string]func(*testing.T) *world{
	"tree":        onDemo(""),
	"pending":     onDemo("c c right down down down space right down"),
	"search":      onDemo("/ schedule"),
	"destructive": onDemo("f m"),
	"details":     onDemo("/ list_pipelines enter i"),
	"review":      onDemo("/ retry_pipeline enter space enter"),
	"applied":     onDemo("/ retry_pipeline enter space enter enter"),
	"undo":        onDemo("/ retry_pipeline enter space enter enter u"),
	"quit":        onDemo("space q"),
	"help":        onDemo("?"),
	"trust":       onDemo("G t"),
	"agents":      onDemo("a"),
	"scopes":      onDemo("space s s right down down space w"),
	"suggestions": onDemo("S space"),
	"slim":        onDemo("z"),
	"trace":       onDemo("T"),
	"only-here":   onDemo("H"),
	"move":        onDemo("H down down enter"),
	"preload":     onDemo("p right space"),
	"projects":    onDemo("P enter"),
	"presets":     onDemo("R"),
	"verify": func(t *testing.T) *world {
		w := worldWith(t, "notes", "read").started()
		w.open(&verifyScreen{report: &app.VerifyReport{NotInstalled: []string{"codex"}, CLIs: []app.VerifyResult{
			{Title: "Claude Code", Version: "2.1.0", OK: true, Outcome: verify.Outcome{Present: 40, Absent: 2, ShownBytes: 4100, SentBytes: 4108}},
			{Title: "OpenCode", Error: "it sent no request"},
		}}})
		return w
	},
	"login": func(t *testing.T) *world {
		w, _ := signingIn(t)
		w.top().screen.(*loginScreen).address = "https://auth.example.com/authorize?client_id=" + strings.Repeat("0123456789", 9)
		return w
	},
	"growth": func(t *testing.T) *world {
		w := grown(t)
		w.play("d")
		return w
	},
	"problems": func(t *testing.T) *world {
		w := drifted(t)
		w.play("!")
		return w
	},
	"drifted": drifted,
	"failed": func(t *testing.T) *world {
		return worldWith(t, "notes", "--exit", "3").started()
	},
	"loading": func(t *testing.T) *world {
		w := worldWith(t, "notes", "--hang", "initialize").launch(termenv.ANSI256)
		w.until(func() bool { return w.past != nil })
		return w
	},
	"empty": func(t *testing.T) *world { return emptyWorld(t).started() },
	"unreadable": func(t *testing.T) *world {
		w := worldWith(t, "notes", "read")
		w.write(".config/mcptrim/policy.json", "{\n\"version\": 1,\n\"rules\": [}")
		return w.started()
	},
	"hostile": func(t *testing.T) *world {
		w := worldWith(t, "倉庫\x1b[31m", "--describe", "\x1b]0;title\a\tWide: 日本語の説明。\r\n\u202eover "+strings.Repeat("long", 80),
			"注文を作成する"+strings.Repeat("長", 40), "two\nlines", "\x1b[2Jwipe", "e\u0301👩‍👩‍👧_tool").started()
		w.play("e G")
		return w
	},
}

func TestScreens(t *testing.T) {
	t.Parallel()
	for name, reach := range screenCases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := reach(t)
			w.redraw()
			var pictures []byte
			for _, size := range [][2]int{{80, 24}, {140, 32}} {
				w.take(tea.WindowSizeMsg{Width: size[0], Height: size[1]})
				pictures = append(pictures, w.text()+"\n"...)
			}
			golden.RequireEqual(t, pictures)
			for width := 1; width <= 220; width += 4 {
				w.take(tea.WindowSizeMsg{Width: width, Height: 8 + width*7%45})
				w.fillsTheTerminal()
			}
		})
	}
}

var styleCode = regexp.MustCompile("\x1b\\[[0-9;]*m")

// fillsTheTerminal checks that the view is as tall as the terminal, no wider, and has no control code but for styles.
func (w *world) fillsTheTerminal() {
	w.Helper()
	lines := strings.Split(w.View(), "\n")
	if w.width >= leastWidth && w.height >= leastHeight && len(lines) != w.height {
		w.Fatalf("%d lines at %d×%d:\n%s", len(lines), w.width, w.height, w.text())
	}
	for _, l := range lines {
		if ansi.StringWidth(l) > w.width {
			w.Fatalf("too wide at %d×%d: %q", w.width, w.height, l)
		}
		if strings.ContainsFunc(styleCode.ReplaceAllString(l, ""), func(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Bidi_Control) }) {
			w.Fatalf("a control code in %q", l)
		}
	}
}

func TestKeyReferenceIsCurrent(t *testing.T) {
	const path = "../docs/keys.md"
	var want strings.Builder
	want.WriteString("# Keys\n\nThe keys of [the app](app.md), which `?` shows there too. This page is made from the app's own table, by\n`go test ./ui -run KeyReference -update`.\n")
	for _, g := range everyKey() {
		fmt.Fprintf(&want, "\n## %s\n\n| Key | Action |\n|---|---|\n", g.title)
		for _, b := range g.bindings {
			fmt.Fprintf(&want, "| `%s` | %s |\n", strings.Join(b.names(), "` `"), b.help)
		}
	}
	if flag.Lookup("update").Value.String() == "true" {
		if err := os.WriteFile(path, []byte(want.String()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	got, _ := os.ReadFile(path)
	if difference := udiff.Unified(path, "the app", strings.ReplaceAll(string(got), "\r\n", "\n"), want.String()); difference != "" {
		t.Errorf("run `go test ./ui -run KeyReference -update`:\n%s", difference)
	}
}

func TestNoKeyHidesAnother(t *testing.T) {
	tables := [][]binding{new(Model).bindings()}
	for _, s := range allScreens() {
		tables = append(tables, s.keys())
	}
	for _, bindings := range tables {
		var keys []string
		for _, b := range slices.Concat(bindings, movementKeys().bindings) {
			for key := range strings.FieldsSeq(b.keys) {
				if slices.Contains(keys, key) {
					t.Errorf("%q is bound twice: %s", key, b.help)
				}
				keys = append(keys, key)
			}
		}
	}
}

// allScreens has one of each screen that has keys of its own.
func allScreens() []screen {
	return []screen{
		&reviewScreen{}, &outcomeScreen{}, &trustScreen{}, &loginScreen{}, agentScreen{}, &scopeScreen{},
		&placeScreen{}, &preloadScreen{}, &projectsScreen{}, &presetsScreen{},
		&suggestScreen{}, &slimScreen{}, &growthScreen{}, &traceScreen{}, &verifyScreen{}, alertScreen{}, quitScreen{},
	}
}

func everyKey() []group {
	groups := append(treeKeys(), movementKeys(), screenKeys())
	for _, s := range allScreens() {
		groups = append(groups, group{"Screen: " + s.title(), s.keys()})
	}
	return groups
}
