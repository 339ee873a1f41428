package ui

import (
	"math"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"mcptrim/internal/app"
)

// binding is one action. The same values drive dispatch, the footer, the help screen and docs/keys.md.
type binding struct {
	keys string // Bubble Tea's names, separated by spaces
	// label is for the footer, which leaves out a binding that has none or is unavailable.
	label string
	// urgent gives it a place in a narrow footer before the others.
	urgent bool
	help   string
	// why says why the action is unavailable, or "". It may be nil.
	why func(*Model) string
	do  func(*Model) tea.Cmd
}

type group struct {
	title    string
	bindings []binding
}

func (b binding) unavailable(m *Model) string {
	if b.why == nil {
		return ""
	}
	return b.why(m)
}

func (b binding) names() []string {
	shown := strings.NewReplacer("pgup", "pgup", "pgdown", "pgdn", "up", "↑", "down", "↓", "left", "←", "right", "→")
	return strings.Fields(shown.Replace(b.keys))
}

func movementKeys() group {
	by := func(rows int) func(*Model) tea.Cmd { return func(m *Model) tea.Cmd { return m.move(rows) } }
	pages := func(n int) func(*Model) tea.Cmd { return func(m *Model) tea.Cmd { return m.move(n * m.pageRows()) } }
	return group{"Move", []binding{
		{keys: "up k", help: "Up", do: by(-1)},
		{keys: "down j", help: "Down", do: by(1)},
		{keys: "pgup ctrl+u ctrl+b", help: "A page up", do: pages(-1)},
		{keys: "pgdown ctrl+d ctrl+f", help: "A page down", do: pages(1)},
		{keys: "home g", help: "To the top", do: by(-math.MaxInt32)},
		{keys: "end G", help: "To the bottom", do: by(math.MaxInt32)},
	}}
}

func opens(s screen) func(*Model) tea.Cmd { return func(m *Model) tea.Cmd { return m.open(s) } }

