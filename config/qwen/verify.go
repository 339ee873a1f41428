package qwen

import (
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"mcptrim/config"
)

const notCopied = `oauth_creds.json *tokens*.json *.jsonl projects tmp debug todos memories extension-store/lock extension-store/rollback
	extension-store/staging extension-store/transactions`

// Aim lays its settings over a copy of the administrator's, which beat the project's.
func (v *view) Aim(trial config.Trial) (*config.Launch, error) {
	// An agent or a side task may name any model of these. Objects merge across layers, so each list is emptied.
	providers := map[string][]string{}
	for _, layer := range v.Layers {
		for _, provider := range layer.File.Get("modelProviders").Members() {
			providers[provider.Name] = []string{}
		}
	}
	settings, err := v.Layers[len(v.Layers)-1].File.With(
		config.Setting{Key: "modelProviders", Value: providers},
		config.Setting{Key: "security.auth.baseUrl", Value: trial.URL + "/v1"},
		config.Setting{Key: "security.auth.apiKey", Value: config.StandInKey},
		config.Setting{Key: "fastModel", Value: ""},
		config.Setting{Key: "model.generationConfig.customHeaders", Value: nil},
		config.Setting{Key: "disableAllHooks", Value: true},
		config.Setting{Key: "general.enableAutoUpdate", Value: false},
		config.Setting{Key: "memory.enableManagedAutoMemory", Value: false},
		config.Setting{Key: "memory.enableManagedAutoDream", Value: false},
	)
	folder, system := filepath.Join(trial.Scratch, ".qwen"), filepath.Join(trial.Scratch, "settings.json")
	launch := &config.Launch{
		// What is shown for a server that Qwen Code has yet to ask about is what holds after a yes.
		Args: []string{"--auth-type", "openai", "--model", config.StandInModel, "--approval-mode", "yolo", "--prompt", config.TrialPrompt},
		Env: map[string]string{
			"QWEN_HOME": folder, "QWEN_RUNTIME_DIR": folder,
			"QWEN_CODE_SYSTEM_SETTINGS_PATH": system, "QWEN_CODE_SYSTEM_DEFAULTS_PATH": v.Layers[0].File.Path,
			"QWEN_SANDBOX": "false", "QWEN_USAGE_STATISTICS_ENABLED": "false", "QWEN_TELEMETRY_ENABLED": "false",
			// An agent may name a model of another provider.
			"OPENAI_BASE_URL": trial.URL + "/v1", "ANTHROPIC_BASE_URL": trial.URL, "GOOGLE_GEMINI_BASE_URL": trial.URL,
			"OPENAI_API_KEY": config.StandInKey, "ANTHROPIC_API_KEY": config.StandInKey, "GEMINI_API_KEY": config.StandInKey,
			"GOOGLE_API_KEY": config.StandInKey,
		},
		Copies:           []config.Copy{{From: v.UserDir, To: folder, Omit: notCopied}},
		Files:            map[string][]byte{system: settings},
		Stamps:           []config.Ref{v.Files.Load(filepath.Join(v.At.Dir, ".qwen", "settings.json")).At("$version")},
		TolerancePercent: 5,
		Read:             config.ReadTurn(config.StartSubagent("agent", trial.Agent), readRequest),
	}
	return launch, err
}

func readRequest(r *config.Request) *config.Reading {
	deferred, _ := r.After("\n### MCP servers")
	deferred, _, _ = strings.Cut(deferred, "\n</system-reminder>")
	tools := r.Tools
	for line := range strings.SplitSeq(deferred, "\n") {
		if name, description, found := strings.Cut(line, `": `); found && strings.HasPrefix(name, `- "`+prefix) {
			tools = append(tools, config.Arrival{
				Name: strings.TrimPrefix(name, `- "`), Description: gjson.Parse(description).Str, Bytes: config.TextBytes("\n" + line),
			})
		}
	}
	return &config.Reading{Tools: tools, Overhead: func(server, instructions string) int {
		total := r.Headed("\n\n### "+server+"\n", instructions)
		if strings.Contains(deferred, "\n#### "+server+"\n") {
			total += config.TextBytes("\n#### " + server)
		}
		return total
	}}
}
