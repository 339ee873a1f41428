package claude

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"mcptrim/config"
	"mcptrim/config/edit"
	"mcptrim/scopes"
)

const (
	sharedSettings = "settings.json"
	localSettings  = "settings.local.json"
)

// owner is who writes a settings file.
type owner int

const (
	byUser owner = iota
	byProject
	// byLocal is the user's file inside a project, which a repository could ship all the same.
	byLocal
	byAdministrator
)

// layer is one settings file that Claude Code accepts.
type layer struct {
	file  *config.File
	scope scopes.Scope
	owner owner
	deny  rules
	// rejected names .mcp.json servers that the user declined.
	rejected *config.List
}

func settingsPath(dir, name string) string { return filepath.Join(dir, ".claude", name) }

func (v *view) userSettings() *config.File {
	return v.files.Load(filepath.Join(userDir(v.files.Host), sharedSettings))
}

func (v *view) projectList(name string) *config.List {
	return v.state.List(scopes.Project, v.project.Child(name)...)
}

// readSettings takes in the launch folder's two files and the main checkout's personal one. No other parent counts.
func (v *view) readSettings() {
	here := scopes.Folder
	if v.at.Dir == v.at.Top() {
		here = scopes.Project
	}
	v.addLayer(v.userSettings(), scopes.Global, byUser)
	v.addLayer(v.files.Load(settingsPath(v.at.Dir, sharedSettings)), here, byProject)
	if !v.files.Teammate() {
		v.addLayer(v.files.Load(settingsPath(v.at.Project, localSettings)), scopes.Project, byLocal)
		if v.at.Dir != v.at.Project {
			v.addLayer(v.files.Load(settingsPath(v.at.Dir, localSettings)), scopes.Folder, byLocal)
		}
	}
	managed := v.files.Find(filepath.Join(managedDir(), "managed-settings.d"), ".json", false)
	for _, path := range slices.Insert(managed, 0, filepath.Join(managedDir(), "managed-settings.json")) {
		v.addLayer(v.files.Load(path), scopes.Global, byAdministrator)
	}
}

func (v *view) addLayer(file *config.File, scope scopes.Scope, by owner) {
	// In the home folder, the project's settings are the user's.
	twice := by == byProject && file.Real == v.userSettings().Real
	if !file.Exists() || twice || !v.setup.Check(file, config.Dialect{}) || !v.checkKinds(file) {
		return
	}
	v.layers = append(v.layers, &layer{
		file: file, scope: scope, owner: by,
		deny:     newRules(file.List(scope, "permissions", "deny"), true),
		rejected: file.List(scope, "disabledMcpjsonServers"),
	})
}

// checkKinds looks for a known key of the wrong type, for which Claude Code ignores the whole file.
func (v *view) checkKinds(file *config.File) bool {
	for _, expected := range []struct {
		kind edit.Kind
		noun string
		keys string
	}{
		{edit.Object, "an object", "permissions env enabledPlugins"},
		{edit.List, "a list", "permissions.allow permissions.ask permissions.deny enabledMcpjsonServers disabledMcpjsonServers"},
		{edit.Bool, "true or false", "enableAllProjectMcpServers includeCoAuthoredBy"},
		{edit.String, "text", "model permissions.defaultMode"},
		{edit.Number, "a number", "cleanupPeriodDays"},
	} {
		for key := range strings.FieldsSeq(expected.keys) {
			if node := file.Get(strings.Split(key, ".")...); node.Exists() && node.Kind() != expected.kind {
				v.setup.Problems = append(v.setup.Problems, config.Problem{File: file.Path, Line: node.Line(), Blocks: true,
					Message: fmt.Sprintf("Claude Code ignores the whole file until %s is %s", key, expected.noun)})
				return false
			}
		}
	}
	return true
}

// setting returns the value from the strongest file that has a key, and that file's layer or nil.
func (v *view) setting(key ...string) (config.Ref, *layer) {
	for _, l := range slices.Backward(v.layers) {
		if l.file.Get(key...).Exists() {
			return l.file.At(key...), l
		}
	}
	return config.Ref{}, nil
}

// variable is a value of Claude Code's environment, in which settings beat the shell.
type variable struct {
	value string
	set   bool
	at    config.Ref
	from  *layer // nil for the shell
}

func (v *view) variable(name string) variable {
	if at, from := v.setting("env", name); from != nil {
		return variable{at.Node.Str(), true, at, from}
	}
	value, set := v.files.Host.LookupEnv(name)
	return variable{value: value, set: set}
}

// fromRepository reports whether a layer may have come with the repository. A personal file counts as the user's only
// once they have trusted the folder in Claude Code, since an archive can hold files that git does not track.
func (v *view) fromRepository(l *layer) bool {
	if l == nil || l.owner == byUser || l.owner == byAdministrator {
		return false
	}
	trusted := v.state.Get(v.project.Child("hasTrustDialogAccepted")...).IsTrue()
	return l.owner == byProject || !trusted || v.files.Committed(v.at, l.file.Path)
}

// inherited is the environment of a server's process, without what the repository's settings would add to it.
func (v *view) inherited() []string {
	env := slices.Clone(v.files.Host.Env)
	for _, l := range v.layers {
		if members := l.file.Get("env").Members(); len(members) > 0 && !v.fromRepository(l) {
			for _, member := range members {
				env = append(env, member.Name+"="+member.Node.Str())
			}
		}
	}
	return append(env, "CLAUDECODE=1", "CLAUDE_PROJECT_DIR="+v.at.Dir)
}
