// Package earlyterm hides TERM while other packages initialise.
//
// Bubble Tea's init asks the terminal for its background colour and waits five seconds for one that does not answer,
// unless TERM is "dumb". Go initialises ready packages in the order of their import paths, so this one runs first as
// long as it imports only os and its path sorts before os/signal.
package earlyterm

import "os"

var term, termWasSet = os.LookupEnv("TERM")

func init() {
	_ = os.Setenv("TERM", "dumb")
}

// Restore puts TERM back, so that styles and child processes see the real value.
func Restore() {
	if termWasSet {
		_ = os.Setenv("TERM", term)
		return
	}
	_ = os.Unsetenv("TERM")
}
