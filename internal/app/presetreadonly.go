package app

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"mcptrim/internal/text"
	"mcptrim/mcpprobe"
	"mcptrim/scopes"
)

// readOnlyPreset is the name of the built-in preset.
const readOnlyPreset = "read-only"

// readOnlyRules switches each of the named servers, or all, off, and its read-only tools on. That is an allow list, so
// tools that a server adds later stay off. It switches on nothing that is off at the reach.
func (w *Workspace) readOnlyRules(where Where, names []string) (rules []scopes.Rule, notes []string) {
	var kept, silent, writing, unlisted []string
	for i, first := range w.Servers {
		if i > 0 && w.Servers[i-1].Name == first.Name || len(names) > 0 && !slices.Contains(names, first.Name) {
			continue
		}
		servers, _ := w.Named(first.Name)
		servers = slices.DeleteFunc(servers, func(s *Server) bool { return where.CLI != "" && !s.In(w.findCLI(where.CLI)) })
		if len(servers) == 0 {
			continue
		}
		var tools []mcpprobe.Tool
		for _, server := range servers {
			if server.Catalog != nil {
				tools = append(tools, server.Tools...)
			}
		}
		allowed := w.readersOf(servers, where)
		rules = append(append(rules, scopes.Rule{State: scopes.Off, Server: first.Name}), allowed...)
		switch {
		case len(allowed) > 0:
			kept = append(kept, fmt.Sprintf("%d of %d in %s", len(toolsOf(allowed)), len(toolSet(servers)), first.Name))
		case !slices.ContainsFunc(servers, func(s *Server) bool { return s.Catalog != nil }):
			unlisted = append(unlisted, first.Name)
		case !slices.ContainsFunc(tools, givesHint):
			silent = append(silent, first.Name)
		default:
			writing = append(writing, first.Name)
		}
	}
	for _, note := range []struct {
		format string
		names  []string
	}{
		{"Tools that stay on, because their server marks them read-only: %s. That is the server's word, and no guarantee.", kept},
		{"Switched off whole, for giving no hints, so that any tool may write: %s. " +
			"`mcptrim on SERVER TOOL` brings back those that you trust.", silent},
		{"Switched off whole, for having no read-only tool that is on: %s.", writing},
		{"Switched off whole, since their tools could not be listed: %s.", unlisted},
	} {
		if len(note.names) > 0 {
			notes = append(notes, fmt.Sprintf(note.format, text.Line(strings.Join(note.names, ", "))))
		}
	}
	return rules, notes
}

func givesHint(tool mcpprobe.Tool) bool {
	hints := gjson.GetBytes(tool.Definition, "annotations")
	return hints.Get("readOnlyHint").Exists() || hints.Get("destructiveHint").Exists()
}

func toolsOf(rules []scopes.Rule) map[string]bool {
	tools := map[string]bool{}
	for _, rule := range rules {
		tools[rule.Tool] = true
	}
	return tools
}

// readersOf returns an on for each read-only tool of the servers of one name. Where the CLIs differ on whether a tool is
// read-only or on, each has a rule of its own.
func (w *Workspace) readersOf(servers []*Server, where Where) []scopes.Rule {
	reach := w.Rule(scopes.Off, "", where).Scope
	var order []string
	allowedIn, refused := map[string][]string{}, map[string]bool{}
	for _, server := range servers {
		for _, cli := range w.InUse() {
			if where.CLI != "" && where.CLI != cli.Name || !cli.HasAgent(where.Agent) || server.Catalog == nil {
				continue
			}
			stored := w.stored(cli, where.Agent, server)
			for i, state := range stored.Tools {
				tool, decision := &server.Tools[i], scopes.Decision{Rule: state.Rule}
				listed := state.On || stored.rejected[i] != "" && !cli.reader.Verdict(where.Agent, stored.Entry, tool.Name).Off
				// An off at a narrower scope outlasts the new rule, and is no reason to leave the tool off elsewhere.
				on := listed && !decision.Off() || decision.Off() && state.Rule.Scope > reach
				switch {
				case stored.Entry == nil:
				case !tool.ReadOnly || !on:
					refused[tool.Name] = true
				case allowedIn[tool.Name] == nil:
					order = append(order, tool.Name)
					fallthrough
				default:
					allowedIn[tool.Name] = append(allowedIn[tool.Name], cli.Name)
				}
			}
		}
	}
	var rules []scopes.Rule
	for _, tool := range order {
		clis := []string{""}
		if refused[tool] {
			clis = allowedIn[tool]
		}
		for _, cli := range clis {
			rules = append(rules, scopes.Rule{State: scopes.On, Server: servers[0].Name, Tool: tool, CLI: cli})
		}
	}
	return rules
}
