package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"mcptrim/internal/atomicfile"
	"mcptrim/internal/secret"
	"mcptrim/internal/text"
	"mcptrim/mcpprobe"
)

// Source says where a catalog comes from: a Command or a Word.
type Source struct {
	Command []string
	// Word is a URL, a file of saved tools, or the name of a configured server.
	Word string

	Headers map[string]string // for a URL
	Timeout time.Duration     // 0 means the entry's own, or the default
}

// String names the source without its secrets.
func (s Source) String() string {
	switch {
	case len(s.Command) > 0:
		return secret.Command(s.Command[0], s.Command[1:])
	case s.isURL():
		return text.Line(secret.URL(s.Word))
	}
	return text.Line(s.Word)
}

func (s Source) isURL() bool { return strings.Contains(s.Word, "://") }

// Catalog reads a source afresh, never from the cache.
func (a *App) Catalog(ctx context.Context, source Source) (*mcpprobe.Catalog, error) {
	if len(source.Headers) > 0 && !source.isURL() {
		return nil, &UsageError{Message: "headers go with a URL only"}
	}
	var catalog *mcpprobe.Catalog
	target, err := a.sourceTarget(source)
	switch {
	case err == nil:
		options := a.ProbeOptions()
		options.Timeout = source.Timeout
		catalog, err = mcpprobe.Probe(ctx, target, options)
	case a.namesFile(source.Word):
		catalog, err = a.savedCatalog(source.Word)
	default:
		if _, ok := errors.AsType[*UnknownError](err); ok {
			err = &UsageError{Message: fmt.Sprintf("%v\n%s is neither a URL nor a file; put -- before a command", err, source)}
		}
		return nil, err
	}
	switch {
	case errors.Is(err, mcpprobe.ErrNeedsLogin):
		return nil, fmt.Errorf("%s %w: run `mcptrim login %s`, or check the key in its headers", source, err, source)
	case errors.Is(err, context.DeadlineExceeded):
		return nil, fmt.Errorf("%s: %w\nIf the server is only slow, allow it longer with --timeout", source, err)
	case err != nil:
		return nil, fmt.Errorf("%s: %w", source, err)
	}
	return catalog, nil
}

// ProbeOptions are what every probe on this machine starts from: the saved logins and the clock.
func (a *App) ProbeOptions() mcpprobe.Options {
	return mcpprobe.Options{Tokens: a.logins(), Now: a.Host.Now}
}

func (a *App) sourceTarget(source Source) (mcpprobe.Target, error) {
	switch {
	case len(source.Command) > 0:
		return mcpprobe.Target{
			Transport: mcpprobe.Stdio, Command: source.Command[0], Args: source.Command[1:], Inherited: a.Host.Env, Dir: a.Host.Dir,
		}, nil
	case source.isURL():
		return mcpprobe.Target{Transport: mcpprobe.HTTP, URL: source.Word, Headers: source.Headers}, nil
	}
	return a.configuredTarget(source.Word)
}

// namesFile is true of a word that is a file, or that was clearly meant as one.
func (a *App) namesFile(word string) bool {
	info, err := os.Stat(a.Host.Abs(word))
	return err == nil && !info.IsDir() || filepath.Ext(word) == ".json"
}

func (a *App) savedCatalog(path string) (*mcpprobe.Catalog, error) {
	data, err := atomicfile.Read(a.Host.Abs(path))
	if err != nil {
		// The caller names the file.
		return nil, cmp.Or(errors.Unwrap(err), err)
	}
	return mcpprobe.ParseCatalog(data)
}

// configuredTarget returns how to reach the server of a name, if mcptrim may.
func (a *App) configuredTarget(name string) (mcpprobe.Target, error) {
	w, err := a.loadIn(a.Host.Dir)
	if err != nil {
		return mcpprobe.Target{}, err
	}
	servers, err := w.Named(name)
	if err != nil {
		return mcpprobe.Target{}, err
	}
	if probes := w.Probes(servers); len(probes) > 0 {
		return probes[0].target.Sheltered(a.Host.Home), nil
	}
	return mcpprobe.Target{}, fmt.Errorf("%s: %s; %s", name, servers[0].Cause, servers[0].Advice())
}

// ConfiguredName returns the name of the server that a source names, or "" for a command, a URL or a file.
func (a *App) ConfiguredName(source Source) string {
	if source.isURL() || a.namesFile(source.Word) {
		return ""
	}
	return source.Word
}
