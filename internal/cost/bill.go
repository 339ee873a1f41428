package cost

import (
	"fmt"
	"slices"

	"mcptrim/config/transcript"
	"mcptrim/internal/text"
	"mcptrim/internal/usage"
)

// Bill is what a conversation cost at list prices, output and subagents included.
type Bill struct {
	*usage.Conversation
	// Plain is the cost had nothing been cached, and Cached is the cost as it was. They are nil if no model has a price.
	Plain  *float64 `json:"plain"`
	Cached *float64 `json:"cached"`
	// PeakTokens is the most room that a request took, which the cache does not change.
	PeakTokens int          `json:"peakTokens"`
	PricesDate string       `json:"pricesDate"`
	Models     []*ModelBill `json:"models"`
	Scripts    []Script     `json:"scripts"`
	Advice     []string     `json:"advice"`
}

// ModelBill is one model's part of a bill.
type ModelBill struct {
	Model            string   `json:"model"`
	Requests         int      `json:"requests"`
	InputTokens      int      `json:"inputTokens"`
	CacheReadTokens  int      `json:"cacheReadTokens"`
	CacheWriteTokens int      `json:"cacheWriteTokens"`
	OutputTokens     int      `json:"outputTokens"`
	Plain            *float64 `json:"plain"`
	Cached           *float64 `json:"cached"`
}

// Bill prices a conversation. It finds scripts only if the main thread was read with its text.
func (p *Prices) Bill(c *usage.Conversation) *Bill {
	b := &Bill{Conversation: c, PricesDate: p.Date, Models: []*ModelBill{}, Advice: []string{}}
	for r := range c.EachRequest {
		i := slices.IndexFunc(b.Models, func(m *ModelBill) bool { return m.Model == r.Model })
		if i < 0 {
			i, b.Models = len(b.Models), append(b.Models, &ModelBill{Model: r.Model})
		}
		m := b.Models[i]
		m.Requests++
		m.InputTokens += r.Input()
		m.CacheReadTokens += r.CacheRead
		m.CacheWriteTokens += r.CacheWrite
		m.OutputTokens += r.Output
		b.PeakTokens = max(b.PeakTokens, r.Input())
		if price := p.Find(r.Model, r.Input()); price != nil {
			output := float64(r.Output) * price.Output / million
			plain, cached := float64(r.Input())*price.Input/million+output, price.input(r)+output
			m.Plain, m.Cached, b.Plain, b.Cached = plus(m.Plain, plain), plus(m.Cached, cached), plus(b.Plain, plain), plus(b.Cached, cached)
		}
	}
	thread := c.MainThread()
	b.Scripts = p.scripts(thread, c.Names)
	b.advise(p, thread)
	return b
}

func plus(sum *float64, usd float64) *float64 {
	if sum != nil {
		usd += *sum
	}
	return &usd
}

// input is what a request's input cost.
func (p *Price) input(r *transcript.Request) float64 {
	return (float64(r.Plain)*p.Input + float64(r.CacheRead)*p.CacheRead +
		float64(r.CacheWrite-r.CacheWriteHour)*p.CacheWrite + float64(r.CacheWriteHour)*p.CacheWriteHour) / million
}

// advise puts the cache first, since it is the cheaper change and lowers what a script could save.
func (b *Bill) advise(p *Prices, thread usage.Thread) {
	missed, avoidable := 0, 0.0
	for i := 1; i < len(thread.Requests); i++ {
		before, r := &thread.Requests[i-1], &thread.Requests[i]
		repeated := min(before.Input(), r.Input())
		price := p.Find(r.Model, r.Input())
		if price == nil || r.Copy || r.AfterCompaction || repeated < price.MinCacheTokens || r.CacheRead*2 >= repeated {
			continue
		}
		missed++
		avoidable += price.input(r) - price.input(&transcript.Request{CacheRead: repeated, CacheWrite: r.Input() - repeated})
	}
	if avoidable > 0 {
		b.Advice = append(b.Advice, fmt.Sprintf("Cache first: %s read little from it, at about %s more. "+
			"Keep tools and model the same during a conversation, and pauses short.",
			text.Plural(missed, "request"), Dollars(avoidable)))
	}
	for _, script := range b.Scripts[:min(len(b.Scripts), 3)] {
		// Below a tenth of the input, results do not dominate and the estimate's error is as large as the saving.
		if script.SavedTokens*10 >= b.InputTokens {
			b.Advice = append(b.Advice, script.advice(fmt.Sprintf("From request %d, %s to %s used none of each other's results",
				script.Step, text.Plural(script.Calls, "call"), text.Some(script.Tools, 2))))
		}
	}
}
