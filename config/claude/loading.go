package claude

import (
	"bytes"
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"mcptrim/config"
	"mcptrim/config/edit"
	"mcptrim/mcpprobe"
	"mcptrim/scopes"
)

const (
	searchVariable = "ENABLE_TOOL_SEARCH"
	// defaultThreshold is the share of the context window, in percent, above which "auto" defers.
	defaultThreshold = 10
)

// toolSearch is when Claude Code defers tools.
type toolSearch struct {
	// obstacle is nil if it always does.
	obstacle *config.Loading
	// thresholdTokens is set if it does only once the definitions take that much.
	thresholdTokens int
	// switchable is set if the obstacle goes away with searchVariable.
	switchable bool
}

func (t toolSearch) off() bool { return t.obstacle != nil && t.obstacle.UpFront }

func (v *view) readToolSearch() toolSearch {
	off := func(why string, at config.Ref) *config.Loading {
		return &config.Loading{UpFront: true, Why: why, At: at}
	}
	if betas := v.variable("CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS"); isAnyOf(betas.value, "1", "true", "yes", "on") {
		return toolSearch{obstacle: off("CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS switches tool search off", betas.at)}
	}
	for _, l := range v.layers {
		if verdict := l.deny.Denies("ToolSearch"); verdict.Off {
			return toolSearch{obstacle: off("permissions.deny lists ToolSearch", verdict.At)}
		}
	}
	model, _ := v.setting("model")
	name := cmp.Or(v.variable("ANTHROPIC_MODEL").value, model.Node.Str())
	if strings.HasPrefix(name, "claude-3") {
		return toolSearch{obstacle: off("the model has no tool search", model)}
	}

	mode := v.variable(searchVariable)
	percent := 0
	if share, ok := strings.CutPrefix(mode.value, "auto:"); ok {
		var err error
		if percent, err = strconv.Atoi(share); err != nil {
			percent = defaultThreshold
		}
	} else if mode.value == "auto" {
		percent = defaultThreshold
	}
	switch {
	case percent >= 100 || isAnyOf(mode.value, "0", "false", "no", "off"):
		return toolSearch{obstacle: off(searchVariable+" switches tool search off", mode.at), switchable: true}
	case percent > 0:
		why := fmt.Sprintf("%s defers tools only once they fill %d%% of the context window", searchVariable, percent)
		return toolSearch{obstacle: &config.Loading{Why: why, At: mode.at}, thresholdTokens: window(name) * percent / 100, switchable: true}
	}
	return toolSearch{}
}

// window returns a model's context window. An alias such as "sonnet" names the newest of its line.
func window(model string) int {
	_, version, _ := strings.Cut(strings.TrimPrefix(model, "claude-"), "-")
	if strings.HasPrefix(version, "4") && !strings.HasSuffix(model, "[1m]") {
		return olderWindowTokens
	}
	return windowTokens
}

func isAnyOf(value string, words ...string) bool {
	return slices.Contains(words, strings.ToLower(strings.TrimSpace(value)))
}

// Loading says why a tool is sent up front. The reasons that outlast a change to tool search come first.
func (v *view) Loading(entry *config.Entry, tool *mcpprobe.Tool) config.Loading {
	if entry.At.Node.Get("alwaysLoad").IsTrue() {
		return config.Loading{UpFront: true, Why: "alwaysLoad is set on the server", At: entry.At.Child("alwaysLoad")}
	}
	// A server's "alwaysLoad": false beats what its tools say of themselves.
	if !entry.At.Node.Get("alwaysLoad").IsFalse() && bytes.Contains(tool.Definition, []byte(preloadKey)) &&
		gjson.GetBytes(tool.Definition, "_meta."+preloadKey).Type == gjson.True {
		return config.Loading{UpFront: true, Why: "the tool marks itself alwaysLoad"}
	}
	if search := v.search(); search.off() {
		return *search.obstacle
	}
	return config.Loading{}
}

func (v *view) switchSearchOn(edits *config.Edits, settings *config.File) {
	if search := v.search(); search.switchable {
		edits.Add(settings.Set(edit.Key{"env", searchVariable}, "true"))
	} else if search.obstacle != nil {
		edits.Note("Claude Code still sends every tool up front: " + search.obstacle.Why)
	}
}

// changeLoading sets alwaysLoad on an entry, if the entry reaches exactly as far as the want does. Either value beats
// what the gate says of a tool, so the key goes where the gate is to choose.
func (v *view) changeLoading(edits *config.Edits, want *config.Want, change *config.Change) {
	s := v.server(change.Entry)
	preload, at := len(change.Preload) > 0, s.original.Child("alwaysLoad")
	if search := v.search(); !preload && search.off() && !at.Node.IsTrue() {
		edits.Refuse(s.Entry, search.obstacle.Why)
		return
	}
	if !change.Whole {
		edits.Refuse(s.Entry, "it has no setting for how one tool is loaded")
		return
	}
	var fits bool
	switch s.Origin {
	case config.FromUser:
		fits = want.Scope == scopes.Global
	case config.FromLocal:
		fits = want.Scope == scopes.Project && !want.Shared
	case config.FromProject:
		fits = filepath.Dir(s.original.File.Path) == want.Dir && want.Shared
	}
	switch {
	case !fits:
		edits.Refuse(s.Entry, "its alwaysLoad holds wherever the server's entry does; "+
			"set it at the scope that defines the server, and with --shared for .mcp.json")
	case !change.Gateable:
		edits.Add(at.File.Set(at.Key, preload))
	case at.Node.Exists():
		edits.Add(at.File.Unset(at.Key))
	}
}
