package app

import (
	"context"

	"mcptrim/config"
	"mcptrim/internal/cost"
	"mcptrim/internal/usage"
	"mcptrim/scopes"
)

// Past is what the last DefaultDays say of this project and of all. It never changes, so any goroutine may read it.
type Past struct {
	// NewServers is set when the transcripts name other servers or tools than a Workspace that was loaded earlier has.
	NewServers bool

	here, everywhere pastPart
}

type pastPart struct {
	*usage.Report
	rates map[string]cost.Rate // by CLI
}

// Past reads the transcripts. It can run on any goroutine.
func (a *App) Past(ctx context.Context) (*Past, error) {
	prices, err := a.prices()
	if err != nil {
		return nil, err
	}
	all, changed, err := a.noteUndefined(ctx)
	if err != nil {
		return nil, err
	}
	part := func(conversations []*usage.Conversation) pastPart {
		p := pastPart{usage.Sum(conversations), map[string]cost.Rate{}}
		for _, adapter := range a.Adapters {
			cli := adapter.Traits().Name
			p.rates[cli] = prices.Rate(usage.OfCLI(conversations, cli))
		}
		return p
	}
	return &Past{changed, part(usage.InProject(all, config.Locate(a.Host.Dir).Project)), part(all)}, nil
}

func (p *Past) at(scope scopes.Scope) pastPart {
	if scope == scopes.Global {
		return p.everywhere
	}
	return p.here
}

// Conversations counts those of every project for the global scope, and of this one for any other.
func (p *Past) Conversations(scope scopes.Scope) int { return p.at(scope).Conversations }

// Calls returns the use of some of a server's tools, or with none, of all of them.
func (p *Past) Calls(scope scopes.Scope, server string, tools ...string) usage.Use {
	return p.at(scope).Use(server, tools...)
}

// Saved is what a CLI's conversations would have cost less with fewer tokens in every request, with the cache as
// they used it. It reports false if none of their models has a price.
func (p *Past) Saved(scope scopes.Scope, cli string, tokensPerRequest int) (usd float64, priced bool) {
	return p.at(scope).rates[cli].Saving(tokensPerRequest)
}

// SavedBy adds up Saved in this project for what a plan takes out of the main agents' requests.
func (p *Past) SavedBy(plan *Plan) (usd float64) {
	for _, saving := range plan.Savings {
		if saved, priced := p.Saved(scopes.Project, saving.CLI, saving.tokens()); priced && saving.Agent == "" {
			usd += saved
		}
	}
	return usd
}