// treeKeys are those of the main screen. The footer takes labels in this order, as far as they fit.
func treeKeys() []group {
	return []group{{"Switch", []binding{
		{keys: "t", label: "approve", urgent: true, help: "Approve a server that the repository defines, after seeing what it starts",
			why: needsStatus(app.Untrusted, "Only a server that the repository defines needs approval, and only once."), do: (*Model).openTrust},
		{keys: "L", label: "sign in", urgent: true, help: "Sign in to a remote server, so that its tools can be listed",
			why: needsStatus(app.NeedsLogin, "This server has not asked for a sign-in."), do: (*Model).openLogin},
		{keys: "space", label: "switch", urgent: true, help: "Switch the server, family or tool off or on", why: needsSwitch, do: (*Model).switchRow},
		{keys: "m", label: "switch all", urgent: true, help: "Switch everything that the search and the filter show",
			why: needsMatches, do: (*Model).switchMatches},
		{keys: "o", help: "Only this: switch off the rest of its server, or on a server, the other servers", why: needsSwitch, do: (*Model).onlyThis},
		{keys: "A", help: "Only one agent gets this: pick which", why: all(needsSwitch, needsAgents), do: opens(agentScreen{only: true})},
		{keys: "x", help: "Remove the rules that it has at this scope, so that it inherits again", why: needsRow, do: (*Model).clearRow},
		{keys: "n", label: "off by name", help: "Switch off a tool by name, in a server whose tools are unknown",
			why: all(needsSwitch, needsUnlisted), do: (*Model).offByName},
	}}, {"Apply", []binding{
		{keys: "enter", label: "review", urgent: true, help: "Review the edits to each file, and then apply them",
			why: needsChanges, do: (*Model).reviewPending},
		{keys: "u", label: "undo", help: "Take back the last switch, or with none pending, the last apply", why: needsWorkspace, do: (*Model).undo},
		{keys: "v", help: "Verify: run the real CLIs against a stand-in model, and compare", why: needsInstalled, do: (*Model).openVerify},
		{keys: "D", help: "Discard all pending changes", why: needsPending, do: (*Model).discard},
	}}, {"Trim a whole setup", []binding{
		{keys: "H", label: "only here", help: "Keep the server to this project, switch it off here, or move its definition",
			why: needsRow, do: (*Model).openPlaces},
		{keys: "p", label: "preload", help: "What is loaded up front and why, and what deferring it saves",
			why: needsServers, do: (*Model).openPreload},
		{keys: "P", help: "Your projects, with what each pays on every request", why: needsWorkspace, do: (*Model).openProjects},
		{keys: "R", help: "Presets: apply one at this scope, or save the rules that hold here", why: needsWorkspace, do: (*Model).openPresets},
	}}, {"Find", []binding{
		{keys: "esc", label: "show all", urgent: true, help: "Clear the search and the filter",
			why: needsFilter, do: func(m *Model) tea.Cmd { return m.setFilter(app.Filter{}) }},
		{keys: "right l", label: "open", urgent: true, help: "Unfold, or on a tool, show its details", why: needsRow, do: (*Model).stepIn},
		{keys: "left h", help: "Fold, or go to the row above in the tree", why: needsRow, do: (*Model).stepOut},
		{keys: "e", help: "Unfold everything one level further, or fold it all again", why: needsRow, do: (*Model).unfoldAll},
		{keys: "/", label: "search", urgent: true, help: "Search names and descriptions", why: needsServers, do: (*Model).search},
		{keys: "f", help: "Filter by the servers' hints: destructive, not read-only, read-only", why: needsServers, do: (*Model).nextHint},
		{keys: "O", help: "Order by tokens, by what is sent, by name or by calls", why: needsServers, do: (*Model).nextOrder},
	}}, {"Choose where rules hold", []binding{
		{keys: "s", label: "scope", help: "Next scope: global, project, folder, agent", why: needsServers, do: (*Model).nextScope},
		{keys: "a", help: "Pick an agent", why: needsAgents, do: opens(agentScreen{})},
		{keys: "c tab", label: "CLI", help: "Show the next CLI's states and weights",
			why: needsCLIs, do: func(m *Model) tea.Cmd { return m.showCLI(after(m.clis(), m.cli)) }},
		{keys: "C", help: "Make rules for the shown CLI only, or for every CLI again", why: needsServers, do: (*Model).toggleOnlyCLI},
	}}, {"Look closer", []binding{
		{keys: "i", label: "details", help: "All details of the row", why: needsRow, do: opens(detailScreen{})},
		{keys: "w", label: "where", help: "The row's state at every scope and for each agent", why: needsRow, do: (*Model).openScopes},
		{keys: "S", label: "suggest", help: "Suggestions from what was called, to stage with space", why: needsServers, do: (*Model).openSuggestions},
		{keys: "z", label: "slim", help: "What shorter definitions would save on the server, at each level",
			why: needsSlimmable, do: (*Model).openSlim},
		{keys: "d", label: "growth", help: "Where the server has grown since it was last reviewed", why: needsGrowth, do: (*Model).openGrowth},
		{keys: "T", label: "trace", help: "What filled the context in a conversation", why: needsWorkspace, do: (*Model).openTrace},
		{keys: "!", help: "Files that cannot be read, and rules that do not hold", why: needsAlerts, do: opens(alertScreen{})},
	}}, {"Other", []binding{
		{keys: "r", label: "refresh", help: "Read the files and ask every server again", do: (*Model).refresh},
		{keys: "?", help: "Help", do: opens(helpScreen{})},
		{keys: "q", help: "Quit, asking first if changes are pending. Ctrl+C quits at once, and Ctrl+Z suspends", do: (*Model).quit},
	}}}
}

// screenKeys work on every screen but the main one, unless it has its own use for them.
func screenKeys() group {
	return group{"Any other screen", []binding{
		{keys: "esc q left h", label: "back", help: "Go back", why: needsIdle, do: (*Model).back},
		{keys: "?", help: "Help", why: needsIdle, do: func(m *Model) tea.Cmd { return m.open(helpScreen{m.top().screen}) }},
	}}
}
