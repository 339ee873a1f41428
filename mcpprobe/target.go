package mcpprobe

import "time"

// Transport is how a server is reached.
type Transport string

// The transports. HTTP falls back to SSE when the server refuses it.
const (
	Stdio Transport = "stdio"
	HTTP  Transport = "http"
	SSE   Transport = "sse"
)

// Target says how to start or dial one server. Any part of it may hold a secret.
type Target struct {
	Transport Transport

	Command string
	Args    []string
	Env     map[string]string // the variables that the entry sets
	// Inherited is the rest of the process's environment, as NAME=VALUE. It is not part of the server's identity.
	Inherited []string
	// Dir is where the process starts. It is part of the server's identity only if OwnDir is set,
	// or the command or an argument names a file relative to it.
	Dir    string
	OwnDir bool

	URL     string
	Headers map[string]string

	// Timeout is the entry's own start-up deadline, or 0.
	Timeout time.Duration
}
