package main

import "os"

// peakBytes is 0, since Windows does not report it for a process that has ended.
func peakBytes(*os.ProcessState) int64 { return 0 }
