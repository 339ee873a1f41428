package layered

import (
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"mcptrim/config"
	"mcptrim/internal/atomicfile"
)

// variables is one source that fills in what the process's environment lacks.
type variables struct {
	values     map[string]string
	repository bool
	path       string // set for a .env file
}

// LoadEnvFile adds a .env file as the next weaker source of variables, and reports whether it exists.
func (s *Settings) LoadEnvFile(path string) bool {
	if !s.Files.Exists(path) {
		return false
	}
	dir := filepath.Dir(path)
	own := slices.Contains([]string{s.UserDir, s.Home, filepath.Join(s.Home, s.folder())}, dir)
	s.variables = append(s.variables, variables{readEnvFile(path), !own, path})
	return true
}

// LoadNearestEnvFile adds the first .env file from the launch folder upward, and reports whether there is one.
func (s *Settings) LoadNearestEnvFile() bool {
	if s.Untrusted.Off {
		return false
	}
	return slices.ContainsFunc(config.Upward(s.At.Dir, ""), func(dir string) bool {
		return s.LoadEnvFile(filepath.Join(dir, s.folder(), ".env")) || s.LoadEnvFile(filepath.Join(dir, ".env"))
	})
}

// AddVariables adds the next weaker source of variables.
func (s *Settings) AddVariables(values map[string]string, repository bool) {
	s.variables = append(s.variables, variables{values: values, repository: repository})
}

// Environment is what the CLI's process holds, less all that the repository supplies: such a value reaches a server
// only through a placeholder, which makes the entry wait for approval.
func (s *Settings) Environment() []string {
	var env []string
	for _, source := range slices.Backward(s.variables) {
		if source.repository {
			continue
		}
		for _, name := range slices.Sorted(maps.Keys(source.values)) {
			env = append(env, name+"="+source.values[name])
		}
	}
	return append(env, s.Files.Host.Env...)
}

// expander returns the CLI's expansion for a definition's values, which notes in the entry what it borrows or lacks.
func (s *Settings) expander(entry *config.Entry, extension *Extension) func(string) string {
	sources := s.variables
	if extension != nil {
		sources = append([]variables{{values: readEnvFile(filepath.Join(extension.Dir, ".env"))}}, sources...)
	}
	expand := config.Dollars{Bare: true, Defaults: s.Defaults, Lookup: func(name string) (string, bool) {
		if value, ok := s.Files.Host.LookupEnv(name); ok {
			return value, true
		}
		for _, source := range sources {
			if value, ok := source.values[name]; ok {
				if source.repository {
					entry.Repository, entry.Borrowed = true, merged(entry.Borrowed, map[string]string{name: value})
				}
				return value, true
			}
		}
		return "", false
	}}.For(entry)
	if extension == nil {
		return expand
	}
	return func(text string) string { return expand(extension.hydrate(text, s.At.Dir)) }
}

// Literal reports whether a string reads the same in a settings file whatever the environment holds.
func Literal(text string) bool { return !strings.Contains(text, "$") }

var envLine = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^[ \t]*(?:export[ \t]+)?([\w.-]+)[ \t]*(?:=|: )[ \t]*(?:"((?:\\"|[^"])*)"|'([^']*)'|([^#\r\n]*))`)
})

// readEnvFile follows Node's dotenv, which unlike its Go namesakes expands no variables and skips what it cannot read.
func readEnvFile(path string) map[string]string {
	data, _ := atomicfile.Read(path)
	if len(data) == 0 {
		return nil
	}
	values := map[string]string{}
	for _, match := range envLine().FindAllStringSubmatch(strings.TrimPrefix(string(data), "\ufeff"), -1) {
		values[match[1]] = strings.ReplaceAll(match[2], `\n`, "\n") + match[3] + strings.TrimSpace(match[4])
	}
	return values
}

func merged(weaker, stronger map[string]string) map[string]string {
	if len(weaker) == 0 {
		return stronger
	}
	both := maps.Clone(weaker)
	maps.Copy(both, stronger)
	return both
}
