package copilot

import (
	"cmp"
	"fmt"
	"strings"

	"mcptrim/config"
	"mcptrim/mcpprobe"
)

// api is the shape of the requests, which follows the model and its provider. Sizes are in bytes.
type api struct {
	// frame is what a definition takes beside its name, description and schema.
	frame int
	// searchTool is the size of the tool that loads deferred ones, or 0 if the model has none.
	searchTool int
	// builtIns counts the tools that the main agent has without any server.
	builtIns int
	// namespaces is set when each server's deferred tools travel in a group.
	namespaces bool
	// fewKeywords is set when $schema and default move into descriptions too.
	fewKeywords bool
	// model, provider and wire ask a custom provider for this shape.
	model, provider, wire string
}

func (v *view) readAPI() api {
	h := v.files.Host
	// GitHub's default model is one of Claude's.
	model := strings.ToLower(cmp.Or(h.Getenv("COPILOT_PROVIDER_MODEL_ID"), h.Getenv("COPILOT_MODEL"), v.settings.Get("model").Str(), "claude-"))
	claude, gpt := strings.HasPrefix(model, "claude-") || model == "auto", strings.HasPrefix(model, "gpt-")
	messages, responses := claude, gpt
	if h.Getenv("COPILOT_PROVIDER_BASE_URL") != "" {
		messages, responses = h.Getenv("COPILOT_PROVIDER_TYPE") == "anthropic", h.Getenv("COPILOT_PROVIDER_WIRE_API") == "responses"
	}
	found := api{frame: len(`{"type":"function","function":{"name":"","description":,"parameters":}},`),
		builtIns: len(strings.Fields(offlineBuiltIns))}
	found.model, found.provider, found.wire = model, "openai", "completions"
	if model == "claude-" || model == "auto" {
		found.model = "claude-sonnet-5"
	}
	switch {
	case messages:
		found.provider = "anthropic"
		found.frame, found.fewKeywords = len(`{"name":"","description":,"input_schema":},`), true
		if claude {
			found.searchTool = 917
		}
	case responses:
		found.wire = "responses"
		found.frame, found.namespaces = len(`{"name":"","description":,"parameters":,"strict":false,"type":"function"},`), true
		var major, minor int
		// A version without a minor part leaves it 0.
		_, _ = fmt.Sscanf(model, "gpt-%d.%d", &major, &minor)
		if major > 5 || major == 5 && minor >= 4 {
			// These models get apply_patch in place of create and edit.
			found.searchTool, found.builtIns = len(`{"type":"tool_search"},`), found.builtIns-1
		}
	}
	return found
}

// Loading says why a server's tools are sent up front however many there are.
func (v *view) Loading(entry *config.Entry, _ *mcpprobe.Tool) config.Loading {
	switch {
	case v.api().searchTool == 0:
		return config.Loading{UpFront: true, Fixed: true, Why: "the model has no tool search"}
	case entry.At.Node.Get("deferTools").Str() == "never":
		return config.Loading{UpFront: true, Why: `deferTools is "never" on the server`, At: entry.At.Child("deferTools")}
	case v.setup.Search != nil:
		return *v.setup.Search
	}
	return config.Loading{}
}

func (s *server) changeLoading(edits *config.Edits, change *config.Change) {
	at := s.At.Child("deferTools")
	switch {
	case !change.Whole:
		edits.Refuse(s.Entry, "it loads all of a server's tools up front or none")
	case len(change.Preload) > 0:
		edits.Add(at.File.Set(at.Key, "never"))
	case at.Node.Str() == "never":
		edits.Add(at.File.Set(at.Key, "auto"))
	}
}
