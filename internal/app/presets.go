package app

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"mcptrim/config/plan"
	"mcptrim/config/policy"
	"mcptrim/internal/memo"
	"mcptrim/internal/text"
	"mcptrim/scopes"
)

// Preset is a named set of rules with no scope of its own.
type Preset struct {
	Name string `json:"name"`
	// From is "built in", or the file that holds it.
	From    string `json:"from"`
	BuiltIn bool   `json:"builtIn"`
	Summary string `json:"summary"`
	// Rules of a built-in preset are those that it would set in this project.
	Rules []scopes.Rule `json:"rules"`
	Notes []string      `json:"notes,omitempty"`
}

// Lines says what the preset does, with the tools that a server has in one state together.
func (p *Preset) Lines() []string {
	type group struct {
		server, cli string
		state       scopes.State
	}
	var order []group
	parts := map[group][]string{}
	for _, rule := range p.Rules {
		g, part := group{rule.Server, rule.CLI, rule.State}, rule.Tool
		switch {
		case rule.Server == scopes.AnyServer:
			g.server, g.state, part = "tool search", scopes.On, "for all servers"
		case rule.Level() == scopes.ServerLevel:
			part = "the whole server"
		case rule.Level() == scopes.FamilyLevel:
			part = "family " + rule.Family
		}
		if parts[g] == nil {
			order = append(order, g)
		}
		parts[g] = append(parts[g], part)
	}
	lines := make([]string, len(order))
	for i, g := range order {
		if lines[i] = fmt.Sprintf("%s %s", g.server, g.state); g.cli != "" {
			lines[i] += " in " + g.cli
		}
		lines[i] = text.Line(lines[i] + ": " + strings.Join(parts[g], ", "))
	}
	return lines
}

// Presets lists the built-in preset, and then the user's and the project's by name. The user's hides the project's.
func (w *Workspace) Presets() []Preset {
	rules, notes := w.readOnlyRules(Where{Scope: scopes.Project}, nil)
	presets := []Preset{{
		Name: readOnlyPreset, From: "built in", BuiltIn: true, Rules: rules, Notes: notes,
		Summary: "only the tools that their servers mark as read-only",
	}}
	files, _ := w.policy.FilesAt(w.Place)
	for _, file := range files {
		for _, name := range slices.Sorted(maps.Keys(file.Presets)) {
			if w.presetFile(name) == file {
				rules := file.Presets[name]
				presets = append(presets, Preset{Name: name, From: w.app.Host.Tilde(file.Source.Path), Rules: rules,
					Summary: text.Plural(len(rules), "rule") + " on " + text.Some(serversOf(rules), 4)})
			}
		}
	}
	return presets
}

func serversOf(rules []scopes.Rule) []string {
	var names []string
	for _, rule := range rules {
		names = append(names, rule.Server)
	}
	return distinct(names)
}

// presetFile returns the file whose preset of a name counts, or nil.
func (w *Workspace) presetFile(name string) *policy.File {
	files, _ := w.policy.FilesAt(w.Place)
	for _, file := range files {
		if _, ok := file.Presets[name]; ok && name != readOnlyPreset {
			return file
		}
	}
	return nil
}

// Preset returns the preset of a name, or an error that suggests another.
func (w *Workspace) Preset(name string) (*Preset, error) {
	var names []string
	for _, preset := range w.Presets() {
		if names = append(names, preset.Name); preset.Name == name {
			return &preset, nil
		}
	}
	return nil, unknown("preset", name, "here", names)
}

// PresetRequest returns the request that sets a preset's rules at a reach, for the named servers or for all.
func (w *Workspace) PresetRequest(name string, servers []string, where Where) (Request, error) {
	preset, err := w.Preset(name)
	if err = cmp.Or(err, w.checkReach(where), w.checkServers(servers)); err != nil {
		return Request{}, err
	}
	sample := w.Rule(scopes.Off, name, where)
	request := Request{Title: fmt.Sprintf("preset %s %s", name, w.DescribeReach(&sample))}
	rules := preset.Rules
	if name == readOnlyPreset {
		rules, request.Notes = w.readOnlyRules(where, servers)
	}
	var absent, unfit []scopes.Rule
	for _, saved := range rules {
		reach := where
		reach.CLI = cmp.Or(where.CLI, saved.CLI)
		rule := w.Rule(saved.State, saved.Server, reach)
		rule.Family, rule.Members, rule.Tool = saved.Family, saved.Members, saved.Tool
		_, missing := w.Named(rule.Server)
		switch {
		case len(servers) > 0 && !slices.Contains(servers, rule.Server), saved.CLI != "" && saved.CLI != reach.CLI:
		case rule.Validate() != nil:
			unfit = append(unfit, rule)
		case missing != nil && rule.Path != "" && rule.Server != scopes.AnyServer:
			absent = append(absent, rule)
		default:
			request.Edits = append(request.Edits, RuleEdit{Rule: rule})
		}
	}
	var removals []RuleEdit
	for i, edit := range request.Edits {
		// An on leaves finer offs standing, but an off must not be undercut by the ons that were there before.
		if edit.Rule.State == scopes.Off && edit.Rule.Level() != scopes.ToolLevel {
			removals = append(removals, w.opposing(nil, request.Edits[i:i+1])...)
		}
	}
	request.Edits = w.Stage(nil, append(removals, request.Edits...)...)
	if len(absent) > 0 {
		request.Notes = append(request.Notes, fmt.Sprintf("No CLI has %s here, so the preset's rules on that are left out.",
			text.Some(serversOf(absent), 6)))
	}
	if len(unfit) > 0 {
		request.Notes = append(request.Notes, fmt.Sprintf("An agent takes only off and on, so the preset's other rules on %s are left out.",
			text.Some(serversOf(unfit), 6)))
	}
	return request, nil
}

