package app

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"mcptrim/config"
	"mcptrim/internal/catalogdiff"
	"mcptrim/internal/reviewed"
	"mcptrim/internal/text"
)

// Growth is how much a server has gained since it was last reviewed, or if it never was, since it was first seen.
type Growth struct {
	Since time.Time `json:"since"`
	// Bytes are listed bytes, and always above zero.
	Bytes int `json:"bytes"`
	Tools int `json:"tools"` // may be below zero
}

// String says how much: "grown by 4.2 kB and 3 tools".
func (g *Growth) String() string {
	if g.Tools > 0 {
		return fmt.Sprintf("grown by %s and %s", text.Bytes(g.Bytes), text.Plural(g.Tools, "tool"))
	}
	return "grown by " + text.Bytes(g.Bytes)
}

// baseline is what a server's growth counts from.
type baseline struct {
	reviewed.Record
	bytes int
	saved bool
}

func newBaseline(record reviewed.Record, saved bool) *baseline {
	b := &baseline{Record: record, saved: saved}
	for _, size := range record.Tools {
		b.bytes += size
	}
	return b
}

// Growth returns nil unless the server is heavier than when it was last reviewed. It does no I/O.
func (s *Server) Growth() *Growth {
	if s.Catalog == nil || s.baseline == nil || s.Catalog.Bytes() <= s.baseline.bytes {
		return nil
	}
	return &Growth{s.baseline.At, s.Catalog.Bytes() - s.baseline.bytes, len(s.Catalog.Tools) - len(s.baseline.Tools)}
}

func (a *App) reviews() reviewed.Store {
	return reviewed.Store{Dir: filepath.Join(a.Host.StateDir(), "reviewed")}
}

func (w *Workspace) reviewKey(s *Server) reviewed.Server {
	key := reviewed.Server{Name: s.Name}
	for _, entry := range s.Entries {
		key.CLIs = append(key.CLIs, entry.CLI.Name)
	}
	if origin := s.Entries[0].Origin; origin == config.FromProject || origin == config.FromLocal || origin == config.FromAgent {
		key.Project = w.Place.Project
	}
	return key
}

// recallBaseline falls back on the cached catalog, which a refresh is about to replace.
func (w *Workspace) recallBaseline(s *Server) {
	if record, ok := w.app.reviews().Last(w.reviewKey(s)); ok {
		s.baseline = newBaseline(record, true)
	} else if s.Catalog != nil {
		s.resetBaseline(s.Catalog.ProbedAt)
	}
}

func (s *Server) resetBaseline(at time.Time) {
	s.baseline = newBaseline(reviewed.Record{At: at, Tools: catalogdiff.SizesOf(s.Catalog.Tools)}, false)
}

// MarkReviewed makes the servers' growth count from what they weigh now. Servers that are new get a first record too,
// so call it with none once their tools have been shown. It does no I/O: save does, on any goroutine.
func (w *Workspace) MarkReviewed(servers ...*Server) (save func() error) {
	for _, s := range servers {
		if s.Catalog != nil {
			s.resetBaseline(w.app.Host.Now())
		}
	}
	var keys []reviewed.Server
	var records []reviewed.Record
	for _, s := range w.Servers {
		if s.baseline == nil && s.Catalog != nil {
			s.resetBaseline(s.Catalog.ProbedAt)
		}
		if s.baseline != nil && !s.baseline.saved {
			s.baseline.saved = true
			keys, records = append(keys, w.reviewKey(s)), append(records, s.baseline.Record)
		}
	}
	store := w.app.reviews()
	return func() (err error) {
		for i, key := range keys {
			err = errors.Join(err, store.Save(key, records[i].At, records[i].Tools))
		}
		return err
	}
}

// SinceReview is how a server's tools have changed in size since it was last reviewed.
type SinceReview struct {
	Server string    `json:"server"`
	CLIs   []string  `json:"clis"`
	Since  time.Time `json:"since"`
	*catalogdiff.Report
}

// SinceReview compares a server that has a catalog with its last review, tool by tool. It does no I/O.
func (w *Workspace) SinceReview(s *Server) SinceReview {
	now := catalogdiff.SizesOf(s.Catalog.Tools)
	last := reviewed.Record{At: s.Catalog.ProbedAt, Tools: now}
	if s.baseline != nil {
		last = s.baseline.Record
	}
	return SinceReview{s.Name, w.reviewKey(s).CLIs, last.At, catalogdiff.CompareSizes(last.Tools, now)}
}

// Review lists the servers of a name afresh and compares them with their last review. With accept, this one takes its place.
func (a *App) Review(ctx context.Context, name string, accept bool, progress Progress) ([]SinceReview, error) {
	w, err := a.Load(ctx)
	if err != nil {
		return nil, err
	}
	servers, err := w.Named(name)
	if err != nil {
		return nil, &UsageError{Message: fmt.Sprintf("%v\nTo compare two versions, give both", err)}
	}
	if err := w.Refresh(ctx, servers, progress); err != nil {
		return nil, err
	}
	var changes []SinceReview
	for _, s := range servers {
		if s.Status != OK {
			return nil, fmt.Errorf("%s: %s", s.Name, s.Cause)
		}
		changes = append(changes, w.SinceReview(s))
	}
	if !accept {
		servers = nil
	}
	return changes, w.MarkReviewed(servers...)()
}
