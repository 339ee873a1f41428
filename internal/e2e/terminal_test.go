//go:build unix

package e2e

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"
	"golang.org/x/term"

	"mcptrim/internal/app"
	"mcptrim/internal/host"
	"mcptrim/ui"
)

func init() {
	programs["mcptrim-that-panics"] = func() {
		machine, _ := host.Current()
		a := app.New(machine)
		a.BeforeStep = func() error { panic("a planted fault") }
		fmt.Println(ui.Run(context.Background(), a, ""))
	}
}

// silentTerminal runs a program on a terminal that answers no query.
type silentTerminal struct {
	*testing.T
	cmd      *exec.Cmd
	keyboard *os.File
	mode     *term.State
	home     string
	output   chan []byte
	seen     []byte
}

func onSilentTerminal(t *testing.T, settings string, words ...string) *silentTerminal {
	s := &silentTerminal{T: t, cmd: exec.Command(words[0], words[1:]...), home: t.TempDir(), output: make(chan []byte, 1024)}
	s.cmd.Dir, s.cmd.Env = t.TempDir(), []string{"HOME=" + s.home, "TERM=xterm-256color", "PATH=" + filepath.Dir(s.cmd.Path)}
	s.must(os.WriteFile(filepath.Join(s.home, ".claude.json"), []byte(settings), 0o600))
	keyboard, tty, err := pty.Open()
	s.must(err)
	defer tty.Close()
	s.must(pty.Setsize(keyboard, &pty.Winsize{Rows: 24, Cols: 80}))
	s.keyboard, s.mode = keyboard, modeOf(keyboard)
	s.cmd.Stdin, s.cmd.Stdout, s.cmd.Stderr, s.cmd.SysProcAttr = tty, tty, tty, &syscall.SysProcAttr{Setsid: true, Setctty: true}
	s.must(s.cmd.Start())
	t.Cleanup(func() { _ = s.cmd.Process.Kill(); _ = keyboard.Close() })
	go func() {
		defer close(s.output)
		for buffer := make([]byte, 1<<16); ; {
			n, err := keyboard.Read(buffer)
			if s.output <- bytes.Clone(buffer[:n]); err != nil {
				return
			}
		}
	}()
	return s
}

func modeOf(terminal *os.File) *term.State {
	mode, _ := term.GetState(int(terminal.Fd()))
	return mode
}

func (s *silentTerminal) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

// await reads until a text has been shown, or with "", until the program has ended.
func (s *silentTerminal) await(text string) {
	s.Helper()
	for deadline := time.After(time.Minute); text == "" || !bytes.Contains(s.seen, []byte(text)); {
		select {
		case more, open := <-s.output:
			if s.seen = append(s.seen, more...); !open && text == "" {
				_ = s.cmd.Wait()
				return
			} else if !open {
				s.Fatalf("ended without %q:\n%q", text, s.seen)
			}
		case <-deadline:
			s.Fatalf("still waiting for %q:\n%q", text, s.seen)
		}
	}
}

func (s *silentTerminal) press(keys string) {
	_, err := s.keyboard.WriteString(keys)
	s.must(err)
}

// askedNothing checks for the queries that a library would wait five seconds to have answered.
func (s *silentTerminal) askedNothing() {
	s.Helper()
	for _, query := range []string{"\x1b]10;?", "\x1b]11;?", "\x1b[6n", "\x1b[c"} {
		if bytes.Contains(s.seen, []byte(query)) {
			s.Errorf("the terminal was asked %q", query)
		}
	}
}

func TestCommandsAskTheTerminalNothing(t *testing.T) {
	t.Parallel()
	for _, words := range []string{"mcptrim --version", "mcptrim list", "mcptrim --json"} {
		s := onSilentTerminal(t, "{}", strings.Fields(words)...)
		if s.await(""); !s.cmd.ProcessState.Success() {
			t.Errorf("%s failed: %q", words, s.seen)
		}
		s.askedNothing()
	}
}

func TestEveryWayOutOfTheAppRestoresTheTerminalAndEndsTheServers(t *testing.T) {
	t.Parallel()
	const stuck = `{"mcpServers": {"stuck": {"command": "mock-server", "args": ["--stubborn", "--hang", "initialize", "--pid-file", "pids"]}}}`
	for name, leave := range map[string]func(*silentTerminal){
		"q":       func(s *silentTerminal) { s.press("q") },
		"ctrl+c":  func(s *silentTerminal) { s.press(" \x03") },
		"SIGTERM": func(s *silentTerminal) { s.must(s.cmd.Process.Signal(syscall.SIGTERM)) },
		"panic": func(s *silentTerminal) {
			s.press(" \r")
			s.await("policy.json")
			s.press("\r")
			s.await("a planted fault")
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			program := "mcptrim"
			if name == "panic" {
				program = "mcptrim-that-panics"
			}
			s := onSilentTerminal(t, stuck, program)
			s.await("Asking stuck")
			server := 0
			for start := time.Now(); server == 0 && time.Since(start) < time.Minute; time.Sleep(10 * time.Millisecond) {
				noted, _ := os.ReadFile(filepath.Join(s.cmd.Dir, "pids"))
				server, _ = strconv.Atoi(strings.TrimSpace(string(noted)))
			}
			leave(s)
			s.await("")
			s.askedNothing()
			if syscall.Kill(server, 0) == nil {
				t.Errorf("the server, process %d, lives on", server)
			}
			if now := modeOf(s.keyboard); now != nil && *now != *s.mode {
				t.Error("the terminal's mode was not restored")
			}
			for _, mode := range [][2]string{{"?1049h", "?1049l"}, {"?25l", "?25h"}, {"?1002h", "?1002l"}, {"?1004h", "?1004l"}} {
				if bytes.LastIndex(s.seen, []byte(mode[0])) > bytes.LastIndex(s.seen, []byte(mode[1])) {
					t.Errorf("the terminal was left in %s", mode[0])
				}
			}
		})
	}
}
