package app

import (
	"cmp"
	"context"

	"mcptrim/config"
	"mcptrim/config/policy"
	"mcptrim/config/state"
	"mcptrim/internal/gate"
	"mcptrim/internal/proc"
)

// Gate runs a server's command behind the rules that hold in the launch folder, until the server exits.
func (a *App) Gate(ctx context.Context, words config.GateWords, command []string, client gate.Client) gate.Exit {
	rules, err := a.gateRules(words)
	if err != nil {
		return gate.Fail(ctx, client, words.Server, err)
	}
	server := proc.Spec{Command: command[0], Args: command[1:], Env: a.Host.Env}
	if words.Dir != "" {
		server.Dir = config.Join(a.Host.Dir, words.Dir)
	}
	return gate.Run(ctx, client, rules, server)
}

func (a *App) gateRules(words config.GateWords) (gate.Rules, error) {
	rules := gate.Rules{Server: words.Server}
	if adapter, err := a.adapterNamed(words.CLI); err == nil {
		rules.PreloadKey = adapter.Traits().PreloadKey
	}
	p, err := policy.Load(config.NewFiles(a.Host), a.Host.Abs(cmp.Or(words.Policy, policy.PersonalPath(a.Host))))
	if err != nil {
		return rules, err
	}
	rules.Grouping = p.Personal.Families[words.Server]
	rules.Resolver, err = state.GateRules(p, config.Locate(a.Host.Dir), words.CLI, a.Host.Getenv(config.AgentVariable))
	return rules, err
}
