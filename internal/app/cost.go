package app

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"mcptrim/internal/cost"
)

// The largest figures that are priced. Their products stay far inside an int.
const (
	maxRequests = 1_000_000
	maxTokens   = 1_000_000_000_000
	maxPrice    = 1_000_000
)

// CostQuery is what to price, and at what price.
type CostQuery struct {
	cost.Figures
	// A loop is given by the input of its first request and of a later one. LaterRequest counts from 1; 0 is the last.
	FirstTokens, LaterTokens, LaterRequest int

	Price *float64 // for a million input tokens; it takes the place of the model's
	Model string
	Cache string // "1h", or else five minutes
	CLI   string
}

// FigureCost is an estimate and the price behind it.
type FigureCost struct {
	cost.Estimate
	PricedAs string `json:"pricedAs"`
}

// PricesFile is where the user can override and add prices.
func (a *App) PricesFile() string { return filepath.Join(a.Host.ConfigDir(), "prices.json") }

func (a *App) prices() (*cost.Prices, error) { return cost.LoadPrices(a.PricesFile()) }

func (q *CostQuery) check() error {
	tokens := []int{q.DefinitionTokens, q.OtherTokens, q.FirstTokens, q.LaterTokens}
	problem := ""
	switch {
	case slices.Min(tokens) < 0 || slices.Max(tokens) > maxTokens:
		problem = fmt.Sprintf("a number of tokens lies between 0 and %d", maxTokens)
	case q.Requests < 1 || q.Requests > maxRequests:
		problem = fmt.Sprintf("--requests takes a number from 1 to %d", maxRequests)
	case q.Price != nil && !(*q.Price >= 0 && *q.Price <= maxPrice):
		problem = fmt.Sprintf("--price takes dollars for a million tokens, from 0 to %d", maxPrice)
	case q.Cache != "" && q.Cache != "5m" && q.Cache != "1h":
		problem = fmt.Sprintf("the cache lasts 5m or 1h, not %q", q.Cache)
	case q.isLoop() && (q.FirstTokens == 0 || q.LaterTokens < q.FirstTokens || q.later() < 2 || q.later() > q.Requests):
		problem = "a loop needs --first, a --later that is no smaller, and an --at from 2 to --requests"
	default:
		return nil
	}
	return &UsageError{Message: problem}
}

func (q *CostQuery) isLoop() bool { return q.FirstTokens+q.LaterTokens > 0 || q.LaterRequest != 0 }
func (q *CostQuery) later() int   { return cmp.Or(q.LaterRequest, q.Requests) }

// price returns nil for an unknown model, and always words for what was used.
func (q *CostQuery) price(prices *cost.Prices, model string) (*cost.Price, string) {
	listed := prices.Find(model, q.DefinitionTokens)
	switch {
	case q.Price != nil:
		given := cost.PriceOf(*q.Price)
		if listed != nil {
			given.MinCacheTokens = listed.MinCacheTokens
		}
		return &given, fmt.Sprintf("$%g a million", *q.Price)
	case listed == nil:
		return nil, fmt.Sprintf("no known price for %s", model)
	}
	return listed, fmt.Sprintf("$%g a million (%s, %s)", listed.Input, model, prices.Date)
}

// CostOfFigures prices given figures.
func (a *App) CostOfFigures(q CostQuery) (*FigureCost, error) {
	if err := q.check(); err != nil {
		return nil, err
	}
	prices, err := a.prices()
	if err != nil {
		return nil, err
	}
	price, pricedAs := q.price(prices, cmp.Or(q.Model, cost.DefaultModel))
	estimate := q.Estimate
	if q.isLoop() {
		estimate = cost.LoopThrough(q.FirstTokens, q.LaterTokens, q.later(), q.Requests).Estimate
	}
	return &FigureCost{estimate(price, q.Cache == "1h"), pricedAs}, nil
}

// CostOfConversation prices a conversation. Its text is read to find independent calls, and kept nowhere.
func (a *App) CostOfConversation(ctx context.Context, cli, id string) (*cost.Bill, error) {
	prices, err := a.prices()
	if err != nil {
		return nil, err
	}
	c, err := a.conversation(ctx, cli, id)
	if err != nil {
		return nil, err
	}
	adapter, err := a.adapterNamed(c.CLI)
	if err != nil {
		return nil, err
	}
	if c.Logs[0], err = c.Logs[0].WithText(adapter); err != nil {
		return nil, err
	}
	return prices.Bill(c), nil
}
