package suggest

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"mcptrim/config/transcript"
	"mcptrim/internal/text"
	"mcptrim/scopes"
)

// switchOff suggests the widest off that no call speaks against, and reports whether that takes the whole server
// out of this project.
func (p *planner) switchOff(server *Server, had records) (gone bool) {
	if project, kept := p.keepForOneProject(server, had); kept && project != p.Project {
		return true
	}
	reaches := p.reaches(server, had)
	unusedIn := func(tools ...string) (reach, bool) {
		i := slices.IndexFunc(reaches, func(r reach) bool { return len(r.calling(server.Name, tools...)) == 0 })
		if i < 0 {
			return reach{}, false
		}
		return reaches[i], true
	}
	if r, unused := unusedIn(); unused {
		rules := []scopes.Rule{r.rule(scopes.Off, server)}
		action := fmt.Sprintf("Switch %s off %s", server.Name, r.words())
		p.add(Suggestion{Kind: UnusedServer, Server: server.Name, Action: action, Evidence: r.tally(0), Rules: rules},
			r.records, p.savingWithout(server, rules[0], r.records))
		return true
	}
	if server.Unweighed {
		return false
	}
	for _, family := range slices.Sorted(maps.Keys(server.Families)) {
		members := server.Families[family]
		r, unused := unusedIn(members...)
		if !unused {
			continue
		}
		rule := r.rule(scopes.Off, server)
		rule.Family, rule.Members = family, members
		rules := []scopes.Rule{rule}
		p.add(Suggestion{
			Kind: UnusedFamily, Server: server.Name, Family: family, Evidence: r.tally(0), Rules: rules,
			Action: fmt.Sprintf("Switch %s's family %s (%s) off %s", server.Name, family, text.Plural(len(members), "tool"), r.words()),
		}, r.records, p.Saving(rules))
	}
	return false
}

// keepForOneProject suggests that for a server which every project has and only one calls.
func (p *planner) keepForOneProject(server *Server, had records) (project string, kept bool) {
	calling := had.calling(server.Name)
	projects := calling.projects()
	// A rule cannot name the folder of a transcript that has none, or comes from another system.
	if len(projects) != 1 || !filepath.IsAbs(projects[0]) {
		return "", false
	}
	project = projects[0]
	others := had.where(func(r *record) bool { return r.Project != project && filepath.IsAbs(r.Project) })
	if !others.enough() {
		return "", false
	}
	off := reach{scope: scopes.Global}.rule(scopes.Off, server)
	s := Suggestion{
		Kind: OneProject, Server: server.Name,
		Action: fmt.Sprintf("Keep %s for %s only", server.Name, p.ProjectName(project)),
		Evidence: fmt.Sprintf("called in %s of %s, and in none of %d elsewhere",
			text.Plural(len(calling), "conversation"), p.ProjectName(project), len(others)),
		Rules: []scopes.Rule{off, reach{scope: scopes.Project, path: project}.rule(scopes.On, server)},
	}
	if !server.Local {
		// With no gate to make the exception, a global off would hold in the one project too.
		s.Action, s.Rules = fmt.Sprintf("Switch %s off in %s", server.Name, text.Plural(len(others.projects()), "project")), nil
		for _, other := range others.projects() {
			s.Rules = append(s.Rules, reach{scope: scopes.Project, path: other}.rule(scopes.Off, server))
		}
	}
	p.add(s, others, p.savingWithout(server, off, others))
	return project, true
}

// savingWithout weighs a whole server, if need be by what the newest conversations of each CLI were sent of it.
func (p *planner) savingWithout(server *Server, off scopes.Rule, reached records) map[string]int {
	if !server.Unweighed {
		return p.Saving([]scopes.Rule{off})
	}
	tokens := map[string]int{}
	for _, r := range reached {
		if _, sent := server.Sent[r.CLI]; sent {
			tokens[r.CLI] = cmp.Or(tokens[r.CLI], r.offered[server.Name]/transcript.BytesPerToken)
		}
	}
	return tokens
}
