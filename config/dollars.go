package config

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"mcptrim/mcpprobe"
)

// Expand returns a copy of the target with every string value passed through expand.
func Expand(t mcpprobe.Target, expand func(string) string) mcpprobe.Target {
	t.Command, t.Dir, t.URL = expand(t.Command), expand(t.Dir), expand(t.URL)
	t.Args, t.Env, t.Headers = slices.Clone(t.Args), maps.Clone(t.Env), maps.Clone(t.Headers)
	for i, arg := range t.Args {
		t.Args[i] = expand(arg)
	}
	for _, values := range []map[string]string{t.Env, t.Headers} {
		for name, value := range values {
			values[name] = expand(value)
		}
	}
	return t
}

// Dollars is one CLI's way with shell-like variables. ${NAME} always expands; a variable with no value stays as written.
type Dollars struct {
	Bare     bool // $NAME expands too
	Defaults bool // ${NAME:-text} gives text when NAME is unset
	Lookup   func(name string) (string, bool)
}

var dollarPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$\{[^}]+\}|\$[A-Za-z_]\w*`) })

// For returns a function for Expand that notes in the entry the placeholders that it leaves.
func (d Dollars) For(entry *Entry) func(string) string {
	replace := func(placeholder string) string {
		name, braced := strings.CutPrefix(placeholder[1:], "{")
		if !braced && !d.Bare {
			return placeholder
		}
		name = strings.TrimSuffix(name, "}")
		var fallback string
		var hasFallback bool
		if d.Defaults {
			name, fallback, hasFallback = strings.Cut(name, ":-")
		}
		if value, ok := d.Lookup(name); ok {
			return value
		}
		if hasFallback {
			return fallback
		}
		// What follows a $ in a literal password, or a default, may be a secret.
		name, _, _ = strings.Cut(name, ":-")
		if shown := "${" + name + "}"; (braced || placeholder == strings.ToUpper(placeholder)) && !slices.Contains(entry.Unresolved, shown) {
			entry.Unresolved = append(entry.Unresolved, shown)
			slices.Sort(entry.Unresolved)
		}
		return placeholder
	}
	return func(s string) string {
		if !strings.Contains(s, "$") {
			return s
		}
		return dollarPattern().ReplaceAllStringFunc(s, replace)
	}
}