// flattened returns the rules that decide here for the main agent, on the named servers or on all, without their scopes.
func (w *Workspace) flattened(servers []string) []scopes.Rule {
	rules := slices.DeleteFunc(w.Rules(), func(r scopes.Rule) bool {
		return r.Agent != "" || len(servers) > 0 && !slices.Contains(servers, r.Server)
	})
	var resolvers memo.Map[string, *scopes.Resolver]
	var kept []scopes.Rule
	for i, rule := range rules {
		resolver := resolvers.Get(rule.CLI, func() *scopes.Resolver { return scopes.Resolve(rules, w.Place.Launch(rule.CLI, "")) })
		overruled := func(tool string) bool {
			winner := resolver.Tool(rule.Server, tool).Rule
			if aspect := rule.State.Aspect(); aspect != scopes.Sending {
				winner = resolver.Setting(aspect, rule.Server, tool).Rule
			}
			return winner != &rules[i] && winner.Level() <= rule.Level()
		}
		rule.Members = slices.DeleteFunc(slices.Clone(rule.Members), overruled)
		if len(rule.Members) == 0 && (rule.Family != "" || overruled(rule.Tool)) {
			continue
		}
		rule.Scope, rule.Path, rule.Shared, rule.Adopted = scopes.Global, "", false, false
		if !slices.ContainsFunc(kept, func(other scopes.Rule) bool { return other.Slot() == rule.Slot() }) {
			kept = append(kept, rule)
		}
	}
	return kept
}

// PlanSavePreset plans saving, under a name, the rules that decide here on the named servers or on all.
func (w *Workspace) PlanSavePreset(name string, servers []string, sharing Sharing) (*Plan, error) {
	const longestName = 64
	switch {
	case name == readOnlyPreset:
		return nil, &UsageError{Message: readOnlyPreset + " is built in; choose another name"}
	case strings.TrimSpace(name) == "" || len(name) > longestName || text.Line(name) != name:
		return nil, &UsageError{Message: fmt.Sprintf("a preset's name is one line of 1 to %d bytes", longestName)}
	}
	if sample := w.Rule(scopes.Off, name, Where{Scope: scopes.Project}); sharing == Shared && w.unshareable(&sample) != nil {
		return nil, w.unshareable(&sample)
	}
	title := "save the preset " + name
	if w.presetFile(name) != nil {
		title = "replace the preset " + name
	}
	return w.PlanTexts(title, func(w *Workspace) ([]NewText, error) {
		rules := w.flattened(servers)
		if err := w.checkServers(servers); err != nil {
			return nil, err
		} else if len(rules) == 0 {
			return nil, fmt.Errorf("no rule holds here, so there is nothing to save as %s; switch something off first", name)
		}
		files, _ := w.policy.FilesAt(w.Place)
		if sharing == Shared {
			return w.withPreset(files[1], name, rules)
		}
		return w.withPreset(files[0], name, rules)
	})
}

// PlanDeletePreset plans forgetting a preset. The rules that were set from it stay.
func (w *Workspace) PlanDeletePreset(name string) (*Plan, error) {
	return w.PlanTexts("delete the preset "+name, func(w *Workspace) ([]NewText, error) {
		if file := w.presetFile(name); file != nil {
			return w.withPreset(file, name, nil)
		}
		_, err := w.Preset(name)
		return nil, cmp.Or(err, fmt.Errorf("%s is built in, and cannot be deleted", name))
	})
}

func (w *Workspace) withPreset(file *policy.File, name string, rules []scopes.Rule) ([]NewText, error) {
	if !plan.StaysInProject(w.files, w.Place, file.Source.Path) {
		return nil, errors.New(leavesProject(file.Source.Path))
	}
	doc, err := file.WithPreset(name, rules)
	if err != nil {
		return nil, fmt.Errorf("edit %s: %w", file.Source.Path, err)
	}
	// A gate needs the personal file, even if that is blank.
	if policy.IsBlank(doc) && file != w.policy.Personal && !w.isLink(file.Source) {
		doc = nil
	}
	change := changeTo(file.Source, doc)
	return []NewText{{Path: change.Path, Before: change.Before, After: change.After}}, nil
}
