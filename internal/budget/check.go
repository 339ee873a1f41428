package budget

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"mcptrim/config/edit"
	"mcptrim/internal/text"
	"mcptrim/mcpprobe"
)

// Listing is what one server answered.
type Listing struct {
	// Server is the file's entry, or has only a name for a server given on the command line.
	Server  Server
	Catalog *mcpprobe.Catalog
	Err     error
	Unset   []string // variables to pass on that had no value
}

// Report is the outcome of a check. A limit of 0 means none.
type Report struct {
	OK       bool         `json:"ok"`
	Bytes    int          `json:"bytes"`
	Limit    int          `json:"limitBytes"`
	Servers  []ServerSize `json:"servers"`
	Tools    []ToolSize   `json:"tools"` // heaviest first
	Problems []Problem    `json:"problems"`
	Shrunk   []Shrunk     `json:"shrunk"`
}

// ServerSize is one server's share.
type ServerSize struct {
	Name     string   `json:"name"`
	Answered bool     `json:"answered"`
	Tools    int      `json:"tools"`
	Bytes    int      `json:"bytes"`
	Limit    int      `json:"limitBytes"`
	Warnings []string `json:"warnings,omitempty"`
}

// ToolSize is one tool beside its limit.
type ToolSize struct {
	Server string `json:"server"`
	Name   string `json:"name"`
	Bytes  int    `json:"bytes"`
	Limit  int    `json:"limitBytes"`
}

// Problem is one reason that the check fails. With neither server nor tool, it is about the total.
type Problem struct {
	Server  string `json:"server,omitempty"`
	Tool    string `json:"tool,omitempty"`
	Message string `json:"message"`
}

// Shrunk is an oversized tool that is now under its limit.
type Shrunk struct {
	Tool  string `json:"tool"`
	Limit int    `json:"limitBytes"`
	Bytes int    `json:"bytes"` // 0 if the tool is gone
	// Fits says that the tool needs no entry any more.
	Fits bool `json:"fits"`
	list edit.Key
}

// Check holds the listings to the file's limits.
func (f *File) Check(listings []Listing) *Report {
	r := &Report{Limit: f.TotalBytes, Tools: []ToolSize{}, Problems: []Problem{}, Shrunk: []Shrunk{}}
	// An entry is lowered only on a full answer: a half-configured server may list smaller tools, or none.
	whole, shared := true, map[string]usage{}
	for _, l := range listings {
		sound := r.addServer(l)
		whole = whole && sound
		if l.Err != nil {
			continue
		}
		own, perTool := map[string]usage{}, cmp.Or(l.Server.PerToolBytes, f.PerToolBytes)
		for _, tool := range l.Catalog.Tools {
			entry, uses, hidesShared := f.Oversized[tool.Name], shared, false
			if limit := l.Server.Oversized[tool.Name]; limit > 0 {
				entry, uses, hidesShared = limit, own, entry > 0
			}
			use := uses[tool.Name]
			uses[tool.Name] = usage{max(use.bytes, tool.Bytes()), use.needed || hidesShared || tool.Bytes() > perTool || perTool > entry}
			r.addTool(ToolSize{l.Server.Name, tool.Name, tool.Bytes(), cmp.Or(entry, perTool)}, entry > 0)
		}
		if sound {
			r.addShrunk(edit.Key{"servers", l.Server.Name, "oversized"}, l.Server.Oversized, own)
		}
	}
	if len(r.Tools) < f.MinTools && whole {
		whole = false
		r.Problems = append(r.Problems, Problem{Message: tooFew(len(r.Tools), f.MinTools)})
	}
	// A server from the command line says nothing of the entries for the file's own servers.
	if whole && (len(f.Servers) == 0 || listings[0].Server.Command != "") {
		r.addShrunk(edit.Key{"oversized"}, f.Oversized, shared)
	}
	if r.Limit > 0 && r.Bytes > r.Limit {
		r.Problems = append(r.Problems, Problem{Message: over(r.Bytes, r.Limit, "totalBytes")})
	}
	slices.SortStableFunc(r.Tools, func(a, b ToolSize) int { return b.Bytes - a.Bytes })
	slices.SortStableFunc(r.Shrunk, func(a, b Shrunk) int { return cmp.Compare(a.Tool, b.Tool) })
	r.OK = len(r.Problems) == 0
	return r
}

// addServer reports whether the server gave a full answer.
func (r *Report) addServer(l Listing) bool {
	size := ServerSize{Name: l.Server.Name, Answered: l.Err == nil, Limit: l.Server.TotalBytes}
	if size.Answered {
		size.Tools, size.Bytes, size.Warnings = len(l.Catalog.Tools), l.Catalog.Bytes(), l.Catalog.Warnings
	}
	r.Servers, r.Bytes = append(r.Servers, size), r.Bytes+size.Bytes
	if size.Limit > 0 && size.Bytes > size.Limit {
		r.Problems = append(r.Problems, Problem{Server: size.Name, Message: over(size.Bytes, size.Limit, "its totalBytes")})
	}
	var problem string
	switch least := max(1, l.Server.MinTools); {
	case l.Err != nil:
		problem = "did not answer: " + l.Err.Error()
	case size.Tools < least:
		problem = tooFew(size.Tools, least)
	default:
		return true
	}
	if len(l.Unset) > 0 {
		problem += " (not set: " + strings.Join(l.Unset, ", ") + ")"
	}
	r.Problems = append(r.Problems, Problem{Server: size.Name, Message: problem})
	return false
}

func (r *Report) addTool(size ToolSize, oversized bool) {
	r.Tools = append(r.Tools, size)
	if size.Limit == 0 || size.Bytes <= size.Limit {
		return
	}
	limit := "perToolBytes"
	if oversized {
		limit = "its oversized entry"
	}
	r.Problems = append(r.Problems, Problem{size.Server, size.Name, over(size.Bytes, size.Limit, limit)})
}

func over(bytes, limit int, name string) string {
	return fmt.Sprintf("%d bytes, %d over %s (%d)", bytes, bytes-limit, name, limit)
}

func tooFew(listed, least int) string {
	return fmt.Sprintf("%s listed, but at least %d expected", text.Plural(listed, "tool"), least)
}

// usage is how the tools of one name use an oversized entry.
type usage struct {
	bytes  int  // of the largest
	needed bool // without the entry, one of them would fail or get a higher limit
}

func (r *Report) addShrunk(list edit.Key, limits map[string]int, uses map[string]usage) {
	for name, limit := range limits {
		if use := uses[name]; use.bytes < limit {
			r.Shrunk = append(r.Shrunk, Shrunk{name, limit, use.bytes, !use.needed, list})
		}
	}
}
