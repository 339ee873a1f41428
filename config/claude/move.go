package claude

import (
	"errors"
	"path/filepath"

	"mcptrim/config"
	"mcptrim/config/edit"
	"mcptrim/scopes"
)

// Homes offers a project the state file's private list before .mcp.json.
func (v *view) Homes(scope scopes.Scope, server string) []config.Home {
	if scope == scopes.Global {
		return []config.Home{{At: v.state.At("mcpServers", server), Strict: true}}
	}
	shared := v.files.Load(filepath.Join(v.at.Top(), ".mcp.json"))
	return []config.Home{
		{At: v.state.At(v.project.Child("mcpServers", server)...), Strict: true},
		{At: shared.At("mcpServers", server), Strict: true, Caveat: "asks once whether to use a server from .mcp.json"},
	}
}

// Refer writes ${NAME}.
func (v *view) Refer(entry *edit.Doc, secret config.Secret) (*edit.Doc, string, error) {
	if !secret.Under("command", "args", "env", "url", "headers") {
		return nil, "", errors.New("it reads no variable there")
	}
	return secret.Replace(entry, "${"+secret.Variable+"}")
}
