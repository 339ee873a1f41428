package plan

import (
	"cmp"
	"fmt"
	"slices"

	"mcptrim/config"
	"mcptrim/scopes"
)

// check reads the planned files back, gate included. It returns the gaps within reach, and how many misses there are in all.
func (p *planner) check(files *config.Files) (gaps []Gap, misses int) {
	for _, c := range p.passes {
		type missKey struct {
			server, tool string
			want         scopes.State
			agent        string
			project      string
		}
		reported := map[missKey]bool{}
		index := map[[4]string]int{}
		for _, l := range c.launches {
			if !p.reaches(l.site) && !l.needed {
				continue
			}
			v := l.read(files)
			if rule := l.searchRule(func() *view { return v }); rule != nil && l.above == nil && p.reaches(l.site) {
				search := v.Setup().Search
				gaps = append(gaps, Gap{CLI: c.traits.Name, Server: rule.Server, Want: rule.State, Where: l.describe(p.Files.Host), Reason: search.Why})
			}
			for _, m := range l.leftIn(v) {
				// Instructions that outlast their server's tools break no promise.
				if misses++; !p.reaches(l.site) || m.tool == "" && m.want == scopes.Off {
					continue
				}
				// Where only projects define a server, each of them answers for it.
				if l.scope == scopes.Global && m.entry.Origin == config.FromAccount && c.defined[m.entry.Name] {
					continue
				}
				key := missKey{m.entry.Name, m.tool, m.want, m.agent, l.project()}
				main, global := key, key
				main.agent, global.project = "", ""
				if reported[key] || reported[main] || reported[global] {
					reported[key] = true
					continue
				}
				reported[key] = true
				gap := Gap{CLI: c.traits.Name, Server: m.entry.Name, Want: m.want, Where: l.describe(p.Files.Host), Agent: m.agent}
				id := [4]string{gap.Server, string(gap.Want), gap.Where, gap.Agent}
				if _, ok := index[id]; !ok {
					gap.Reason = m.reason()
					index[id], gaps = len(gaps), append(gaps, gap)
				}
				m.addTo(&gaps[index[id]])
			}
		}
	}
	return gaps, misses
}

func (m *leftMiss) addTo(gap *Gap) {
	if m.tool != "" && m.tool != config.LaterTool {
		gap.Tools = append(gap.Tools, m.tool)
	}
	gap.Later = gap.Later || m.tool == config.LaterTool && m.launch.pass.known(m.entry) != nil
	if m.rule == nil || m.rule.Shared {
		return
	}
	standIn := scopes.Rule{Server: m.entry.Name, CLI: gap.CLI, Adopted: true}
	switch own := m.launch.ownVerdict(m.agent, m.entry, m.tool); {
	case m.want == scopes.Defer && m.gateSees() && !m.launch.loadingIsRuled(m.entry):
		if standIn.State, standIn.Scope = scopes.Preload, min(reachOf(m.entry), m.rule.Scope); standIn.Scope == scopes.Project {
			standIn.Path = m.launch.place.Project
		}
	case m.want == scopes.On && len(own.Lift) > 0 && own.Scope < m.rule.Scope && own.Scope <= scopes.Project:
		standIn.State, standIn.Scope = scopes.Off, own.Scope
		if own.Scope == scopes.Project {
			standIn.Path = m.launch.place.Project
		}
		if !m.launch.ownVerdict(m.agent, m.entry, "").Off {
			standIn.Tool = m.tool
		}
	default:
		return
	}
	if !slices.ContainsFunc(gap.StandIns, func(r scopes.Rule) bool { return r.Slot() == standIn.Slot() }) {
		gap.StandIns = append(gap.StandIns, standIn)
	}
}

// reason says why a miss remains, and what comes nearest.
func (m *leftMiss) reason() string {
	reason := m.cause()
	if m.want == scopes.On && m.launch.ownVerdict(m.agent, m.entry, m.tool).Off {
		return reason
	}
	if _, whyNot := m.launch.gate(m.entry); whyNot != "" && m.gateSees() {
		reason += "; " + whyNot
	}
	switch {
	case m.entry.IsLocal():
	case m.want == scopes.On && m.tool == "" && m.agent == "" && m.entry.Origin == config.FromUser:
		reason += fmt.Sprintf("; `mcptrim move %s --to project` keeps it to this project instead", m.entry.Name)
	case m.want == scopes.On:
		reason += "; switch it off in each place that does not need it instead"
	case m.launch.above != nil:
		reason += "; run `mcptrim apply` in each sub-folder that you start it from"
	}
	return reason
}

// cause says why the CLI's own lists do not hold a rule.
func (m *leftMiss) cause() string {
	l, c := m.launch, m.launch.pass
	refusal := cmp.Or(l.refusals[[2]string{m.entry.Name, m.agent}], l.refusals[[2]string{m.entry.Name, ""}])
	withheld := c.withheld[toolKey{m.entry.Name, ""}] || c.withheld[toolKey{m.entry.Name, m.tool}]
	own := l.ownVerdict(m.agent, m.entry, m.tool)
	switch {
	case m.want.Aspect() == scopes.Slimming:
		return "only the gate can slim a server's definitions"
	case m.spoils:
		return fmt.Sprintf("it drops the whole server over the input schema of %s, even when its own lists switch that tool off", m.tool)
	case refusal != "":
		return refusal
	case m.want == scopes.Defer && m.verdict.Why != "" && !m.gateSees():
		return m.verdict.Why
	case m.want.Aspect() == scopes.Loading:
		return "it has no switch of its own for loading just these tools, here"
	case m.want == scopes.On && own.Off:
		return fmt.Sprintf("it is %s (%s), a setting of your own that covers more than this rule; change it there", own.Why, c.cite(own.At))
	case len(c.twins[toolKey{m.entry.Name, m.tool}]) > 0:
		return fmt.Sprintf("it gives more than one tool the name %s", c.adapter.WireName(m.entry.Name, m.tool))
	case m.tool == config.LaterTool && l.above == nil,
		withheld && m.rule != nil && m.rule.Level() == scopes.ServerLevel && !l.resolver(m.agent).Server(m.entry.Name).Off():
		return "its deny lists cannot keep out the tools that the server adds later"
	case m.want == scopes.On && m.rule == nil:
		return fmt.Sprintf("the off that is %s (%s) reaches further than its rule", m.verdict.Why, c.cite(m.verdict.At))
	case m.want == scopes.On, withheld:
		return "its lists cannot switch a tool back on under a wider off"
	case l.above != nil:
		return "it does not read a folder's settings when started below that folder"
	case l.secondary && l.place.Checkout != l.place.Project && l.scope == scopes.Project:
		return "its project settings do not reach other worktrees"
	case m.agent != "" && !m.byAgentRule():
		return fmt.Sprintf("the agent %s gets the server's tools despite the lists", m.agent)
	}
	return "it has no setting for that at this scope"
}

func subject(server, tool string) string {
	if tool == "" || tool == config.LaterTool {
		return server
	}
	return server + " " + tool
}

// cite names a file and line.
func (p *planner) cite(at config.Ref) string { return at.Cite(p.Files.Host) }
