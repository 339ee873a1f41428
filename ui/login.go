package ui

import (
	"context"
	"fmt"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"

	"mcptrim/internal/app"
	"mcptrim/internal/text"
)

// loginScreen signs in to a remote server.
type loginScreen struct {
	server, address string
	pasted          chan string
}

func (m *Model) openLogin() tea.Cmd {
	s := &loginScreen{server: m.server().Name, pasted: make(chan string, 1)}
	m.open(s)
	probes, tell := m.w.Probes([]*app.Server{m.server()}), m.teller(s)
	var prompt app.LoginPrompt
	prompt.Pasted = s.pasted
	prompt.Visit = func(address string) { tell(func() { s.address = address }) }
	prompt.Rejected = func(err error) { tell(func() { m.fail(err) }) }
	return start(m, s, "Waiting for the sign-in", func(ctx context.Context) (*app.LoginResult, error) {
		return m.app.Login(ctx, s.server, prompt)
	}, func(result *app.LoginResult, err error) tea.Cmd {
		if m.prompt = nil; err != nil {
			return m.failScreen(s, err)
		}
		m.home()
		m.tell(good, fmt.Sprintf("Signed in: %s lists %s.", s.server, text.Plural(len(result.Catalog.Tools), "tool")))
		return tea.Batch(m.probe(probes)...)
	})
}

func (*loginScreen) title() string { return "Sign in" }

func (s *loginScreen) keys() []binding {
	waiting := unless(needsIdle, func(m *Model) bool { return m.busy(s) && s.address != "" }, "No sign-in page is waiting.")
	return []binding{
		{keys: "c", label: "copy the address", help: "Ask the terminal to copy the sign-in address", why: waiting, do: func(m *Model) tea.Cmd {
			m.tell(plain, "Asked the terminal to copy it. If yours cannot, hold shift and select it.")
			request := ansi.SetSystemClipboard(s.address)
			return func() tea.Msg { _, _ = fmt.Fprint(m.terminal, request); return nil }
		}},
		{keys: "p enter", label: "paste the result", help: "Paste the address at which a browser on another machine ended",
			why: waiting, do: s.askAddress},
	}
}

func (s *loginScreen) askAddress(m *Model) tea.Cmd {
	return m.ask(&prompt{label: "Address", entered: func(address string) tea.Cmd {
		select {
		case s.pasted <- address:
		default:
		}
		return nil
	}}, "")
}

func (*loginScreen) draw(*Model, *page) {}

func (s *loginScreen) drawBusy(m *Model, p *page) {
	if p.say(strong, "Sign in to "+s.server); s.address == "" {
		return
	}
	p.say(plain, "If no browser has opened, open this address on any machine:")
	p.gap()
	p.flush(accent, s.address, m.width)
	p.gap()
	p.say(plain, "If the browser ends on a page that does not load, paste that page's address here.")
	p.say(dim, "The token is mcptrim's own, and serves only to list tools.")
}
