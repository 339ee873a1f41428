//go:build unix

package proc

import (
	"fmt"
	"io"
	"os/exec"
	"syscall"
)

// defaultPath is where the C library looks when PATH is not set.
const defaultPath = "/usr/bin:/bin"

// guardScript ends its own process group when its input does. Only this process holds that pipe, so the system closes it
// however this process ends, a panic and SIGKILL included.
const guardScript = `trap '' HUP INT TERM TTIN TTOU; read _; kill -s TERM 0; sleep 0.3; kill -s KILL 0`

// group is a process group. Its leader is the guard, which also keeps the group's id from being used again.
type group struct {
	guard    *exec.Cmd
	lifeline io.Closer
}

func startInGroup(cmd *exec.Cmd) (*group, error) {
	g := &group{guard: &exec.Cmd{
		Path: "/bin/sh", Args: []string{"sh", "-c", guardScript}, Dir: "/", Env: []string{"PATH=" + defaultPath},
		SysProcAttr: &syscall.SysProcAttr{Setpgid: true},
	}}
	var err error
	if g.lifeline, err = g.guard.StdinPipe(); err != nil {
		return nil, err
	}
	if err := g.guard.Start(); err != nil {
		return nil, fmt.Errorf("start the shell that cleans up after a server: %w", err)
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: g.guard.Process.Pid}
	if err := cmd.Start(); err != nil {
		g.kill()
		return nil, err
	}
	return g, nil
}

func (g *group) terminate() { _ = syscall.Kill(-g.guard.Process.Pid, syscall.SIGTERM) }

func (g *group) kill() {
	_ = syscall.Kill(-g.guard.Process.Pid, syscall.SIGKILL)
	g.lifeline.Close()
	_ = g.guard.Wait()
}
