package ui

import (
	"math"
	"slices"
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
	return strings.Fields(strings.NewReplacer("pgup", "pgup", "pgdown", "pgdn", "up", "↑", "down", "↓", "left", "←", "right", "→").Replace(b.keys))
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
		{keys: "t", label: "approve", urgent: true, help: "Approve a server that the repository defines, after seeing what it starts", why: needsStatus(app.Untrusted, "Only a server that the repository defines needs approval, and only once."), do: (*Model).openTrust},
		{keys: "L", label: "sign in", urgent: true, help: "Sign in to a remote server, so that its tools can be listed", why: needsStatus(app.NeedsLogin, "This server has not asked for a sign-in."), do: (*Model).openLogin},
		{keys: "space", label: "switch", urgent: true, help: "Switch the server, family or tool off or on", why: needsSwitch, do: (*Model).switchRow},
		{keys: "m", label: "switch all", urgent: true, help: "Switch everything that the search and the filter show", why: needsMatches, do: (*Model).switchMatches},
		{keys: "o", help: "Only this: switch off the rest of its server, or on a server, the other servers", why: needsSwitch, do: (*Model).onlyThis},
		{keys: "A", help: "Only one agent gets this: pick which", why: all(needsSwitch, needsAgents), do: opens(agentScreen{only: true})},
		{keys: "x", help: "Remove the rules that it has at this scope, so that it inherits again", why: needsRow, do: (*Model).clearRow},
		{keys: "n", label: "off by name", help: "Switch off a tool by name, in a server whose tools are unknown", why: all(needsSwitch, needsUnlisted), do: (*Model).offByName},
	}}, {"Apply", []binding{
		{keys: "enter", label: "review", urgent: true, help: "Review the edits to each file, and then apply them", why: needsChanges, do: (*Model).reviewPending},
		{keys: "u", label: "undo", help: "Take back the last switch, or with none pending, the last apply", why: needsWorkspace, do: (*Model).undo},
		{keys: "v", help: "Verify: run the real CLIs against a stand-in model, and compare", why: needsInstalled, do: (*Model).openVerify},
		{keys: "D", help: "Discard all pending changes", why: needsPending, do: (*Model).discard},
	}}, {"Trim a whole setup", []binding{
		{keys: "H", label: "only here", help: "Keep the server to this project, switch it off here, or move its definition", why: needsRow, do: (*Model).openPlaces},
		{keys: "p", label: "preload", help: "What is loaded up front and why, and what deferring it saves", why: needsServers, do: (*Model).openPreload},
		{keys: "P", help: "Your projects, with what each pays on every request", why: needsWorkspace, do: (*Model).openProjects},
		{keys: "R", help: "Presets: apply one at this scope, or save the rules that hold here", why: needsWorkspace, do: (*Model).openPresets},
	}}, {"Find", []binding{
		{keys: "esc", label: "show all", urgent: true, help: "Clear the search and the filter", why: needsFilter, do: func(m *Model) tea.Cmd { return m.setFilter(app.Filter{}) }},
		{keys: "right l", label: "open", urgent: true, help: "Unfold, or on a tool, show its details", why: needsRow, do: (*Model).stepIn},
		{keys: "left h", help: "Fold, or go to the row above in the tree", why: needsRow, do: (*Model).stepOut},
		{keys: "e", help: "Unfold everything one level further, or fold it all again", why: needsRow, do: (*Model).unfoldAll},
		{keys: "/", label: "search", urgent: true, help: "Search names and descriptions", why: needsServers, do: (*Model).search},
		{keys: "f", help: "Filter by the servers' hints: destructive, not read-only, read-only", why: needsServers, do: (*Model).nextHint},
		{keys: "O", help: "Order by tokens, by what is sent, by name or by calls", why: needsServers, do: (*Model).nextOrder},
	}}, {"Choose where rules hold", []binding{
		{keys: "s", label: "scope", help: "Next scope: global, project, folder, agent", why: needsServers, do: (*Model).nextScope},
		{keys: "a", help: "Pick an agent", why: needsAgents, do: opens(agentScreen{})},
		{keys: "c tab", label: "CLI", help: "Show the next CLI's states and weights", why: needsCLIs, do: func(m *Model) tea.Cmd { return m.showCLI(after(m.clis(), m.cli)) }},
		{keys: "C", help: "Make rules for the shown CLI only, or for every CLI again", why: needsServers, do: (*Model).toggleOnlyCLI},
	}}, {"Look closer", []binding{
		{keys: "i", label: "details", help: "All details of the row", why: needsRow, do: opens(detailScreen{})},
		{keys: "w", label: "where", help: "The row's state at every scope and for each agent", why: needsRow, do: (*Model).openScopes},
		{keys: "S", label: "suggest", help: "Suggestions from what was called, to stage with space", why: needsServers, do: (*Model).openSuggestions},
		{keys: "z", label: "slim", help: "What shorter definitions would save on the server, at each level", why: needsSlimmable, do: (*Model).openSlim},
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

// bindings returns those that are in force, the first of a key winning.
func (m *Model) bindings() []binding {
	if f := m.top(); f != nil {
		return slices.Concat(f.keys(), screenKeys().bindings)
	}
	var bindings []binding
	for _, g := range treeKeys() {
		bindings = append(bindings, g.bindings...)
	}
	return bindings
}

// keys takes in a key message, which holds several keys when they come faster than they are read.
func (m *Model) keys(msg tea.KeyMsg) tea.Cmd {
	if msg.Type == tea.KeyCtrlC {
		return tea.Quit
	}
	if msg.Type == tea.KeyCtrlZ {
		return tea.Suspend
	}
	if msg.Alt && m.prompt == nil {
		msg.Alt = false
		return tea.Batch(m.key(tea.KeyMsg{Type: tea.KeyEsc}), m.keys(msg))
	}
	if msg.Type != tea.KeyRunes || msg.Paste || m.prompt != nil {
		return m.key(msg)
	}
	var cmds []tea.Cmd
	for _, r := range msg.Runes {
		cmds = append(cmds, m.key(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune{r}}))
		m.layOut()
	}
	return tea.Batch(cmds...)
}

func (m *Model) key(msg tea.KeyMsg) tea.Cmd {
	m.notice, m.tree.moved = notice{}, true
	if m.prompt != nil {
		return m.typed(msg)
	}
	if f := m.top(); msg.Paste && f != nil {
		if login, ok := f.screen.(*loginScreen); ok && m.busy(login) {
			return tea.Batch(login.askAddress(m), m.typed(msg))
		}
	}
	name := strings.Replace(msg.String(), " ", "space", 1)
	has := func(b binding) bool { return slices.Contains(strings.Fields(b.keys), name) }
	if bindings := m.bindings(); slices.ContainsFunc(bindings, has) {
		return m.act(bindings[slices.IndexFunc(bindings, has)])
	}
	if moves := movementKeys().bindings; slices.ContainsFunc(moves, has) {
		return moves[slices.IndexFunc(moves, has)].do(m)
	}
	return nil
}

func (m *Model) act(b binding) tea.Cmd {
	if why := b.unavailable(m); why != "" {
		return m.tell(warning, why)
	}
	defer m.redraw()
	return b.do(m)
}
