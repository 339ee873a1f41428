package opencode

import (
	"path/filepath"
	"slices"

	"mcptrim/config"
	"mcptrim/config/edit"
	"mcptrim/scopes"
)

// Homes offers both names of the config file, which merge, so that one can be personal beside a committed other.
func (v *view) Homes(scope scopes.Scope, server string) []config.Home {
	dir := v.at.Top()
	if scope == scopes.Global {
		dir = v.userDir()
	}
	var homes []config.Home
	for _, l := range v.layers {
		if filepath.Dir(l.file.Path) != dir || l.fixed || l.optional {
			continue
		}
		if home := (config.Home{At: l.part(server).at}); l.file.Exists() {
			homes = slices.Insert(homes, 0, home)
		} else {
			homes = append(homes, home)
		}
	}
	return homes
}

// Refer writes {env:NAME}.
func (v *view) Refer(entry *edit.Doc, secret config.Secret) (*edit.Doc, string, error) {
	return secret.Replace(entry, "{env:"+secret.Variable+"}")
}
