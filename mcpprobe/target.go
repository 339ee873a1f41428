package mcpprobe

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"mcptrim/internal/secret"
	"mcptrim/internal/text"
)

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

// Remote reports whether the server is dialled rather than started.
func (t Target) Remote() bool {
	return t.Transport == HTTP || t.Transport == SSE || t.Transport == "" && t.URL != ""
}

// Key is a hash of what the entry starts. It is the same for one server in every CLI, and safe to store.
func (t Target) Key() string {
	hash := sha256.New()
	if t.Remote() {
		headers := make(map[string]string, len(t.Headers))
		for _, name := range slices.Sorted(maps.Keys(t.Headers)) {
			headers[http.CanonicalHeaderKey(name)] = t.Headers[name]
		}
		fmt.Fprintf(hash, "remote %q %q", t.URL, pairs(headers))
	} else {
		fmt.Fprintf(hash, "stdio %q %q %q", t.Command, t.Args, pairs(t.Env))
		if t.dependsOnDir() {
			fmt.Fprintf(hash, " in %q", filepath.Clean(t.Dir))
		}
	}
	return hex.EncodeToString(hash.Sum(nil)[:16])
}

// Spelling is equal for targets that are written alike and start in one folder. It is cheaper than Key, and holds their secrets.
func (t Target) Spelling() string {
	return strings.Join(slices.Concat([]string{string(t.Transport), t.Command, t.URL, t.Dir, strconv.FormatBool(t.OwnDir)},
		t.Args, []string{""}, pairs(t.Env), []string{""}, pairs(t.Headers)), "\x00")
}

func (t Target) dependsOnDir() bool {
	if t.OwnDir || !filepath.IsAbs(t.Command) && filepath.Base(t.Command) != t.Command {
		return true
	}
	namesFile := func(word string) bool {
		if word == "" || filepath.IsAbs(word) || word[0] == '-' {
			return false
		}
		_, err := os.Lstat(filepath.Join(t.Dir, word))
		return err == nil
	}
	return slices.ContainsFunc(t.Args, func(arg string) bool {
		// The file may also be a flag's value, or a word of a shell script.
		parts := strings.FieldsFunc(arg, func(r rune) bool { return strings.ContainsRune("= \"';", r) })
		return namesFile(arg) || len(parts) > 1 && slices.ContainsFunc(parts, namesFile)
	})
}

// pairs returns NAME=VALUE for each entry, in order.
func pairs(values map[string]string) []string {
	var list []string
	for name, value := range values {
		list = append(list, name+"="+value)
	}
	slices.Sort(list)
	return list
}

// Environ returns the whole environment of the server's process.
func (t Target) Environ() []string {
	return slices.Concat(t.Inherited, pairs(t.Env))
}

// Display returns the command line or the address with its secrets hidden, fit for one line of a terminal.
// The names of the entry's variables come first, since one such as NODE_OPTIONS changes what runs.
func (t Target) Display() string {
	if t.Remote() {
		return text.Line(secret.URL(t.URL))
	}
	var line strings.Builder
	for _, name := range slices.Sorted(maps.Keys(t.Env)) {
		line.WriteString(text.Shell(name) + "=" + secret.Hidden + " ")
	}
	return line.String() + secret.Command(t.Command, t.Args)
}

// Secrets returns all that the server is given and might repeat. Use its Mask on any text that came from the server.
func (t Target) Secrets() *secret.Values {
	var values secret.Values
	for name, value := range t.Env {
		values.Add(name, value)
	}
	for name, value := range t.Headers {
		values.Add(name, value)
	}
	values.AddURL(t.URL)
	values.AddCommand(append([]string{t.Command}, t.Args...))
	values.AddEnviron(t.Inherited)
	return &values
}
