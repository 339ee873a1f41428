package ui

import (
	"context"
	"errors"
	"fmt"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"mcptrim/internal/app"
	"mcptrim/internal/cost"
	"mcptrim/internal/diff"
	"mcptrim/internal/text"
)

// reviewScreen is the one way from a plan to the disk.
type reviewScreen struct {
	// request is set for a plan of pending changes, whose sharing and gate can be chosen.
	request *app.Request
	plan    *app.Plan
	diffs   []app.FileDiff
}

func (m *Model) reviewPending() tea.Cmd {
	s := &reviewScreen{request: &app.Request{Edits: m.pending}}
	m.open(s)
	return s.replan(m)
}

// reviewPlan reviews any other plan, such as an undo. Pending changes stay pending.
func (m *Model) reviewPlan(plan func(context.Context) (*app.Plan, error)) tea.Cmd {
	s := &reviewScreen{}
	m.open(s)
	return s.start(m, plan)
}

func (s *reviewScreen) replan(m *Model) tea.Cmd {
	request := *s.request
	return s.start(m, func(ctx context.Context) (*app.Plan, error) { return m.app.Plan(ctx, request) })
}

func (s *reviewScreen) start(m *Model, plan func(context.Context) (*app.Plan, error)) tea.Cmd {
	return start(m, s, "Planning the edits", func(ctx context.Context) (made reviewScreen, err error) {
		if made.plan, err = plan(ctx); err == nil {
			made.diffs = made.plan.Diffs()
		}
		return made, err
	}, func(made reviewScreen, err error) tea.Cmd {
		if errors.Is(err, app.ErrNothingToUndo) {
			m.home()
			return m.tell(warning, sentence(err.Error()))
		}
		s.plan, s.diffs = made.plan, made.diffs
		return m.failScreen(s, err)
	})
}

func (*reviewScreen) title() string { return "Review" }

func (s *reviewScreen) keys() []binding {
	ofRules := unless(needsIdle, func(*Model) bool { return s.request != nil }, "This plan leaves no choice.")
	return []binding{
		{keys: "enter y", label: "apply", help: "Write the edits", do: s.apply,
			why: unless(needsResult, func(*Model) bool { return !s.plan.Empty() }, "There is nothing to write.")},
		{keys: "p", label: "personal or shared", help: "Keep the rules personal, share them with the team, or leave that to mcptrim",
			why: ofRules, do: func(m *Model) tea.Cmd {
				s.request.Sharing = after([]app.Sharing{app.Auto, app.Personal, app.Shared}, s.request.Sharing)
				return s.replan(m)
			}},
		{keys: "n", label: "no gate", help: "Leave a gap where only the gate could hold a rule, or use the gate again",
			why: ofRules, do: func(m *Model) tea.Cmd {
				s.request.NoGate = !s.request.NoGate
				return s.replan(m)
			}},
	}
}

func (s *reviewScreen) apply(m *Model) tea.Cmd {
	return start(m, writing, "Writing", s.plan.Apply, func(applied *app.Plan, err error) tea.Cmd {
		if err != nil {
			m.failScreen(s, err)
			return m.reload()
		}
		if s.request != nil {
			m.setPending(nil)
		}
		if len(m.pending) == 0 {
			m.earlier = nil
		}
		m.home()
		m.open(&outcomeScreen{applied})
		return m.reload()
	})
}

func (s *reviewScreen) draw(m *Model, p *page) {
	const mostRules = 6
	if s.plan.Empty() {
		p.say(strong, "Nothing to change: the files already say all that they can.")
	} else if s.request == nil || s.request.Title != "" || len(s.plan.Rules) == 0 {
		p.say(strong, sentence(s.plan.Title))
	}
	for i, rule := range s.plan.Rules {
		if i == mostRules {
			p.add(dim.f("  and %d more", len(s.plan.Rules)-i))
			break
		}
		p.hang(accent.of("• "), strong, rule)
	}
	if s.request != nil {
		sharing := map[app.Sharing]string{app.Auto: "personal unless the project defines the server", app.Personal: "personal",
			app.Shared: "shared with the team"}
		p.say(dim, fmt.Sprintf("Rules are %s. The gate is %s.", sharing[s.request.Sharing], either(s.request.NoGate, "ruled out", "allowed")))
	}
	m.drawSavings(p, s.plan)
	m.drawCaveats(p, s.plan)
	for _, note := range s.plan.Notes {
		p.gap()
		p.hang(accent.of("Note  "), plain, note)
	}
	if len(s.diffs) > 1 {
		p.section(text.Plural(len(s.diffs), "file") + " to change")
		var rows [][]line
		for _, file := range s.diffs {
			rows = append(rows, append([]line{plain.of(file.Path)}, lineCounts(file)...))
		}
		p.table("lrr", rows)
	}
	for _, file := range s.diffs {
		drawDiff(p, file)
	}
}

