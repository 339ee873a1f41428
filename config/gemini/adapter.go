// Package gemini is the adapter for Gemini CLI.
package gemini

import (
	"path/filepath"

	"mcptrim/config"
	"mcptrim/config/internal/layered"
	"mcptrim/internal/host"
	"mcptrim/mcpprobe"
)

const title = "Gemini CLI"

// Adapter reads and edits Gemini CLI's files.
type Adapter struct{}

// Traits are the fixed facts about Gemini CLI.
func (Adapter) Traits() config.Traits {
	return config.Traits{Name: "gemini", Title: title, WindowTokens: 1 << 20}
}

func layout(h host.Host) layered.Layout {
	home := h.PathFrom("GEMINI_CLI_HOME")
	l := layered.Layout{
		Name: "gemini", Title: title, Home: home, UserDir: filepath.Join(home, ".gemini"), EnvPrefix: "GEMINI_CLI_",
		SystemDirs: map[string]string{
			"linux": "/etc/gemini-cli", "darwin": "/Library/Application Support/GeminiCli", "windows": `C:\ProgramData\gemini-cli`,
		},
		ChecksTrust: true, Defaults: true, ContextFiles: []string{"GEMINI.md"}, WireName: wireName,
	}
	switch trust := h.Getenv("GEMINI_CLI_TRUST_WORKSPACE"); {
	case trust == "false" || h.Getenv("GEMINI_RESTRICTED_MODE") == "true":
		l.Trust = new(false)
	case trust == "true":
		l.Trust = new(true)
	}
	return l
}

// Projects lists the folders that Gemini CLI has run in or trusts.
func (Adapter) Projects(files *config.Files) []string {
	l := layout(files.Host)
	return l.Projects(files, files.Load(filepath.Join(l.UserDir, "projects.json")).Get("projects"))
}

// WireName is the name under which the model sees a tool.
func (Adapter) WireName(server, tool string) string { return wireName(server, tool) }

// Rejects names the definitions that fail the check of Gemini CLI's MCP client.
func (Adapter) Rejects(_ string, tool *mcpprobe.Tool) string { return client().Rejects(tool) }

// DropsServer is true of each of them.
func (Adapter) DropsServer(tool *mcpprobe.Tool) bool { return client().DropsServer(tool) }

func client() config.StrictClient { return config.StrictClient{Title: title} }
