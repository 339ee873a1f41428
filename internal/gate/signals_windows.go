package gate

import (
	"os"
	"syscall"
)

func forwarded() []os.Signal { return []os.Signal{os.Interrupt, syscall.SIGTERM} }

func endedBy(*os.ProcessState) os.Signal { return nil }

// Raise does nothing: Windows has only exit codes.
func (Exit) Raise() {}
