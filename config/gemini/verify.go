package gemini

import (
	"fmt"
	"path/filepath"

	"mcptrim/config"
)

const (
	keyAuth   = "gemini-api-key"
	notCopied = "oauth_creds.json google_accounts.json *tokens*.json gemini-credentials.json tmp history antigravity*"
)

// Aim selects sign-in by key in a copy of the user's settings. No stronger layer is open to it: Gemini CLI takes
// system settings only from files that root owns.
func (v *view) Aim(trial config.Trial) (*config.Launch, error) {
	// In the home, the real settings would count as the folder's once the user's are elsewhere.
	stronger := []*config.File{v.Files.Load(filepath.Join(v.At.Dir, ".gemini", "settings.json")), v.Layers[len(v.Layers)-1].File}
	for _, file := range stronger {
		if auth := file.At("security", "auth", "selectedType"); auth.Node.Exists() && auth.Node.Str() != keyAuth {
			return nil, fmt.Errorf("%s chooses a sign-in that a launch from this folder cannot override", auth.Cite(v.Files.Host))
		}
	}
	settings, err := v.User.With(
		config.Setting{Key: "security.auth.selectedType", Value: keyAuth},
		config.Setting{Key: "hooksConfig.enabled", Value: false},
		config.Setting{Key: "general.enableAutoUpdate", Value: false},
		config.Setting{Key: "privacy.usageStatisticsEnabled", Value: false},
	)
	var start *config.Call
	if trial.Agent != "" {
		start = config.CallWith("invoke_agent", map[string]string{"agent_name": trial.Agent, "prompt": config.AgentPrompt})
	}
	folder := filepath.Join(trial.Scratch, ".gemini")
	launch := &config.Launch{
		// A headless run leaves out the tools that would need approval. With no model named, a first request picks one.
		Args: []string{"--approval-mode", "yolo", "--model", "pro", "--prompt", config.TrialPrompt},
		Env: map[string]string{
			"GEMINI_CLI_HOME": trial.Scratch, "GOOGLE_GEMINI_BASE_URL": trial.URL, "GEMINI_API_KEY": config.StandInKey,
			"GOOGLE_API_KEY": config.StandInKey, "GEMINI_CLI_AUTH_OVERRIDE": keyAuth, "GEMINI_SANDBOX": "false", "GEMINI_TELEMETRY_ENABLED": "false",
			// A .env file would fill in a variable that is unset.
			"GEMINI_CLI_CUSTOM_HEADERS": " ",
		},
		Copies: []config.Copy{
			{From: v.UserDir, To: folder, Omit: notCopied},
			{From: filepath.Join(v.Home, ".env"), To: filepath.Join(trial.Scratch, ".env")},
		},
		Files:            map[string][]byte{filepath.Join(folder, "settings.json"): settings},
		TolerancePercent: 1,
		Read: config.ReadTurn(start, func(r *config.Request) *config.Reading {
			return &config.Reading{Tools: r.Tools, Overhead: func(server, _ string) int {
				return r.Enclosed("\nThe following are instructions provided by the tool server '"+server+"':",
					"---[end of server instructions]---\n")
			}}
		}),
	}
	if !v.Untrusted.Off {
		// A headless run cannot ask, and what is shown for a folder is what holds after a yes.
		launch.Env["GEMINI_CLI_TRUST_WORKSPACE"] = "true"
	}
	return launch, err
}
