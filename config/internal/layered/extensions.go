package layered

import (
	"path/filepath"
	"strings"

	"mcptrim/config"
	"mcptrim/config/edit"
)

// Extension is an installed extension that is enabled in the launch folder.
type Extension struct {
	Name     string
	Dir      string
	Manifest *config.File
}

func (s *Settings) readExtensions() []*Extension {
	root := filepath.Join(s.UserDir, "extensions")
	var extensions []*Extension
	for _, name := range s.Files.Names(root) {
		dir := filepath.Join(root, name)
		if install := s.Files.Load(filepath.Join(dir, "."+s.Name+"-extension-install.json")); install.Get("type").Str() == "link" {
			dir = config.Join(dir, install.Get("source").Str())
		}
		manifest := s.Files.Load(filepath.Join(dir, s.Name+"-extension.json"))
		if manifest.Err != nil {
			s.Skip(manifest)
		}
		extension := &Extension{Name: manifest.Get("name").Str(), Dir: dir, Manifest: manifest}
		overrides := s.Files.Load(filepath.Join(root, "extension-enablement.json")).Get(extension.Name, "overrides")
		if extension.Name != "" && enabledIn(s.At.Dir, overrides) {
			extensions = append(extensions, extension)
		}
	}
	return extensions
}

// enabledIn applies path rules such as "!/home/*" and "/home/me/app/". The last one that matches decides.
func enabledIn(dir string, overrides *edit.Node) bool {
	dir = strings.TrimSuffix("/"+strings.TrimPrefix(filepath.ToSlash(dir), "/"), "/") + "/"
	enabled := true
	for _, rule := range overrides.Strings() {
		if pattern, disables := strings.CutPrefix(rule, "!"); config.Match(pattern, dir, false) {
			enabled = !disables
		}
	}
	return enabled
}

// ExtensionServers lists the definitions that extensions bring. Of two with one name, the first extension's counts,
// so it comes last here.
func (s *Settings) ExtensionServers() []Definition {
	var definitions []Definition
	for _, extension := range s.Extensions {
		var own []Definition
		for _, at := range s.setup.Members(extension.Manifest.At("mcpServers")) {
			own = append(own, Definition{At: at, Origin: config.FromPlugin, Extension: extension})
		}
		definitions = append(own, definitions...)
	}
	return definitions
}

func (e *Extension) hydrate(text, workspace string) string {
	if !strings.Contains(text, "${") {
		return text
	}
	separator := string(filepath.Separator)
	return strings.NewReplacer("${extensionPath}", e.Dir, "${CLAUDE_PLUGIN_ROOT}", e.Dir, "${workspacePath}", workspace,
		"${/}", separator, "${pathSeparator}", separator).Replace(text)
}
