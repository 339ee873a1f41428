package copilot

import (
	"errors"
	"path/filepath"

	"mcptrim/config"
	"mcptrim/config/edit"
	"mcptrim/scopes"
)

// Homes offers a project's .mcp.json only if that exists, since it hides .github/mcp.json.
func (v *view) Homes(scope scopes.Scope, server string) []config.Home {
	if scope == scopes.Global {
		return []config.Home{{At: v.files.Load(filepath.Join(userDir(v.files.Host), "mcp-config.json")).At("mcpServers", server)}}
	}
	home := config.Home{Strict: true}
	if !v.trusted {
		home.Caveat = "starts it only once you trust this folder"
	}
	file := v.files.Load(filepath.Join(v.at.Top(), ".mcp.json"))
	if file.Exists() {
		home.Without = []edit.Field{{Name: "type", Value: edit.Of("local")}, {Name: "tools", Value: edit.Of([]string{"*"})}}
	} else {
		file = v.files.Load(filepath.Join(v.at.Top(), ".github", "mcp.json"))
	}
	if home.At = file.At("mcpServers", server); len(file.Get().Members()) > 0 {
		home.At = file.Unwrapped("mcpServers").Child(server)
	}
	return []config.Home{home}
}

// Refer writes ${NAME}, under a name that Copilot CLI does not keep from servers.
func (v *view) Refer(entry *edit.Doc, secret config.Secret) (*edit.Doc, string, error) {
	if !secret.Under("command", "args", "env", "url", "headers") {
		return nil, "", errors.New("it reads no variable there")
	}
	if secret.Under("url") && secret.Lead == "" {
		return nil, "", errors.New("it checks an address before it reads the variables in it")
	}
	if _, names := v.files.Host.LookupEnv(secret.Value); names && secret.Under("env") {
		// A value that is just the name of a variable stands for that variable.
		return entry, "", nil
	}
	if withheld(secret.Variable) {
		secret.Variable = "MCP_" + secret.Variable
	}
	return secret.Replace(entry, "${"+secret.Variable+"}")
}
