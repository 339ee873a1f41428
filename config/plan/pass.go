package plan

import (
	"maps"
	"slices"

	"mcptrim/config"
	"mcptrim/config/state"
	"mcptrim/mcpprobe"
	"mcptrim/scopes"
)

// pass plans one CLI.
type pass struct {
	*planner
	adapter config.Adapter
	traits  config.Traits
	// launches are the sites at which the CLI can be planned.
	launches []*launch
	// frozen are the projects, "" being the global layer, where a file could not be read. Their marks stay as they are.
	frozen   map[string]bool
	problems []config.Problem
	// defined are the names that have an entry at some site.
	defined map[string]bool
	// withheld are the tools, "" being a whole server, whose native off did harm and is left to the gate.
	withheld map[toolKey]bool
	// unloaded are the servers whose own switch for loading up front is turned off, so that the gate can choose.
	unloaded map[string]bool
	twins    map[toolKey][]toolKey
}

type toolKey struct{ server, tool string }

// audience is whose files are being planned.
type audience int

const (
	user     audience = iota // personal files, for all rules
	teammate                 // committed files, for somebody who has nothing else
	sharer                   // committed files, for servers that only the user has
)

// launch is one CLI at one site, for one audience.
type launch struct {
	*site
	pass     *pass
	audience audience
	// own is the view of the user's own files.
	own       *view
	current   *view
	resolvers map[string]*scopes.Resolver // by agent
	// refusals say, by server and agent, why marks were not made.
	refusals map[[2]string]string
	// needed is set once the site has caused a mark.
	needed bool
	// hidden are the names that another audience's launch covers.
	hidden map[string]bool
	// checked remembers toCheck, by server.
	checked map[string][]string
	// gateables remembers gateable, by server and agent.
	gateables map[[2]string]bool
}

// view is a state.Reader with its entries by name.
type view struct {
	*state.Reader
	version int
	entries map[[2]string]*config.Entry // by name and agent
}

func (v *view) entry(like *config.Entry) *config.Entry {
	if v.entries == nil {
		v.entries = map[[2]string]*config.Entry{}
		for _, entry := range v.Setup().Servers {
			v.entries[[2]string{entry.Name, entry.Agent}] = entry
		}
	}
	key := [2]string{like.Name, like.Agent}
	if _, ok := v.entries[key]; !ok && like.Origin == config.FromAccount {
		v.entries[key] = v.Named(like.Name)
	}
	return v.entries[key]
}

func newPass(p *planner, adapter config.Adapter) *pass {
	c := &pass{planner: p, adapter: adapter, traits: adapter.Traits(), frozen: map[string]bool{}, defined: map[string]bool{},
		withheld: map[toolKey]bool{}, unloaded: map[string]bool{}}
	for _, s := range p.sites {
		l := c.newLaunch(s, user)
		for _, problem := range l.own.Setup().Problems {
			if problem.Blocks && !c.frozen[s.project()] && !c.frozen[""] {
				c.frozen[s.project()] = true
				if c.reaches(s) && c.inUse(l) {
					c.problems = append(c.problems, problem)
				}
			}
		}
		for _, entry := range l.own.Setup().Servers {
			c.defined[entry.Name] = true
		}
		c.launches = append(c.launches, l)
	}
	c.launches = slices.DeleteFunc(c.launches, func(l *launch) bool { return c.frozen[""] || c.frozen[l.project()] })
	return c
}

// reaches reports whether the plan answers for a site, rather than only taking it into account.
func (p *planner) reaches(s *site) bool {
	return p.Reach == Everywhere || s.project() == "" || s.project() == p.Place.Project
}

func (c *pass) inUse(l *launch) bool {
	return l.own.Setup().InUse || c.Installed(c.traits.Name) ||
		slices.ContainsFunc(l.rules, func(r scopes.Rule) bool { return r.CLI == c.traits.Name })
}

func (c *pass) newLaunch(s *site, who audience) *launch {
	l := &launch{site: s, pass: c, audience: who, resolvers: map[string]*scopes.Resolver{}, refusals: map[[2]string]string{},
		gateables: map[[2]string]bool{}}
	l.own = l.read(c.base)
	return l
}

func (l *launch) read(files *config.Files) *view {
	if l.audience == teammate {
		files = files.AsTeammate(l.place.Top())
	}
	reader := state.New(files, l.pass.policy, l.pass.adapter, l.place)
	if named, ok := reader.View.(config.NamedMain); ok {
		reader.View = named.Base()
	}
	return &view{Reader: reader}
}

// now returns the view of the files with the marks drafted so far.
func (l *launch) now() *view {
	work := &l.pass.work
	if work.version == 0 {
		return l.own
	}
	if l.current == nil || l.current.version != work.version {
		l.current = l.read(work.files)
		l.current.version = work.version
	}
	return l.current
}

func (l *launch) resolver(agent string) *scopes.Resolver {
	if l.resolvers[agent] == nil {
		rules := l.rules
		if l.audience != user {
			rules = slices.DeleteFunc(slices.Clone(rules), func(r scopes.Rule) bool { return !r.Shared })
		}
		l.resolvers[agent] = scopes.Resolve(rules, l.place.Launch(l.pass.traits.Name, agent))
	}
	return l.resolvers[agent]
}

