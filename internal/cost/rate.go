package cost

import (
	"mcptrim/config/transcript"
	"mcptrim/internal/usage"
)

// Rate is what a token at the start of every request cost over some conversations, given how each used the cache.
type Rate struct {
	// Requests counts those whose model has a price.
	Requests int
	perToken float64
}

// Rate measures conversations.
func (p *Prices) Rate(conversations []*usage.Conversation) Rate {
	var rate Rate
	for _, c := range conversations {
		for r := range c.EachRequest {
			if price := p.Find(r.Model, r.Input()); price != nil {
				rate.Requests++
				rate.perToken += price.leading(r)
			}
		}
	}
	return rate
}

// leading is the price of a token that came first in a request: definitions are the first to be read or written.
func (p *Price) leading(r *transcript.Request) float64 {
	switch {
	case r.CacheRead > 0:
		return p.CacheRead / million
	case r.CacheWrite > 0:
		return p.write(r.CacheWriteHour > 0) / million
	}
	return p.Input / million
}

// Saving is what the measured requests would have cost less with this many fewer tokens of definitions in each.
// It reports false if none of them has a price.
func (r Rate) Saving(tokensPerRequest int) (usd float64, priced bool) {
	return r.perToken * float64(tokensPerRequest), r.Requests > 0
}
