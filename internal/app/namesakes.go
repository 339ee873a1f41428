package app

import (
	"fmt"
	"slices"
	"strings"

	"mcptrim/config"
)

// findDisplaced notes the tools that are on, but lose their name to another of the server's.
func (s *stored) findDisplaced(cli *CLI, server *Server) {
	collapser, collapses := cli.adapter.(config.Collapser)
	if !collapses || server.Catalog == nil {
		return
	}
	s.prefix = config.CommonStart(collapser.CollapsedName(server.Name, "a"), collapser.CollapsedName(server.Name, "b"))
	s.holders = make(map[string]int, len(server.Tools))
	for i := range server.Tools {
		if !s.Tools[i].On || s.rejected[i] != "" {
			continue
		}
		name := collapser.CollapsedName(server.Name, server.Tools[i].Name)
		earlier, taken := s.holders[name]
		if !taken {
			s.holders[name] = i
			continue
		}
		kept, lost := earlier, i
		if collapser.Displaces(server.Tools[i].Name, server.Tools[earlier].Name) {
			kept, lost = i, earlier
		}
		s.holders[name] = kept
		s.rejected[lost] = fmt.Sprintf("%s gives it the same name as %s, and sends only one; switch off the other to get this one",
			cli.Title, server.Tools[kept].Name)
	}
}

// namesakeNotes names the tools of different servers that get one name. Which of them is sent can depend on which
// server answers first, so neither is shown as off.
func (w *Workspace) namesakeNotes(sheet *Sheet, offered []int) []string {
	listed := make([]*stored, len(offered))
	for n, i := range offered {
		listed[n] = w.stored(sheet.CLI, sheet.Agent, w.Servers[i])
	}
	var notes []string
	for a, one := range listed {
		for b, other := range listed {
			if a == b || !strings.HasPrefix(one.prefix, other.prefix) || one.prefix == other.prefix && a < b {
				continue
			}
			first, second := offered[b], offered[a]
			for name, j := range one.holders {
				if i, shared := other.holders[name]; shared && sheet.Servers[first].Tools[i].On && sheet.Servers[second].Tools[j].On {
					notes = append(notes, fmt.Sprintf("%s gives %s %s and %s %s the same name, and sends only one; switch the other off",
						sheet.CLI.Title, w.Servers[first].Name, w.Servers[first].Tools[i].Name,
						w.Servers[second].Name, w.Servers[second].Tools[j].Name))
				}
			}
		}
	}
	slices.Sort(notes)
	return notes
}
