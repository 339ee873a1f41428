package ui

import (
	"context"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/muesli/termenv"
	"github.com/rogpeppe/go-internal/testscript"
	"github.com/tidwall/sjson"
	"github.com/zalando/go-keyring"

	"mcptrim/internal/app"
	"mcptrim/internal/demo"
	"mcptrim/internal/earlyterm"
	"mcptrim/internal/host"
	"mcptrim/internal/mockserver"
)

func TestMain(m *testing.M) {
	earlyterm.Restore()
	keyring.MockInit()
	testscript.Main(m, map[string]func(){
		"mock-server": func() { os.Exit(mockserver.Main()) },
		"sample": func() {
			if demo.Serve(context.Background(), os.Args[3], os.Stdin, os.Stdout) != nil {
				os.Exit(1)
			}
		},
	})
}

// world is a throwaway home with a project, and the app on it.
type world struct {
	testing.TB
	*player
	host host.Host
}

// emptyWorld has no servers. Its PATH has the test's own programs, and so no agent CLI.
func emptyWorld(t testing.TB) *world {
	home := filepath.Join(host.RealPath(t.TempDir()), "home")
	programs := filepath.SplitList(os.Getenv("PATH"))[0]
	h, now := host.At(home, filepath.Join(home, "code", "shop"), "PATH="+programs, "SystemRoot="+os.Getenv("SystemRoot")), time.Now()
	// Ages on the screen must not depend on how long a test takes.
	h.Now = func() time.Time { return now }
	return &world{TB: t, host: h}
}

// demoWorld has the demo's servers, agents and transcripts.
func demoWorld(t testing.TB) *world {
	w := emptyWorld(t)
	_, err := demo.Build(filepath.Dir(w.host.Home), "sample")
	w.must(err)
	return w
}

// worldWith has one server, in Claude Code, that mock-server plays.
func worldWith(t testing.TB, name string, args ...string) *world {
	w := emptyWorld(t)
	w.write("code/shop/.git/HEAD", "ref: refs/heads/main\n")
	w.define(name, map[string]any{"command": "mock-server", "args": args})
	return w
}

func (w *world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *world) read(name string) string {
	data, _ := os.ReadFile(filepath.Join(w.host.Home, name))
	return string(data)
}

func (w *world) write(name, content string) {
	path := filepath.Join(w.host.Home, name)
	w.must(os.MkdirAll(filepath.Dir(path), 0o755))
	w.must(os.WriteFile(path, []byte(content), 0o644))
}

// define adds a server to Claude Code's user settings.
func (w *world) define(name string, entry map[string]any) {
	encoded, err := json.Marshal(entry)
	w.must(err)
	settings, err := sjson.SetRaw(w.read(".claude.json"), "mcpServers."+name, string(encoded))
	w.must(err)
	w.write(".claude.json", settings)
}

// files returns the text of each file outside mcptrim's own state and cache.
func (w *world) files() map[string]string {
	files := map[string]string{}
	w.must(fs.WalkDir(os.DirFS(w.host.Home), ".", func(name string, entry fs.DirEntry, err error) error {
		if name == ".local" || name == ".cache" {
			return fs.SkipDir
		} else if err == nil && !entry.IsDir() {
			files[name] = w.read(name)
		}
		return err
	}))
	return files
}

func (w *world) newApp() *app.App {
	a := app.New(w.host)
	a.GateProgram = "sample"
	return a
}

// launch starts the app as a new process would, and does not wait for it.
func (w *world) launch(profile termenv.Profile) *world {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	p := newPlayer(newModel(ctx, w.newApp(), profile), 80, 24)
	w.player = p
	w.Cleanup(func() { cancel(); p.stop() })
	return w
}

// started is launch, and then waits for every server.
func (w *world) started() *world {
	w.launch(termenv.ANSI256).settle()
	return w
}

func (w *world) text() string {
	lines := strings.Split(ansi.Strip(w.View()), "\n")
	for i := range lines {
		lines[i] = strings.TrimRight(lines[i], " ")
	}
	return strings.Join(lines, "\n") + "\n"
}

// shows checks that the screen has each text, however it is spaced and wrapped.
func (w *world) shows(texts ...string) {
	w.Helper()
	screen := strings.Join(strings.Fields(strings.ReplaceAll(w.text(), "▌", "")), " ")
	for _, text := range texts {
		if !strings.Contains(screen, text) {
			w.Fatalf("the screen lacks %q:\n%s", text, w.text())
		}
	}
}

func (w *world) lacks(text string) {
	w.Helper()
	if strings.Contains(w.text(), text) {
		w.Fatalf("the screen has %q:\n%s", text, w.text())
	}
}
