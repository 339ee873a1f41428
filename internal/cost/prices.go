// Package cost turns tokens into money, with prompt caching counted, and estimates what a script would save.
package cost

import (
	"bytes"
	"cmp"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"regexp"
	"strings"
	"sync"

	"mcptrim/config/edit"
	"mcptrim/internal/atomicfile"
)

// What the cache costs where a price does not say, as multiples of the input price, and the least that it holds.
const (
	readFactor            = 0.1
	writeFactor           = 1.25
	hourWriteFactor       = 2
	defaultMinCacheTokens = 1024
)

// DefaultModel prices figures that name no model.
const DefaultModel = "claude-sonnet-5"

//go:embed prices.json
var builtIn []byte

// Price is a model's price in US dollars for a million tokens.
type Price struct {
	Input          float64 `json:"input"`
	Output         float64 `json:"output"`
	CacheRead      float64 `json:"cacheRead"`
	CacheWrite     float64 `json:"cacheWrite"`
	CacheWriteHour float64 `json:"cacheWriteHour"`
	// MinCacheTokens is the shortest prefix that is cached.
	MinCacheTokens int `json:"minCacheTokens"`
	// Long is the price of a whole request whose input is above its AboveTokens.
	Long        *Price `json:"long,omitempty"`
	AboveTokens int    `json:"aboveTokens,omitempty"`
}

// PriceOf returns the usual price for an input price.
func PriceOf(input float64) Price { return Price{Input: input}.complete() }

func (p Price) complete() Price {
	p.CacheRead = cmp.Or(p.CacheRead, p.Input*readFactor)
	p.CacheWrite = cmp.Or(p.CacheWrite, p.Input*writeFactor)
	p.CacheWriteHour = cmp.Or(p.CacheWriteHour, p.Input*hourWriteFactor)
	p.MinCacheTokens = cmp.Or(p.MinCacheTokens, defaultMinCacheTokens)
	if p.Long != nil {
		p.Long = new(p.Long.complete())
	}
	return p
}

func (p Price) negative() bool {
	return min(p.Input, p.Output, p.CacheRead, p.CacheWrite, p.CacheWriteHour) < 0 || p.Long != nil && p.Long.negative()
}

// Prices is a dated table. It is not safe for concurrent use.
type Prices struct {
	Date   string           `json:"date"`
	Models map[string]Price `json:"models"`
	found  map[string]*Price
}

// LoadPrices returns the built-in table, with the models of the user's file laid over it if there is one.
func LoadPrices(path string) (*Prices, error) {
	prices, err := parsePrices(builtIn)
	if err != nil {
		return nil, err
	}
	data, err := atomicfile.Read(path)
	if errors.Is(err, fs.ErrNotExist) {
		return prices, nil
	} else if err != nil {
		return nil, err
	}
	own, err := parsePrices(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w; correct it, or remove the file to use the built-in prices", path, err)
	}
	maps.Copy(prices.Models, own.Models)
	prices.Date = cmp.Or(own.Date, prices.Date)
	return prices, nil
}

func parsePrices(data []byte) (*Prices, error) {
	doc, err := edit.Parse(edit.JSON, data)
	if err != nil {
		return nil, err
	}
	var plain json.RawMessage
	if err := doc.Root().Decode(&plain); err != nil {
		return nil, err
	}
	var written Prices
	decoder := json.NewDecoder(bytes.NewReader(plain))
	// A misspelt field would otherwise be a price of zero.
	decoder.DisallowUnknownFields()
	err = decoder.Decode(&written)
	if mistyped, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return nil, fmt.Errorf("%s cannot be a JSON %s", cmp.Or(mistyped.Field, "the file"), mistyped.Value)
	} else if err != nil {
		return nil, err
	}
	prices := &Prices{Date: written.Date, Models: map[string]Price{}, found: map[string]*Price{}}
	for model, price := range written.Models {
		if price.negative() || doc.Get("models", model, "input").Kind() != edit.Number {
			return nil, fmt.Errorf("%q needs an input price, and no price can be negative", model)
		}
		prices.Models[ModelName(model)] = price.complete()
	}
	return prices, nil
}

var modelDecoration = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^.*(/|anthropic\.)|([-@]\d{8}|-\d{4}-\d\d-\d\d|-latest)?(-v\d+:\d+)?(\[\w+\])?$`)
})

// ModelName takes a provider's prefix, a date and a window size off a model's name, and writes 4.5 as 4-5.
// Nothing else is cut: a newer model is unknown, not priced as an older one.
func ModelName(model string) string {
	return strings.ReplaceAll(modelDecoration().ReplaceAllString(strings.ToLower(model), ""), ".", "-")
}

// Find returns a model's price for a request of the given size, or nil.
func (p *Prices) Find(model string, inputTokens int) *Price {
	price, ok := p.found[model]
	if !ok {
		if listed, known := p.Models[ModelName(model)]; known {
			price = &listed
		}
		p.found[model] = price
	}
	if price != nil && price.Long != nil && inputTokens > price.Long.AboveTokens {
		return price.Long
	}
	return price
}

// Dollars writes an amount with enough places to tell small ones apart.
func Dollars(usd float64) string {
	if usd < 0 {
		return "-" + Dollars(-usd)
	}
	if usd < 0.1 && usd > 0 {
		return fmt.Sprintf("$%.4f", usd)
	}
	return fmt.Sprintf("$%.2f", usd)
}
