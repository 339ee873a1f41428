package ui

import (
	"fmt"
	"slices"
	"strconv"

	tea "github.com/charmbracelet/bubbletea"

	"mcptrim/internal/text"
	"mcptrim/scopes"
)

// button is a piece of a bar, and what a click on it does, if anything.
type button struct {
	line
	click func(*Model) tea.Cmd
}

func flatten(buttons []button) (l line) {
	for _, b := range buttons {
		l = append(l, b.line...)
	}
	return l
}

// tab is one choice of several. Brackets mark the chosen one, so that it shows without colour.
func tab(title string, chosen bool, click func(*Model) tea.Cmd) button {
	if chosen {
		return button{join(heading.of("["), heading.of(title).cut(24), heading.of("]")), click}
	}
	return button{dim.of(" " + title + " "), click}
}

// titleBar has the folder, the scopes and the CLIs. Where it is tight, only the chosen CLI shows, and then only the chosen scope.
func (m *Model) titleBar() []button {
	name := button{line: join(badge.of(" mcptrim "), blank(1))}
	var tabs []button
	for _, shown := range [][2]bool{{true, true}, {true, false}, {false, false}} {
		if m.w != nil && m.cli != nil {
			tabs = slices.Concat(m.scopeTabs(shown[0]), []button{{line: dim.of(" │ ")}}, m.cliTabs(shown[1]))
		}
		if m.width-name.width()-flatten(tabs).width() >= 12 {
			break
		}
	}
	room := m.width - name.width() - flatten(tabs).width() - 1
	folder := []rune(m.app.Host.Tilde(m.app.Host.Dir))
	// The end of a path says most.
	for len(folder) > 1 && plain.of(string(folder)).width() >= room {
		folder = append([]rune{'…'}, folder[2:]...)
	}
	return append([]button{name, {line: strong.of(string(folder)).left(room)}}, tabs...)
}

func (m *Model) scopeTabs(every bool) (tabs []button) {
	for scope := range scopes.Agent + 1 {
		title := scopeTitle(scope)
		if scope == scopes.Agent && m.scope == scope {
			title += " " + m.agent
		}
		if every {
			tabs = append(tabs, tab(title, scope == m.scope, func(m *Model) tea.Cmd { return m.setScope(scope) }))
		} else if scope == m.scope {
			tabs = append(tabs, tab(title, true, (*Model).nextScope))
		}
	}
	return tabs
}

func (m *Model) cliTabs(every bool) (tabs []button) {
	clis := m.clis()
	for i, cli := range clis {
		title := cli.Title
		if cli == m.cli && m.onlyCLI {
			title += " only"
		}
		if every || len(clis) == 1 {
			tabs = append(tabs, tab(title, cli == m.cli, func(m *Model) tea.Cmd { return m.showCLI(cli) }))
		} else if cli == m.cli {
			next := func(m *Model) tea.Cmd { return m.showCLI(after(clis, cli)) }
			tabs = append(tabs, tab(title, true, next), button{dim.f(" %d/%d", i+1, len(clis)), next})
		}
	}
	return tabs
}

// totalBar is the running total: what the shown CLI sends with every request, before and after the pending changes.
func (m *Model) totalBar() line {
	if m.w == nil || m.cli == nil {
		return nil
	}
	sheet := m.sheet(m.cli, true)
	before, now := m.sheet(m.cli, false).EveryRequest.Tokens, sheet.EveryRequest.Tokens
	figure := join(change(before, now), plain.of(" tokens"))
	if sheet.Unweighed > 0 {
		if figure = join(figure, warning.f(" + %d unknown", sheet.Unweighed)); before+now == 0 {
			figure = warning.of("unknown")
		}
	}
	var pending line
	if len(m.pending) > 0 {
		pending = warning.f("  * %s pending ", text.Plural(len(m.pending), "change"))
	}
	bar := join(plain.of(" Every request  "), figure)
	share := fmt.Sprintf("%.0f%%", 100*float64(now)/float64(m.cli.WindowTokens))
	if share == "0%" && now > 0 {
		share = "<1%"
	}
	var extras []line
	if now > 0 {
		extras = []line{dim.f("  %s of the window", share), join(blank(2), gauge(now, m.cli.WindowTokens, m.width/8, accent))}
	}
	if sheet.OnDemand.Tokens > 0 {
		extras = append(extras, join(dim.of("   on demand "), change(m.sheet(m.cli, false).OnDemand.Tokens, sheet.OnDemand.Tokens)))
	}
	for _, extra := range extras {
		if bar.width()+extra.width()+pending.width() >= m.width {
			break
		}
		bar = join(bar, extra)
	}
	return spread(bar, pending, m.width)
}

// change shows a number of tokens, and what it was if that differs.
func change(before, now int) line {
	was, is := text.Count(before), text.Count(now)
	if was == is {
		// Rounding would hide the difference.
		was, is = strconv.Itoa(before), strconv.Itoa(now)
	}
	switch {
	case now < before:
		return join(dim.of(was+" → "), saved.of(is))
	case now > before:
		return join(dim.of(was+" → "), warning.of(is))
	}
	return strong.of(text.Count(now))
}

func hint(key, label string) line { return join(blank(1), heading.of(key), dim.of(" "+label+" ")) }

func (m *Model) footer() line {
	if m.prompt == nil {
		return flatten(m.footerButtons())
	}
	keys := join(hint("enter", "done"), hint("esc", "cancel"))
	return spread(m.prompt.draw(m.width-keys.width()), keys, m.width)
}

// footerButtons offers the actions that are available, as far as they fit, and always help and the way out.
func (m *Model) footerButtons() []button {
	var first, others, last []button
	taken := map[string]bool{}
	for _, b := range m.bindings() {
		click := func(m *Model) tea.Cmd { return m.act(b) }
		switch key := b.names()[0]; {
		case taken[key] || b.unavailable(m) != "":
		case key == "?":
			last = slices.Insert(last, 0, button{hint(key, "help"), click})
		case key == "q":
			last = append(last, button{hint(key, "quit"), click})
		case key == "esc" && m.top() != nil:
			last = append(last, button{hint(key, b.label), click})
		case b.urgent:
			first = append(first, button{hint(key, b.label), click})
		case b.label != "":
			others = append(others, button{hint(key, b.label), click})
		}
		for _, key := range b.names() {
			taken[key] = true
		}
	}
	first, room := append(first, others...), m.width-flatten(last).width()
	for len(first) > 0 && flatten(first).width() > room {
		first = first[:len(first)-1]
	}
	return slices.Concat(first, []button{{line: blank(room - flatten(first).width())}}, last)
}
