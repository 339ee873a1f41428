package app

import (
	"fmt"
	"strings"

	"mcptrim/internal/text"
)

// UnknownError is a name that matches nothing.
type UnknownError struct {
	Kind, Name string // Kind is "server", "tool", "family", "agent" or the like
	where      string
	known      []string
}

func unknown(kind, name, where string, known []string) error {
	return &UnknownError{Kind: kind, Name: name, where: where, known: known}
}

func (e *UnknownError) Error() string {
	message := fmt.Sprintf("there is no %s %q %s", e.Kind, e.Name, text.Line(e.where))
	if near := text.Nearest(e.Name, e.known); len(near) > 0 {
		return fmt.Sprintf("%s; did you mean %s?", message, text.Line(strings.Join(near, " or ")))
	}
	if len(e.known) == 0 {
		return message
	}
	return fmt.Sprintf("%s; choose from %s", message, text.Some(e.known, 12))
}

// UsageError is a request that makes no sense as given, as opposed to one that failed.
type UsageError struct{ Message string }

func (e *UsageError) Error() string { return e.Message }

// missing is the error for a family or a tool that the servers of one name lack.
func missing(kind, name string, servers []*Server) error {
	var known []string
	for _, server := range servers {
		if kind == "family" && server.Catalog == nil {
			return fmt.Errorf("the families of %s are unknown: %s; %s", server.Name, server.Cause, server.Advice())
		}
		for _, f := range server.Families {
			if kind == "family" {
				known = append(known, f.Name)
			} else if sameFamily(f.Name, name) {
				return fmt.Errorf("%q is a family of %s, not a tool; name it with --family", name, server.Name)
			}
		}
		for i := 0; kind == "tool" && i < len(server.Tools); i++ {
			known = append(known, server.Tools[i].Name)
		}
	}
	if kind == "tool" && strings.Contains(name, "*") {
		return fmt.Errorf("%q is no tool of %s, and patterns are not read; select by words with --match", name, servers[0].Name)
	}
	return unknown(kind, name, "in "+servers[0].Name, distinct(known))
}

func (w *Workspace) notAProject(server string) error {
	return fmt.Errorf("%s is not a project; run this in the one that needs %s", w.app.Host.Tilde(w.Place.Top()), server)
}
