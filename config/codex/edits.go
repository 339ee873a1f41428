package codex

import (
	"fmt"
	"slices"

	"mcptrim/config"
	"mcptrim/scopes"
)

// Edits writes each change into the layer of the wanted scope, or into the profile.
func (v *view) Edits(want *config.Want) config.Edits {
	var edits config.Edits
	if want.Agent != "" && want.Shared {
		// Profiles are in the home, so teammates have none of this user's.
		return edits
	}
	for i := range want.Changes {
		change := &want.Changes[i]
		found := v.server(change.Entry)
		target, whyNot := v.layerFor(want, found)
		if whyNot != "" {
			edits.Refuse(change.Entry, whyNot)
			continue
		}
		if want.Agent != "" && want.Scope != scopes.Global && !want.AgentFile {
			if change = ownOffs(want, change); !change.Stop && len(change.Off) == 0 {
				edits.Refuse(change.Entry, "a Codex profile is the same in every project; a rule for the profile everywhere works")
				continue
			}
		}
		e := editor{edits: &edits, want: want, change: change, server: found, target: target, active: v.active(want.Agent, found.doubt)}
		e.run()
	}
	return edits
}

// ownOffs cuts a change down to what the user had switched off in the profile until a project's key overrode it.
// That much holds in every project, so the profile can take it.
func ownOffs(want *config.Want, change *config.Change) *config.Change {
	own := func(tool string) bool {
		verdict := want.Own(change.Entry, tool)
		return verdict.Off && verdict.Scope == scopes.Agent
	}
	off := slices.DeleteFunc(slices.Clone(change.Off), func(tool string) bool { return !own(tool) })
	return &config.Change{Entry: change.Entry, Stop: change.Stop && own(""), Off: off}
}

// layerFor returns the layer that takes a server's switches, or why none can.
func (v *view) layerFor(want *config.Want, found *server) (*layer, string) {
	index := slices.IndexFunc(v.layers, func(l *layer) bool {
		switch {
		case want.Agent != "":
			return l.profile == want.Agent
		case want.Scope == scopes.Global:
			return l.origin == config.FromUser
		}
		return l.dir == want.Dir
	})
	tilde := v.files.Host.Tilde
	switch {
	case want.Agent != "" && index < 0:
		return nil, fmt.Sprintf("Codex has no profile %s", want.Agent)
	case index < 0 || want.Agent == "" && want.Scope != scopes.Global && want.Dir == v.files.Host.Home:
		return nil, fmt.Sprintf("Codex reads no project settings from %s here", tilde(want.Dir))
	}
	target := v.layers[index]
	switch {
	case target.trust > found.doubt:
		return nil, fmt.Sprintf("Codex skips %s until the project is trusted; start codex there and trust it", tilde(target.file.Path))
	case !slices.Contains(v.active(want.Agent, found.doubt).through(target), found.home):
		return nil, fmt.Sprintf("a table in %s would stop Codex from starting wherever the server is not defined; set the rule where it is",
			tilde(target.file.Path))
	case want.Shared && (found.home.dir == "" || found.home != target && !v.files.Committed(v.at, found.home.file.Path)):
		return nil, "a committed table for a server that the repository does not define stops Codex for teammates who lack it"
	case !want.Shared && v.files.Committed(v.at, target.file.Path):
		return nil, fmt.Sprintf("%s is committed, and Codex has no personal file beside it; --shared puts the rule there", tilde(target.file.Path))
	}
	return target, ""
}

// editor makes one change in one layer.
type editor struct {
	edits  *config.Edits
	want   *config.Want
	change *config.Change
	server *server
	target *layer
	active stack
}

func (e *editor) run() {
	c := e.change
	switch {
	case c.Start || c.Stop:
		e.switchServer()
	case len(c.Preload)+len(c.Defer) > 0:
		e.switchLoading()
	default:
		e.switchOff()
		e.switchOn()
	}
}

// beaten reports whether a project's file overrides a key of the profile being edited.
func (e *editor) beaten(key string) bool {
	decider := e.active.strongest(e.server.key.Child(key)...)
	return e.target.profile != "" && slices.Index(e.active, decider) > slices.Index(e.active, e.target)
}