// nearby returns the rules that could have left a mark that reaches the launch.
func (l *launch) nearby() []scopes.Rule {
	if l.above != nil {
		return l.above.rules
	}
	return l.rules
}

// agents lists the main agent, "", and those that could differ from it.
func (l *launch) agents() []string {
	names := []string{""}
	setup := l.own.Setup()
	for _, agent := range setup.Agents {
		if agent.Overrides ||
			slices.ContainsFunc(l.rules, func(r scopes.Rule) bool { return r.Agent == agent.Name }) ||
			slices.ContainsFunc(setup.Servers, func(e *config.Entry) bool { return e.Agent == agent.Name }) {
			names = append(names, agent.Name)
		}
	}
	return names
}

// servers lists the entries that an agent has in a view, with stand-ins for those that rules name and no file defines here.
func (l *launch) servers(v *view, agent string) []*config.Entry {
	byName := map[string]*config.Entry{}
	for _, entry := range v.Setup().Servers {
		if entry.Agent == agent || entry.Agent == "" && byName[entry.Name] == nil {
			byName[entry.Name] = entry
		}
	}
	for _, rule := range l.rules {
		if byName[rule.Server] != nil || rule.Server == scopes.AnyServer || l.audience != user {
			continue
		}
		// A global rule is written globally even if only projects define the server, so that it holds in projects
		// that mcptrim has never seen. A rule for this CLI alone may be about a server that no file defines.
		defined := l.pass.defined[rule.Server]
		if defined && l.scope == scopes.Global && agent == "" || !defined && rule.CLI == l.pass.traits.Name {
			if entry := v.entry(&config.Entry{Name: rule.Server, Origin: config.FromAccount}); entry != nil {
				byName[rule.Server] = entry
			}
		}
	}
	var entries []*config.Entry
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		if !l.hidden[name] {
			entries = append(entries, byName[name])
		}
	}
	return entries
}

// known returns the sorted names of a server's tools, or nil.
func (p *planner) known(entry *config.Entry) []string {
	catalog := p.Catalog(entry)
	if catalog == nil && entry.Repository {
		catalog = p.catalogNearby(entry)
	}
	if catalog == nil {
		return nil
	}
	if p.names[catalog] == nil {
		names := make([]string, len(catalog.Tools))
		for i := range catalog.Tools {
			names[i] = catalog.Tools[i].Name
		}
		slices.Sort(names)
		p.names[catalog] = names
	}
	names := p.names[catalog]
	// An allow list that is spelled out must have room for the tool that the gate adds.
	if i, listed := slices.BinarySearch(names, scopes.ManualTool); !listed && p.slimmed()[entry.Name] {
		return slices.Insert(slices.Clone(names), i, scopes.ManualTool)
	}
	return names
}

// findSlimmed returns the servers that get a manual tool somewhere.
func (p *planner) findSlimmed() map[string]bool {
	slimmed := map[string]bool{}
	rules, _ := p.policy.RulesAt(p.Place)
	for i := range rules {
		slimmed[rules[i].Server] = slimmed[rules[i].Server] || rules[i].State.HasManuals()
	}
	return slimmed
}

// catalogNearby stands in for the catalog of a repository's server in a folder where it has never been started.
func (p *planner) catalogNearby(entry *config.Entry) *mcpprobe.Catalog {
	catalog, asked := p.nearbyCatalogs[entry]
	if asked {
		return catalog
	}
	project := config.Locate(entry.Target.Dir).Project
	for _, c := range p.passes {
		for _, l := range c.launches {
			if other := l.own.entry(entry); catalog == nil && other != nil && l.project() == project && other.Fingerprint() == entry.Fingerprint() {
				catalog = p.Catalog(other)
			}
		}
	}
	p.nearbyCatalogs[entry] = catalog
	return catalog
}

// findTwins notes the tools that the CLI knows under one name, so that switching one may hit the other.
func (c *pass) findTwins() {
	c.twins = map[toolKey][]toolKey{}
	byWireName, seen := map[string][]toolKey{}, map[toolKey]bool{}
	type listing struct {
		server string
		first  *string
	}
	listed := map[listing]bool{}
	for _, l := range c.launches {
		for _, entry := range l.own.Setup().Servers {
			tools := c.known(entry)
			if len(tools) == 0 || listed[listing{entry.Name, &tools[0]}] {
				continue
			}
			listed[listing{entry.Name, &tools[0]}] = true
			for _, tool := range tools {
				if key := (toolKey{entry.Name, tool}); !seen[key] {
					seen[key] = true
					name := c.adapter.WireName(entry.Name, tool)
					byWireName[name] = append(byWireName[name], key)
				}
			}
		}
	}
	for _, keys := range byWireName {
		for _, key := range keys {
			if len(keys) > 1 {
				c.twins[key] = keys
			}
		}
	}
}
