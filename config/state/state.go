// Package state reads what a CLI would really send from a place: its own settings, and then the gate.
package state

import (
	"errors"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"mcptrim/config"
	"mcptrim/config/policy"
	"mcptrim/mcpprobe"
	"mcptrim/scopes"
)

// Reader is one CLI's view of a place, with the gate taken into account. It is not safe for concurrent use.
type Reader struct {
	config.View
	Traits config.Traits
	Place  config.Place

	files  *config.Files
	policy *policy.Policy
	gates  map[gateKey]*gate
}

// New reads a place. The policy is the one that gates are expected to name, already loaded from the same files.
func New(files *config.Files, p *policy.Policy, adapter config.Adapter, at config.Place) *Reader {
	return &Reader{View: adapter.Read(files, at), Traits: adapter.Traits(), Place: at, files: files, policy: p}
}

type gateKey struct {
	entry *config.Entry
	agent string
}

// gate is what a running gate would know.
type gate struct {
	policy *policy.Policy
	rules  *scopes.Resolver
	err    error
	where  map[*scopes.Rule]config.Ref
}

func (r *Reader) gate(agent string, entry *config.Entry) *gate {
	key := gateKey{entry, agent}
	if found := r.gates[key]; found != nil {
		return found
	}
	if namer, ok := r.View.(config.AgentNamer); !ok || agent == "" {
		agent = ""
	} else if _, named := namer.NameAgent(agent, entry); !named {
		agent = ""
	}
	g := &gate{policy: r.policy, where: map[*scopes.Rule]config.Ref{}}
	if path := r.files.Host.Abs(entry.Gate.Policy); path != r.policy.Personal.Source.Path {
		g.policy, g.err = policy.Load(r.files, path)
	}
	if g.err == nil {
		g.rules, g.err = GateRules(g.policy, r.Place, entry.Gate.CLI, agent)
	}
	if r.gates == nil {
		r.gates = map[gateKey]*gate{}
	}
	r.gates[key] = g
	return g
}

// GateRules returns the rules that a gate enforces at a place. A missing policy is an error, not an empty one:
// it would turn every tool on.
func GateRules(p *policy.Policy, at config.Place, cli, agent string) (*scopes.Resolver, error) {
	if !p.Personal.Stored() {
		return nil, &policy.Error{File: p.Personal.Source.Path,
			Cause: "the policy is missing or empty; put it back, or run `mcptrim apply` to take the gate out"}
	}
	rules, err := p.RulesAt(at)
	return scopes.Resolve(rules, at.Launch(cli, agent)), err
}

// GateFault says why an entry's gate could not start, or returns nil.
func (r *Reader) GateFault(entry *config.Entry) error {
	if entry.Gate == nil {
		return nil
	}
	if !r.files.Exists(r.files.Host.Abs(entry.Gate.Program)) {
		return errors.New(entry.Gate.Program + " is gone; run `mcptrim apply` to point the gate at this mcptrim")
	}
	return r.gate("", entry).err
}

// Verdict says whether a tool reaches an agent. The tool "" asks about the server as a whole.
func (r *Reader) Verdict(agent string, entry *config.Entry, tool string) config.Verdict {
	verdict := r.State(agent, entry, tool)
	if verdict.Off || verdict.Ungated || entry.Gate == nil {
		return verdict
	}
	if held := r.held(agent, entry, tool); held.Off {
		return held
	}
	return verdict
}

// Hidden reports whether the gate keeps a tool from the CLI, which sees even those that its own lists switch off.
func (r *Reader) Hidden(agent string, entry *config.Entry, tool string) bool {
	return entry.Gate != nil && r.held(agent, entry, tool).Off
}

func (r *Reader) held(agent string, entry *config.Entry, tool string) config.Verdict {
	g := r.gate(agent, entry)
	if g.err != nil {
		return config.Verdict{Off: true, Why: "the gate cannot read the policy", At: entry.At}
	}
	decision := g.rules.Tool(entry.Gate.Server, tool)
	if tool == "" {
		decision = g.rules.Server(entry.Gate.Server)
	}
	if !decision.Off() {
		return config.Verdict{}
	}
	at, found := g.where[decision.Rule]
	if !found {
		at = g.policy.Where(r.Place, decision.Rule)
		g.where[decision.Rule] = at
	}
	return config.Verdict{Off: true, Why: "held back by the gate", Scope: decision.Rule.Scope, At: at}
}

// Setting returns what an entry's gate enforces of an aspect other than sending, or "".
func (r *Reader) Setting(aspect scopes.Aspect, entry *config.Entry, tool string) scopes.State {
	if entry.Gate == nil || r.gate("", entry).err != nil {
		return ""
	}
	return r.gate("", entry).rules.Setting(aspect, entry.Gate.Server, tool).State()
}

// Served returns a tool as the CLI receives it: marked or unmarked for loading up front, if the gate does that.
func (r *Reader) Served(entry *config.Entry, tool *mcpprobe.Tool) *mcpprobe.Tool {
	loading := r.Setting(scopes.Loading, entry, tool.Name)
	if loading == "" || r.Traits.PreloadKey == "" {
		return tool
	}
	served := *tool
	served.Definition = WithLoading(tool.Definition, r.Traits.PreloadKey, loading)
	return &served
}

// WithLoading returns a definition whose _meta asks, under key, to be loaded up front or not. Any other state changes nothing.
func WithLoading(definition []byte, key string, loading scopes.State) []byte {
	path := "_meta." + gjson.Escape(key)
	if key == "" || loading.Aspect() != scopes.Loading || gjson.GetBytes(definition, path).Bool() == (loading == scopes.Preload) {
		return definition
	}
	if marked, err := sjson.SetBytes(definition, path, loading == scopes.Preload); err == nil {
		return marked
	}
	return definition
}