func (m *Model) drawSavings(p *page, plan *app.Plan) {
	for _, table := range plan.SavingTables() {
		drawSavingTable(p, table)
	}
	if m.past == nil {
		return
	}
	if usd := m.past.SavedBy(plan); usd >= 0.01 {
		p.say(dim, fmt.Sprintf("The last %d days in this project would have cost %s less, with the cache counted.",
			app.DefaultDays, cost.Dollars(usd)))
	}
}

func drawSavingTable(p *page, table app.SavingTable) {
	rows := [][]line{{heading.of(strings.TrimSpace("Tokens sent " + table.Where)), dim.of("every request"), nil, dim.of("on demand"), nil}}
	for _, saving := range table.Savings {
		before, now := saving.Before.EveryRequest.Tokens, saving.After.EveryRequest.Tokens
		row := []line{plain.of(strings.TrimSpace(saving.Title + " " + saving.Agent)), change(before, now), nil, nil, nil}
		if now < before {
			row[2] = good.f("%s less", text.Count(before-now))
		} else if now > before {
			row[2] = warning.f("%s more", text.Count(now-before))
		}
		if saving.Before.OnDemand.Tokens+saving.After.OnDemand.Tokens > 0 {
			row[3] = change(saving.Before.OnDemand.Tokens, saving.After.OnDemand.Tokens)
		}
		if saving.Unweighed {
			row[4] = warning.of("± unknown")
		}
		rows = append(rows, row)
	}
	p.gap()
	p.table("lrrrl", rows)
}

// drawCaveats lists where a plan does not keep the promise.
func (m *Model) drawCaveats(p *page, plan *app.Plan) {
	for _, problem := range plan.Problems {
		p.gap()
		p.hang(bad.of("! File  "), plain, m.app.Describe(problem)+". The rules do not hold in the CLI that reads it.")
	}
	for _, gap := range plan.Gaps {
		p.gap()
		p.hang(bad.of("! Gap "), plain, m.app.DescribeGap(gap))
	}
}

func lineCounts(file app.FileDiff) []line {
	counts, cells := map[diff.Kind]int{}, make([]line, 2)
	for _, l := range file.Lines {
		counts[l.Kind]++
	}
	if counts[diff.Added] > 0 {
		cells[0] = good.f("+%d", counts[diff.Added])
	}
	if counts[diff.Removed] > 0 {
		cells[1] = removed.f("-%d", counts[diff.Removed])
	}
	return cells
}

func drawDiff(p *page, file app.FileDiff) {
	title := strong.of(file.Path)
	if file.Created {
		title = join(title, dim.of(" new"))
	} else if file.Removed {
		title = join(title, dim.of(" removed"))
	}
	p.gap()
	p.add(rule(title, p.width))
	inks := map[diff.Kind]look{diff.Added: good, diff.Removed: removed, diff.Heading: dim, diff.Context: dim}
	for _, l := range file.Lines {
		// A line that is too long goes on below its first word.
		body := strings.ReplaceAll(l.Text, "\t", "    ")
		indent := min(len(body)-len(strings.TrimLeft(body, " ")), p.width/2)
		p.hang(inks[l.Kind].f("%c%s", l.Kind, body[:indent]), inks[l.Kind], body[indent:])
	}
}

func (alertScreen) title() string { return "Problems" }

func (alertScreen) keys() []binding {
	return []binding{{keys: "enter", label: "review a fix", help: "Review the edits that bring the files in line with the rules",
		do: (*Model).reviewPending}}
}

func (alertScreen) draw(m *Model, p *page) {
	for _, alert := range m.alerts {
		p.gap()
		p.hang(bad.of("! "), plain, alert)
	}
}

// reviewWith reviews a request together with the pending changes.
func (m *Model) reviewWith(request app.Request) tea.Cmd {
	if len(m.pending) > 0 {
		request.Edits, request.Title = m.w.Stage(m.pending, request.Edits...), ""
	}
	s := &reviewScreen{request: &request}
	m.open(s)
	return s.replan(m)
}

// reviewOf reviews a plan that is made on the files as they are now.
func (m *Model) reviewOf(plan func(*app.Workspace) (*app.Plan, error)) tea.Cmd {
	return m.reviewPlan(func(ctx context.Context) (*app.Plan, error) {
		w, err := m.app.Load(ctx)
		if err != nil {
			return nil, err
		}
		return plan(w)
	})
}
