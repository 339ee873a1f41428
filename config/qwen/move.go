package qwen

import (
	"mcptrim/config"
	"mcptrim/scopes"
)

// Homes adds that a project's server waits for the user's approval.
func (v *view) Homes(scope scopes.Scope, server string) []config.Home {
	homes := v.Settings.Homes(scope, server)
	if scope == scopes.Project && len(homes) > 0 {
		homes[0].Caveat += ", and asks you to approve it"
	}
	return homes
}
