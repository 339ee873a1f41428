// Package trace shows how one conversation's context grew, and what filled it.
package trace

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"mcptrim/config/transcript"
	"mcptrim/internal/usage"
)

// The sizes at which Claude Code warns of a result, and cuts it.
const (
	WarnTokens = 10_000
	CutTokens  = 25_000
)

// Trace is one conversation. Steps, Fills and Results cover its main thread; a subagent has a context of its own.
type Trace struct {
	*usage.Conversation
	Steps      []Step   `json:"steps"`
	PeakTokens int      `json:"peakTokens"`
	Fills      []Fill   `json:"fills"`   // largest charge first
	Results    []Result `json:"results"` // largest first
	// SubagentRequests and SubagentTokens are the part of the conversation's totals that is not in Steps.
	SubagentRequests int `json:"subagentRequests"`
	SubagentTokens   int `json:"subagentInputTokens"`
}

// Step is one request.
type Step struct {
	Time             time.Time `json:"time"`
	Model            string    `json:"model"`
	InputTokens      int       `json:"inputTokens"`
	CacheReadTokens  int       `json:"cacheReadTokens"`
	CacheWriteTokens int       `json:"cacheWriteTokens"`
	OutputTokens     int       `json:"outputTokens"`
	AfterCompaction  bool      `json:"afterCompaction,omitempty"`
	// LostCache is the likely reason why the request did not read what the one before it left in the cache, or "".
	LostCache string `json:"lostCache,omitempty"`
}

// Kind is a kind of thing in the context.
type Kind string

// The kinds.
const (
	Start       Kind = "start"       // the system prompt, built-in tools and first message
	Definitions Kind = "definitions" // one server's tools
	Results     Kind = "results"     // what one tool returned
	Messages    Kind = "messages"    // what is left: prompts, replies, arguments and summaries
)

// Fill is one thing that took room. Its figures are estimates.
type Fill struct {
	Kind   Kind   `json:"kind"`
	Server string `json:"server,omitempty"`
	Tool   string `json:"tool,omitempty"`
	Calls  int    `json:"calls,omitempty"`
	Tokens int    `json:"tokens"`
	// ChargedTokens counts Tokens once for each request that carried them.
	ChargedTokens int `json:"chargedTokens"`
}

// Label names the fill for a person.
func (f Fill) Label() string {
	switch f.Kind {
	case Start:
		return "system prompt, built-in tools, first message"
	case Definitions:
		return f.Server + " tool definitions"
	case Results:
		return usage.Tool{Server: f.Server, Name: f.Tool}.String() + " results"
	}
	return "messages and replies"
}

// Result is what one call returned.
type Result struct {
	usage.Tool
	Step          int `json:"step"` // the request that asked for it, from 1
	Tokens        int `json:"tokens"`
	Carried       int `json:"carried"` // by this many later requests
	ChargedTokens int `json:"chargedTokens"`
	// Over is the higher of WarnTokens and CutTokens that it passes, or 0.
	Over int `json:"over,omitempty"`
}

