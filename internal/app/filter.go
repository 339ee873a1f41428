package app

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sahilm/fuzzy"

	"mcptrim/mcpprobe"
)

// Hint is what a server's annotations say that a tool does.
type Hint string

// The hints. A tool counts as Writing unless its server marks it read-only.
const (
	AnyHint     Hint = ""
	ReadOnly    Hint = "read-only"
	Writing     Hint = "not read-only"
	Destructive Hint = "destructive"
)

// Fits reports whether a tool has the hint.
func (h Hint) Fits(tool *mcpprobe.Tool) bool {
	switch h {
	case ReadOnly:
		return tool.ReadOnly
	case Writing:
		return !tool.ReadOnly
	case Destructive:
		return tool.Destructive
	}
	return true
}

// Filter picks tools. The zero value takes them all.
type Filter struct {
	// Match has words that must each stand in a tool's name, family or description, in any case.
	Match string
	Hint  Hint
}

// Words returns the words of Match in lower case.
func (f Filter) Words() []string { return strings.Fields(strings.ToLower(f.Match)) }

// Empty reports whether the filter takes every tool.
func (f Filter) Empty() bool { return f.Hint == AnyHint && len(f.Words()) == 0 }

func (f Filter) String() string {
	words := []string{string(f.Hint)}
	if len(f.Words()) > 0 {
		words = append(words, fmt.Sprintf("%q", strings.TrimSpace(f.Match)))
	}
	return strings.TrimSpace(strings.Join(words, " "))
}

// searchTexts returns what a search reads of each tool.
func (s *Server) searchTexts() []string {
	if s.searched == nil {
		s.searched = make([]string, len(s.Tools))
		for i := range s.Tools {
			tool := &s.Tools[i]
			s.searched[i] = strings.ToLower(tool.Name + " " + tool.Family + " " + tool.Description)
		}
	}
	return s.searched
}

// Search says for each tool of each server whether it passes a filter. It is kinder than Select, since its result is
// looked at: a word may name the server, and one that stands nowhere is taken as an abbreviation of a tool's name.
func (w *Workspace) Search(filter Filter) [][]bool {
	found := make([][]bool, len(w.Servers))
	for i, server := range w.Servers {
		found[i] = make([]bool, len(server.Tools))
		for j := range server.Tools {
			found[i][j] = filter.Hint.Fits(&server.Tools[j])
		}
	}
	for _, word := range filter.Words() {
		has := func(text string) bool { return strings.Contains(text, word) }
		literal := slices.ContainsFunc(w.Servers, func(s *Server) bool {
			return has(strings.ToLower(s.Name)) || slices.ContainsFunc(s.searchTexts(), has)
		})
		for i, server := range w.Servers {
			if has(strings.ToLower(server.Name)) {
				continue
			}
			for j, text := range server.searchTexts() {
				found[i][j] = found[i][j] && (literal && has(text) || !literal && abbreviates(word, text[:strings.IndexByte(text, ' ')]))
			}
		}
	}
	return found
}

// abbreviates reports whether a word's letters stand in a name in order.
func abbreviates(word, name string) bool {
	return len(fuzzy.FindNoSort(word, []string{name})) > 0
}

// Select narrows a selection to the tools that pass a filter. It is an error if none does.
func (w *Workspace) Select(selection Selection, filter Filter) (Selection, error) {
	if filter.Empty() {
		return selection, nil
	}
	servers, err := w.Named(selection.Server)
	if err != nil {
		return selection, err
	}
	within := slices.Clone(selection.Tools)
	for _, name := range within {
		if !toolSet(servers)[name] {
			return selection, missing("tool", name, servers)
		}
	}
	for _, name := range selection.Families {
		found, members := findFamily(servers, name)
		if within = append(within, members...); found == "" {
			return selection, missing("family", name, servers)
		}
	}
	narrowed, words := Selection{Server: selection.Server}, filter.Words()
	for _, server := range servers {
		if server.Catalog == nil {
			return selection, fmt.Errorf("the tools of %s are unknown: %s; %s", server.Name, server.Cause, server.Advice())
		}
		for i, text := range server.searchTexts() {
			tool := &server.Tools[i]
			lacks := func(word string) bool { return !strings.Contains(text, word) }
			if filter.Hint.Fits(tool) && !slices.ContainsFunc(words, lacks) && (len(within) == 0 || slices.Contains(within, tool.Name)) {
				narrowed.Tools = append(narrowed.Tools, tool.Name)
			}
		}
	}
	if narrowed.Tools = distinct(narrowed.Tools); len(narrowed.Tools) == 0 {
		return selection, fmt.Errorf("%s has no tool that fits: %s", selection.Server, filter)
	}
	return narrowed, nil
}
