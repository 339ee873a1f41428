package gate

import (
	"slices"

	"mcptrim/config/policy"
	"mcptrim/config/state"
	"mcptrim/scopes"
)

// Rules is what a gate enforces for one server.
type Rules struct {
	Server   string // its name in the CLI's config
	Resolver *scopes.Resolver
	// PreloadKey is the key in a tool's _meta with which the CLI is asked to load it up front, if there is one.
	PreloadKey string
	Grouping   policy.Grouping
}

func (r Rules) serverOff() bool { return r.Resolver.Server(r.Server).Off() }

// toolOff is asked about the server's own tools, of which none gets past an allow list under the manual tool's name.
func (r Rules) toolOff(tool string) bool {
	if tool == scopes.ManualTool && !slices.Contains(r.Resolver.Named(r.Server), tool) {
		tool = ""
	}
	return r.Resolver.Tool(r.Server, tool).Off()
}

func (r Rules) level() scopes.State { return r.Resolver.Setting(scopes.Slimming, r.Server, "").State() }

func (r Rules) withLoading(tool string, definition []byte) []byte {
	return state.WithLoading(definition, r.PreloadKey, r.Resolver.Setting(scopes.Loading, r.Server, tool).State())
}
