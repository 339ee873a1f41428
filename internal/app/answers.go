package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"mcptrim/internal/atomicfile"
	"mcptrim/internal/text"
	"mcptrim/mcpprobe"
)

const (
	// catalogLife is the age at which a catalog is listed again.
	catalogLife = 24 * time.Hour
	// A failure that took longer than slowFailure is remembered for failureLife, so that it does not hold up every command.
	slowFailure = 2 * time.Second
	failureLife = 10 * time.Minute
	// mostProbes bounds how many servers start at once.
	mostProbes = 24
)

// Answer is the outcome of probing one server. After a failure it may still have an earlier catalog.
type Answer struct {
	key     string
	catalog *mcpprobe.Catalog
	err     error
	// fresh is set when this process has asked the server itself.
	fresh bool
}

func (a *App) catalogs() mcpprobe.Cache {
	return mcpprobe.Cache{Dir: filepath.Join(a.Host.CacheDir(), "catalogs")}
}

func (a *App) failurePath(key string) string { return filepath.Join(a.catalogs().Dir, key+".failure") }

// known returns the latest answer of a server, from this process or the cache.
func (a *App) known(key string, target mcpprobe.Target) Answer {
	return a.answers.Get(key, func() Answer {
		answer := Answer{key: key}
		if answer.catalog, _ = a.catalogs().Load(target); answer.catalog != nil {
			a.remember(key, answer.catalog)
		}
		if info, err := os.Stat(a.failurePath(key)); err == nil && time.Since(info.ModTime()) < failureLife {
			if cause, err := atomicfile.Read(a.failurePath(key)); err == nil {
				answer.err = fmt.Errorf("%s (%s; `mcptrim list --refresh` tries again)", cause, text.Age(time.Since(info.ModTime())))
			}
		}
		return answer
	})
}

// Probe is one server that is ready to be asked for its tools. It can run on any goroutine.
type Probe struct {
	Server string
	app    *App
	key    string
	target mcpprobe.Target
}

// Run starts or dials the server, and caches what it lists. Pass the answer to Workspace.Accept.
func (p Probe) Run(ctx context.Context) Answer {
	a := p.app
	answer := a.known(p.key, p.target)
	select {
	case a.probeSlots <- struct{}{}:
		defer func() { <-a.probeSlots }()
	case <-ctx.Done():
		return answer
	}
	started := time.Now()
	catalog, err := mcpprobe.Probe(ctx, p.target.Sheltered(a.Host.Home), a.ProbeOptions())
	if ctx.Err() != nil {
		return answer
	}
	answer.err, answer.fresh = err, true
	// A cache that cannot be written only makes the next run slower.
	if err == nil {
		answer.catalog = catalog
		_ = a.catalogs().Store(p.target, catalog)
		a.remember(p.key, catalog)
	}
	if err != nil && time.Since(started) > slowFailure && !errors.Is(err, mcpprobe.ErrNeedsLogin) {
		_ = atomicfile.Write(a.failurePath(p.key), []byte(err.Error()), 0o600)
	} else {
		_ = os.Remove(a.failurePath(p.key))
	}
	a.answers.Set(p.key, answer)
	return answer
}

// Probes returns a probe for each of the servers that may be started or contacted.
func (w *Workspace) Probes(servers []*Server) []Probe {
	var probes []Probe
	seen := map[string]bool{}
	for _, s := range servers {
		if s.target.Transport != "" && !seen[s.key] {
			seen[s.key], probes = true, append(probes, Probe{s.Name, w.app, s.key, s.target})
		}
	}
	return probes
}

// Due returns the servers that have no catalog, or an old one.
func (w *Workspace) Due() []*Server {
	return slices.DeleteFunc(slices.Clone(w.Servers), func(s *Server) bool {
		return s.Status != Waiting && (s.Status != OK || w.app.Host.Now().Sub(s.Catalog.ProbedAt) < catalogLife)
	})
}

// Accept takes in a probe's answer. Sheets that were made earlier no longer fit the server's tools.
func (w *Workspace) Accept(answer Answer) {
	for _, s := range w.Servers {
		if s.key == answer.key && s.target.Transport != "" {
			w.settle(s, answer)
		}
	}
}

// Progress is told the names of the servers that have yet to answer.
type Progress func(waiting []string)

// Refresh probes side by side those of the servers that this process has not asked yet, and waits for them.
func (w *Workspace) Refresh(ctx context.Context, servers []*Server, progress Progress) error {
	probes := w.Unasked(servers)
	answers := make(chan Answer)
	for _, probe := range probes {
		go func() { answers <- probe.Run(ctx) }()
	}
	for len(probes) > 0 {
		if progress != nil {
			var waiting []string
			for _, probe := range probes {
				waiting = append(waiting, probe.Server)
			}
			progress(waiting)
		}
		answer := <-answers
		w.Accept(answer)
		probes = slices.DeleteFunc(probes, func(p Probe) bool { return p.key == answer.key })
	}
	return ctx.Err()
}

// LoadProbed is Load, and then Refresh of the servers that are due, or with all set, of every one. Meanwhile it looks
// in the transcripts for servers that no file defines.
func (a *App) LoadProbed(ctx context.Context, all bool, progress Progress) (*Workspace, error) {
	renewed := make(chan bool, 1)
	go func() { renewed <- a.refreshUndefined(ctx, all) }()
	w, err := a.Load(ctx)
	if err != nil {
		return nil, err
	}
	servers := w.Due()
	if all {
		servers = w.Servers
	}
	if err := w.Refresh(ctx, servers, progress); err != nil || !<-renewed {
		return w, cmp.Or(err, ctx.Err())
	}
	notes := w.Notes
	if w, err = a.Load(ctx); err == nil {
		w.Notes = notes
	}
	return w, err
}

// Unasked returns a probe for each server that may be asked for its tools and has not been by this process.
func (w *Workspace) Unasked(servers []*Server) []Probe {
	return slices.DeleteFunc(w.Probes(servers), func(p Probe) bool { return w.app.known(p.key, p.target).fresh })
}

// Key tells the probe apart from those of other servers, also of the same name.
func (p Probe) Key() string { return p.key }
