// Command bench times mcptrim's commands on generated homes of several sizes, beside its peers, and prints Markdown.
//
//	go run ./internal/bench [--servers .mcp.json] [--history HOME] [--only WORD]
package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"

	"github.com/spf13/pflag"

	"mcptrim/internal/mockserver"
)

// bench is one run.
type bench struct {
	ctx context.Context
	// root is a throwaway folder. binary is the mcptrim that is timed, and self this program, which is also the servers.
	root, binary, self string
	runs               int
	seed               uint64
	only               string
}

// serverWord makes this program one of the generated servers.
const serverWord = "serve"

func main() {
	var err error
	switch args := os.Args[1:]; {
	case len(args) > 0 && args[0] == serverWord:
		os.Args = args
		os.Exit(mockserver.Main())
	case len(args) == 2 && args[0] == floorWord:
		err = floor(args[1])
	case len(args) > 2 && args[0] == timedWord:
		err = timed(args[1], args[2:])
	default:
		err = run()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run() (err error) {
	b := &bench{}
	servers := pflag.String("servers", "", "a .mcp.json of real servers, to list beside mcporter and switch in six CLIs")
	history := pflag.String("history", "", "a home with Claude Code transcripts, to scan beside ccusage; it is only read")
	keep := pflag.String("keep", "", "make the homes in this new `folder` and leave them, for profiling")
	pflag.StringVar(&b.binary, "binary", "", "the mcptrim to time (default: build this checkout)")
	pflag.StringVar(&b.only, "only", "", "run only the sections with this `word` in their title")
	pflag.IntVar(&b.runs, "runs", 9, "how often to run each quick command")
	pflag.Uint64Var(&b.seed, "seed", 1, "decides the generated tools")
	pflag.Parse()

	var stop func()
	b.ctx, stop = signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	if b.self, err = os.Executable(); err != nil {
		return err
	}
	if *keep != "" {
		if b.root, err = filepath.Abs(*keep); err == nil {
			err = os.Mkdir(b.root, 0o755)
		}
	} else {
		b.root, err = os.MkdirTemp("", "mcptrim-bench-")
		defer os.RemoveAll(b.root)
	}
	if err != nil {
		return err
	}
	if b.binary == "" {
		b.binary = filepath.Join(b.root, "mcptrim")
		if err := b.goCommand("build", "-ldflags=-s -w", "-o", b.binary, "mcptrim").Run(); err != nil {
			return fmt.Errorf("build mcptrim: %w", err)
		}
	}
	fmt.Printf("%s/%s, %d cores. Medians of wall time.\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU())
	for _, section := range []func() error{
		b.startUp, func() error { return b.realServers(*servers) }, func() error { return b.transcripts(*history) },
		b.commands, b.authors, b.inProcess,
	} {
		if err := section(); err != nil {
			return err
		}
	}
	return nil
}

func (b *bench) goCommand(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(b.ctx, "go", args...)
	cmd.Env, cmd.Stderr = append(os.Environ(), "CGO_ENABLED=0"), os.Stderr
	return cmd
}
