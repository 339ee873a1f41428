//go:build unix

package e2e

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"
)

// stdio is a started server, bare or gated, as a CLI holds it.
type stdio struct {
	*exec.Cmd
	in  io.WriteCloser
	out *bufio.Reader
}

// gateWords returns the words that put a program's gate, with the given rules, before a server's command.
func gateWords(t testing.TB, program, rules string) []string {
	policy := filepath.Join(t.TempDir(), "policy.json")
	if err := os.WriteFile(policy, []byte(`{"version":1,"rules":[`+rules+`]}`), 0o600); err != nil {
		t.Fatal(err)
	}
	return []string{program, "gate", "--policy", policy, "--cli", "claude", "--server", "wiki", "--"}
}

func startStdio(t testing.TB, home string, words ...string) stdio {
	cmd := exec.Command(words[0], words[1:]...)
	cmd.Dir, cmd.Env = home, []string{"HOME=" + home, "PATH=" + os.Getenv("PATH"), "GOCOVERDIR=" + os.Getenv("GOCOVERDIR")}
	in, _ := cmd.StdinPipe()
	out, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	return stdio{cmd, in, bufio.NewReaderSize(out, 1<<16)}
}

// gatedScript starts a shell script behind the gate, and waits for its first line.
func gatedScript(t *testing.T, script string) stdio {
	t.Parallel()
	s := startStdio(t, t.TempDir(), append(gateWords(t, "mcptrim", ""), "sh", "-c", script)...)
	watchdog := time.AfterFunc(time.Minute, func() { _ = s.Process.Kill() })
	t.Cleanup(func() { watchdog.Stop() })
	if _, err := s.out.ReadString('\n'); err != nil {
		t.Fatal(err)
	}
	return s
}

func (s stdio) end() (rest string, status syscall.WaitStatus) {
	data, _ := io.ReadAll(s.out)
	_ = s.Wait()
	return string(data), s.ProcessState.Sys().(syscall.WaitStatus)
}

func TestGatePassesSignalsToAServerThatHandlesThem(t *testing.T) {
	for name, signal := range map[string]syscall.Signal{"TERM": syscall.SIGTERM, "INT": syscall.SIGINT, "HUP": syscall.SIGHUP, "USR1": syscall.SIGUSR1} {
		t.Run(name, func(t *testing.T) {
			s := gatedScript(t, `trap 'echo last words; exit 5' `+name+`; echo ready; while :; do sleep 0.05; done`)
			_ = s.Process.Signal(signal)
			if rest, status := s.end(); rest != "last words\n" || status.ExitStatus() != 5 {
				t.Errorf("got %q and status %v", rest, status)
			}
		})
	}
}

func TestGateDiesOfTheSignalThatEndedItsServer(t *testing.T) {
	s := gatedScript(t, `echo ready; exec sleep 60`)
	_ = s.Process.Signal(syscall.SIGTERM)
	if _, status := s.end(); status.Signal() != syscall.SIGTERM {
		t.Errorf("got status %v", status)
	}
}

func TestGateWaitsForAServerThatOutlastsItsInput(t *testing.T) {
	s := gatedScript(t, `echo ready; cat; sleep 1.2; echo saved`)
	s.in.Close()
	if rest, status := s.end(); rest != "saved\n" || status.ExitStatus() != 0 {
		t.Errorf("got %q and status %v", rest, status)
	}
}

func TestGateEndsWithItsServerThoughTheInputStaysOpen(t *testing.T) {
	s := gatedScript(t, `echo ready; sleep 600 & head -c 300000 /dev/zero; exit 3`)
	if rest, status := s.end(); len(rest) != 300000 || status.ExitStatus() != 3 {
		t.Errorf("got %d bytes and status %v", len(rest), status)
	}
}

func TestKilledGateLeavesNoServer(t *testing.T) {
	// The server holds this pipe open for as long as it lives.
	fifo := filepath.Join(t.TempDir(), "alive")
	if err := syscall.Mkfifo(fifo, 0o600); err != nil {
		t.Fatal(err)
	}
	s := gatedScript(t, `trap '' TERM; echo ready; sleep 20 >'`+fifo+`'`)
	alive, err := os.Open(fifo)
	if err != nil {
		t.Fatal(err)
	}
	defer alive.Close()
	_ = s.Process.Kill()
	s.end()
	ended := make(chan struct{})
	go func() {
		_, _ = io.Copy(io.Discard, alive)
		close(ended)
	}()
	select {
	case <-ended:
	case <-time.After(15 * time.Second):
		t.Error("the server is still running")
	}
}
