package config

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"maps"
	"slices"

	"mcptrim/config/edit"
	"mcptrim/mcpprobe"
)

// Origin is the kind of place that defines a server.
type Origin string

// The origins.
const (
	FromUser    Origin = "user"    // the user's own file, for every project
	FromLocal   Origin = "local"   // the user's own file, for this project only
	FromProject Origin = "project" // a file in the project
	FromPlugin  Origin = "plugin"
	FromAgent   Origin = "agent"
	FromSystem  Origin = "system"  // an administrator's file
	FromAccount Origin = "account" // no file: a connector, or a stand-in from View.Named
)

// Ref points at a value in a file.
type Ref struct {
	File *File
	Key  edit.Key
	Node *edit.Node
}

// At returns a reference to a key of the file.
func (f *File) At(key ...string) Ref { return Ref{f, key, f.Get(key...)} }

// Entry is one server as one CLI defines it.
type Entry struct {
	Name   string
	Origin Origin
	At     Ref // the object that holds its command or URL
	// Declared is the merged entry as written, with the gate taken off and Dir as written or empty.
	Declared mcpprobe.Target
	// Target is what the CLI would start or dial. Its Transport is "" when mcptrim cannot, and Unreachable says why.
	Target      mcpprobe.Target
	Unreachable string
	// Unresolved lists placeholders that had no value.
	Unresolved []string
	// Repository is set when any part of the entry comes from the repository, which makes it wait for approval.
	Repository bool
	// Borrowed holds the variables whose values the repository supplies.
	Borrowed map[string]string
	// Gate is set when the entry starts the server through the gate.
	Gate *GateWords
	// Agent is set when only that agent has the server.
	Agent string
	// Shadows lists the other definitions of this name, which lose to this one.
	Shadows []Ref
}

// Fingerprint is what an approval binds to: what the entry starts, without its filters or the folder of the checkout.
func (e *Entry) Fingerprint() string {
	d := e.Declared
	// Strings, and slices and maps of them, always encode.
	encoded, _ := json.Marshal([]any{d.Transport, d.Command, append([]string{}, d.Args...), sortedPairs(d.Env), d.Dir, d.URL,
		sortedPairs(d.Headers), sortedPairs(e.Borrowed)})
	sum := sha256.Sum256(encoded)
	return hex.EncodeToString(sum[:])
}

func sortedPairs(values map[string]string) []string {
	pairs := []string{}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		pairs = append(pairs, name, values[name])
	}
	return pairs
}

// ReadTarget reads the keys that most CLIs give an entry: command, args, env, cwd, url and headers.
// The transport is stdio if there is a command, else HTTP if there is a URL, else "".
func ReadTarget(entry *edit.Node) mcpprobe.Target {
	target := mcpprobe.Target{
		Command: entry.Get("command").Str(), Args: entry.Get("args").Strings(), Env: entry.Get("env").StringMap(),
		Dir: entry.Get("cwd").Str(), URL: entry.Get("url").Str(), Headers: entry.Get("headers").StringMap(),
	}
	switch {
	case target.Command != "":
		target.Transport = mcpprobe.Stdio
	case target.URL != "":
		target.Transport = mcpprobe.HTTP
	}
	return target
}
