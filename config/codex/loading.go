package codex

import (
	"slices"
	"strings"

	"mcptrim/config"
	"mcptrim/config/edit"
	"mcptrim/mcpprobe"
)

// mode is how a model is given tools.
type mode int

const (
	codeMode   mode = iota // it calls them from scripts, and looks them up there
	searchMode             // it finds them with a search tool
	directMode             // it gets every definition
)

// The values of omit_tools_from.
const (
	surfaceCode     = "code_mode"
	surfaceDeferred = "deferred"
	surfaceDirect   = "direct"
)

// exposure is how one server's tools reach the model.
type exposure int

const (
	hidden   exposure = iota
	listed            // as JSON, in every request
	searched          // as JSON, once found
	declared          // as TypeScript, in every request
	lookedUp          // as TypeScript, once a script prints it
)

func exposureOf(m mode, omit *config.List) exposure {
	scripted, deferrable := m == codeMode && !omit.Has(surfaceCode), !omit.Has(surfaceDeferred)
	switch {
	case scripted && deferrable:
		return lookedUp
	case scripted:
		return declared
	case m == searchMode && deferrable:
		return searched
	case omit.Has(surfaceDirect):
		return hidden
	}
	return listed
}

// mode follows the configured model. Codex matches the start of its name, with or without a provider before it.
func (v *view) mode(active stack) mode {
	model := active.get("model").Str()
	if model == "" {
		return codeMode
	}
	_, bare, _ := strings.Cut(model, "/")
	is := func(slug string) bool {
		return slug != "" && (strings.HasPrefix(model, slug) || strings.HasPrefix(bare, slug))
	}
	catalog := "models_cache.json"
	switch own := active.get("model_catalog_json").Str(); {
	case strings.HasPrefix(own, "~"):
		catalog = v.files.Host.Abs(own)
	case own != "":
		catalog = own
	case is("gpt-5.5"):
		return searchMode
	case slices.ContainsFunc(strings.Fields(codeModeModels), is):
		return codeMode
	}
	var best *edit.Node
	for _, info := range v.files.Load(config.Join(v.home, catalog)).Get("models").Items() {
		if slug := info.Get("slug").Str(); is(slug) && len(slug) > len(best.Get("slug").Str()) {
			best = info
		}
	}
	switch {
	case best.Get("tool_mode").Str() == "code_mode_only":
		return codeMode
	case best.Get("supports_search_tool").IsTrue():
		return searchMode
	}
	return directMode
}

// codeModeModels are those that Codex ships with. It keeps what it learns of later ones in models_cache.json.
const codeModeModels = `gpt-6.3-astra gpt-6.2-astra gpt-6.2-sol gpt-6.1-sol gpt-6.1-terra gpt-6-astra gpt-6-sol gpt-6-luna
	gpt-5.6-sol gpt-5.6-terra gpt-5.6-luna gpt-daybreak-blue-latest gpt-daybreak-red-latest codex-auto-review`

// Loading is the same for all of a server's tools.
func (v *view) Loading(entry *config.Entry, _ *mcpprobe.Tool) config.Loading {
	s := v.switchesOf("", entry)
	switch {
	case s.exposure == lookedUp || s.exposure == searched:
		return config.Loading{}
	case s.mode == directMode:
		loading := config.Loading{UpFront: true, Fixed: true, Why: "Codex has no tool search for the configured model"}
		if l := v.active("", trusted).strongest("model"); l != nil {
			loading.At = l.file.At("model")
		}
		return loading
	}
	return config.Loading{UpFront: true, Why: omitFrom + " keeps the server from being deferred", At: s.omit.File.At(s.omit.Key...)}
}
