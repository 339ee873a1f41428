package layered

import (
	"mcptrim/config"
	"mcptrim/config/edit"
	"mcptrim/scopes"
)

// Homes has one file for each scope: neither CLI has a personal file beside a project's.
func (s *Settings) Homes(scope scopes.Scope, server string) []config.Home {
	switch {
	case scope == scopes.Global:
		return []config.Home{{At: s.User.At("mcpServers", server)}}
	case !s.ReadsProject():
		return nil
	}
	return []config.Home{{At: s.folderFile(s.At.Dir).At("mcpServers", server), Caveat: "finds it only when started at the top of the project"}}
}

// Refer writes ${NAME}, which expands anywhere in the settings.
func (s *Settings) Refer(entry *edit.Doc, secret config.Secret) (*edit.Doc, string, error) {
	return secret.Replace(entry, "${"+secret.Variable+"}")
}
