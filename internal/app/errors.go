package app

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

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
	if near := nearest(e.Name, e.known); len(near) > 0 {
		return fmt.Sprintf("%s; did you mean %s?", message, text.Line(strings.Join(near, " or ")))
	}
	if len(e.known) == 0 {
		return message
	}
	return fmt.Sprintf("%s; choose from %s", message, text.Some(e.known, 12))
}

// nearest returns up to three names that are a slip away from the given one, or that contain it.
func nearest(name string, known []string) []string {
	const most, longest = 3, 256
	name = strings.ToLower(name)
	if name == "" || len(name) > longest {
		return nil
	}
	distances := map[string]int{}
	var near []string
	for _, candidate := range known {
		lower := strings.ToLower(candidate)
		distance := levenshtein.ComputeDistance(name, lower[:min(len(lower), longest)])
		if distance <= min(2, len(name)/2) || len(name) > 2 && (strings.Contains(lower, name) || len(lower) > 3 && strings.HasSuffix(name, lower)) {
			distances[candidate], near = distance, append(near, candidate)
		}
	}
	slices.SortStableFunc(near, func(a, b string) int { return cmp.Compare(distances[a], distances[b]) })
	return near[:min(most, len(near))]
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
	return unknown(kind, name, "in "+servers[0].Name, slices.Compact(slices.Sorted(slices.Values(known))))
}