// Build traces a conversation. definitions gives each server's tokens on every request, for a CLI that does not
// record what it sent.
func Build(c *usage.Conversation, definitions map[string]int) *Trace {
	t := &Trace{Conversation: c, Steps: []Step{}, Results: []Result{}}
	thread := c.MainThread()
	charged := 0
	for i, r := range thread.Requests {
		step := Step{
			Time: time.UnixMilli(r.Time).UTC(), Model: r.Model, InputTokens: r.Input(), CacheReadTokens: r.CacheRead,
			CacheWriteTokens: r.CacheWrite, OutputTokens: r.Output, AfterCompaction: r.AfterCompaction,
		}
		if i > 0 {
			step.LostCache = lostCache(&thread.Requests[i-1], &r)
		}
		t.Steps = append(t.Steps, step)
		t.PeakTokens = max(t.PeakTokens, r.Input())
		charged += r.Input()
	}
	for r := range c.EachRequest {
		if r.Agent != thread.Agent {
			t.SubagentRequests++
			t.SubagentTokens += r.Input()
		}
	}
	carriers := thread.Carriers()
	for _, call := range thread.Calls {
		result := Result{Tool: c.Names.Resolve(call.Name), Step: call.Request + 1, Tokens: call.ResultTokens, Carried: carriers[call.Request]}
		result.ChargedTokens = result.Tokens * result.Carried
		for _, limit := range []int{WarnTokens, CutTokens} {
			if result.Tokens > limit {
				result.Over = limit
			}
		}
		t.Results = append(t.Results, result)
	}
	slices.SortStableFunc(t.Results, func(a, b Result) int { return b.Tokens - a.Tokens })

	if offered := c.Offered(); len(offered) > 0 {
		definitions = tokensByServer(offered)
	}
	t.Fills = append(t.fixedFills(definitions), t.resultFills()...)
	t.addRemainder(charged)
	slices.SortFunc(t.Fills, func(a, b Fill) int {
		return cmp.Or(b.ChargedTokens-a.ChargedTokens, b.Tokens-a.Tokens, cmp.Compare(a.Label(), b.Label()))
	})
	return t
}

// lostCache allows for a short read, since providers cache in blocks and up to set points.
func lostCache(before, r *transcript.Request) string {
	cached := min(before.CacheRead+before.CacheWrite, r.Input())
	switch idle := time.Duration(r.Time-before.Time) * time.Millisecond; {
	case r.AfterCompaction || r.CacheRead*2 >= cached:
		return ""
	case r.Model != before.Model:
		return "the model changed"
	case idle > time.Hour, idle > 5*time.Minute && before.CacheWriteHour == 0:
		return "it expired during a pause"
	}
	return "a tool definition or other early text changed"
}

func tokensByServer(offered map[usage.Tool]int) map[string]int {
	sizes := map[string]int{}
	for tool, sizeBytes := range offered {
		sizes[tool.Server] += sizeBytes
	}
	for server := range sizes {
		sizes[server] /= transcript.BytesPerToken
	}
	return sizes
}

// fixedFills splits the first request, which every later one repeats. The servers' shares come out of it, so the
// fixed part counts once for each request however many tools there are.
func (t *Trace) fixedFills(definitions map[string]int) []Fill {
	if len(t.Steps) == 0 {
		return []Fill{}
	}
	fixed, estimated := t.Steps[0].InputTokens, 0
	for _, step := range t.Steps {
		fixed = min(fixed, step.InputTokens)
	}
	for _, tokens := range definitions {
		estimated += tokens
	}
	var fills []Fill
	rest := fixed
	add := func(kind Kind, server string, tokens int) {
		if rest -= tokens; tokens > 0 {
			fills = append(fills, Fill{Kind: kind, Server: server, Tokens: tokens, ChargedTokens: tokens * len(t.Steps)})
		}
	}
	for server, tokens := range definitions {
		add(Definitions, server, tokens*min(fixed, estimated)/max(estimated, 1))
	}
	add(Start, "", rest)
	return fills
}

func (t *Trace) resultFills() []Fill {
	byTool := map[usage.Tool]Fill{}
	for _, result := range t.Results {
		sum := byTool[result.Tool]
		byTool[result.Tool] = Fill{
			Kind: Results, Server: result.Server, Tool: result.Name,
			Calls: sum.Calls + 1, Tokens: sum.Tokens + result.Tokens, ChargedTokens: sum.ChargedTokens + result.ChargedTokens,
		}
	}
	return slices.Collect(maps.Values(byTool))
}

// addRemainder accounts for the input that no other fill explains.
func (t *Trace) addRemainder(charged int) {
	added := 0
	for i, step := range t.Steps {
		if i == 0 {
			added = step.InputTokens
		} else {
			added += max(0, step.InputTokens-t.Steps[i-1].InputTokens)
		}
	}
	for _, fill := range t.Fills {
		added -= fill.Tokens
		charged -= fill.ChargedTokens
	}
	if charged > 0 {
		t.Fills = append(t.Fills, Fill{Kind: Messages, Tokens: max(added, 0), ChargedTokens: charged})
	}
}
