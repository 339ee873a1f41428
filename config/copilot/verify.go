package copilot

import (
	"maps"
	"path/filepath"
	"strings"

	"mcptrim/config"
)

// notCopied has the hooks too, since those in this folder run despite disableAllHooks.
const notCopied = `hooks session-state history-session-state command-history-state* *.db* *.lock logs pkg ide mcp-oauth-config mcp-secrets
	providers.json`

// Hooks lists the project's hooks, also those in Claude Code's settings, which Copilot CLI runs too.
func (v *view) Hooks() []config.Ref {
	top := v.at.Top()
	hooks := v.files.Scripts(filepath.Join(top, ".github", "hooks"), filepath.Join(top, ".github", "extensions"))
	for _, name := range []string{sharedSettings, localSettings} {
		for _, path := range []string{projectSettings(top, name), filepath.Join(top, ".claude", name)} {
			hooks = append(hooks, v.files.Load(path).Runs("hooks")...)
		}
	}
	return hooks
}

// Aim runs Copilot CLI offline, with a provider that takes the same API as the user's model does.
func (v *view) Aim(trial config.Trial) (*config.Launch, error) {
	settings, err := v.settings.With(config.Setting{Key: "disableAllHooks", Value: true}, config.Setting{Key: "hooks", Value: struct{}{}})
	env := map[string]string{"COPILOT_PROVIDERS_CONFIG": ""}
	for _, pair := range v.files.Host.Env {
		if name, _, _ := strings.Cut(pair, "="); strings.HasPrefix(name, "COPILOT_PROVIDER_") {
			env[name] = ""
		}
	}
	api := v.api()
	maps.Copy(env, map[string]string{
		"COPILOT_HOME": trial.Scratch, "COPILOT_OFFLINE": "true", "COPILOT_MODEL": api.model,
		"COPILOT_PROVIDER_BASE_URL": trial.URL + "/v1", "COPILOT_PROVIDER_API_KEY": config.StandInKey,
		"COPILOT_PROVIDER_TYPE": api.provider, "COPILOT_PROVIDER_WIRE_API": api.wire,
		// Copilot CLI sends no request whose tools pass the model's limit, and an old list for a server that is slow.
		"COPILOT_PROVIDER_MAX_PROMPT_TOKENS": "10000000", "COPILOT_MCP_TOOL_CACHE": "false",
	})
	launch := &config.Launch{
		Args:             []string{"--prompt", config.TrialPrompt},
		Env:              env,
		Copies:           []config.Copy{{From: userDir(v.files.Host), To: trial.Scratch, Omit: notCopied}},
		Files:            map[string][]byte{filepath.Join(trial.Scratch, sharedSettings): settings},
		TolerancePercent: 5,
		Unchecked:        map[string]string{},
		Read:             config.ReadTurn(nil, readRequest),
	}
	for _, entry := range v.setup.Servers {
		if entry.Origin == config.FromProject && !v.trusted {
			launch.Unchecked[entry.Name] = "Copilot CLI starts it only once you have trusted this folder there"
		}
	}
	if trial.Agent != "" {
		launch.Args = append(launch.Args, "--agent="+trial.Agent)
	}
	return launch, err
}

// readRequest counts the list of a server's deferred tools as its overhead.
func readRequest(r *config.Request) *config.Reading {
	for i, tool := range r.Tools {
		if len(tool.Name) == maxNameLength {
			r.Tools[i].Stem = strings.TrimRight(tool.Name, "0123456789")
		}
	}
	reminder, _ := r.After("The tools listed below are deferred")
	reminder, _, _ = strings.Cut(reminder, "\n</system_reminder>")
	return &config.Reading{Tools: r.Tools, Overhead: func(server, _ string) int {
		for part := range strings.SplitSeq(reminder, "\n\n") {
			if strings.HasPrefix(part, server+" MCP server") {
				return config.TextBytes("\n\n" + part)
			}
		}
		return 0
	}}
}
