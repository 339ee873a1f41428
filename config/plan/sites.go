package plan

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"

	"mcptrim/config"
	"mcptrim/config/policy"
	"mcptrim/internal/host"
	"mcptrim/scopes"
)

// anyFolder names folders that do not exist, and stand for all those that have no files of their own.
const anyFolder = ".mcptrim-any-folder"

// site is a launch folder at which the policy must hold.
type site struct {
	place config.Place
	// scope and dir are the layer of files that is written for it.
	scope scopes.Scope
	dir   string
	// above is set for a site that stands for the folders below another.
	above *site
	// secondary sites, such as worktrees, get files of their own only where the gate cannot serve.
	secondary bool
	// rules are those that reach the site, for any CLI and agent.
	rules []scopes.Rule
	// sharing is set when the site's own checkout has a shared policy.
	sharing bool
}

// Elsewhere is a place with no project files, where only global settings apply.
func Elsewhere(h host.Host) config.Place {
	dir := filepath.Join(filepath.VolumeName(h.Home)+string(filepath.Separator), anyFolder)
	return config.Place{Dir: dir, Project: dir}
}

// project is whom the site's marks belong to: "" for the global layer.
func (s *site) project() string {
	switch {
	case s.above != nil:
		return s.above.project()
	case s.scope == scopes.Global:
		return ""
	}
	return s.place.Project
}

// writable reports whether adapters are asked for marks at the site.
func (s *site) writable() bool {
	return s.above == nil || s.scope == scopes.Project && s.above.place.Checkout != ""
}

func (s *site) describe(h host.Host) string {
	switch {
	case s.scope == scopes.Global:
		return "everywhere"
	case s.above != nil:
		return "below " + h.Tilde(s.dir)
	}
	return "in " + h.Tilde(s.dir)
}

// findSites lists, widest first, the global layer and every folder that a rule, the ledger or the user is at.
func findSites(in Input, target *policy.Policy) ([]*site, error) {
	found := siteFinder{in: in, policy: target, sites: map[string]*site{}, projects: map[string]bool{}}
	if err := found.add(in.Place.Dir, false); err != nil {
		return nil, err
	}
	for _, dir := range in.Ledger.Places {
		_ = found.add(dir, false)
	}
	for _, rule := range target.Personal.Rules {
		if rule.Path != "" {
			// Another project's broken shared policy must not stop work here. Its files are left as they are.
			_ = found.add(rule.Path, rule.Scope == scopes.Folder)
		}
	}
	for _, dir := range overridingProjects(in, target) {
		_ = found.add(dir, false)
	}

	global := &site{place: Elsewhere(in.Files.Host), scope: scopes.Global}
	global.reach(target.Personal.Rules)
	sites := []*site{global}
	for _, s := range slices.SortedFunc(maps.Values(found.sites), func(a, b *site) int {
		return cmp.Or(cmp.Compare(a.place.Project, b.place.Project), cmp.Compare(a.worktree(), b.worktree()), cmp.Compare(a.dir, b.dir))
	}) {
		rules, _ := target.RulesAt(s.place)
		s.reach(rules)
		if sites = append(sites, s); len(s.rules) > 0 {
			sites = append(sites, s.below()...)
		}
	}
	return sites, nil
}

// overridingProjects lists the projects that any CLI remembers and whose files could undo a new rule for everywhere.
// Those that need a mark are in the ledger from then on.
func overridingProjects(in Input, target *policy.Policy) []string {
	old := map[string]bool{}
	for i := range in.Before.Personal.Rules {
		old[ruleID(&in.Before.Personal.Rules[i])] = in.Reach != Everywhere
	}
	if in.Reach == Here || !slices.ContainsFunc(target.Personal.Rules, func(r scopes.Rule) bool { return r.Path == "" && !old[ruleID(&r)] }) {
		return nil
	}
	var dirs, names []string
	for _, adapter := range in.Adapters {
		names = append(names, adapter.Traits().Overriding...)
		for _, dir := range adapter.Projects(in.Files) {
			dirs = append(dirs, in.Files.Real(dir))
		}
	}
	return slices.DeleteFunc(dirs, func(dir string) bool {
		return dir == in.Files.Host.Home || !slices.ContainsFunc(names, func(name string) bool { return in.Files.Exists(filepath.Join(dir, name)) })
	})
}

// worktree is "" in the main checkout, which so sorts first.
func (s *site) worktree() string {
	if s.place.Top() == s.place.Project {
		return ""
	}
	return s.place.Top()
}

func (s *site) reach(rules []scopes.Rule) {
	for i := range rules {
		if rule := &rules[i]; rule.AppliesTo(s.place.Launch(rule.CLI, rule.Agent)) {
			s.rules = append(s.rules, *rule)
		}
	}
}

// below returns sites for a plain sub-folder and, outside git, for a repository that may be made there.
func (s *site) below() []*site {
	dir := filepath.Join(s.dir, anyFolder)
	places := []config.Place{{Dir: dir, Checkout: s.place.Checkout, Project: s.place.Project, GitDir: s.place.GitDir}}
	if s.place.Checkout == "" {
		places = []config.Place{{Dir: dir, Project: dir}, {Dir: dir, Checkout: dir, Project: dir}}
	}
	var sites []*site
	for _, place := range places {
		below := &site{place: place, scope: s.scope, dir: s.dir, above: s, secondary: s.secondary}
		below.reach(s.rules)
		sites = append(sites, below)
	}
	return sites
}

type siteFinder struct {
	in       Input
	policy   *policy.Policy
	sites    map[string]*site
	projects map[string]bool
}

// add takes in a folder, and the first time, every checkout and shared folder rule of its project.
func (f *siteFinder) add(dir string, ruled bool) error {
	if known := f.sites[dir]; known != nil {
		known.secondary = known.secondary && !ruled
		return nil
	}
	if !f.in.Files.Exists(dir) {
		return nil
	}
	place := config.Locate(dir)
	files, err := f.policy.FilesAt(place)
	if err != nil {
		return err
	}
	own, _ := f.policy.Shared(place)
	s := &site{place: place, scope: scopes.Folder, dir: dir, secondary: !ruled && dir != place.Project, sharing: len(own.Rules) > 0}
	f.sites[dir] = s
	if dir == place.Top() {
		s.scope = scopes.Project
		for _, rule := range files[1].Rules {
			if rule.Scope == scopes.Folder {
				_ = f.add(rule.Path, true)
			}
		}
	}
	if !f.projects[place.Project] {
		f.projects[place.Project] = true
		for _, top := range append(place.Checkouts(), place.Top()) {
			_ = f.add(top, false)
		}
	}
	return nil
}
