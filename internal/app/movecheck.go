package app

import (
	"fmt"
	"slices"
	"strings"

	"mcptrim/config"
	"mcptrim/config/move"
	"mcptrim/config/plan"
	"mcptrim/scopes"
)

// checkArrival reads the moved entries back as each CLI would. Some files have several readers and some hide others,
// so it also looks at the CLIs and servers that were not meant to change.
func (m *moving) checkArrival(before *config.Files, moved *move.Move) error {
	advice := "a personal move leaves that file in force"
	if m.To == scopes.Global {
		advice = "it reads the same file, so move the server in every CLI"
	}
	for _, cli := range m.w.InUse() {
		was, now := cli.adapter.Read(before, m.top()), cli.adapter.Read(moved.Files(), m.top())
		for _, entry := range was.Setup().Servers {
			after := mainEntry(now, entry.Name)
			if entry == mainEntry(was, entry.Name) && (after == nil || entry.Name != m.Server && after.Fingerprint() != entry.Fingerprint()) {
				return fmt.Errorf("%s would lose %s (%s) by this move, so nothing was changed; %s",
					cli.Title, entry.Name, entry.At.Cite(m.w.app.Host), advice)
			}
		}
		old, entry := mainEntry(was, m.Server), mainEntry(now, m.Server)
		if i := slices.IndexFunc(m.routes, func(r route) bool { return r.cli == cli }); i >= 0 {
			if err := m.checkRoute(m.routes[i], now, moved); err != nil {
				return err
			}
		} else if entry != nil && (old == nil || old.At.File.Real != entry.At.File.Real) {
			m.plan.Notes = append(m.plan.Notes, fmt.Sprintf("%s reads %s too, and so gets this %s.",
				cli.Title, m.w.app.Host.Tilde(entry.At.File.Path), m.Server))
		}
	}
	return nil
}

func (m *moving) checkRoute(r route, view config.View, moved *move.Move) error {
	h, entry := m.w.app.Host, mainEntry(view, m.Server)
	if entry == nil {
		return fmt.Errorf("%s would not load %s from %s, so nothing was changed", r.Title, m.Server, h.Tilde(r.To.At.File.Path))
	}
	if entry.At.File.Real != r.To.At.File.Real && entry.Origin != config.FromUser {
		return fmt.Errorf("%s would take %s from %s instead, so nothing was changed", r.Title, m.Server, entry.At.Cite(h))
	}
	for _, other := range m.routes {
		sameFile := other.To.At.File.Real == r.To.At.File.Real
		if sameFile && other.entry.Target.Key() != r.entry.Target.Key() && other.entry.Fingerprint() != r.entry.Fingerprint() {
			return fmt.Errorf("%s and %s start different things as %s, and would share %s; move one of them with --cli",
				r.Title, other.Title, m.Server, h.Tilde(r.To.At.File.Path))
		}
	}
	for _, placeholder := range entry.Unresolved {
		ours := slices.ContainsFunc(moved.Record.Variables, func(name string) bool { return strings.HasSuffix(placeholder, name+"}") })
		if !ours && !slices.Contains(r.entry.Unresolved, placeholder) {
			return fmt.Errorf("%s would have no value in %s, so nothing was changed", placeholder, h.Tilde(r.To.At.File.Path))
		}
	}
	if verdict := view.State("", entry, ""); verdict.Off && !m.offNow(r) {
		m.plan.Notes = append(m.plan.Notes, fmt.Sprintf("%s does not start it from there yet: %s.", r.Title, verdict.Why))
	}
	return nil
}

// offNow reports whether a CLI leaves the server out even before the move.
func (m *moving) offNow(r route) bool {
	entry := mainEntry(r.cli.reader, m.Server)
	return entry == nil || r.cli.reader.State("", entry, "").Off
}

// checkOtherProjects refuses a move after which a CLI would fail elsewhere, on settings for a server that has left.
func (m *moving) checkOtherProjects(after *config.Files) error {
	if m.To != scopes.Project {
		return nil
	}
	w := m.w
	faults := inParallel(m.routes, func(r route) error {
		places := []config.Place{plan.Elsewhere(w.app.Host)}
		for _, dir := range r.cli.adapter.Projects(w.files) {
			if at := config.Locate(w.files.Real(dir)); at.Top() != w.Place.Top() && w.files.Exists(dir) {
				places = append(places, at)
			}
		}
		for _, at := range places {
			for _, problem := range r.cli.adapter.Read(after, at).Setup().Problems {
				if !slices.ContainsFunc(r.cli.adapter.Read(w.files, at).Setup().Problems, func(old config.Problem) bool {
					return old.File == problem.File && old.Message == problem.Message
				}) {
					return fmt.Errorf("%s has settings that need %s where it is, so nothing was changed. After the move: %s",
						r.Title, m.Server, w.app.Describe(problem))
				}
			}
		}
		return nil
	})
	if i := slices.IndexFunc(faults, func(err error) bool { return err != nil }); i >= 0 {
		return faults[i]
	}
	return nil
}
