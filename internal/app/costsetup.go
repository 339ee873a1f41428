package app

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"mcptrim/internal/cost"
	"mcptrim/internal/usage"
)

// usualRequests is the length of a conversation where there is no history to go by.
const usualRequests = 20

// SetupCost is what one CLI's MCP definitions cost over one conversation from this folder.
type SetupCost struct {
	CLI   string `json:"cli"`
	Title string `json:"-"`
	FigureCost
	WindowTokens int `json:"windowTokens"`
	// Unweighed counts the servers that are on and left out, because their weight is unknown.
	Unweighed int `json:"unweighedServers,omitempty"`
	// Conversations counts the CLI's in this project, and Spent is what these definitions would have cost in them,
	// with the cache as they used it. It is nil if none has a price.
	Conversations int      `json:"conversations"`
	Spent         *float64 `json:"spent"`
}

// CostOfSetup prices what each CLI sends from here. Its conversations give what the query leaves open.
func (w *Workspace) CostOfSetup(ctx context.Context, q CostQuery) ([]SetupCost, error) {
	clis, err := w.Chosen(q.CLI, "")
	if err != nil {
		return nil, err
	}
	prices, err := w.app.prices()
	if err != nil {
		return nil, err
	}
	here, _, err := w.app.history(ctx, w.app.Here())
	if err != nil {
		return nil, err
	}
	costs := []SetupCost{}
	for _, sheet := range w.Sheets(clis, "", nil) {
		conversations, own := usage.OfCLI(here, sheet.CLI.Name), q
		model, requests := typical(conversations)
		own.DefinitionTokens, own.Requests = sheet.EveryRequest.Tokens, cmp.Or(q.Requests, requests)
		if err := own.check(); err != nil {
			return nil, err
		}
		price, pricedAs := own.price(prices, cmp.Or(q.Model, model))
		if price != nil {
			// A CLI's own prompt and tools carry the definitions past any minimum.
			price = new(*price)
			price.MinCacheTokens = 0
		}
		c := SetupCost{
			CLI: sheet.CLI.Name, Title: sheet.CLI.Title, FigureCost: FigureCost{own.Estimate(price, q.Cache == "1h"), pricedAs},
			WindowTokens: sheet.CLI.WindowTokens, Unweighed: sheet.Unweighed, Conversations: len(conversations),
		}
		// The advice on caching is for people who make their own requests.
		c.Advice = []string{}
		if usd, priced := prices.Rate(conversations).Saving(own.DefinitionTokens); priced {
			c.Spent = &usd
		}
		costs = append(costs, c)
	}
	return costs, nil
}

// typical returns the model with the most requests, and the mean number of requests in a conversation.
func typical(conversations []*usage.Conversation) (model string, requests int) {
	byModel := map[string]int{}
	for _, c := range conversations {
		for r := range c.EachRequest {
			byModel[r.Model]++
			requests++
		}
	}
	if requests == 0 {
		return cost.DefaultModel, usualRequests
	}
	model = slices.MaxFunc(slices.Sorted(maps.Keys(byModel)), func(a, b string) int { return byModel[a] - byModel[b] })
	return model, max(1, (requests+len(conversations)/2)/len(conversations))
}
