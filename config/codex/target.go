package codex

import (
	"cmp"
	"maps"
	"runtime"
	"slices"
	"strings"
	"time"

	"mcptrim/config"
	"mcptrim/config/edit"
	"mcptrim/mcpprobe"
)

// launchKeys are the keys of a table that change what is started, or what it is given.
func launchKeys() []string {
	return []string{"command", "args", "env", "env_vars", "cwd", "url", "bearer_token_env_var", "http_headers", "env_http_headers"}
}

// passedVariables are all that a server gets of Codex's own environment.
func passedVariables() []string {
	names := "SSL_CERT_FILE NODE_EXTRA_CA_CERTS PATH "
	if runtime.GOOS == "windows" {
		return strings.Fields(names + "PATHEXT COMSPEC SYSTEMROOT SYSTEMDRIVE USERNAME USERDOMAIN USERPROFILE HOMEDRIVE HOMEPATH " +
			"PROGRAMFILES PROGRAMFILES(X86) PROGRAMW6432 PROGRAMDATA LOCALAPPDATA APPDATA TEMP TMP")
	}
	return strings.Fields(names + "HOME SHELL USER LOGNAME LANG LC_ALL TERM TMPDIR TZ")
}

// readTarget fills in what an entry starts. A relative cwd is taken from base.
func (v *view) readTarget(entry *config.Entry, found *server, layers stack, key edit.Key, base string) {
	get := func(name string) *edit.Node { return layers.get(key.Child(name)...) }
	table := func(name string) map[string]string { return layers.table(key.Child(name)...) }
	if get("command").Exists() {
		entry.Declared = mcpprobe.Target{
			Transport: mcpprobe.Stdio, Command: get("command").Str(), Args: get("args").Strings(), Env: table("env"), Dir: get("cwd").Str(),
		}
		if found.owner != nil {
			entry.Ungate()
		}
	} else {
		entry.Declared = mcpprobe.Target{Transport: mcpprobe.HTTP, URL: get("url").Str(), Headers: table("http_headers")}
	}
	declared, target := &entry.Declared, &entry.Target
	*target = *declared
	target.Env, target.Headers = maps.Clone(declared.Env), maps.Clone(declared.Headers)
	target.Timeout = time.Duration(cmp.Or(get("startup_timeout_sec").Float()*1000, get("startup_timeout_ms").Float())) * time.Millisecond

	// Codex expands nothing, and has keys that name a variable instead. They are declared as placeholders, so that an
	// approval shows them and binds to them.
	forward := func(shown, sent map[string]string, name, prefix, variable string) {
		shown[name] = prefix + "${" + variable + "}"
		if value, ok := v.files.Host.LookupEnv(variable); ok {
			sent[name] = prefix + value
		} else {
			entry.Unresolved = append(entry.Unresolved, "${"+variable+"}")
		}
	}
	if entry.IsLocal() {
		for _, item := range get("env_vars").Items() {
			name := cmp.Or(item.Str(), item.Get("name").Str())
			if _, set := declared.Env[name]; !set {
				forward(declared.Env, target.Env, name, "", name)
			}
		}
		for _, name := range passedVariables() {
			if value, ok := v.files.Host.LookupEnv(name); ok {
				target.Inherited = append(target.Inherited, name+"="+value)
			}
		}
		target.Dir, target.OwnDir = v.at.Dir, declared.Dir != "" || entry.Repository
		if declared.Dir != "" {
			target.Dir = config.Join(base, declared.Dir)
		}
	} else {
		for header, variable := range table("env_http_headers") {
			forward(declared.Headers, target.Headers, header, "", variable)
		}
		if variable := get("bearer_token_env_var").Str(); variable != "" {
			forward(declared.Headers, target.Headers, "Authorization", "Bearer ", variable)
		}
	}
	slices.Sort(entry.Unresolved)
}
