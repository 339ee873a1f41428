// Package suggest turns what was called into a ranked plan of rules. It reads nothing and changes nothing.
package suggest

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"mcptrim/internal/cost"
	"mcptrim/internal/text"
	"mcptrim/internal/usage"
	"mcptrim/scopes"
)

// MinConversations is the least evidence that a suggestion rests on.
const MinConversations = 10

// Input is the setup in one folder, and the conversations of every project.
type Input struct {
	Project       string
	Servers       []Server
	Conversations []*usage.Conversation
	Prices        *cost.Prices
	// Saving says, by CLI, how many fewer tokens each request from here would carry under some more rules.
	Saving func(rules []scopes.Rule) map[string]int
	// Held reports whether the policy has all of the rules already.
	Held func(rules []scopes.Rule) bool
	// Title names a CLI, and ProjectName a project, for a person.
	Title, ProjectName func(string) string
}

// Server is a server that some CLI sends from here.
type Server struct {
	Name string
	// Everywhere is set when the user's own files define it for every project.
	Everywhere bool
	// Local is set when the gate can stand before it, as an exception to a global off needs.
	Local bool
	// Unweighed is set when its tools could not be listed. Only transcripts can then say what it takes.
	Unweighed bool
	// OnlyCLI is the CLI that a rule on it has to name, or "".
	OnlyCLI string
	// Families has every known tool of each family, on or off.
	Families map[string][]string
	// Sent has the tools that each CLI sends.
	Sent map[string][]Tool
}

// Tool is a tool as one CLI sends it.
type Tool struct {
	Name    string
	Loading Loading
}

// Loading is how a CLI loads a tool, as far as a rule could change it.
type Loading int

// The ways of loading.
const (
	Fixed     Loading = iota // the CLI has no other way
	Deferred                 // on demand
	Preloaded                // up front, by a setting on the server or the tool
	SearchOff                // up front, because the CLI's tool search is off
)

// Kind is a kind of suggestion.
type Kind string

// The kinds.
const (
	UnusedServer  Kind = "unused-server"
	UnusedFamily  Kind = "unused-family"
	OneProject    Kind = "one-project"
	Preload       Kind = "preload"
	StopPreload   Kind = "stop-preloading"
	UseToolSearch Kind = "tool-search"
)

// Suggestion is one change, with its evidence and what it saves.
type Suggestion struct {
	Kind   Kind   `json:"kind"`
	Server string `json:"server,omitempty"`
	Family string `json:"family,omitempty"`
	// Action, Evidence and Effect are phrases for a person. They hold names from servers and files.
	Action   string `json:"action"`
	Evidence string `json:"evidence"`
	Effect   string `json:"effect"`
	// Conversations counts those that the evidence comes from.
	Conversations int `json:"conversations"`
	// TokensPerRequest is the saving in each CLI. Preloading has a negative one.
	TokensPerRequest map[string]int `json:"tokensPerRequest"`
	// SavedTokens and Saved are what those conversations would have taken less: input tokens, and dollars with the
	// cache as they used it. Saved is nil if none of their models has a price.
	SavedTokens int      `json:"savedTokens"`
	Saved       *float64 `json:"saved"`
	// Rules make the change.
	Rules []scopes.Rule `json:"rules"`
}

func (s *Suggestion) mostPerRequest() int {
	return slices.Max(slices.Collect(maps.Values(s.TokensPerRequest)))
}

// Total says what the change would have come to over its conversations.
func (s *Suggestion) Total() string {
	total := text.Count(max(s.SavedTokens, -s.SavedTokens)) + " tokens"
	if s.Saved != nil {
		total += " and " + cost.Dollars(math.Abs(*s.Saved)) + " (cache counted)"
	}
	if s.SavedTokens < 0 {
		return total + " more over those conversations"
	}
	return total + " less over those conversations"
}

// Plan is the suggestions, the largest saving first. Those that overlap do not add up.
type Plan struct {
	Conversations int          `json:"conversations"`
	Suggestions   []Suggestion `json:"suggestions"`
	// TooLittleHistory names the servers that too few conversations had.
	TooLittleHistory []string `json:"tooLittleHistory"`
	// Note says why there are no suggestions, or none for some servers.
	Note string `json:"note,omitempty"`
}

type planner struct {
	Input
	Plan
	history records
}

// Build makes the plan.
func Build(in Input) *Plan {
	p := &planner{Input: in, history: summarise(in.Conversations, in.Prices)}
	p.Plan = Plan{Conversations: len(p.history), Suggestions: []Suggestion{}, TooLittleHistory: []string{}}
	for i := range in.Servers {
		server := &in.Servers[i]
		if had := p.evidence(server); !had.enough() {
			p.TooLittleHistory = append(p.TooLittleHistory, server.Name)
		} else if gone := p.switchOff(server, had); !gone {
			p.reviewLoading(server, had)
		}
	}
	p.useToolSearch()
	slices.SortStableFunc(p.Suggestions, func(a, b Suggestion) int {
		return cmp.Or(cmp.Compare(b.SavedTokens, a.SavedTokens), b.mostPerRequest()-a.mostPerRequest(), cmp.Compare(a.Action, b.Action))
	})
	p.Note = p.note()
	return &p.Plan
}

func (p *planner) note() string {
	switch {
	case len(p.history) < MinConversations:
		return fmt.Sprintf("Too little history: %s, and a suggestion needs %d.", text.Plural(len(p.history), "conversation"), MinConversations)
	case len(p.TooLittleHistory) > 0:
		return fmt.Sprintf("Too little history for %s: a suggestion needs %d conversations that had the server.",
			text.Some(p.TooLittleHistory, 5), MinConversations)
	case len(p.Servers) == 0:
		return "No server is on in this folder."
	case len(p.Suggestions) == 0:
		return "Nothing to suggest: whatever adds to every request here gets called."
	}
	return ""
}

// add prices a suggestion over the conversations that it would have reached, and keeps it if it does what it is for.
func (p *planner) add(s Suggestion, reached records, perRequest map[string]int) {
	s.Conversations, s.TokensPerRequest = len(reached), map[string]int{}
	for _, r := range reached {
		tokens := perRequest[r.CLI]
		if tokens == 0 {
			continue
		}
		s.TokensPerRequest[r.CLI] = tokens
		// The setup may have grown since, and no request can shed more than it carried.
		tokens = min(tokens, r.leastInput)
		s.SavedTokens += tokens * r.Requests
		if usd, priced := r.rate.Saving(tokens); priced {
			s.Saved = new(*cmp.Or(s.Saved, new(0.0)) + usd)
		}
	}
	if s.SavedTokens == 0 || (s.SavedTokens < 0) != (s.Kind == Preload) || p.Held(s.Rules) {
		return
	}
	s.Effect = p.effect(s.TokensPerRequest)
	p.Suggestions = append(p.Suggestions, s)
}

func (p *planner) effect(perRequest map[string]int) string {
	clis := slices.SortedFunc(maps.Keys(perRequest), func(a, b string) int { return cmp.Or(perRequest[b]-perRequest[a], cmp.Compare(a, b)) })
	var parts []string
	lastVerb := ""
	for i, cli := range clis {
		verb, tokens := "saves ", perRequest[cli]
		if tokens < 0 {
			verb, tokens = "adds ", -tokens
		}
		part := text.Count(tokens)
		if verb != lastVerb {
			part, lastVerb = verb+part, verb
		}
		if i == 0 {
			part += " tokens on every request"
		}
		parts = append(parts, part+" in "+p.Title(cli))
	}
	return strings.Join(parts, ", ")
}
