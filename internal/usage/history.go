// Package usage reads the CLIs' transcripts, caches their counts and sizes, and adds up what was called.
package usage

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"mcptrim/config/transcript"
	"mcptrim/internal/host"
)

// CLI is a reader under its name.
type CLI struct {
	Name   string
	Reader transcript.Reader
}

// Log is one source and what it records.
type Log struct {
	CLI    string
	Source transcript.Source
	transcript.Log
}

// Folder is the launch folder as the CLI recorded it, or "".
func (l *Log) Folder() string { return cmp.Or(l.Dir, l.Source.Dir) }

// History is every log on the machine, with each request and call that several of them hold counted in one.
type History struct {
	Logs []*Log
	// Problems describes what could not be read. The rest still counts.
	Problems []string
}

// Scan reads the transcripts that have changed since the last scan, and takes the others from the cache.
func Scan(ctx context.Context, h host.Host, clis []CLI) (*History, error) {
	history := &History{}
	for _, cli := range clis {
		logs, problems := scanCLI(ctx, h, cli)
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		markCopies(logs)
		history.Logs = append(history.Logs, logs...)
		for _, problem := range problems {
			if problem != nil {
				history.Problems = append(history.Problems, problem.Error())
			}
		}
	}
	return history, nil
}

func scanCLI(ctx context.Context, h host.Host, cli CLI) ([]*Log, []error) {
	cachePath := filepath.Join(h.CacheDir(), "history", cli.Name+".bin")
	loaded := make(chan map[transcript.Source]*Log, 1)
	go func() { loaded <- loadCache(cachePath, cli.Name) }()
	sources, listErr := cli.Reader.Transcripts(h)
	cached := <-loaded

	logs, problems := make([]*Log, len(sources)), make([]error, len(sources))
	var changed atomic.Bool
	var workers errgroup.Group
	workers.SetLimit(min(runtime.GOMAXPROCS(0), maxWorkers))
	for i, source := range sources {
		if logs[i] = cached[source]; logs[i] == nil && ctx.Err() == nil {
			workers.Go(func() error {
				changed.Store(true)
				logs[i], problems[i] = read(cli, source, false)
				return nil
			})
		}
	}
	_ = workers.Wait() // each worker keeps its own error
	logs = slices.DeleteFunc(logs, func(log *Log) bool { return log == nil })
	if ctx.Err() == nil && (changed.Load() || len(logs) != len(cached)) {
		// A cache that cannot be written costs only time.
		_ = saveCache(cachePath, logs)
	}
	return logs, append(problems, listErr)
}

// maxWorkers bounds memory on a large machine: each worker may hold one very long line.
const maxWorkers = 8

var builders = sync.Pool{New: func() any { return new(transcript.Builder) }}

// read gives nil and no error for a source that the CLI has cleaned up since it was listed.
func read(cli CLI, source transcript.Source, keepText bool) (*Log, error) {
	b := builders.Get().(*transcript.Builder)
	defer builders.Put(b)
	b.KeepText = keepText
	err := cli.Reader.ReadTranscript(source, b)
	log := &Log{CLI: cli.Name, Source: source, Log: b.Take()}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, err
	}
	// A record with no readable time would otherwise drop out of every period unseen.
	written := time.Unix(0, source.Modified).UnixMilli()
	for i := range log.Requests {
		log.Requests[i].Time = cmp.Or(log.Requests[i].Time, written)
	}
	for i := range log.Calls {
		log.Calls[i].Time = cmp.Or(log.Calls[i].Time, written)
	}
	return log, nil
}

// WithText reads a log again with its calls' arguments and results, which are never cached.
func (l *Log) WithText(reader transcript.Reader) (*Log, error) {
	fresh, err := read(CLI{l.CLI, reader}, l.Source, true)
	if fresh == nil {
		return l, err
	}
	for i := range min(len(l.Requests), len(fresh.Requests)) {
		fresh.Requests[i].Copy = l.Requests[i].Copy
	}
	for i := range min(len(l.Calls), len(fresh.Calls)) {
		fresh.Calls[i].Copy = l.Calls[i].Copy
	}
	return fresh, nil
}

// markCopies leaves each event counted in one log. A fork is written after its parent, so the older file keeps it.
func markCopies(logs []*Log) {
	slices.SortStableFunc(logs, func(a, b *Log) int { return cmp.Compare(a.Source.Modified, b.Source.Modified) })
	done := make(chan struct{})
	go func() {
		defer close(done)
		markEvents(logs, func(l *Log) []transcript.Call { return l.Calls }, func(c *transcript.Call) *transcript.Event { return &c.Event },
			func(kept, repeat *transcript.Call) { kept.ResultTokens = max(kept.ResultTokens, repeat.ResultTokens) })
	}()
	markEvents(logs, func(l *Log) []transcript.Request { return l.Requests }, func(r *transcript.Request) *transcript.Event { return &r.Event },
		func(kept, repeat *transcript.Request) { kept.Output = max(kept.Output, repeat.Output) })
	<-done
}

// markEvents marks the copies among one kind of event. merge keeps what a copy knows better, having been made later.
func markEvents[T any](logs []*Log, items func(*Log) []T, event func(*T) *transcript.Event, merge func(kept, repeat *T)) {
	count := 0
	for _, log := range logs {
		count += len(items(log))
	}
	first := make(map[uint64]*T, count)
	var forked []*T
	for _, log := range logs {
		for i, list := 0, items(log); i < len(list); i++ {
			item := &list[i]
			e := event(item)
			if kept := first[e.ID]; kept != nil {
				e.Copy = true
				merge(kept, item)
				continue
			}
			first[e.ID] = item
			if e.Origin != 0 {
				forked = append(forked, item)
			}
		}
	}
	for _, item := range forked {
		if e := event(item); first[e.Origin] != nil {
			e.Copy = true
		}
	}
}
