package codex

import (
	"maps"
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
	// owner is the user's file or the profile that gives the whole command line and its folder, if one does.
	owner *layer
	// plugin is PLUGIN@MARKET, for a plugin's server.
	plugin string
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
		if at := l.file.At(serversKey); l.trust == undecided && at.Node.Exists() {
			setup.Warn(at, "Codex skips this file until the project is trusted; start codex there and trust it")
		}
		if l.profile != "" {
			overrides := l.file.Get(serversKey).Exists() || l.file.Get("plugins").Exists()
			setup.Agents = append(setup.Agents, config.Agent{Name: l.profile, File: l.file.Path, Overrides: overrides})
		}
	}
	seen := map[string]*config.Entry{}
	v.addServers(setup, seen, "", trusted)
	v.addPlugins(setup, seen, "")
	v.addServers(setup, seen, "", undecided)
	for _, agent := range setup.Agents {
		own := maps.Clone(seen)
		v.addServers(setup, own, agent.Name, trusted)
		v.addPlugins(setup, own, agent.Name)
	}
	return setup
}

// addServers adds the servers that first appear when a profile is chosen, or when more layers are trusted.
// A profile that changes what a server starts has a server of its own, since that may list other tools.
func (v *view) addServers(setup *config.Setup, seen map[string]*config.Entry, profile string, doubt trust) {
	active, done := v.active(profile, doubt), map[string]bool{}
	for _, l := range active {
		if l.profile != profile || l.trust != doubt {
			continue
		}
		for _, table := range setup.Members(l.file.At(serversKey)) {
			name := table.Name()
			isNew := seen[name] == nil || profile != "" && slices.ContainsFunc([]string{"command", "args", "url"}, func(key string) bool {
				return active.strongest(serversKey, name, key) == l
			})
			if done[name] || !isNew && seen[name].Origin != config.FromPlugin {
				continue
			}
			done[name] = true
			if fault := tableFault(active, name); fault != "" {
				setup.Warn(table, "server %q %s", name, fault)
			} else if isNew {
				seen[name] = v.addServer(setup, active, name, doubt)
				seen[name].Agent = profile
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
	entry, found := &config.Entry{Name: name}, &server{key: key, doubt: doubt, owner: active.owner(name)}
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
	v.readTarget(entry, found, active, key, v.at.Dir)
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
