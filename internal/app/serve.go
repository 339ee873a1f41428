package app

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"mcptrim/scopes"
)

// SlimLevel is what one CLI sends for a server at one level, with the manual tool and the line that points to it.
type SlimLevel struct {
	Level scopes.State `json:"level"`
	// Current is set for the level that holds, or that pending edits would make hold.
	Current bool `json:"current"`
	Sent
}

// SlimLevels weighs the tools of a server that are on, in full and then at each level. It returns nil where the gate
// has nothing to slim: the CLI does not start the server, or its tools are unknown. It does no I/O, so it cannot
// tell whether a plan would leave a gap.
func (w *Workspace) SlimLevels(cli *CLI, agent string, pending []RuleEdit, server *Server) []SlimLevel {
	index := slices.Index(w.Servers, server)
	now := w.Sheet(cli, agent, pending).Servers[index]
	if now.Entry == nil || !now.Entry.IsLocal() || server.Catalog == nil {
		return nil
	}
	var levels []SlimLevel
	var others Sent
	for _, level := range []scopes.State{scopes.Full, scopes.Lossless, scopes.Brief, scopes.Terse} {
		// No rule is stronger than one for this folder and this CLI.
		trial := RuleEdit{Rule: w.Rule(level, server.Name, Where{Scope: scopes.Folder, CLI: cli.Name})}
		sheet := w.Sheet(cli, agent, append(slices.Clip(pending), trial))
		// A level can also change what the CLI adds around all servers, such as a heading for instructions.
		if level == scopes.Full {
			others = sheet.minus(sheet.Servers[index].Sent)
		}
		sent := sheet.minus(others)
		levels = append(levels, SlimLevel{level, level == now.Slim || level == scopes.Full && now.Slim == "", sent})
	}
	return levels
}

// SlimChoice is the levels of one server in one CLI.
type SlimChoice struct {
	CLI    string      `json:"cli"`
	Title  string      `json:"-"`
	Levels []SlimLevel `json:"levels"`
}

// SlimChoices returns SlimLevels for the CLI of a name, or with "", for each that has the server.
func (w *Workspace) SlimChoices(name, cli string) ([]SlimChoice, error) {
	servers, err := w.slimmable(name)
	if err != nil {
		return nil, err
	}
	clis, err := w.Chosen(cli, "")
	if err != nil {
		return nil, err
	}
	var choices []SlimChoice
	for _, cli := range clis {
		for _, server := range servers {
			if server.Catalog == nil {
				return nil, fmt.Errorf("the tools of %s are unknown: %s", name, server.Cause)
			}
			if levels := w.SlimLevels(cli, "", nil, server); levels != nil {
				choices = append(choices, SlimChoice{cli.Name, cli.Title, levels})
			}
		}
	}
	if len(choices) == 0 {
		return nil, fmt.Errorf("that CLI does not start %s here", name)
	}
	return choices, nil
}

// Serve returns the edit that has the gate serve a server at a level. Full makes an exception to a wider rule.
func (w *Workspace) Serve(level scopes.State, name string, where Where) ([]RuleEdit, error) {
	if _, err := w.slimmable(name); err != nil {
		return nil, err
	}
	return w.Set(level, Selection{Server: name}, where)
}

func (w *Workspace) slimmable(name string) ([]*Server, error) {
	servers, err := w.Named(name)
	if servers = slices.DeleteFunc(servers, (*Server).Remote); err == nil && len(servers) == 0 {
		return nil, fmt.Errorf("%s is a remote server, and the gate can slim only one that is started by a command", name)
	}
	return servers, err
}

// SlimLevelsOf is SlimLevels on a workspace of its own, so it can run on any goroutine.
func (a *App) SlimLevelsOf(ctx context.Context, name, cli string, pending []RuleEdit) ([]SlimLevel, error) {
	w, err := a.Load(ctx)
	if err != nil {
		return nil, err
	}
	servers, err := w.slimmable(name)
	for _, server := range servers {
		if levels := w.SlimLevels(w.findCLI(cli), "", pending, server); levels != nil {
			return levels, nil
		}
	}
	return nil, cmp.Or(err, fmt.Errorf("that CLI does not start %s here", name))
}

// StageLevel returns pending edits with a server served at a level. For Full it only removes the rule, if that is enough.
func (w *Workspace) StageLevel(pending []RuleEdit, level scopes.State, name string, where Where) ([]RuleEdit, error) {
	edits, err := w.Serve(level, name, where)
	if err != nil {
		return pending, err
	}
	cleared := w.Stage(pending, RuleEdit{Rule: edits[0].Rule, Unset: true})
	inherited := w.forecast(name, cleared).resolver(w.Place.Launch(where.CLI, "")).Setting(scopes.Slimming, name, "")
	if level == scopes.Full && inherited.Rule == nil {
		return cleared, nil
	}
	return w.Stage(pending, edits...), nil
}
