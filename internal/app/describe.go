package app

import (
	"fmt"
	"strings"
	"time"

	"mcptrim/config"
	"mcptrim/config/plan"
	"mcptrim/internal/text"
	"mcptrim/scopes"
)

// DescribeRule says what a rule does: "gitlab family pipelines off in this project".
func (w *Workspace) DescribeRule(rule *scopes.Rule) string {
	subject, state := ruleWords(rule)
	return fmt.Sprintf("%s %s %s", subject, state, w.DescribeReach(rule))
}

// ruleWords returns what a rule is about and what it makes of that, as they read in a sentence.
func ruleWords(rule *scopes.Rule) (subject, state string) {
	switch {
	case rule.Server == scopes.AnyServer:
		return "tool search", "switched on"
	case rule.State == scopes.Defer:
		return rule.Subject(), "deferred"
	case rule.State == scopes.Preload:
		return rule.Subject(), "loaded up front"
	}
	return rule.Subject(), string(rule.State)
}

// DescribeReach says how far a rule reaches: "in this project", "for the agent reviewer, in Codex".
func (w *Workspace) DescribeReach(rule *scopes.Rule) string {
	project := "in " + w.app.Host.Tilde(rule.Path)
	if rule.Path == w.Place.Project {
		project = "in this project"
	}
	reach := project
	switch {
	case rule.Scope == scopes.Global:
		reach = "everywhere"
	case rule.Scope == scopes.Folder:
		reach = "in and below " + w.app.Host.Tilde(rule.Path)
	case rule.Scope == scopes.Agent && rule.Path == "":
		reach = "for the agent " + rule.Agent
	case rule.Scope == scopes.Agent:
		reach = "for the agent " + rule.Agent + " " + project
	}
	if cli := w.findCLI(rule.CLI); cli != nil {
		reach += ", in " + cli.Title + " only"
	}
	return reach
}

func (w *Workspace) describeDelta(removed, added []scopes.Rule) []string {
	var lines []string
	before := map[scopes.Slot]scopes.Rule{}
	for _, rule := range removed {
		before[rule.Slot()] = rule
	}
	for _, rule := range added {
		line := w.DescribeRule(&rule)
		if old, ok := before[rule.Slot()]; ok && old.State == rule.State {
			line += " (its tools have changed)"
		} else if rule.Adopted {
			line += " (in place of your own setting)"
		}
		delete(before, rule.Slot())
		lines = append(lines, line)
	}
	for _, rule := range removed {
		if _, gone := before[rule.Slot()]; gone {
			subject, state := ruleWords(&rule)
			lines = append(lines, fmt.Sprintf("%s no longer %s %s", subject, state, w.DescribeReach(&rule)))
		}
	}
	return lines
}

// DescribeGap says what a CLI cannot be made to do, and why.
func (a *App) DescribeGap(gap plan.Gap) string {
	subject := gap.Server
	if len(gap.Tools) > 0 {
		subject += " " + text.Some(gap.Tools, 3)
	}
	var fault string
	switch {
	case gap.Server == scopes.AnyServer:
		fault = "still loads every tool up front"
	case gap.Want == scopes.Off && gap.Later && len(gap.Tools) == 0:
		fault = "would send new tools of " + subject
	case gap.Want == scopes.Off:
		fault = "still sends " + subject
	case gap.Want == scopes.On:
		fault = "does not send " + subject
	case gap.Want == scopes.Preload:
		fault = "does not load " + subject + " up front"
	case gap.Want == scopes.Defer:
		fault = "still loads " + subject + " up front"
	default:
		fault = "sends " + subject + " in full"
	}
	if gap.Agent != "" {
		fault += " for the agent " + gap.Agent
	}
	title := gap.CLI
	if adapter, err := a.adapterNamed(gap.CLI); err == nil {
		title = adapter.Traits().Title
	}
	return fmt.Sprintf("%s %s %s: %s.", title, fault, gap.Where, strings.TrimSuffix(gap.Reason, "."))
}

// Describe writes a problem as FILE:LINE: cause.
func (a *App) Describe(problem config.Problem) string {
	if problem.Line == 0 {
		return fmt.Sprintf("%s: %s", a.Host.Tilde(problem.File), problem.Message)
	}
	return fmt.Sprintf("%s:%d: %s", a.Host.Tilde(problem.File), problem.Line, problem.Message)
}

// DescribeWhere is DescribeReach for the rules that would be set at a reach.
func (w *Workspace) DescribeWhere(where Where) string {
	return w.DescribeReach(new(w.Rule(scopes.Off, "", where)))
}

// Ago says how long before now something happened.
func (a *App) Ago(t time.Time) string { return text.Age(a.Host.Now().Sub(t)) }
