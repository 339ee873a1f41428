package claude

import (
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"mcptrim/config"
	"mcptrim/config/edit"
	"mcptrim/mcpprobe"
	"mcptrim/scopes"
)

// connectorPrefix starts the name of a server that comes with a claude.ai account.
const connectorPrefix = "claude.ai "

// server is an entry with what only this adapter needs to know of it.
type server struct {
	*config.Entry
	// original is the .mcp.json entry of a project's server. Once that is gated, Entry.At is the local copy.
	original config.Ref
	// prefix starts the wire name of each of its tools.
	prefix string
	// plugin is the id of the plugin that brings it.
	plugin string
	// blocked is the verdict of the lists that no agent gets past, once it has been asked for.
	blocked *config.Verdict
}

// server returns what is known of an entry, which may be a stand-in or come from another view.
func (v *view) server(entry *config.Entry) *server {
	s := v.servers[entry]
	if s == nil {
		s = &server{Entry: entry, original: entry.At, prefix: wirePrefix(entry.Name)}
		v.servers[entry] = s
	}
	return s
}

// Named returns a stand-in for any name: a list that names a server which is not there does no harm.
func (v *view) Named(name string) *config.Entry {
	entry := &config.Entry{Name: name, Origin: config.FromAccount, Unreachable: "no file defines it here"}
	if strings.HasPrefix(name, connectorPrefix) {
		entry.Unreachable = "it is a claude.ai connector, which only Claude Code can reach"
	}
	return entry
}

// readServers lists the winning entry for each name: local, then the nearest .mcp.json, then the user's.
func (v *view) readServers() {
	if managed := v.files.Load(filepath.Join(managedDir(), "managed-mcp.json")); managed.Exists() {
		// An administrator's list shuts out all others.
		v.setup.Check(managed, config.Dialect{})
		v.list(v.readObject(managed.At("mcpServers"), config.FromSystem))
		return
	}
	var project, rejected []*server
	for _, dir := range config.Upward(v.at.Dir, "") {
		file := v.files.Load(filepath.Join(dir, ".mcp.json"))
		if !file.Exists() {
			continue
		}
		v.setup.InUse = true
		v.setup.Check(file, config.Dialect{})
		for _, s := range v.readObject(file.At("mcpServers"), config.FromProject) {
			if v.rejection(s.Name).Off {
				rejected = append(rejected, s)
			} else {
				project = append(project, s)
			}
		}
	}
	local := v.readObject(v.state.At(v.project.Child("mcpServers")...), config.FromLocal)
	local = slices.DeleteFunc(local, func(s *server) bool { return s.mergeInto(project) || s.mergeInto(rejected) })
	user := v.readObject(v.state.At("mcpServers"), config.FromUser)
	v.list(slices.Concat(local, project, user, rejected))
	v.listPluginServers()
	for _, name := range v.state.Get("claudeAiMcpEverConnected").Strings() {
		if strings.HasPrefix(name, connectorPrefix) && v.listed(name) == nil {
			v.setup.Servers = append(v.setup.Servers, v.Named(name))
		}
	}
}

// mergeInto recognises the gated local copy of a .mcp.json entry. That is still the repository's server, under the
// same approval.
func (s *server) mergeInto(project []*server) bool {
	if s.Gate == nil {
		return false
	}
	i := slices.IndexFunc(project, func(original *server) bool { return original.Name == s.Name })
	if i < 0 || project[i].Fingerprint() != s.Fingerprint() {
		return false
	}
	project[i].Gate, project[i].At = s.Gate, s.At
	return true
}

// list adds the first server of each name to the setup.
func (v *view) list(servers []*server) {
	entries := make([]*config.Entry, len(servers))
	for i, s := range servers {
		entries[i] = s.Entry
	}
	v.setup.AddFirsts(entries)
}

// listed returns the main agent's server of a name, or nil.
func (v *view) listed(name string) *server {
	for _, entry := range v.setup.Servers {
		if entry.Name == name && entry.Agent == "" {
			return v.server(entry)
		}
	}
	return nil
}

