//go:build unix

package gate

import (
	"os"
	"os/signal"
	"syscall"
	"time"
)

func forwarded() []os.Signal {
	return []os.Signal{syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM, syscall.SIGUSR1, syscall.SIGUSR2}
}

func endedBy(state *os.ProcessState) os.Signal {
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return status.Signal()
	}
	return nil
}

// Raise ends this process with the signal that ended the server. It returns if there was none, or if it is one that
// Go's runtime would answer with a stack dump or not at all; Code then stands for it.
func (e Exit) Raise() {
	switch e.Signal {
	case syscall.SIGHUP, syscall.SIGINT, syscall.SIGTERM, syscall.SIGKILL:
		signal.Reset(e.Signal)
		_ = syscall.Kill(os.Getpid(), e.Signal.(syscall.Signal))
		// Another thread may be the one that receives it.
		time.Sleep(time.Second)
	}
}
