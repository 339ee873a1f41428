package app

import (
	"fmt"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"
)

// inParallel maps items side by side. A panic is passed to the caller's goroutine, where the app can restore the terminal.
func inParallel[T, R any](items []T, do func(T) R) []R {
	results := make([]R, len(items))
	var group sync.WaitGroup
	var panicked atomic.Pointer[string]
	for i, item := range items {
		group.Go(func() {
			defer func() {
				if cause := recover(); cause != nil {
					panicked.Store(new(fmt.Sprintf("%v\n%s", cause, debug.Stack())))
				}
			}()
			results[i] = do(item)
		})
	}
	if group.Wait(); panicked.Load() != nil {
		panic(*panicked.Load())
	}
	return results
}

// distinct returns names sorted, with each once.
func distinct(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }
