package mcpprobe

import (
	"fmt"
	"time"
)

// What one server may send. The largest public servers list under 1,000 tools and 1 MB.
const (
	// MaxBytes bounds one message, and all the pages of a listing together.
	MaxBytes = 64 << 20
	// MaxTools bounds the tools of one server.
	MaxTools = 50_000
	// MaxPages ends a listing, with a warning.
	MaxPages = 2_000
	// MaxDepth bounds the nesting of objects and arrays in a message.
	MaxDepth = 256
)

// The deadlines for a whole exchange, where neither the entry nor the caller sets one.
const (
	// StartTimeout leaves room for a package to be downloaded first.
	StartTimeout = 60 * time.Second
	DialTimeout  = 30 * time.Second
)

// limitError is a refusal of input past a limit. No other transport or protocol version would fare better.
type limitError string

func (e limitError) Error() string { return string(e) }

func errTooLarge() error {
	return limitError(fmt.Sprintf("the server sent more than the limit of %d MiB", MaxBytes>>20))
}

func errTooDeep() error {
	return limitError(fmt.Sprintf("the JSON is nested deeper than the limit of %d levels", MaxDepth))
}

func errTooMany() error {
	return limitError(fmt.Sprintf("the server lists more than the limit of %d tools", MaxTools))
}

// tooDeep reports whether JSON text nests past MaxDepth. It runs before any parser that recurses.
func tooDeep(data []byte) bool {
	depth := 0
	for i := 0; i < len(data); i++ {
		switch data[i] {
		case '"':
			i = stringEnd(data, i) - 1
		case '{', '[':
			if depth++; depth > MaxDepth {
				return true
			}
		case '}', ']':
			depth--
		}
	}
	return false
}
