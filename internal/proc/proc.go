// Package proc starts programs so that they, and whatever they start in turn, end when mcptrim does.
package proc

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"
)

// How long End waits at each step. A child that ends sooner costs no wait.
const (
	inputGrace = 250 * time.Millisecond
	// containerGrace is longer because killing a container's client leaves the container running.
	containerGrace = 5 * time.Second
	termGrace      = 500 * time.Millisecond
)

// Spec says what to start. No shell is involved.
type Spec struct {
	Command string // found on the PATH in Env, or relative to Dir
	Args    []string
	Env     []string // the whole environment, as NAME=VALUE; the last of a name wins
	Dir     string
	// Stdout receives the child's output. If it is nil, read Child.Stdout instead.
	Stdout io.Writer
	// Stderr receives the child's errors. If it is nil, they are dropped.
	Stderr io.Writer
}

// Child is a running program with its descendants. Call End on every one.
type Child struct {
	Stdin  io.WriteCloser
	Stdout io.ReadCloser // nil if the Spec named a writer; stays readable after the child exits, until End

	cmd   *exec.Cmd
	group *group
	grace time.Duration
	done  chan struct{}
	end   sync.Once
}

// Start starts a child in a process group of its own.
func Start(spec Spec) (*Child, error) {
	if spec.Dir != "" {
		if info, err := os.Stat(spec.Dir); err != nil || !info.IsDir() {
			return nil, fmt.Errorf("the working folder %s does not exist", spec.Dir)
		}
	}
	path, err := LookPath(spec.Command, spec.Dir, spec.Env)
	if err != nil {
		return nil, err
	}
	child := &Child{grace: graceFor(spec), done: make(chan struct{})}
	child.cmd = &exec.Cmd{
		Path: path, Args: append([]string{spec.Command}, spec.Args...), Dir: spec.Dir,
		Env:    append([]string{}, spec.Env...), // nil would mean this process's environment
		Stdout: spec.Stdout, Stderr: spec.Stderr,
		WaitDelay: termGrace, // a grandchild may hold the pipes open
	}
	if child.Stdin, err = child.cmd.StdinPipe(); err != nil {
		return nil, err
	}
	if spec.Stdout == nil {
		// StdoutPipe would be closed on exit, with the last lines unread.
		read, write, err := os.Pipe()
		if err != nil {
			return nil, err
		}
		defer write.Close()
		child.Stdout, child.cmd.Stdout = read, write
	}
	if child.group, err = startInGroup(child.cmd); err != nil {
		child.closeOutput()
		return nil, err
	}
	go func() {
		_ = child.cmd.Wait() // Status tells the outcome
		close(child.done)
	}()
	return child, nil
}

func graceFor(spec Spec) time.Duration {
	words := strings.Fields(spec.Command + " " + strings.Join(spec.Args, " "))
	if slices.ContainsFunc(words, func(word string) bool {
		return slices.Contains([]string{"docker", "podman", "nerdctl", "finch"}, strings.TrimSuffix(filepath.Base(word), ".exe"))
	}) {
		return containerGrace
	}
	return inputGrace
}

// Done is closed once the child has exited and what it wrote to the Spec's writers has arrived.
func (c *Child) Done() <-chan struct{} { return c.done }

// Signal sends a signal to the child alone, as its parent would. Windows can deliver none.
func (c *Child) Signal(signal os.Signal) error { return c.cmd.Process.Signal(signal) }

// Status waits for the child to exit and says how it did.
func (c *Child) Status() *os.ProcessState {
	<-c.done
	return c.cmd.ProcessState
}

// ExitCode waits for the child to exit and returns what a shell would: 128 plus the signal, if one ended it.
func (c *Child) ExitCode() int {
	if status, ok := c.Status().Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal())
	}
	return c.Status().ExitCode()
}

// End closes the child's input, then asks its group to stop, then kills what is left. It returns once the child is gone,
// and may be called more than once, from any goroutine.
func (c *Child) End() {
	c.end.Do(func() {
		c.Stdin.Close()
		c.await(c.grace)
		c.group.terminate()
		c.await(termGrace)
		c.group.kill()
		// The child itself may have left the group.
		_ = c.cmd.Process.Kill()
		<-c.done
		c.closeOutput()
	})
}

func (c *Child) await(limit time.Duration) {
	select {
	case <-c.done:
	case <-time.After(limit):
	}
}

func (c *Child) closeOutput() {
	if c.Stdout != nil {
		c.Stdout.Close()
	}
}
