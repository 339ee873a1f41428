package app

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"time"

	"mcptrim/config"
	"mcptrim/internal/atomicfile"
	"mcptrim/internal/usage"
	"mcptrim/mcpprobe"
	"mcptrim/mcpprobe/family"
	"mcptrim/scopes"
)

// A history of up to quickConversations is read for every listing. What a longer one said stands for undefinedLife.
const (
	quickConversations = 50
	undefinedLife      = time.Hour
)

// undefinedNote is what the last look at the transcripts found of servers that no file defines. It spares a listing
// from reading them.
type undefinedNote struct {
	Conversations int
	Servers       []usage.Undefined
}

func (a *App) undefinedPath() string {
	return filepath.Join(a.Host.CacheDir(), "history", "undefined.json")
}

// readUndefined gives an empty note for a missing or damaged file, which makes the next listing write it again.
func (a *App) readUndefined() (note undefinedNote) {
	if data, err := atomicfile.Read(a.undefinedPath()); err != nil || json.Unmarshal(data, &note) != nil {
		return undefinedNote{}
	}
	return note
}

// noteUndefined reads the default period, and reports whether its servers differ from those noted before.
func (a *App) noteUndefined(ctx context.Context) (conversations []*usage.Conversation, changed bool, err error) {
	if conversations, _, err = a.history(ctx, Period{Days: DefaultDays}); err != nil {
		return nil, false, err
	}
	before, now := a.readUndefined(), undefinedNote{len(conversations), usage.UndefinedIn(conversations)}
	changed = !slices.EqualFunc(before.Servers, now.Servers, func(a, b usage.Undefined) bool { return reflect.DeepEqual(a, b) })
	if changed || max(before.Conversations, now.Conversations) > quickConversations {
		// Strings and numbers always encode, and without the file a listing only lacks those servers.
		data, _ := json.Marshal(now)
		_ = atomicfile.Write(a.undefinedPath(), data, 0o600)
	}
	return conversations, changed, nil
}

// refreshUndefined renews the note if it is due, and reports whether its servers changed.
func (a *App) refreshUndefined(ctx context.Context, always bool) bool {
	if info, err := os.Stat(a.undefinedPath()); !always && err == nil && time.Since(info.ModTime()).Abs() < undefinedLife &&
		a.readUndefined().Conversations > quickConversations {
		return false
	}
	// It fails only when ctx is done, which the caller sees for itself.
	_, changed, _ := a.noteUndefined(ctx)
	return changed
}

// Undefined reports whether no file defines the server, as for a connector of the user's account.
func (s *Server) Undefined() bool {
	return !slices.ContainsFunc(s.Entries, func(entry Entry) bool { return entry.Origin != config.FromAccount })
}

// addRecorded lists the servers that only transcripts name, where they are likely to be sent from here too.
func (w *Workspace) addRecorded(taken map[string]bool) {
	w.recorded = w.app.readUndefined().Servers
	for _, recorded := range w.recorded {
		cli := w.findCLI(recorded.CLI)
		// A rule for every CLI was made while a file defined the server, so it has been removed since.
		forEveryCLI := func(r scopes.Rule) bool { return r.Server == recorded.Server && r.CLI == "" }
		if cli == nil || taken[recorded.Server] || slices.ContainsFunc(w.rules, forEveryCLI) {
			continue
		}
		connector := cli.ConnectorPrefix != "" && strings.HasPrefix(recorded.Server, cli.ConnectorPrefix)
		if (connector || slices.Contains(recorded.Projects, w.Place.Project)) && w.addNamed(cli, recorded.Server) != nil {
			taken[recorded.Server], cli.InUse = true, true
		}
	}
}

// withRecorded adds to a server's bare tools those that transcripts name.
func (w *Workspace) withRecorded(server string, tools []mcpprobe.Tool) []mcpprobe.Tool {
	seen := map[string]bool{}
	for i := range tools {
		seen[tools[i].Name] = true
	}
	for _, recorded := range w.recorded {
		for _, name := range recorded.Tools {
			if recorded.Server == server && !seen[name] {
				seen[name], tools = true, append(tools, mcpprobe.Tool{Name: name, Family: family.Other})
			}
		}
	}
	slices.SortFunc(tools, func(a, b mcpprobe.Tool) int { return strings.Compare(a.Name, b.Name) })
	return tools
}

// onlyCLI names the CLI that a rule on the server has to name, because none of its files tell the planner of it, or "".
func (w *Workspace) onlyCLI(server string) string {
	for _, s := range w.Servers {
		if s.Name == server && s.Undefined() && !slices.Contains(s.Entries[0].CLI.reader.Setup().Servers, s.Entries[0].Entry) {
			return s.Entries[0].CLI.Name
		}
	}
	return ""
}
