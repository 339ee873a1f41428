// Package layered reads and edits the layout that Gemini CLI and Qwen Code share: a stack of settings.json files,
// extensions, and agents in Markdown. Of a project's files, only those in the launch folder itself count.
package layered

import (
	"cmp"
	"maps"
	"path/filepath"
	"runtime"
	"slices"

	"mcptrim/config"
	"mcptrim/config/edit"
	"mcptrim/internal/host"
	"mcptrim/scopes"
)

// Layout is what sets one CLI's files apart.
type Layout struct {
	// Name is the CLI's name, from which its folder (.name) and the files of its extensions take theirs.
	Name, Title string
	// Home is the folder in which the CLI looks for no project files. UserDir holds the user's settings.
	Home, UserDir string
	// SystemDirs holds the administrator's folder for linux, darwin and windows.
	SystemDirs map[string]string
	// EnvPrefix starts the names of the variables that move single files.
	EnvPrefix string
	// Seed is the text of a new settings file.
	Seed string
	// ChecksTrust is the default of security.folderTrust.enabled.
	ChecksTrust bool
	// Trust, if set, overrules the list of trusted folders.
	Trust *bool
	// Defaults is set when ${NAME:-text} expands.
	Defaults bool
	// ContextFiles are the names of the instruction files, unless the settings give others.
	ContextFiles []string
	WireName     func(server, tool string) string
}

// SystemDir is the administrator's folder on this system.
func (l Layout) SystemDir() string { return cmp.Or(l.SystemDirs[runtime.GOOS], l.SystemDirs["linux"]) }

// WireNames returns the names under which the model sees some of a server's tools.
func (l Layout) WireNames(entry *config.Entry, tools []string) []string {
	names := make([]string, len(tools))
	for i, tool := range tools {
		names[i] = l.WireName(entry.Name, tool)
	}
	return names
}

func (l Layout) folder() string { return "." + l.Name }

func (l Layout) trustFile(files *config.Files) *config.File {
	return files.Load(l.moved(files.Host, "TRUSTED_FOLDERS_PATH", filepath.Join(l.UserDir, "trustedFolders.json")))
}

func (l Layout) moved(h host.Host, variable, usual string) string {
	return h.Abs(cmp.Or(h.Getenv(l.EnvPrefix+variable), usual))
}

// Projects lists the folders that are keys of remembered, and the trusted ones.
func (l Layout) Projects(files *config.Files, remembered *edit.Node) []string {
	folders := map[string]bool{}
	for _, member := range remembered.Members() {
		folders[member.Name] = true
	}
	for _, rule := range l.trustFile(files).Get().Members() {
		if rule.Node.Str() != distrust {
			folders[rule.Name] = true
		}
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(folders)), func(dir string) bool { return !filepath.IsAbs(dir) })
}

// Layer is one settings file.
type Layer struct {
	File   *config.File
	Origin config.Origin
	Scope  scopes.Scope
}

// Settings is the part of a view that both CLIs share.
type Settings struct {
	Layout
	Files *config.Files
	At    config.Place
	// Layers are weakest first.
	Layers     []Layer
	User       *config.File
	Extensions []*Extension
	// Untrusted is off when the user has told the CLI not to trust the folder.
	Untrusted config.Verdict

	setup     config.Setup
	variables []variables
	filters   map[serverKey][]filter
}

// Dialect is what both CLIs accept in a settings file.
func Dialect() config.Dialect { return config.Dialect{Comments: true} }

// Read takes in the settings and extensions that apply at a place.
func Read(layout Layout, files *config.Files, at config.Place) *Settings {
	s := &Settings{Layout: layout, Files: files, At: at, filters: map[serverKey][]filter{}}
	systemPath := s.moved(files.Host, "SYSTEM_SETTINGS_PATH", filepath.Join(s.SystemDir(), "settings.json"))
	defaultsPath := s.moved(files.Host, "SYSTEM_DEFAULTS_PATH", filepath.Join(filepath.Dir(systemPath), "system-defaults.json"))
	s.User = files.Load(filepath.Join(s.UserDir, "settings.json")).Seeded(s.Seed)
	s.Layers = []Layer{
		{files.Load(defaultsPath), config.FromSystem, scopes.Global},
		{s.User, config.FromUser, scopes.Global},
		{files.Load(systemPath), config.FromSystem, scopes.Global},
	}
	s.Untrusted = s.readTrust()
	project := s.folderFile(at.Dir)
	if s.ReadsProject() {
		s.Layers = slices.Insert(s.Layers, 2, Layer{project, config.FromProject, s.FolderScope()})
	}
	for _, layer := range s.Layers {
		s.Check(layer.File)
	}
	s.setup.InUse = files.Exists(s.UserDir) || project.Exists()
	s.setup.Instructions = s.instructions
	s.Extensions = s.readExtensions()
	return s
}

// Setup is what the CLI finds at the place.
func (s *Settings) Setup() *config.Setup { return &s.setup }