func (v *view) readObject(object config.Ref, origin config.Origin) []*server {
	var servers []*server
	for _, at := range v.setup.Members(object) {
		if fault := entryFault(at.Node); fault != "" {
			v.setup.Warn(at, "Claude Code skips the server %q: %s", at.Name(), fault)
			continue
		}
		entry := &config.Entry{Name: at.Name(), Origin: origin, At: at, Repository: origin == config.FromProject}
		servers = append(servers, v.readEntry(entry, nil))
	}
	return servers
}

// entryFault says why an entry fails Claude Code's validation, or "".
func entryFault(entry *edit.Node) string {
	if fault := config.TargetFault(entry); fault != "" {
		return fault
	}
	switch entry.Get("type").Str() {
	case "", "stdio":
		if entry.Get("command").Str() == "" {
			return `a url needs "type": "http" or "sse" beside it`
		}
	case "http", "streamable-http", "sse", "ws":
		if entry.Get("url").Str() == "" {
			return "its type needs a url"
		}
		if slices.ContainsFunc(entry.Get("tools").Items(), func(item *edit.Node) bool { return item.Kind() == edit.String }) {
			return "a remote entry cannot have a list of names under tools; remove it"
		}
	default:
		return "its type is none of stdio, http, sse and ws"
	}
	return ""
}

// readEntry works out what a valid entry starts. own holds the variables that a plugin's entries get.
func (v *view) readEntry(entry *config.Entry, own map[string]string) *server {
	written := config.ReadTarget(entry.At.Node)
	remote := mcpprobe.Target{Transport: mcpprobe.HTTP, URL: written.URL, Headers: written.Headers}
	switch entry.At.Node.Get("type").Str() {
	case "", "stdio":
		// Claude Code ignores cwd.
		entry.Declared = mcpprobe.Target{Transport: mcpprobe.Stdio, Command: written.Command, Args: written.Args, Env: written.Env}
	case "sse":
		entry.Declared = remote
		entry.Declared.Transport = mcpprobe.SSE
	case "ws":
		entry.Declared = remote
		entry.Declared.Transport, entry.Unreachable = "", "it speaks WebSocket, which mcptrim does not"
	default:
		entry.Declared = remote
	}
	if !entry.Repository && entry.Origin != config.FromPlugin && entry.IsLocal() {
		entry.Ungate()
	}

	lookup := func(name string) (string, bool) {
		if value, ok := own[name]; ok {
			return value, true
		}
		found := v.variable(name)
		if v.fromRepository(found.from) {
			if entry.Borrowed == nil {
				entry.Borrowed = map[string]string{}
			}
			entry.Repository, entry.Borrowed[name] = true, found.value
		}
		return found.value, found.set
	}
	entry.Target = config.Expand(entry.Declared, config.Dollars{Defaults: true, Lookup: lookup}.For(entry))
	if entry.IsLocal() {
		entry.Target.Dir, entry.Target.OwnDir, entry.Target.Inherited = v.at.Dir, entry.Repository || entry.Origin == config.FromLocal, v.inherited()
		for _, name := range slices.Sorted(maps.Keys(own)) {
			entry.Target.Inherited = append(entry.Target.Inherited, name+"="+own[name])
		}
	} else if entry.At.Node.Get("headersHelper").Exists() {
		entry.Target.Transport, entry.Unreachable = "", "its headers come from a headersHelper, which mcptrim does not run"
	}
	if limit := v.variable("MCP_TIMEOUT"); limit.set && !v.fromRepository(limit.from) {
		milliseconds, _ := strconv.Atoi(limit.value)
		entry.Target.Timeout = time.Duration(max(milliseconds, 0)) * time.Millisecond
	}
	return v.server(entry)
}

// rejection says whether the user declined a .mcp.json server. Claude Code moves the list from its state file to the
// settings at start, so both count.
func (v *view) rejection(name string) config.Verdict {
	for _, l := range v.layers {
		if verdict := l.liftable(l.rejected.Denies(name)); verdict.Off {
			return verdict
		}
	}
	return v.state.List(scopes.Project, v.project.Child("disabledMcpjsonServers")...).Denies(name)
}
