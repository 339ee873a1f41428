// Package budget holds a server's listed bytes to the limits in a file, and lowers those limits as tools shrink.
package budget

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"mcptrim/config/edit"
)

// DefaultName is the budget file that is read when none is named.
const DefaultName = "mcp-budget.json"

// File is a parsed budget file.
type File struct {
	Limits
	Servers []Server
	doc     *edit.Doc
}

// Limits are in listed bytes. Zero means that the file sets none.
type Limits struct {
	TotalBytes   int            `json:"totalBytes"`
	PerToolBytes int            `json:"perToolBytes"`
	Oversized    map[string]int `json:"oversized"` // tools with a limit of their own
	MinTools     int            `json:"minTools,omitempty"`
}

// Server is one server that the file starts. Its own limits for a tool replace the file's; both totals hold.
type Server struct {
	Name    string
	Command string
	Args    []string
	Env     []string // NAME to pass a variable on, or NAME=VALUE to set it
	Limits
}

// Parse reads a budget file. It refuses a key that it does not know, because a misspelt limit would let everything pass.
func Parse(source []byte) (*File, error) {
	doc, err := edit.Parse(edit.JSON, source)
	if err != nil {
		return nil, err
	}
	var r reader
	f := &File{doc: doc, Limits: r.limits(doc.Root(), "servers")}
	for _, m := range r.members(doc.Get("servers"), "servers") {
		f.Servers = append(f.Servers, r.server(m))
	}
	return f, r.err
}

// HasLimits reports whether any size is limited.
func (f *File) HasLimits() bool {
	return f.limitsSize() || slices.ContainsFunc(f.Servers, Server.limitsSize)
}

func (l Limits) limitsSize() bool {
	return l.TotalBytes > 0 || l.PerToolBytes > 0 || len(l.Oversized) > 0
}

// reader keeps the first fault that it meets.
type reader struct{ err error }

func (r *reader) fail(n *edit.Node, format string, args ...any) {
	if r.err == nil {
		r.err = fmt.Errorf("line %d: %s", n.Line(), fmt.Sprintf(format, args...))
	}
}

func (r *reader) members(n *edit.Node, name string) []edit.Member {
	if n.Exists() && n.Kind() != edit.Object {
		r.fail(n, "%s must be an object", name)
	}
	for _, twice := range n.Duplicates() {
		r.fail(n.Get(twice), "%q stands twice: remove one", twice)
	}
	return n.Members()
}

func (r *reader) limits(n *edit.Node, otherKeys ...string) Limits {
	keys := append([]string{"totalBytes", "perToolBytes", "oversized", "minTools"}, otherKeys...)
	for _, m := range r.members(n, "a budget") {
		isNote := strings.IndexAny(m.Name, "$_/") == 0 // $schema, _comment, //
		if !isNote && !slices.Contains(keys, m.Name) {
			r.fail(m.Node, "unknown key %q: the keys here are %s", m.Name, strings.Join(keys, ", "))
		}
	}
	l := Limits{
		TotalBytes:   r.count(n.Get("totalBytes"), "totalBytes"),
		PerToolBytes: r.count(n.Get("perToolBytes"), "perToolBytes"),
		MinTools:     r.count(n.Get("minTools"), "minTools"),
		Oversized:    map[string]int{},
	}
	for _, m := range r.members(n.Get("oversized"), "oversized") {
		l.Oversized[m.Name] = r.count(m.Node, fmt.Sprintf("the limit of %q", m.Name))
	}
	return l
}

func (r *reader) count(n *edit.Node, name string) int {
	if value := n.Float(); n.Exists() && (n.Kind() != edit.Number || value < 1 || value > math.MaxInt32 || value != math.Trunc(value)) {
		r.fail(n, "%s must be a whole number from 1 to %d, without quotes", name, math.MaxInt32)
		return 0
	}
	return int(n.Float())
}

func (r *reader) words(n *edit.Node, problem string) []string {
	if n.Exists() && (n.Kind() != edit.List || slices.ContainsFunc(n.Items(), func(item *edit.Node) bool { return item.Kind() != edit.String })) {
		r.fail(n, "%s", problem)
	}
	return n.Strings()
}

func (r *reader) server(m edit.Member) Server {
	s := Server{
		Name:    m.Name,
		Limits:  r.limits(m.Node, "command", "args", "env"),
		Command: m.Node.Get("command").Str(),
		Args:    r.words(m.Node.Get("args"), "args must be a list of strings"),
		Env:     r.words(m.Node.Get("env"), `env must be a list such as ["API_TOKEN", "MODE=all"]`),
	}
	if s.Command == "" {
		r.fail(m.Node, `server %q needs a program, such as "command": "node", "args": ["server.js"]`, m.Name)
	}
	for _, variable := range s.Env {
		if name, _, _ := strings.Cut(variable, "="); slices.Contains(homeVariables(), name) {
			r.fail(m.Node.Get("env"), "%s cannot be passed on, because servers start with a throwaway home: remove it", name)
		}
	}
	return s
}
