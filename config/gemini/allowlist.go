package gemini

import (
	"slices"
	"strings"

	"mcptrim/config"
	"mcptrim/config/internal/layered"
	"mcptrim/scopes"
)

// builtIns are the tools that an agent inherits and that its list may name. One that the CLI has not registered
// is skipped, so naming it widens nothing.
func (v *view) builtIns() []string {
	names := []string{
		"activate_skill", "ask_user", "enter_plan_mode", "exit_plan_mode", "glob", "google_web_search", "grep_search",
		"list_directory", "list_mcp_resources", "read_file", "read_mcp_resource", "replace", "run_shell_command", "web_fetch",
		"write_file", "write_todos",
	}
	if v.Value("experimental", "taskTracker").Node.IsTrue() {
		names = append(names, "tracker_add_dependency", "tracker_create_task", "tracker_get_task", "tracker_list_tasks",
			"tracker_update_task", "tracker_visualize")
	}
	return names
}

func (v *view) agentEdits(want *config.Want) config.Edits {
	a := v.agents[want.Agent]
	if a == nil {
		a = &agent{}
	}
	if whyNot := v.WhyNotAgent(a.Agent, want); whyNot != "" {
		return layered.RefuseAll(want, whyNot)
	}
	var edits config.Edits
	var narrowing []config.Change
	for _, change := range want.Changes {
		entry := change.Entry
		narrows := change.Stop || change.Only || len(change.Off) > 0
		switch {
		// What a project's own server needs is no matter anywhere else, as long as it only adds to the list.
		case !want.AgentFile && (narrows || entry.Origin != config.FromProject):
			edits.Refuse(entry, v.Everywhere())
		case entry.Agent != "" && len(change.Off) > 0:
			edits.Add(a.Source.List(scopes.Agent, entry.At.Key.Child("exclude_tools")...).Add(change.Off...)...)
		case entry.Agent != "":
			edits.Refuse(entry, "the agent defines this server itself; edit "+serversKey+" in its file")
		case change.Start && v.serverState(entry.Name).Off:
			v.giveTwin(&edits, a, want, change)
		case a.twins[entry.Name] != nil && v.serverState(entry.Name).Off:
			edits.Add(a.Source.List(scopes.Agent, serversKey, twinName(entry.Name), "exclude_tools").Add(change.Off...)...)
		case narrows:
			narrowing = append(narrowing, change)
		default:
			v.restore(&edits, a, want, change)
		}
	}
	if len(narrowing) > 0 {
		marks, whyNot := v.narrow(a, narrowing, want.Known)
		if whyNot != "" {
			return layered.RefuseAll(want, whyNot)
		}
		edits.Add(marks...)
		notePrice(&edits, a, marks)
	}
	if a.InProject {
		edits.Note(title + " will ask you to acknowledge the agent " + a.Name + " again")
	}
	return edits
}

// restore adds to a list that marks made what the agent had without them, such as the servers of a project.
// A list that the user wrote is never widened.
func (v *view) restore(edits *config.Edits, a *agent, want *config.Want, change config.Change) {
	entry := change.Entry
	had := func(tool string) bool { return !want.Own(entry, tool).Off && !v.inherited(a.Name, entry, tool).Off }
	if a.tools != nil && change.Start && hasAgentWildcard(entry.Name) && had(config.LaterTool) {
		edits.Add(a.tools.Add(wildcard(entry.Name))...)
	}
	for _, tool := range change.On {
		if name := wireName(entry.Name, tool); a.tools == nil || !had(tool) {
			edits.Refuse(entry, "an agent gets no more than the main agent has and its own list names")
		} else if validInAgent(name) {
			edits.Add(a.tools.Add(name)...)
		} else {
			edits.Refuse(entry, cannotName(name))
		}
	}
}

func cannotName(name string) string {
	return "an agent's list would have to name " + name + ", which stops the agent from loading; rename that server"
}

func notePrice(edits *config.Edits, a *agent, marks []config.Mark) {
	if a.tools == nil || a.tools.Has("*") {
		edits.Note(title + " gives an agent only an allow list: " + a.Name + " loses list_background_processes and read_background_output")
	}
	if slices.ContainsFunc(marks, func(mark config.Mark) bool { return mark.Kind == config.ItemMark }) {
		edits.Note("Tools and servers that are added later stay off for " + a.Name + " in " + title + " until the next apply")
	}
}

// narrow returns the marks that take tools out of an agent's list, spelling out whatever pattern let them in.
func (v *view) narrow(a *agent, changes []config.Change, known func(*config.Entry) []string) (marks []config.Mark, whyNot string) {
	list := a.Source.List(scopes.Agent, "tools")
	var drop, add []string
	changed := map[string]bool{}
	spellAll := a.tools == nil || list.Has("*") || list.Has(prefix+"*")
	if a.tools == nil || list.Has("*") {
		add = v.builtIns()
	}
	for _, change := range changes {
		entry := change.Entry
		changed[entry.Name] = true
		off := v.WireNames(entry, change.Off)
		if change.Stop {
			off = v.WireNames(entry, known(entry))
			if a.tools != nil {
				off = append(off, v.spelled(a, entry)...)
			}
		} else if spellAll || list.Has(wildcard(entry.Name)) {
			if known(entry) == nil {
				return nil, "an agent's list must spell out the other tools of " + entry.Name + ", which has not been probed"
			}
			add = append(add, slices.DeleteFunc(v.WireNames(entry, known(entry)), func(name string) bool { return slices.Contains(off, name) })...)
		}
		drop = append(append(drop, off...), wildcard(entry.Name))
	}
	for _, entry := range v.Setup().Servers {
		switch {
		case !spellAll || changed[entry.Name] || entry.Agent != "":
		case hasAgentWildcard(entry.Name):
			add = append(add, wildcard(entry.Name))
		case known(entry) == nil && !v.serverState(entry.Name).Off:
			return nil, "an agent's list must spell out the tools of " + entry.Name + ", which has not been probed"
		default:
			add = append(add, v.WireNames(entry, known(entry))...)
		}
	}
	if i := slices.IndexFunc(add, func(name string) bool { return strings.HasPrefix(name, prefix) && !validInAgent(name) }); i >= 0 {
		return nil, cannotName(add[i])
	}
	drop = append(drop, "*", prefix+"*")
	return slices.Concat([]config.Mark{list.Make()}, list.Add(add...), list.Drop(drop...)), ""
}
