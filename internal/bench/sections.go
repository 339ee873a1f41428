package main

import (
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/creack/pty"
)

func (b *bench) startUp() error {
	if !b.section("Start-up", "command", "in a pipe", "on a terminal that answers no queries") {
		return nil
	}
	screen, terminal, err := pty.Open()
	if err != nil {
		return err
	}
	defer screen.Close()
	defer terminal.Close()
	go func() { _, _ = io.Copy(io.Discard, screen) }()
	h := b.newHome("empty")
	for _, flag := range []string{"--version", "--help"} {
		silent := b.mcptrim(h, flag)
		silent.terminal = terminal
		t, err := b.measure(3*b.runs, b.mcptrim(h, flag), silent)
		if err != nil {
			return err
		}
		row("`"+flag+"`", t[0].String(), t[1].String())
	}
	return h.err
}

// table times lines of commands in each home. The commands of one line take turns, so that each can undo the last.
func (b *bench) table(homes []*home, lines ...[]string) error {
	for _, line := range lines {
		rows := make([][]string, len(line))
		for _, h := range homes {
			var jobs []job
			for _, command := range line {
				jobs = append(jobs, b.mcptrim(h, strings.Fields(command)...))
			}
			timings, err := b.measure(b.runs, jobs...)
			if err != nil {
				return err
			}
			for i, t := range timings {
				rows[i] = append(rows[i], t.String()+", "+t.memory())
			}
		}
		for i, cells := range rows {
			row(append([]string{"`" + strings.TrimSuffix(line[i], " --yes") + "`"}, cells...)...)
		}
	}
	return nil
}

func (b *bench) commands() error {
	sizes := []size{{servers: 1, tools: 10}, {servers: 10, tools: 1000}, {servers: 100, tools: 10000}, {10, 1000, 200, 20e6}}
	columns := []string{"command"}
	for _, s := range sizes {
		columns = append(columns, s.String())
	}
	if !b.section("Commands, with six CLIs and generated servers", columns...) {
		return nil
	}
	var homes []*home
	for _, s := range sizes {
		h, err := b.generate(s)
		if err != nil {
			return err
		}
		homes = append(homes, h)
	}
	subject := "server0 " + toolName(0)
	return b.table(homes,
		[]string{"list --refresh", "list", "list --json", "why " + subject, "__complete off server0 list", "apply --check"},
		[]string{"off " + subject + " --yes", "unset " + subject + " --yes"},
		[]string{"off server0 --scope global --yes", "undo --yes"},
		[]string{"preload", "projects", "suggest", "cost", "export"})
}

func (b *bench) authors() error {
	if !b.section("Commands for authors, on a saved catalog or an instruction file", "command", "10 tools, 3 kB",
		"1,000 tools, 75 kB", "10,000 tools, 750 kB") {
		return nil
	}
	var homes []*home
	for _, tools := range []int{10, 1000, 10000} {
		h, random := b.newHome(fmt.Sprintf("author-%d", tools)), rand.New(rand.NewPCG(b.seed, 0))
		h.writeJSON("code/shop/old.json", catalog(random, tools))
		h.writeJSON("code/shop/new.json", catalog(random, tools))
		var instructions strings.Builder
		for i := range max(1, tools/40) {
			fmt.Fprintf(&instructions, "## Topic %d\n\n%s\n\n## Notes %[1]d\n\n%[3]s\n\n", i, prose(random, 20), prose(random, 18))
		}
		if h.write("code/shop/AGENTS.md", []byte(instructions.String())); h.err != nil {
			return h.err
		}
		homes = append(homes, h)
	}
	return b.table(homes,
		[]string{"probe old.json", "budget --init old.json --dry-run", "lint old.json", "diff old.json old.json",
			"slim --level terse --out slim old.json", "split AGENTS.md --dry-run"})
}

// inProcess runs the Go benchmarks of what cannot be timed from outside: a key press, and a call through the gate.
func (b *bench) inProcess() error {
	if !b.section("The app and the gate") {
		return nil
	}
	cmd := b.goCommand("test", "-p=1", "-run=^$", "-bench=.", "mcptrim/ui", "mcptrim/internal/e2e")
	cmd.Stdout = os.Stdout
	fmt.Println("```")
	defer fmt.Println("```")
	return cmd.Run()
}

// peer returns a job for another program, or says that it is missing.
func peer(h *home, argv ...string) (job, error) {
	if _, err := exec.LookPath(argv[0]); err != nil {
		return job{}, fmt.Errorf("the comparison needs %s on the PATH", argv[0])
	}
	return job{home: h, argv: argv}, nil
}

func (b *bench) transcripts(source string) error {
	if source == "" || !b.section("Transcripts", "work", "mcptrim", "ccusage", "as fast") {
		return nil
	}
	source, err := filepath.Abs(source)
	if err != nil {
		return err
	}
	h := b.newHome("history")
	h.variables = []string{"CLAUDE_CONFIG_DIR=" + filepath.Join(source, ".claude")}
	ccusage, err := peer(h, "ccusage", "claude", "daily", "--json", "--offline")
	if err != nil {
		return err
	}
	first := b.mcptrim(h, "usage", "--json")
	first.before = h.clearCache
	t, err := b.measure(min(b.runs, 5), ccusage, first, b.mcptrim(h, "usage", "--json"))
	if err != nil {
		return err
	}
	for i, work := range []string{"first scan", "second scan"} {
		row(work, t[i+1].String()+", "+t[i+1].memory(), t[0].String()+", "+t[0].memory(), t[i+1].times(t[0]))
	}
	return h.err
}
