// Package qwen is the adapter for Qwen Code.
package qwen

import (
	"path/filepath"

	"mcptrim/config"
	"mcptrim/config/internal/layered"
	"mcptrim/internal/host"
	"mcptrim/mcpprobe"
)

const (
	title = "Qwen Code"
	// windowTokens is what Qwen Code assumes of a model that it does not know.
	windowTokens = 200_000
)

// Adapter reads and edits Qwen Code's files.
type Adapter struct{}

// Traits are the fixed facts about Qwen Code.
func (Adapter) Traits() config.Traits {
	return config.Traits{Name: "qwen", Title: title, WindowTokens: windowTokens}
}

func layout(h host.Host) layered.Layout {
	return layered.Layout{
		Name: "qwen", Title: title, Home: h.Home, UserDir: h.PathFrom("QWEN_HOME", ".qwen"), EnvPrefix: "QWEN_CODE_",
		SystemDirs: map[string]string{
			"linux": "/etc/qwen-code", "darwin": "/Library/Application Support/QwenCode", "windows": `C:\ProgramData\qwen-code`,
		},
		// Qwen Code rewrites a file that lacks its version.
		Seed:         "{\n  \"$version\": 4\n}\n",
		ContextFiles: []string{"QWEN.md", "AGENTS.md"}, WireName: wireName,
	}
}

func approvals(files *config.Files, l layered.Layout) *config.File {
	return files.Load(filepath.Join(l.UserDir, "mcpApprovals.json"))
}

// Projects lists the folders in which Qwen Code has asked about a server, and those that it trusts.
func (Adapter) Projects(files *config.Files) []string {
	l := layout(files.Host)
	return l.Projects(files, approvals(files, l).Get())
}

// WireName is the name under which the model sees a tool.
func (Adapter) WireName(server, tool string) string { return wireName(server, tool) }

// Rejects names the definitions that fail the check of Qwen Code's MCP client.
func (Adapter) Rejects(_ string, tool *mcpprobe.Tool) string { return client().Rejects(tool) }

// DropsServer is true of each of them.
func (Adapter) DropsServer(tool *mcpprobe.Tool) bool { return client().DropsServer(tool) }

func client() config.StrictClient {
	return config.StrictClient{Title: title, TakesBooleans: true}
}
