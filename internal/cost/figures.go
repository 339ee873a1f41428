package cost

import (
	"fmt"

	"mcptrim/internal/text"
)

const million = 1e6

// Figures describes a run of requests that all begin with the same definitions.
type Figures struct {
	DefinitionTokens int `json:"definitionTokens"`
	Requests         int `json:"requests"`
	OtherTokens      int `json:"otherTokens"` // all other input, over all requests
}

// Estimate is the cost of some input, without the cache and with it. Plain and Cached are nil for an unknown model.
type Estimate struct {
	Figures
	InputTokens int      `json:"inputTokens"`
	Plain       *float64 `json:"plain"`
	Cached      *float64 `json:"cached"`
	// Script is set for a loop of calls.
	Script *Script  `json:"script,omitempty"`
	Advice []string `json:"advice"`
}

// Estimate prices the figures. With the cache, the first request writes the definitions and the others read them.
func (f Figures) Estimate(price *Price, hour bool) Estimate {
	e := Estimate{Figures: f, InputTokens: f.DefinitionTokens*f.Requests + f.OtherTokens, Advice: []string{}}
	if price == nil {
		return e
	}
	plain := float64(e.InputTokens) * price.Input / million
	e.Plain, e.Cached = &plain, &plain
	if f.DefinitionTokens < price.MinCacheTokens {
		if f.DefinitionTokens > 0 {
			e.Advice = append(e.Advice, fmt.Sprintf("The definitions are under the model's minimum of %d tokens, "+
				"so alone they are silently not cached.", price.MinCacheTokens))
		}
		return e
	}
	definitions := float64(f.DefinitionTokens) * (price.write(hour) + float64(f.Requests-1)*price.CacheRead)
	e.Cached = new((definitions + float64(f.OtherTokens)*price.Input) / million)
	e.Advice = append(e.Advice, cacheAdvice(plain, *e.Cached))
	return e
}

func (p *Price) write(hour bool) float64 {
	if hour {
		return p.CacheWriteHour
	}
	return p.CacheWrite
}

func cacheAdvice(plain, cached float64) string {
	if cached >= plain {
		return "With so few requests, writing to the cache costs more than reading from it saves."
	}
	return fmt.Sprintf("Cache first: it saves %s. It frees no room in the window, and a changed definition loses all of it.", Dollars(plain-cached))
}

// Loop is a run of requests in which each carries one more call and its result than the last.
type Loop struct {
	FirstTokens int
	StepTokens  float64
	Requests    int
}

// LoopThrough fits a loop to the input of its first request and of a later one, counted from 1.
func LoopThrough(firstTokens, laterTokens, later, requests int) Loop {
	return Loop{FirstTokens: firstTokens, StepTokens: float64(laterTokens-firstTokens) / float64(later-1), Requests: requests}
}

// Input is the size of one request, counted from 0.
func (l Loop) Input(request int) int { return l.FirstTokens + int(l.StepTokens*float64(request)) }

// Estimate prices the loop as it is, with each request reading the last from the cache, and as a script.
func (l Loop) Estimate(price *Price, hour bool) Estimate {
	inputs := make([]int, l.Requests)
	total := 0
	for i := range inputs {
		inputs[i] = l.Input(i)
		total += inputs[i]
	}
	e := Figures{Requests: l.Requests, OtherTokens: total}.Estimate(price, hour)
	results := inputs[l.Requests-1] - l.FirstTokens
	scripted := scriptRequests*l.FirstTokens + (scriptRequests-1)*scriptLeaves(results)
	e.Script = &Script{Calls: l.Requests - 1, ResultTokens: results, SavedTokens: total - scripted, SavedRequests: l.Requests - scriptRequests}
	if price != nil {
		e.Cached = new(price.growing(inputs, hour))
		e.Script.Saved = new(*e.Cached - float64(scripted)*price.Input/million)
		e.Advice = append(e.Advice, cacheAdvice(*e.Plain, *e.Cached))
	}
	if e.Script.SavedTokens*2 > total && e.Script.Calls >= minRunCalls {
		e.Advice = append(e.Advice, e.Script.advice("If the "+text.Plural(e.Script.Calls, "call")+" do not depend on each other's results"))
	}
	return e
}

// growing prices requests that each extend the one before, with the cache in use.
func (p *Price) growing(inputs []int, hour bool) (usd float64) {
	cached := 0
	for _, input := range inputs {
		if input < p.MinCacheTokens {
			usd += float64(input) * p.Input
			continue
		}
		usd += float64(cached)*p.CacheRead + float64(input-cached)*p.write(hour)
		cached = input
	}
	return usd / million
}
