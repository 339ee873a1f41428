package app

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"mcptrim/config"
	"mcptrim/config/policy"
	"mcptrim/internal/approval"
	"mcptrim/internal/host"
	"mcptrim/internal/usage"
	"mcptrim/scopes"
)

// Workspace is the servers that the CLIs would start in one folder, as the files stood when it was loaded.
// One goroutine at a time may use it. App.Load makes a fresh one, and is cheap.
type Workspace struct {
	Place config.Place
	// CLIs has one for each adapter, in use or not.
	CLIs []*CLI
	// Servers is sorted by name. Two may share a name, if CLIs start different things under it.
	Servers []*Server
	// Problems are those of the CLIs in use.
	Problems []config.Problem
	// Notes say what became of an apply that was cut short.
	Notes []string

	app       *App
	files     *config.Files
	policy    *policy.Policy
	rules     []scopes.Rule
	approvals *approval.Store
	forecasts *forecasts
	recorded  []usage.Undefined
}

// Load reads the launch folder's servers, with the catalogs that are already known. It starts and contacts nothing.
func (a *App) Load(ctx context.Context) (*Workspace, error) {
	notes, err := a.recoverIfInterrupted(ctx)
	if err != nil {
		return nil, err
	}
	w, err := a.loadIn(a.Host.Dir)
	if err == nil {
		w.Notes = notes
		inParallel(w.Servers, func(s *Server) bool { w.recallBaseline(s); return true })
	}
	return w, err
}

// loadIn reads the files on disk as a launch in a folder finds them.
func (a *App) loadIn(dir string) (*Workspace, error) {
	return a.load(config.NewFiles(a.Host), config.Locate(dir))
}

func (a *App) load(files *config.Files, at config.Place) (*Workspace, error) {
	approvals, err := approval.Load(a.Host)
	if err != nil {
		return nil, err
	}
	return (&Workspace{app: a, approvals: approvals}).reload(files, at)
}

// reload reads other files, or another place, under the same approvals.
func (w *Workspace) reload(files *config.Files, at config.Place) (_ *Workspace, err error) {
	rules := w.policy
	if files != w.files {
		if rules, err = policy.Load(files, policy.PersonalPath(w.app.Host)); err != nil {
			return nil, err
		}
	}
	w = &Workspace{Place: at, app: w.app, files: files, policy: rules, approvals: w.approvals, forecasts: &forecasts{latest: map[string]*forecast{}}}
	if w.rules, err = w.policy.RulesAt(at); err != nil {
		return nil, err
	}
	w.CLIs = inParallel(w.app.Adapters, w.readCLI)
	w.gatherServers()
	inParallel(w.Servers, func(s *Server) bool { w.recall(s); return true })
	for _, cli := range w.InUse() {
		for _, problem := range cli.reader.Setup().Problems {
			if !slices.Contains(w.Problems, problem) {
				w.Problems = append(w.Problems, problem)
			}
		}
	}
	return w, nil
}

// gatherServers joins the entries of one name that start the same thing.
func (w *Workspace) gatherServers() {
	byIdentity, names := map[[2]string]*Server{}, map[string]bool{}
	gather := func(cli *CLI) {
		for _, entry := range cli.reader.Setup().Servers {
			key := targetKey(entry)
			server := byIdentity[[2]string{entry.Name, key}]
			if server == nil && !cli.InUse {
				continue
			} else if server == nil {
				server = &Server{Name: entry.Name, key: key}
				byIdentity[[2]string{entry.Name, key}], names[entry.Name] = server, true
				w.Servers = append(w.Servers, server)
			}
			server.Entries = append(server.Entries, Entry{cli, entry})
		}
	}
	var unused []*CLI
	for _, cli := range w.CLIs {
		if cli.InUse {
			gather(cli)
		} else {
			unused = append(unused, cli)
		}
	}
	for _, cli := range unused {
		// A file that several CLIs read, none of which is here, counts for the first of them.
		setup := cli.reader.Setup()
		cli.InUse = slices.ContainsFunc(setup.Servers, func(entry *config.Entry) bool { return !names[entry.Name] }) ||
			len(w.InUse()) == 0 && len(setup.Problems) > 0
		gather(cli)
	}
	for _, rule := range w.rules {
		// A rule for one CLI may be about a server that no file defines, such as a connector of the user's account.
		if cli := w.findCLI(rule.CLI); cli != nil && !names[rule.Server] && rule.Server != scopes.AnyServer && w.reaches(&rule) {
			names[rule.Server] = w.addNamed(cli, rule.Server) != nil
		}
	}
	w.addRecorded(names)
	w.sortServers()
}

func (w *Workspace) sortServers() {
	slices.SortStableFunc(w.Servers, func(a, b *Server) int {
		return cmp.Or(strings.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name)), strings.Compare(a.Name, b.Name))
	})
}

// addNamed lists a server that no file defines, if the CLI's lists can name one.
func (w *Workspace) addNamed(cli *CLI, name string) *Server {
	entry := cli.reader.Named(name)
	if entry == nil {
		return nil
	}
	server := &Server{Name: name, key: targetKey(entry), Entries: []Entry{{cli, entry}}}
	w.Servers = append(w.Servers, server)
	return server
}

// Named returns the servers of a name, or an error that suggests another.
func (w *Workspace) Named(name string) ([]*Server, error) {
	var found []*Server
	var names []string
	for _, server := range w.Servers {
		if names = append(names, server.Name); server.Name == name {
			found = append(found, server)
		}
	}
	if len(found) == 0 {
		return nil, unknown("server", name, "here", slices.Compact(names))
	}
	return found, nil
}

// checkServers returns the error of Named for the first of the names that no server has.
func (w *Workspace) checkServers(names []string) error {
	for _, name := range names {
		if _, err := w.Named(name); err != nil {
			return err
		}
	}
	return nil
}

// atHome reports whether the place is the home or a folder above it, neither of which is a project.
func (w *Workspace) atHome() bool { return host.Within(w.Place.Top(), w.app.Host.Home) }
