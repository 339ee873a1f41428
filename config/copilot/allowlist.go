package copilot

import (
	"fmt"
	"slices"
	"strings"

	"mcptrim/config"
)

// offlineBuiltIns are the tools that the main agent has in any run.
const offlineBuiltIns = "bash read_bash stop_bash list_bash view create edit grep glob task read_agent list_agents write_agent skill sql " +
	"session_store_sql fetch_copilot_cli_documentation"

// otherBuiltIns come with some models, systems and modes. An allow list drops what it leaves out, and ignores what is unknown.
const otherBuiltIns = "tool_search_tool update_todo apply_patch rg write_bash powershell read_powershell write_powershell stop_powershell " +
	"list_powershell web_fetch web_search ask_user report_intent store_memory lsp show_file exit_plan_mode task_complete " +
	"github-mcp-server/* githubiq/*"

// changeAgent edits an agent's allow list, the only filter that it has.
func (v *view) changeAgent(edits *config.Edits, want *config.Want) {
	a := v.agents[want.Agent]
	whyNot := v.agentFileFault(a, want)
	for i := range want.Changes {
		change := &want.Changes[i]
		narrows := change.Stop || change.Only || len(change.Off) > 0
		known := want.Known(change.Entry)
		switch {
		case whyNot != "":
			edits.Refuse(change.Entry, whyNot)
		case narrows && !want.AgentFile:
			edits.Refuse(change.Entry, fmt.Sprintf("the file of the agent %s holds wherever it runs; set the rule for that agent everywhere", a.Name))
		case narrows && known == nil && !change.Stop && !change.Only:
			edits.Refuse(change.Entry, "Copilot CLI gives an agent only an allow list, which cannot be written until the server's tools are known")
		case narrows && !a.restricted():
			// The list starts with all that the agent has. The planner then asks again for what should go.
			edits.Add(v.startAllowList(a)...)
			edits.Note(fmt.Sprintf("Copilot CLI gives %s only an allow list: "+
				"servers, tools and built-ins that come later are off for it until the next apply", a.Name))
			return
		case narrows:
			edits.Add(a.narrow(change, known)...)
		case a.restricted():
			edits.Add(a.widen(change, known)...)
		default:
			edits.Refuse(change.Entry, "Copilot CLI lets an agent have only what the main one has; "+
				"define the server in the agent's mcp-servers instead")
		}
	}
}

// agentFileFault says why an agent's file cannot take a want's marks, or "".
func (v *view) agentFileFault(a *agent, want *config.Want) string {
	switch {
	case a == nil:
		return fmt.Sprintf("no file defines the agent %s; make an agent of your own", want.Agent)
	case a.foreign != "":
		return fmt.Sprintf("the agent %s cannot be edited: %s; copy it to .github/agents", a.Name, a.foreign)
	}
	return want.AgentFileFault(v.files, v.at, a.Agent)
}

func (v *view) startAllowList(a *agent) []config.Mark {
	names := strings.Fields(offlineBuiltIns + " " + otherBuiltIns)
	for _, entry := range v.setup.Servers {
		if rule := entry.Name + "/*"; (entry.Agent == "" || entry.Agent == a.Name) && !slices.Contains(names, rule) {
			names = append(names, rule)
		}
	}
	return slices.Concat([]config.Mark{a.allow.Make()}, a.allow.Add(names...), a.allow.Drop("*"))
}

// narrow takes tools out of the list, and spells out those that SERVER/* gave and that are to stay.
func (a *agent) narrow(change *config.Change, known []string) []config.Mark {
	server, off := change.Entry.Name, change.Off
	drop := []string{server + "/*"}
	if change.Stop {
		off = known
		drop = slices.DeleteFunc(a.allow.Names(), func(name string) bool { return !strings.HasPrefix(name, server+"/") })
	}
	for _, tool := range off {
		drop = append(drop, server+"/"+tool, shorten(fullName(server, tool)))
	}
	slices.Sort(drop)
	marks := a.allow.Drop(slices.Compact(drop)...)
	if change.Stop {
		return marks
	}
	keep := change.Keep
	if !change.Only && a.allow.Has(server+"/*") {
		// A tool that something else holds back here may be on in another project.
		keep = slices.DeleteFunc(slices.Concat(keep, known), func(tool string) bool { return slices.Contains(off, tool) })
		slices.Sort(keep)
	}
	return append(marks, a.spell(server, slices.Compact(keep))...)
}

// widen puts back what an earlier mark left out, such as a server that only some projects have.
func (a *agent) widen(change *config.Change, known []string) []config.Mark {
	server := change.Entry.Name
	whole := change.Later && len(known) > 0 && !slices.ContainsFunc(known, func(tool string) bool {
		_, kept := slices.BinarySearch(change.Keep, tool)
		return !kept
	})
	if change.Start || whole {
		return a.allow.Add(server + "/*")
	}
	return a.spell(server, change.On)
}

// spell adds the tools that the list would not give without SERVER/*.
func (a *agent) spell(server string, tools []string) []config.Mark {
	var marks []config.Mark
	for _, tool := range tools {
		// A tool named * must not become a wildcard.
		if wire := shorten(fullName(server, tool)); tool == "*" {
			marks = append(marks, a.allow.Add(wire)...)
		} else if !a.allow.Has(wire) {
			marks = append(marks, a.allow.Add(server+"/"+tool)...)
		}
	}
	return marks
}
