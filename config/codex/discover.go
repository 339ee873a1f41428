package codex

import (
	"path/filepath"
	"slices"
	"strings"

	"mcptrim/config"
	"mcptrim/config/edit"
)

// server is what the adapter knows of an entry beyond config.Entry.
type server struct {
	// key is the table that takes the server's switches, in any layer.
	key edit.Key
	// home is the weakest layer that defines it, or that installs its plugin.
	home *layer
	// doubt is undecided for a server that Codex starts only once the project is trusted.
	doubt trust
}

func (v *view) server(entry *config.Entry) *server {
	v.discovered()
	if found := v.servers[entry]; found != nil {
		return found
	}
	// The entry comes from another view of the same files.
	for known, found := range v.servers {
		if known.Name == entry.Name && known.Agent == entry.Agent {
			return found
		}
	}
	return &server{key: edit.Key{serversKey, entry.Name}}
}

func (v *view) discover() *config.Setup {
	setup := &config.Setup{InUse: v.files.Exists(v.home), Instructions: v.instructions}
	v.servers = map[*config.Entry]*server{}
	for _, l := range v.layers {
		setup.InUse = setup.InUse || l.dir != "" && l.file.Exists()
		if l.trust != distrusted {
			setup.Check(l.file, config.Lenient)
		}
		if l.profile != "" {
			overrides := l.file.Get(serversKey).Exists() || l.file.Get("plugins").Exists()
			setup.Agents = append(setup.Agents, config.Agent{Name: l.profile, File: l.file.Path, Overrides: overrides})
		}
	}
	seen := map[string]*config.Entry{}
	v.addServers(setup, seen, "", trusted)
	v.addPlugins(setup, seen)
	v.addServers(setup, seen, "", undecided)
	for _, agent := range setup.Agents {
		v.addServers(setup, seen, agent.Name, trusted)
	}
	return setup
}

// addServers adds the servers that first appear when a profile is chosen, or when more layers are trusted.
func (v *view) addServers(setup *config.Setup, seen map[string]*config.Entry, profile string, doubt trust) {
	active, done := v.active(profile, doubt), map[string]bool{}
	for _, l := range active {
		if l.profile != profile || l.trust != doubt {
			continue
		}
		for _, table := range setup.Members(l.file.At(serversKey)) {
			name := table.Name()
			if known := seen[name]; done[name] || known != nil && known.Origin != config.FromPlugin {
				continue
			}
			done[name] = true
			if fault := tableFault(active, name); fault != "" {
				setup.Warn(table, "server %q %s", name, fault)
			} else if seen[name] == nil {
				entry := v.addServer(setup, active, name, doubt)
				if entry.Agent = profile; profile == "" {
					seen[name] = entry
				}
			}
		}
	}
}

// tableFault says why Codex would not load a server.
func tableFault(active stack, name string) string {
	const fatal = ", which stops Codex from starting; "
	get := func(key string) *edit.Node { return active.get(serversKey, name, key) }
	switch {
	case !get("command").Exists() && !get("url").Exists():
		return "has no command or url in any file" + fatal + "define the server or remove the table"
	case get("command").Exists() && get("url").Exists():
		return "has both a command and a url" + fatal + "remove one"
	case name == "" || strings.ContainsFunc(name, func(r rune) bool { return !isWordRune(r) && !strings.ContainsRune(":@/.-", r) }):
		return "is not loaded: Codex allows only letters, digits and _:@/.- in a name"
	}
	kinds := []struct {
		kind edit.Kind
		word string
		keys []string
	}{
		{edit.String, "a string", []string{"command", "url", "cwd"}},
		{edit.List, "a list", []string{"args", "env_vars", enabledTools, disabledTools, omitFrom}},
		{edit.Object, "a table", []string{"env", "http_headers", "env_http_headers"}},
		{edit.Bool, "true or false", []string{enabledKey}},
	}
	for _, want := range kinds {
		for _, key := range want.keys {
			if value := get(key); value.Exists() && value.Kind() != want.kind {
				return "has the wrong type of value in " + key + fatal + "make it " + want.word
			}
		}
	}
	return ""
}

func (v *view) addServer(setup *config.Setup, active stack, name string, doubt trust) *config.Entry {
	key := edit.Key{serversKey, name}
	entry, found := &config.Entry{Name: name}, &server{key: key, doubt: doubt}
	for _, l := range active {
		entry.Repository = entry.Repository || l.dir != "" && l.setsAny(name, launchKeys()...)
		if !l.defines(name) {
			continue
		}
		if found.home == nil {
			found.home = l
		} else {
			entry.Shadows = append(entry.Shadows, entry.At)
		}
		entry.At, entry.Origin = l.file.At(key...), l.origin
	}
	v.readTarget(entry, active, key, v.at.Dir)
	v.servers[entry], setup.Servers = found, append(setup.Servers, entry)
	return entry
}

// instructions lists the first of the candidate files in Codex's home and in each folder down to the launch folder.
func (v *view) instructions() []string {
	var found []string
	first := func(dir string, names []string) {
		for _, name := range names {
			if path := filepath.Join(dir, name); v.files.Exists(path) {
				found = append(found, path)
				return
			}
		}
	}
	names := []string{"AGENTS.override.md", "AGENTS.md"}
	first(v.home, names)
	names = append(names, v.active("", trusted).get("project_doc_fallback_filenames").Strings()...)
	for _, dir := range slices.Backward(config.Upward(v.at.Dir, v.projectRoot())) {
		first(dir, names)
	}
	return found
}
