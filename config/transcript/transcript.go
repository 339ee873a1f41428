// Package transcript holds what the CLIs' records of past conversations have in common: requests, calls and their sizes.
// Each CLI's folder reads its own format into these types.
package transcript

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"mcptrim/internal/host"
)

// Reader finds and reads one CLI's transcripts. It never writes.
type Reader interface {
	// Transcripts lists what there is to read. It may return sources beside an error about others.
	Transcripts(h host.Host) ([]Source, error)
	// ReadTranscript adds one source's records to the builder.
	ReadTranscript(source Source, b *Builder) error
	// SplitWireName guesses the parts of a joined tool name. It is the last resort, for a server that no config names.
	SplitWireName(wire string) (server, tool string, ok bool)
}

// Source is one file, or one conversation in a database.
type Source struct {
	Path string
	Key  string // which part of Path, if it holds several conversations
	Dir  string // the launch folder, if the records do not name it
	// Size and Modified change whenever the records do.
	Size, Modified int64
}

// Log is what one source records. It holds no conversation text unless Builder.KeepText asked for it.
type Log struct {
	Conversation string // a subagent's log carries its parent's
	Dir          string // the launch folder
	Requests     []Request
	Calls        []Call
	Offers       []Offer // empty if the CLI does not record what it sent
	Damaged      int     // records that are cut off, too long or not JSON
	Ignored      int     // records of other types, known or not
}

// Event places a request or a call in time, and tells it from its copies in other logs.
type Event struct {
	ID     uint64
	Origin uint64 // in a fork whose IDs differ from its parent's: the ID that this event would have there
	Time   int64  // Unix milliseconds
	Copy   bool   // another log counts it
}

// Request is one exchange with the model. Its figures are tokens, as the provider reported them.
type Request struct {
	Event
	Model string
	Agent string // empty in the main thread
	// Plain, CacheRead and CacheWrite do not overlap. CacheWriteHour is the part of CacheWrite that is kept for an hour.
	Plain, CacheRead, CacheWrite, CacheWriteHour int
	Output                                       int // reasoning included
	AfterPrompt, AfterCompaction                 bool
}

// Input is the size of the whole prompt.
func (r *Request) Input() int { return r.Plain + r.CacheRead + r.CacheWrite }

// Counts reports whether the request belongs in totals. A CLI also records replies that never reached a model.
func (r *Request) Counts() bool { return !r.Copy && r.Input()+r.Output > 0 }

// Name is a tool as a transcript names it.
type Name struct {
	Server string // empty if the record has only the name that the model used
	Tool   string // the server's own name for it, or else the name that the model used
}

// Call is one use of a tool.
type Call struct {
	Event
	Name
	Request      int  // index of the request that asked for it; out of range if that was not recorded
	ResultTokens int  // an estimate of what the model was shown
	Scripted     bool // made by a script, not by the model itself
	Text         *Text
}

// Text is a call's arguments and result, each as JSON.
type Text struct{ Arguments, Result string }

// Offer is an MCP tool that was sent to the model, in full or by name.
type Offer struct {
	Wire  string
	Bytes int
}

// Files lists the regular files at any depth below root whose names match a pattern. A missing root has none.
func Files(root, pattern string) ([]Source, error) {
	var sources []Source
	var problems []error
	seen := map[string]bool{}
	var walk func(dir string)
	walk = func(dir string) {
		if seen[dir] {
			return
		}
		seen[dir] = true
		entries, err := os.ReadDir(dir)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			problems = append(problems, err)
		}
		for _, entry := range entries {
			path := filepath.Join(dir, entry.Name())
			if entry.Type()&fs.ModeSymlink != 0 {
				// People link a moved project's folder to its old one.
				path = host.RealPath(path)
			}
			wanted, _ := filepath.Match(pattern, entry.Name())
			if !wanted && entry.Type().IsRegular() {
				continue
			}
			switch info, err := os.Stat(path); {
			case err != nil:
			case info.IsDir():
				walk(path)
			case wanted && info.Mode().IsRegular() && !seen[path]:
				seen[path] = true
				sources = append(sources, Source{Path: path, Size: info.Size(), Modified: info.ModTime().UnixNano()})
			}
		}
	}
	walk(host.RealPath(root))
	return sources, errors.Join(problems...)
}

// Split cuts a name of the form PREFIX SERVER SEPARATOR TOOL at the first separator.
func Split(wire, prefix, separator string) (server, tool string, ok bool) {
	rest, prefixed := strings.CutPrefix(wire, prefix)
	server, tool, _ = strings.Cut(rest, separator)
	return server, tool, prefixed && server != "" && tool != ""
}
