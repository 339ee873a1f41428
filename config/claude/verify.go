package claude

import (
	"fmt"
	"maps"
	"path/filepath"
	"strconv"
	"strings"

	"mcptrim/config"
)

// commandKeys are the settings, besides hooks, whose value is a command.
const commandKeys = "apiKeyHelper awsAuthRefresh awsCredentialExport gcpAuthRefresh otelHeadersHelper proxyAuthHelper"

// routeVariables choose where requests go, and with what key.
const routeVariables = `ANTHROPIC_BASE_URL ANTHROPIC_UNIX_SOCKET ANTHROPIC_API_KEY ANTHROPIC_AUTH_TOKEN ANTHROPIC_CUSTOM_HEADERS
	ANTHROPIC_PROFILE CLAUDE_CODE_OAUTH_TOKEN CLAUDE_CODE_OAUTH_REFRESH_TOKEN CLAUDE_CODE_USE_BEDROCK CLAUDE_CODE_USE_VERTEX
	CLAUDE_CODE_USE_FOUNDRY CLAUDE_CODE_USE_MANTLE CLAUDE_CODE_USE_GATEWAY CLAUDE_CODE_USE_ANTHROPIC_AWS
	CLAUDE_CODE_USE_ANTHROPIC_GOOGLE_CLOUD CLAUDE_SECURESTORAGE_CONFIG_DIR`

// notCopied leaves out the plugins' cache as well: their records give its real path, and seen through a link it would
// look unused, and be marked for removal.
const notCopied = `.credentials.json history.jsonl projects sessions session-env shell-snapshots file-history todos tasks plans
	debug backups statsig telemetry paste-cache ide local plugins/cache plugins/store`

// Hooks lists the hooks and commands in the project's settings and agents.
func (v *view) Hooks() []config.Ref {
	var hooks []config.Ref
	for _, l := range v.layers {
		if v.fromRepository(l) {
			hooks = append(hooks, l.file.Runs("hooks env.CLAUDE_CODE_SHELL_PREFIX env.CLAUDE_ENV_FILE "+commandKeys)...)
		}
	}
	for _, listed := range v.setup.Agents {
		if listed.InProject {
			hooks = append(hooks, v.agents[listed.Name].file.Runs("hooks")...)
		}
	}
	return hooks
}

// Aim passes the stand-in as settings, since the env of the user's settings beats the shell. An agent runs as a
// subagent, which is the way that gives it the most tools.
func (v *view) Aim(trial config.Trial) (*config.Launch, error) {
	env := map[string]string{}
	for name := range strings.FieldsSeq(routeVariables) {
		if set := v.variable(name); set.from != nil && set.from.owner == byAdministrator {
			return nil, fmt.Errorf("an administrator sets %s (%s), which no launch can override", name, set.at.Cite(v.files.Host))
		}
		env[name] = ""
	}
	wait, bypass := strconv.FormatInt(trial.Wait.Milliseconds(), 10), config.NoProxy(v.variable("NO_PROXY").value, v.variable("no_proxy").value)
	maps.Copy(env, map[string]string{
		"ANTHROPIC_BASE_URL": trial.URL, "ANTHROPIC_API_KEY": config.StandInKey, "NO_PROXY": bypass, "no_proxy": bypass,
		"MCP_CONNECTION_NONBLOCKING": "0", "MCP_CONNECT_TIMEOUT_MS": wait, "CLAUDE_CODE_SKIP_MCP_DEBUG_LOG_FILES": "1",
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1", "CLAUDE_CODE_ENABLE_TELEMETRY": "", "CLAUDE_CONFIG_DIR": trial.Scratch,
	})
	overrides := []config.Setting{{Key: "env", Value: env}, {Key: "disableAllHooks", Value: true}}
	for key := range strings.FieldsSeq(commandKeys) {
		overrides = append(overrides, config.Setting{Key: key, Value: ""})
	}
	settings, err := new(config.File).With(overrides...)
	path := filepath.Join(trial.Scratch, "stand-in.json")
	return &config.Launch{
		Args: []string{"--settings", path, "--no-session-persistence", "--print", config.TrialPrompt},
		Env:  env,
		Copies: []config.Copy{
			{From: userDir(v.files.Host), To: trial.Scratch, Omit: notCopied + " .claude.json*"},
			{From: v.state.Path, To: filepath.Join(trial.Scratch, ".claude.json")},
		},
		Files:            map[string][]byte{path: settings},
		TolerancePercent: 1,
		Read: config.ReadTurn(config.StartSubagent("Agent", trial.Agent), func(r *config.Request) *config.Reading {
			reading := &config.Reading{Tools: append(deferredNames(r), r.Tools...), Overhead: func(server, instructions string) int {
				return r.Headed("\n\n## "+server+"\n", cut(instructions, v.textLimit()))
			}}
			if trial.Agent != "" {
				// A subagent gets instructions only from its second request on.
				reading.Overhead = nil
			}
			return reading
		}),
	}, err
}

// deferredNames reads the list that follows the line about ToolSearch.
func deferredNames(r *config.Request) []config.Arrival {
	list, _ := r.After("deferred tools are now available via ToolSearch")
	list, _, _ = strings.Cut(list, "\n\n")
	var tools []config.Arrival
	for name := range strings.SplitSeq(list, "\n") {
		if strings.HasPrefix(name, toolPrefix) {
			tools = append(tools, config.Arrival{Name: name, Bytes: len(name) + lineBreak})
		}
	}
	return tools
}
