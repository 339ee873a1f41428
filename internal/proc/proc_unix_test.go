//go:build unix

package proc

import (
	"bufio"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// stubborn is a launcher with a server behind it. Both ignore the end of input and SIGTERM, and hold standard output.
var stubborn = Spec{Command: "sh", Args: []string{"-c", `trap '' TERM; (echo ready; sleep 60) & sleep 60`}}

func TestMain(m *testing.M) {
	if os.Getenv("PROC_TEST_PARENT") == "" {
		os.Exit(m.Run())
	}
	stubborn.Stdout = os.Stdout
	if _, err := Start(stubborn); err != nil {
		os.Exit(1)
	}
	_, _ = io.ReadAll(os.Stdin)
	panic("on purpose")
}

// watch returns a pipe's write end, and two waits: for its first line, and for the last process that holds it to be gone.
func watch(t *testing.T) (pipe *os.File, ready, gone func()) {
	read, write, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { read.Close() })
	_ = read.SetReadDeadline(time.Now().Add(30 * time.Second))
	lines := bufio.NewReader(read)
	ready = func() {
		write.Close()
		if _, err := lines.ReadString('\n'); err != nil {
			t.Fatal(err)
		}
	}
	return write, ready, func() {
		if _, err := io.ReadAll(lines); err != nil {
			t.Fatalf("a process is left: %v", err)
		}
	}
}

func mustStart(t *testing.T, spec Spec) *Child {
	t.Helper()
	child, err := Start(spec)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(child.End)
	return child
}

func script(t *testing.T, path, body string) {
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte("#!/bin/sh\n"+body), 0o755)); err != nil {
		t.Fatal(err)
	}
}

func TestEndKillsGrandchildrenThatIgnoreEverything(t *testing.T) {
	t.Parallel()
	pipe, ready, gone := watch(t)
	spec := stubborn
	spec.Stdout, spec.Stderr = pipe, io.Discard
	child := mustStart(t, spec)
	ready()
	child.End()
	gone()
	if child.ExitCode() != 128+9 {
		t.Errorf("exit code %d", child.ExitCode())
	}
}

func TestChildrenEndWithAParentThatIsKilledOrPanics(t *testing.T) {
	t.Parallel()
	for _, killed := range []bool{true, false} {
		pipe, ready, gone := watch(t)
		parent := exec.Command(os.Args[0])
		parent.Env, parent.Stdout = []string{"PROC_TEST_PARENT=1"}, pipe
		stdin, _ := parent.StdinPipe()
		if err := parent.Start(); err != nil {
			t.Fatal(err)
		}
		ready()
		if killed {
			_ = parent.Process.Kill()
		}
		stdin.Close()
		_ = parent.Wait()
		gone()
	}
}

func TestGrandchildHoldingAPipeDoesNotHideTheExit(t *testing.T) {
	t.Parallel()
	child := mustStart(t, Spec{Command: "sh", Args: []string{"-c", "sleep 60 & exit 7"}, Stderr: io.Discard})
	select {
	case <-child.Done():
	case <-time.After(30 * time.Second):
		t.Fatal("the exit went unnoticed")
	}
	if child.ExitCode() != 7 {
		t.Errorf("exit code %d", child.ExitCode())
	}
}

// The tests that write a script do not run in parallel: a fork elsewhere could still hold it open for writing.

func TestContainerClientGetsTimeToStopItsContainer(t *testing.T) {
	docker := filepath.Join(t.TempDir(), "docker")
	script(t, docker, "cat; sleep 0.9")
	child := mustStart(t, Spec{Command: docker})
	if child.End(); child.ExitCode() != 0 {
		t.Errorf("the client was signalled: %v", child.Status())
	}
}

func TestCommandIsFoundAsTheChildWouldAndGetsItsArgumentsWhole(t *testing.T) {
	dir := t.TempDir()
	script(t, filepath.Join(dir, "bin", "show"), `printf '%s|' "$@" "$HOME"; test -d bin`)
	for command, path := range map[string]string{"show": filepath.Join(dir, "bin"), "./bin/show": "", "bin/show": ""} {
		child := mustStart(t, Spec{Command: command, Args: []string{"$(id) ; a", "~/s.js", ""}, Env: []string{"PATH=/nowhere", "PATH=" + path}, Dir: dir})
		if out, _ := io.ReadAll(child.Stdout); string(out) != "$(id) ; a|~/s.js|||" || child.ExitCode() != 0 {
			t.Errorf("%s printed %q and ended with %v", command, out, child.Status())
		}
	}
	for want, spec := range map[string]Spec{
		"not found":      {Command: "sh", Env: []string{"PATH=" + dir}},
		"show: executab": {Command: "show", Env: []string{"PATH=:."}, Dir: filepath.Join(dir, "bin")},
		"cannot run":     {Command: "./bin", Dir: dir},
		"working folder": {Command: "sh", Dir: filepath.Join(dir, "gone")},
		"empty":          {},
	} {
		if _, err := Start(spec); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
