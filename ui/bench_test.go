//go:build unix

package ui

import (
	"fmt"
	"strings"
	"syscall"
	"testing"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/muesli/termenv"
)

// largeWorld has 5,000 tools of about 1 kB in ten servers, which Claude Code, Codex and OpenCode all start.
func largeWorld(b *testing.B) *world {
	nouns := strings.Fields("issue pipeline branch release label milestone webhook runner snippet package page comment member tag commit job report alert token board")
	verbs := strings.Fields("list get create update delete search move copy archive restore lock unlock watch export import merge close open approve assign rename share sync check count")
	var tools []string
	for _, noun := range nouns {
		for _, verb := range verbs {
			parameter := fmt.Sprintf(`{"type":"string","description":"The %s to %s, by its number or by its whole path below the project."}`, noun, verb)
			tools = append(tools, fmt.Sprintf(`{"name":"%s_%s","description":%q,"inputSchema":{"type":"object","properties":{"id":%[4]s,"parent":%[4]s,"after":%[4]s,"before":%[4]s}}}`,
				verb, noun, strings.Repeat(fmt.Sprintf("Lets the caller %s one %s in a project, and returns what changed. ", verb, noun), 6), parameter))
		}
	}
	w := emptyWorld(b)
	w.write("code/shop/tools.json", `{"tools":[`+strings.Join(tools, ",")+`]}`)
	var codex, opencode []string
	for i := range 10 {
		name := fmt.Sprint("server", i)
		w.define(name, map[string]any{"command": "mock-server", "args": []string{"--name", name, "@tools.json"}})
		codex = append(codex, fmt.Sprintf("[mcp_servers.%s]\ncommand = 'mock-server'\nargs = ['--name', '%[1]s', '@tools.json']\n", name))
		opencode = append(opencode, fmt.Sprintf(`"%s": {"type": "local", "command": ["mock-server", "--name", "%[1]s", "@tools.json"]}`, name))
	}
	w.write(".codex/config.toml", strings.Join(codex, ""))
	w.write(".config/opencode/opencode.json", `{"mcp": {`+strings.Join(opencode, ",")+`}}`)
	w.started().take(tea.WindowSizeMsg{Width: 160, Height: 48})
	if w.tree.matches != 5000 || len(w.clis()) != 3 {
		b.Fatalf("the world is not as planned:\n%s", w.text())
	}
	return w
}

// BenchmarkLarge times the first screen from cached catalogs, and single keys, each with the drawing that follows.
func BenchmarkLarge(b *testing.B) {
	w := largeWorld(b)
	b.Run("first screen", func(b *testing.B) {
		defer reportCPU(b)()
		for b.Loop() {
			m := newModel(b.Context(), w.newApp(), termenv.ANSI256)
			m.Update(tea.WindowSizeMsg{Width: 160, Height: 48})
			if m.Update(m.Init()()); !strings.Contains(m.View(), "server9") {
				b.Fatal(m.View())
			}
			m.stop()
		}
	})
	for _, c := range []struct{ name, first, keys string }{
		{"move", "e e", "down up"},
		{"unfold all", "", "e"},
		{"order", "e e", "O"},
		{"switch a tool", "e e down down", "space"},
		{"switch a server", "e e", "space"},
		{"next CLI", "e e space", "c"},
		{"search", "/", "e backspace"},
		{"search for words", "/ project space chang", "e backspace"},
		{"search for an abbreviation", "/ lstppl", "n backspace"},
		{"switch 200 matches", "/ delete_ enter", "m"},
		{"switch 2600 matches", "/ e_ enter", "m"},
		{"switch a tool with 2600 pending", "/ e_ enter m esc G right G right G", "space"},
	} {
		b.Run(c.name, func(b *testing.B) {
			w.prompt, w.tree, w.earlier = nil, tree{open: map[rowID]bool{}}, nil
			w.setPending(nil)
			w.rebuild()
			w.play(c.first)
			keys, n := strings.Fields(c.keys), 0
			defer reportCPU(b)()
			for b.Loop() {
				w.Update(keyNamed(keys[n%len(keys)]))
				w.View()
				n++
			}
		})
	}
}

// reportCPU adds the processor time of all threads, which a busy machine distorts less than the clock.
func reportCPU(b *testing.B) (done func()) {
	used := func() int64 {
		var usage syscall.Rusage
		_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
		return usage.Utime.Nano() + usage.Stime.Nano()
	}
	before := used()
	return func() { b.ReportMetric(float64(used()-before)/1e6/float64(b.N), "cpu-ms/op") }
}
