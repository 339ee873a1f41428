package opencode

import (
	"cmp"
	"fmt"
	"path/filepath"

	"mcptrim/config"
	"mcptrim/config/edit"
)

const providerName = "mcptrim"

// Hooks lists the project's plugins and custom tools, which OpenCode loads as code when it starts.
func (v *view) Hooks() []config.Ref {
	var hooks []config.Ref
	for _, l := range v.layers {
		if l.origin == config.FromProject && l.agent == "" {
			hooks = append(hooks, l.file.Runs("plugin plugins")...)
		}
	}
	for _, folder := range v.folders {
		if folder == v.userDir() || filepath.Dir(folder) == v.files.Host.Home {
			continue
		}
		for _, kind := range []string{"plugin", "plugins", "tool", "tools"} {
			hooks = append(hooks, v.files.Scripts(filepath.Join(folder, kind))...)
		}
	}
	return hooks
}

// Aim adds a provider of the same kind as the user's and enables no other. OpenCode's config is read where it lies:
// moving it would move XDG_CONFIG_HOME for every server too.
func (v *view) Aim(trial config.Trial) (*config.Launch, error) {
	content, err := v.standInConfig(trial)
	launch := &config.Launch{
		Args: []string{"run", "--title", "mcptrim", "--model", providerName + "/" + config.StandInModel},
		Env: map[string]string{
			"OPENCODE_CONFIG_CONTENT": string(content), "OPENCODE_AUTH_CONTENT": "{}", "OPENCODE_DB": filepath.Join(trial.Scratch, "opencode.db"),
			"OPENCODE_DISABLE_AUTOUPDATE": "1", "OPENCODE_DISABLE_MODELS_FETCH": "1", "OPENCODE_DISABLE_DEFAULT_PLUGINS": "1",
			"OPENCODE_AUTO_SHARE": "", "OPENCODE_EXPERIMENTAL_CODE_MODE": "false",
			// It may exit while it holds a lock there.
			"XDG_STATE_HOME": trial.Scratch,
		},
		TolerancePercent: 1,
		Read: config.ReadTurn(nil, func(r *config.Request) *config.Reading {
			reading := &config.Reading{Tools: r.Tools, Overhead: func(server, _ string) int {
				return r.Enclosed("\n  <server name=\""+server+"\">", "</server>")
			}}
			if v.codeMode() {
				reading.Unweighed = "code mode hides tools from the request, so it is off for this run"
			}
			return reading
		}),
	}
	if trial.Agent != "" {
		launch.Args = append(launch.Args, "--agent="+trial.Agent)
	}
	launch.Args = append(launch.Args, config.TrialPrompt)
	for _, l := range v.layers {
		if l.agent == "" {
			launch.Stamps = append(launch.Stamps, l.file.At("$schema"))
		}
	}
	// OpenCode sets each of its folders up as an npm package and names a repository.
	for _, folder := range v.folders {
		for _, name := range []string{".gitignore", "package.json", "package-lock.json", "bun.lock", "node_modules"} {
			launch.Litter = append(launch.Litter, filepath.Join(folder, name))
		}
	}
	if v.at.GitDir != "" {
		launch.Litter = append(launch.Litter, filepath.Join(v.at.GitDir, "opencode"))
	}
	return launch, err
}

// standInConfig is OPENCODE_CONFIG_CONTENT, with all that the user has in it.
func (v *view) standInConfig(trial config.Trial) ([]byte, error) {
	own := &config.File{Path: "$OPENCODE_CONFIG_CONTENT"}
	own.Doc, own.Err = edit.Parse(edit.JSON, []byte(cmp.Or(v.getenv("OPENCODE_CONFIG_CONTENT"), "{}")))
	if own.Err == nil && trial.Agent != "" {
		// With a subagent's name, --agent would run the default agent.
		own.Doc, own.Err = own.Doc.Set(edit.Key{"agent", trial.Agent}, edit.Field{Name: "mode", Value: edit.Of("all")})
	}
	packages := map[shape]string{anthropicShape: "@ai-sdk/anthropic", responsesShape: "@ai-sdk/openai"}
	provider := "provider." + providerName
	return own.With(
		config.Setting{Key: provider + ".npm", Value: cmp.Or(packages[v.shapeFor(trial.Agent)], "@ai-sdk/openai-compatible")},
		config.Setting{Key: provider + ".options.baseURL", Value: trial.URL + "/v1"},
		config.Setting{Key: provider + ".options.apiKey", Value: config.StandInKey},
		config.Setting{Key: fmt.Sprintf("%s.models.%s.name", provider, config.StandInModel), Value: config.StandInModel},
		config.Setting{Key: "enabled_providers", Value: []string{providerName}},
		config.Setting{Key: "share", Value: "disabled"},
		config.Setting{Key: "snapshot", Value: false},
	)
}
