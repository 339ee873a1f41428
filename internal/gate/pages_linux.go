package gate

import (
	"fmt"
	"os"
	"strings"
	"syscall"
)

// releaseProgramPages unmaps the pages of the program's file that start-up touched. The libraries of all other commands
// initialise in every process, which maps most of the program, and a gate needs little of it again. The system maps
// back what it does need.
func releaseProgramPages() {
	program, _ := os.Executable()
	mappings, _ := os.ReadFile("/proc/self/smaps")
	var start, end uintptr
	for line := range strings.Lines(string(mappings)) {
		switch {
		case program != "" && strings.HasSuffix(line, " "+program+"\n"):
			var access string
			if _, err := fmt.Sscanf(line, "%x-%x %s", &start, &end, &access); err != nil || strings.Contains(access, "w") {
				end = 0
			}
		case strings.HasPrefix(line, "Anonymous:"):
			// A read-only mapping that the loader has written to would lose those changes.
			if end != 0 && strings.HasSuffix(line, " 0 kB\n") {
				_, _, _ = syscall.Syscall(syscall.SYS_MADVISE, start, end-start, syscall.MADV_DONTNEED)
			}
			end = 0
		}
	}
}
