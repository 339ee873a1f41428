package app

import (
	"fmt"
	"slices"
	"strings"

	"mcptrim/config"
	"mcptrim/config/edit"
	"mcptrim/config/ledger"
	"mcptrim/config/plan"
	"mcptrim/internal/diff"
	"mcptrim/internal/secret"
	"mcptrim/internal/text"
	"mcptrim/scopes"
)

// FileDiff is the change to one file, with its secrets hidden.
type FileDiff struct {
	Path             string // below the home, it starts with ~
	Created, Removed bool
	Lines            []diff.Line
}

// Diffs returns the plan's changes, the policy's first.
func (p *Plan) Diffs() []FileDiff {
	diffs := make([]FileDiff, len(p.edits))
	for i, e := range p.edits {
		var mask *diff.Mask
		if e.Secret {
			mask = maskFor(e, p.after.Load(e.Real))
			mask.Show(p.shown...)
		}
		diffs[i] = FileDiff{text.Line(p.app.Host.Tilde(e.Path)), e.Before == nil, e.After == nil, diff.Lines(e.Before, e.After, mask)}
	}
	return diffs
}

// Paths returns the files that the plan changes.
func (p *Plan) Paths() []string {
	paths := make([]string, len(p.edits))
	for i, e := range p.edits {
		paths[i] = e.Path
	}
	return paths
}

// maskFor shows what mcptrim writes and takes away, the plain names beside that, and what can be shown of a gated command.
func maskFor(e plan.Edit, file *config.File) *diff.Mask {
	mask := diff.NewMask(edit.FormatOf(e.Path))
	seen := map[string]bool{}
	for _, record := range []*ledger.Record{e.Was, e.Now} {
		if record == nil {
			continue
		}
		mask.ShowJSON(record.Seed)
		for _, mark := range record.Marks {
			if mask.ShowJSON(mark.Value); mark.Old != nil {
				mask.ShowJSON(mark.Old.JSON)
			}
			if key := mark.Key.String(); !seen[key] {
				seen[key] = true
				showAround(mask, mark, file)
			}
		}
	}
	return mask
}

func showAround(mask *diff.Mask, mark ledger.Mark, file *config.File) {
	node := file.Get(mark.Key...)
	switch {
	case mark.Kind == config.GateMark || mark.Private:
		line := slices.Concat([]string{node.Get("command").Str()}, node.Get("args").Strings())
		if node.Get("command").Kind() == edit.List {
			line = node.Get("command").Strings()
		}
		gate, own := config.ParseGate(line)
		if mask.Show(secret.Words(own)...); gate != nil {
			mask.Show(append(gate.Words(), ".")...)
		}
	case mark.Kind == config.SetMark:
		mask.Show("allow", "ask", "deny")
	default:
		for _, name := range node.Strings() {
			if !strings.ContainsAny(name, " (=:/") {
				mask.Show(name)
			}
		}
	}
}

// Saving is what a plan changes in one CLI's requests from this folder.
type Saving struct {
	CLI    string `json:"cli"`
	Title  string `json:"-"`
	Agent  string `json:"agent,omitempty"`
	Before Sent   `json:"before"`
	After  Sent   `json:"after"`
	// Unweighed is set when a server whose weight is unknown is switched too.
	Unweighed bool `json:"unweighed,omitempty"`
	// Restart is set when a running CLI has to be started again to see the change.
	Restart bool `json:"restart"`
}

// String says what changes: "71.2k → 23.9k tokens on every request (47.3k less)".
func (s Saving) String() string {
	before, after := s.Before.EveryRequest.Tokens, s.After.EveryRequest.Tokens
	line := fmt.Sprintf("%s → %s tokens on every request", text.Count(before), text.Count(after))
	switch {
	case after < before:
		line += fmt.Sprintf(" (%s less)", text.Count(before-after))
	case after > before:
		line += fmt.Sprintf(" (%s more)", text.Count(after-before))
	default:
		line = fmt.Sprintf("still %s tokens on every request", text.Count(before))
	}
	if before, after := s.Before.OnDemand.Tokens, s.After.OnDemand.Tokens; before != after {
		line += fmt.Sprintf(", %s → %s on demand", text.Count(before), text.Count(after))
	}
	if s.Unweighed {
		line += ", apart from a server of unknown weight"
	}
	return line
}

// Changes reports whether there is anything to say about the CLI.
func (s Saving) Changes() bool { return s.Restart || s.Before != s.After }

// addSavings weighs the planned files against those on disk.
func (w *Workspace) addSavings(p *Plan, agent string) error {
	if p.Empty() {
		return nil
	}
	planned, err := w.reload(p.after, w.Place)
	if err != nil {
		return err
	}
	var edited []string
	for i := range p.edits {
		edited = append(edited, p.edits[i].CLIs()...)
	}
	clis := slices.DeleteFunc(w.WithServers(), func(cli *CLI) bool { return !cli.HasAgent(agent) })
	var deferring []string
	for _, pair := range inParallel(clis, func(cli *CLI) [2]*Sheet {
		return [2]*Sheet{w.Sheet(cli, agent, nil), planned.Sheet(planned.findCLI(cli.Name), agent, nil)}
	}) {
		before, after := pair[0], pair[1]
		saving := Saving{CLI: before.CLI.Name, Title: before.CLI.Title, Agent: agent, Before: before.Sent, After: after.Sent, Unweighed: before.Unweighed != after.Unweighed}
		saving.Restart = slices.Contains(edited, saving.CLI) || before.Sent != after.Sent
		p.Savings = append(p.Savings, saving)
		saved := before.EveryRequest.Minus(after.EveryRequest)
		if saved.Bytes < 0 && toolsOn(after) <= toolsOn(before) {
			p.Notes = append(p.Notes, after.Notes...)
		}
		const little = 100
		if saved.Tokens >= 0 && saved.Tokens < little && toolsOn(after) < toolsOn(before) && serversOn(after) == serversOn(before) &&
			after.OnDemand.Bytes < before.OnDemand.Bytes {
			deferring = append(deferring, before.CLI.Title)
		}
	}
	if len(deferring) > 0 {
		p.Notes = append(p.Notes, fmt.Sprintf("This saves little in %s, where the tools are loaded on demand. "+
			"Switching off a whole server, or deferring what `mcptrim preload` lists, saves more.", strings.Join(deferring, " and ")))
	}
	return nil
}

func toolsOn(sheet *Sheet) int {
	total := 0
	for i := range sheet.Servers {
		total += sheet.Servers[i].ToolsOn
	}
	return total
}

func serversOn(sheet *Sheet) int {
	total := 0
	for i := range sheet.Servers {
		total += min(sheet.Servers[i].ToolsOn, 1)
	}
	return total
}

// Restarts names the CLIs that have to be started again to see the plan's changes.
func (p *Plan) Restarts() []string {
	var titles []string
	for _, saving := range p.Savings {
		if saving.Restart {
			titles = append(titles, saving.Title)
		}
	}
	return titles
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
