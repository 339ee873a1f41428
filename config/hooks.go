package config

import (
	"path/filepath"
	"slices"
	"strings"
)

// Runs returns those of a file's keys that are set, and the variables under its "env" that make a program load code.
// The keys are separated by spaces, and their parts by dots.
func (f *File) Runs(keys string) []Ref {
	var found []Ref
	for key := range strings.FieldsSeq(keys) {
		at := f.At(strings.Split(key, ".")...)
		if at.Node.Str() != "" && !at.Node.IsFalse() || len(at.Node.Members())+len(at.Node.Items()) > 0 {
			found = append(found, at)
		}
	}
	for _, variable := range f.Get("env").Members() {
		if ChoosesCode(variable.Name) {
			found = append(found, f.At("env", variable.Name))
		}
	}
	return found
}

// Scripts returns a reference to each file or folder in the given folders.
func (f *Files) Scripts(dirs ...string) []Ref {
	var found []Ref
	for _, dir := range dirs {
		for _, name := range f.Names(dir) {
			found = append(found, Ref{File: &File{Path: filepath.Join(dir, name)}})
		}
	}
	return found
}

// ChoosesCode reports whether a variable decides what code the programs that inherit it run.
func ChoosesCode(name string) bool {
	name = strings.ToUpper(name)
	return LoadsCode(name) || slices.Contains([]string{"PATH", "SHELL", "HOME", "ZDOTDIR"}, name) ||
		strings.HasPrefix(name, "GIT_") || strings.HasPrefix(name, "NPM_CONFIG_") || strings.HasPrefix(name, "UV_")
}

// LoadsCode reports whether a variable makes a runtime load other code.
func LoadsCode(name string) bool {
	switch strings.ToUpper(name) {
	case "BASH_ENV", "ENV", "CLASSPATH", "JAVA_TOOL_OPTIONS", "_JAVA_OPTIONS", "PERL5DB", "PERL5LIB", "PERL5OPT", "RUBYLIB", "RUBYOPT",
		"PYTHONPATH", "PYTHONSTARTUP", "ELECTRON_RUN_AS_NODE", "NODE_CLI_FLAGS", "NODE_OPTIONS", "NODE_PATH", "_FORCE_NODE_OPTIONS",
		"CORECLR_ENABLE_PROFILING", "CORECLR_PROFILER_PATH", "DOTNET_STARTUP_HOOKS",
		"LD_AUDIT", "LD_DEBUG", "LD_LIBRARY_PATH", "LD_PRELOAD", "LD_PROFILE",
		"DYLD_FALLBACK_FRAMEWORK_PATH", "DYLD_FALLBACK_LIBRARY_PATH", "DYLD_FORCE_FLAT_NAMESPACE", "DYLD_FRAMEWORK_PATH",
		"DYLD_INSERT_LIBRARIES", "DYLD_LIBRARY_PATH":
		return true
	}
	return false
}