func (e *editor) refuseBeaten(key string) {
	e.edits.Refuse(e.change.Entry, fmt.Sprintf("the project's %s beats a profile's in Codex", key))
}

// inherited is the list that holds in the target layer, whether it is that layer's own or a weaker one's.
func (e *editor) inherited(key string) *config.List {
	return e.active.through(e.target).list(e.server.key.Child(key))
}

// rewrite adds and drops names. A list replaces those of weaker layers, so a new one starts as a copy of theirs.
func (e *editor) rewrite(key string, add, drop []string) {
	list := e.target.file.List(e.target.scope, e.server.key.Child(key)...)
	if !list.Exists() {
		e.edits.Add(list.Make())
		add = append(without(e.inherited(key).Names(), drop), add...)
	}
	e.edits.Add(list.Add(add...)...)
	e.edits.Add(list.Drop(drop...)...)
}

func (e *editor) switchServer() {
	switch {
	case !e.beaten(enabledKey):
		e.edits.Add(e.target.file.Set(e.server.key.Child(enabledKey), e.change.Start))
	case e.change.Stop && !e.beaten(enabledTools):
		e.allowOnly(nil)
	default:
		e.refuseBeaten(enabledKey)
	}
}

func (e *editor) allowOnly(names []string) {
	e.rewrite(enabledTools, names, without(e.inherited(enabledTools).Names(), names))
}

func (e *editor) switchOff() {
	c := e.change
	switch {
	case c.Only && !e.beaten(enabledTools):
		e.allowOnly(c.Keep)
	case c.Only && len(c.Off) == 0:
		e.refuseBeaten(enabledTools)
	case len(c.Off) == 0:
	case !e.beaten(disabledTools):
		e.rewrite(disabledTools, c.Off, nil)
	case e.beaten(enabledTools):
		e.refuseBeaten(disabledTools)
	case e.inherited(enabledTools).Exists():
		e.rewrite(enabledTools, nil, c.Off)
	case e.want.Known(c.Entry) == nil:
		e.refuseBeaten(disabledTools)
	default:
		// The allow list is a key of its own, so it survives the project's deny list. It holds in every project, and
		// therefore names the tools that are off only here too.
		e.allowOnly(without(e.want.Known(c.Entry), c.Off))
		e.edits.Note(fmt.Sprintf("Codex's profile %s gets an allow list for %s: "+
			"tools that the server adds later stay off for it until the next apply",
			e.target.profile, c.Entry.Name))
	}
}

func (e *editor) switchOn() {
	c := e.change
	allow, deny := e.active.list(e.server.key.Child(enabledTools)), e.active.list(e.server.key.Child(disabledTools))
	if denied := slices.DeleteFunc(slices.Clone(c.On), func(name string) bool { return !deny.Has(name) }); len(denied) > 0 {
		if e.beaten(disabledTools) {
			e.refuseBeaten(disabledTools)
		} else {
			e.rewrite(disabledTools, nil, denied)
		}
	}
	if c.Later {
		e.edits.Note(fmt.Sprintf("Codex cannot take back an enabled_tools list, so tools that %s adds later stay off until the next apply",
			c.Entry.Name))
	}
	if omitted := without(c.On, allow.Names()); allow.Exists() && len(omitted) > 0 {
		if e.beaten(enabledTools) {
			e.refuseBeaten(enabledTools)
		} else {
			e.rewrite(enabledTools, omitted, nil)
		}
	}
}

func (e *editor) switchLoading() {
	c := e.change
	switch {
	case c.Entry.Origin == config.FromPlugin:
		e.edits.Refuse(c.Entry, "Codex has no setting that loads a plugin's tools up front")
	case !c.Whole:
		e.edits.Refuse(c.Entry, "Codex loads a whole server up front or none of it; preload the server and switch off what it does not need")
	case len(c.Preload) > 0:
		e.rewrite(omitFrom, []string{surfaceDeferred}, nil)
	default:
		e.rewrite(omitFrom, nil, []string{surfaceDeferred, surfaceCode})
	}
}

// without returns the names that are not among others.
func without(names, others []string) []string {
	sorted := slices.Sorted(slices.Values(others))
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		_, found := slices.BinarySearch(sorted, name)
		return found
	})
}