// Check notes what keeps the CLI from reading a file of the settings' dialect.
func (s *Settings) Check(file *config.File) {
	if s.setup.Check(file, Dialect()) && file.Doc != nil && file.Doc.Quirks().BOM {
		s.setup.Warn(file.At(), "a byte order mark, which %s rejects; save the file as plain UTF-8", s.Title)
	}
}

// Skip notes a broken file that the CLI leaves out, carrying on with the rest.
func (s *Settings) Skip(file *config.File) {
	problem := file.Problem()
	problem.Blocks = false
	s.setup.Problems = append(s.setup.Problems, problem)
}

func (s *Settings) folderFile(dir string) *config.File {
	return s.Files.Load(filepath.Join(dir, s.folder(), "settings.json")).Seeded(s.Seed)
}

// isUserLevel reports whether a folder's settings file is the user's own, as in the home or through a link.
func (s *Settings) isUserLevel(dir string) bool {
	return dir == s.Files.Real(s.Home) || s.Files.Real(s.folderFile(dir).Path) == s.Files.Real(s.User.Path)
}

// ReadsProject reports whether the CLI takes settings and agents from the launch folder.
func (s *Settings) ReadsProject() bool { return !s.Untrusted.Off && !s.isUserLevel(s.At.Dir) }

// FolderScope is the scope that a file in the launch folder stands for.
func (s *Settings) FolderScope() scopes.Scope {
	if s.At.Dir == s.At.Top() {
		return scopes.Project
	}
	return scopes.Folder
}

// Value returns the strongest layer's value at a key. Its Node is nil if no layer has one.
func (s *Settings) Value(key ...string) config.Ref {
	for _, layer := range slices.Backward(s.Layers) {
		if layer.File.Get(key...).Exists() {
			return layer.File.At(key...)
		}
	}
	return config.Ref{}
}

// Lists returns the list at a key from each layer that has one, weakest first.
func (s *Settings) Lists(key ...string) []*config.List {
	var lists []*config.List
	for _, layer := range s.Layers {
		if layer.File.Get(key...).Kind() == edit.List {
			lists = append(lists, layer.File.List(layer.Scope, key...))
		}
	}
	return lists
}

const distrust = "DO_NOT_TRUST"

// readTrust counts a folder that the user has not yet decided on as trusted: a single yes makes it so.
// So is a folder that does not exist, since it stands for all those that the user may yet open.
func (s *Settings) readTrust() config.Verdict {
	if s.Files.Teammate() || !s.Files.Exists(s.At.Dir) {
		return config.Verdict{}
	}
	verdict := config.Verdict{Off: true, Why: s.Title + " does not trust this folder", Scope: scopes.Folder}
	if s.Trust != nil && !*s.Trust {
		return verdict
	}
	checks := s.Value("security", "folderTrust", "enabled").Node
	if s.Trust != nil || checks.IsFalse() || !checks.IsTrue() && !s.ChecksTrust {
		return config.Verdict{}
	}
	file, longest := s.trustFile(s.Files), -1
	for _, rule := range file.Get().Members() {
		dir := filepath.Clean(rule.Name)
		if rule.Node.Str() == "TRUST_PARENT" {
			dir = filepath.Dir(dir)
		}
		if len(rule.Name) > longest && filepath.IsAbs(dir) && host.Within(s.Files.Real(dir), s.At.Dir) {
			longest, verdict.At = len(rule.Name), file.At(rule.Name)
		}
	}
	if verdict.At.Node.Str() != distrust {
		return config.Verdict{}
	}
	return verdict
}

func (s *Settings) instructions() []string {
	names := s.ContextFiles
	if set := OneOrMore(s.Value("context", "fileName").Node); len(set) > 0 {
		names = set
	}
	dirs := []string{s.UserDir}
	if !s.Untrusted.Off {
		project := config.Upward(s.At.Dir, s.At.Top())
		slices.Reverse(project)
		dirs = append(dirs, project...)
	}
	var paths []string
	for _, dir := range dirs {
		paths = append(paths, below(dir, names)...)
	}
	for _, extension := range s.Extensions {
		own := OneOrMore(extension.Manifest.Get("contextFileName"))
		if len(own) == 0 {
			own = s.ContextFiles[:1]
		}
		paths = append(paths, below(extension.Dir, own)...)
	}
	return s.Files.Existing(paths...)
}

// below leaves out names that lead elsewhere, which a repository's settings could use to point at any file.
func below(dir string, names []string) []string {
	var paths []string
	for _, name := range names {
		if filepath.IsLocal(name) {
			paths = append(paths, filepath.Join(dir, name))
		}
	}
	return paths
}

// OneOrMore reads a value that is a string or a list of them.
func OneOrMore(node *edit.Node) []string {
	if node.Kind() == edit.String {
		return []string{node.Str()}
	}
	return node.Strings()
}
