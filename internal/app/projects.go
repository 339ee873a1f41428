package app

import (
	"cmp"
	"context"
	"maps"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"mcptrim/config"
	"mcptrim/config/plan"
	"mcptrim/internal/host"
	"mcptrim/internal/text"
	"mcptrim/scopes"
)

// Project is a repository or folder, and what a launch at its top pays.
type Project struct {
	// Path is "" for the one that stands for every folder without settings of its own.
	Path    string `json:"path"`
	Current bool   `json:"current,omitempty"`
	// Rules counts those that hold in it alone.
	Rules int `json:"rules"`
	// CLIs has those that send it anything.
	CLIs []ProjectCost `json:"clis"`
	// Problem names a file that could not be read.
	Problem string `json:"problem,omitempty"`
}

// ProjectCost is what one CLI sends from a project.
type ProjectCost struct {
	CLI     string   `json:"cli"`
	Servers []string `json:"servers"`
	Tools   int      `json:"tools"`
	Sent
	// Unweighed counts the servers that have not been listed, and so add nothing to the figures.
	Unweighed int `json:"unweighed,omitempty"`
}

// In returns what a CLI sends from the project, which may be nothing.
func (p *Project) In(cli string) ProjectCost {
	if i := slices.IndexFunc(p.CLIs, func(cost ProjectCost) bool { return cost.CLI == cli }); i >= 0 {
		return p.CLIs[i]
	}
	return ProjectCost{CLI: cli}
}

// Unweighed reports whether one of its servers has not been listed.
func (p *Project) Unweighed() bool {
	return slices.ContainsFunc(p.CLIs, func(cost ProjectCost) bool { return cost.Unweighed > 0 })
}

func (p *Project) tokens() (sum int) {
	for _, cost := range p.CLIs {
		sum += cost.EveryRequest.Tokens
	}
	return sum
}

// Projects weighs, dearest first, the projects that the CLIs and the policy know, for one CLI or with "" for all. Last
// comes any other folder. It uses cached catalogs, starts nothing, and can run on any goroutine.
func (a *App) Projects(ctx context.Context, cli string) ([]Project, error) {
	w, err := a.Load(ctx)
	if err != nil {
		return nil, err
	}
	if _, err := w.Chosen(cli, ""); err != nil {
		return nil, err
	}
	places, err := w.knownProjects()
	if err != nil {
		return nil, err
	}
	places = append(places, plan.Elsewhere(a.Host))
	projects := make([]Project, len(places))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, at := range places {
		group.Go(func() error {
			if ctx.Err() == nil {
				projects[i] = w.weighProject(at, cli)
			}
			return ctx.Err()
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	last := len(projects) - 1
	projects[last].Path = ""
	slices.SortFunc(projects[:last], func(a, b Project) int { return cmp.Or(b.tokens()-a.tokens(), cmp.Compare(a.Path, b.Path)) })
	return projects, nil
}

// knownProjects returns the top of each project that still exists. The home and the folders above it are none.
func (w *Workspace) knownProjects() ([]config.Place, error) {
	owned, err := w.storedLedger()
	if err != nil {
		return nil, err
	}
	dirs := append([]string{w.Place.Dir}, owned.Places...)
	for _, adapter := range w.app.Adapters {
		dirs = append(dirs, adapter.Projects(w.files)...)
	}
	for _, rule := range w.rules {
		dirs = append(dirs, rule.Path)
	}
	places := map[string]config.Place{}
	for _, dir := range distinct(dirs) {
		if dir == "" || !w.files.Exists(dir) {
			continue
		}
		if top := config.Locate(w.files.Real(dir)).Project; !host.Within(top, w.app.Host.Home) {
			places[top] = config.Locate(top)
		}
	}
	return slices.Collect(maps.Values(places)), nil
}

func (w *Workspace) weighProject(at config.Place, only string) Project {
	project := Project{Path: at.Project, Current: at.Project == w.Place.Project, CLIs: []ProjectCost{}}
	there, err := w.reload(w.files, at)
	if err != nil {
		project.Problem = err.Error()
		return project
	}
	if i := slices.IndexFunc(there.Problems, func(p config.Problem) bool { return p.Blocks }); i >= 0 {
		project.Problem = w.app.Describe(there.Problems[i])
	}
	for _, rule := range there.rules {
		if rule.Path == at.Project || rule.Scope == scopes.Folder && host.Within(at.Project, rule.Path) {
			project.Rules++
		}
	}
	for _, server := range there.Servers {
		w.lendCatalog(there, server)
	}
	for _, cli := range there.WithServers() {
		if only != "" && only != cli.Name {
			continue
		}
		sheet := there.Sheet(cli, "", nil)
		cost := ProjectCost{CLI: cli.Name, Tools: sheet.toolsOn(), Sent: sheet.Sent, Unweighed: sheet.Unweighed}
		for i := range sheet.Servers {
			if sheet.Servers[i].On {
				cost.Servers = append(cost.Servers, there.Servers[i].Name)
			}
		}
		if len(cost.Servers) > 0 {
			project.CLIs = append(project.CLIs, cost)
		}
	}
	return project
}

// lendCatalog gives a server that has not been listed in another project the tools that the same entry lists here.
// Catalogs are kept by folder for a server that is given one, as with the argument ".".
func (w *Workspace) lendCatalog(there *Workspace, server *Server) {
	for _, here := range w.Servers {
		lendable := server.Status == Waiting && here.Name == server.Name && here.Catalog != nil
		if lendable && here.Entries[0].Fingerprint() == server.Entries[0].Fingerprint() {
			there.settle(server, w.app.known(here.key, here.target))
		}
	}
}

// ProjectName is a project's path as it is shown.
func (a *App) ProjectName(p *Project) string {
	if p.Path == "" {
		return "any other folder"
	}
	return a.Host.Tilde(p.Path)
}

// Paying returns the CLIs that send something from one of the projects.
func (a *App) Paying(projects []Project) []config.Traits {
	var clis []config.Traits
	for _, adapter := range a.Adapters {
		if traits := adapter.Traits(); slices.ContainsFunc(projects, func(p Project) bool { return p.In(traits.Name).Servers != nil }) {
			clis = append(clis, traits)
		}
	}
	return clis
}

// String is the tokens on every request. A + says that servers of unknown weight come on top.
func (c ProjectCost) String() string {
	switch {
	case c.Servers == nil:
		return "-"
	case c.Unweighed == len(c.Servers):
		return "unknown"
	case c.Unweighed > 0:
		return text.Count(c.EveryRequest.Tokens) + "+"
	}
	return text.Count(c.EveryRequest.Tokens)
}
