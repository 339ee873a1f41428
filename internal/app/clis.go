package app

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"mcptrim/config"
	"mcptrim/config/state"
	"mcptrim/internal/memo"
	"mcptrim/internal/proc"
	"mcptrim/scopes"
)

// CLI is one agent program as it is set up here.
type CLI struct {
	config.Traits
	// Installed: its program is on the PATH. InUse: that, or it has files here.
	Installed, InUse bool
	Agents           []config.Agent

	adapter config.Adapter
	reader  *state.Reader
	// stored is what the files say of each server, by agent.
	stored map[storedKey]*stored
	// lock guards stored while servers are recalled side by side.
	lock      sync.Mutex
	resolvers memo.Map[string, *scopes.Resolver]
}

// HasAgent reports whether the CLI has an agent of that name. Every CLI has the main one, "".
func (c *CLI) HasAgent(name string) bool {
	return name == "" || slices.ContainsFunc(c.Agents, func(agent config.Agent) bool { return agent.Name == name })
}

func (w *Workspace) readCLI(adapter config.Adapter) *CLI {
	reader := state.New(w.files, w.policy, adapter, w.Place)
	cli := &CLI{Traits: reader.Traits, Agents: reader.Setup().Agents, adapter: adapter, reader: reader, stored: map[storedKey]*stored{}}
	_, err := proc.LookPath(cli.Name, w.app.Host.Home, w.app.Host.Env)
	cli.Installed = err == nil
	cli.InUse = cli.Installed || reader.Setup().InUse || slices.ContainsFunc(w.rules, func(r scopes.Rule) bool { return r.CLI == cli.Name })
	return cli
}

// InUse returns the CLIs that are installed or have files here.
func (w *Workspace) InUse() []*CLI {
	return slices.DeleteFunc(slices.Clone(w.CLIs), func(cli *CLI) bool { return cli == nil || !cli.InUse })
}

// WithServers returns those of the CLIs in use that have a server here.
func (w *Workspace) WithServers() []*CLI {
	return slices.DeleteFunc(w.InUse(), func(cli *CLI) bool {
		return !slices.ContainsFunc(w.Servers, func(s *Server) bool { return s.In(cli) })
	})
}

func (w *Workspace) findCLI(name string) *CLI {
	if i := slices.IndexFunc(w.CLIs, func(cli *CLI) bool { return cli.Name == name }); i >= 0 {
		return w.CLIs[i]
	}
	return nil
}

// Chosen returns the CLI of a name, or for "", all that have servers here. With an agent, it keeps those that have it.
func (w *Workspace) Chosen(cli, agent string) ([]*CLI, error) {
	chosen := w.WithServers()
	if cli != "" {
		if _, err := w.app.adapterNamed(cli); err != nil {
			return nil, err
		}
		chosen = []*CLI{w.findCLI(cli)}
	}
	having := slices.DeleteFunc(slices.Clone(chosen), func(c *CLI) bool { return !c.HasAgent(agent) })
	if agent != "" && len(having) == 0 {
		return nil, unknown("agent", agent, "here", agentNames(chosen))
	}
	return having, nil
}

func (a *App) adapterNamed(cli string) (config.Adapter, error) {
	var names []string
	for _, adapter := range a.Adapters {
		if adapter.Traits().Name == cli {
			return adapter, nil
		}
		names = append(names, adapter.Traits().Name)
	}
	return nil, &UsageError{Message: fmt.Sprintf("--cli takes one of %s, not %q", strings.Join(names, ", "), cli)}
}

// Agents returns, sorted, the names of the agents that the CLIs with servers have here.
func (w *Workspace) Agents() []string { return agentNames(w.WithServers()) }

func agentNames(clis []*CLI) []string {
	var names []string
	for _, cli := range clis {
		for _, agent := range cli.Agents {
			names = append(names, agent.Name)
		}
	}
	return distinct(names)
}

// AgentsOwnFirst is Agents with those that a file defines before the built-in ones.
func (w *Workspace) AgentsOwnFirst() []string {
	var own, builtIn []string
	for _, name := range w.Agents() {
		defined := func(agent config.Agent) bool { return agent.Name == name && agent.File != "" }
		if slices.ContainsFunc(w.WithServers(), func(cli *CLI) bool { return slices.ContainsFunc(cli.Agents, defined) }) {
			own = append(own, name)
		} else {
			builtIn = append(builtIn, name)
		}
	}
	return append(own, builtIn...)
}
