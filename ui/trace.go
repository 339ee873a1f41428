package ui

import (
	"context"
	"fmt"
	"strconv"

	tea "github.com/charmbracelet/bubbletea"

	"mcptrim/internal/app"
	"mcptrim/internal/cost"
	"mcptrim/internal/text"
	"mcptrim/internal/trace"
	"mcptrim/internal/usage"
)

// traceScreen shows what filled the context in one of this project's conversations.
type traceScreen struct {
	conversations []*usage.Conversation // newest first
	at            int
	trace         *trace.Trace
	bill          *cost.Bill
}

func (m *Model) openTrace() tea.Cmd {
	s := &traceScreen{}
	m.open(s)
	return s.show(m, 0)
}

func (s *traceScreen) show(m *Model, at int) tea.Cmd {
	read := traceScreen{conversations: s.conversations, at: at}
	return start(m, s, "Reading the transcripts", func(ctx context.Context) (_ traceScreen, err error) {
		if read.conversations == nil {
			read.conversations, err = m.app.Conversations(ctx, app.Period{Project: m.app.Host.Dir})
		}
		if at >= len(read.conversations) {
			return read, err
		}
		c := read.conversations[at]
		if read.trace, err = m.app.Trace(ctx, c.CLI, c.ID); err == nil {
			read.bill, err = m.app.CostOfConversation(ctx, c.CLI, c.ID)
		}
		return read, err
	}, func(read traceScreen, err error) tea.Cmd {
		*s = read
		return m.failScreen(s, err)
	})
}

func (*traceScreen) title() string { return "Trace" }

func (s *traceScreen) keys() []binding {
	step := func(keys, word string, by int) binding {
		return binding{keys: keys, label: word, help: "Show the next " + word + " conversation",
			do: func(m *Model) tea.Cmd { return s.show(m, s.at+by) },
			why: unless(needsIdle, func(*Model) bool { return s.at+by >= 0 && s.at+by < len(s.conversations) },
				"There is no "+word+" conversation in this project.")}
	}
	return []binding{step("left h", "older", 1), step("right l", "newer", -1)}
}

func (s *traceScreen) draw(m *Model, p *page) {
	const axisCells, mostFills = 7, 12
	t := s.trace
	if t == nil {
		p.say(strong, "No conversation was recorded in this project.")
		p.say(plain, "Work here with one of your CLIs and come back, or run `mcptrim trace --list` for those of other projects.")
		return
	}
	p.add(strong.f("%s, %s input tokens", text.Plural(t.Requests, "request"), text.Count(t.InputTokens)),
		dim.f("  %s, %s, %d of %d", t.CLI, m.app.Ago(t.Last), s.at+1, len(s.conversations)))
	if s.bill.Cached != nil {
		p.say(plain, fmt.Sprintf("%s at list prices; %s had nothing been cached.", cost.Dollars(*s.bill.Cached), cost.Dollars(*s.bill.Plain)))
	}
	p.gap()
	p.add(heading.of("Input tokens per request"), dim.of("  c compacted, x lost the cache, ! large result"))
	height := clamp(m.height/5, 4, 10)
	for i, row := range t.Chart(p.width-axisCells-1, height) {
		ink := either(i == height, warning, accent)
		p.add(dim.of(map[int]string{0: text.Count(t.PeakTokens), height - 1: "0"}[i]).right(axisCells), blank(1), ink.of(row))
	}
	rows := [][]line{append([]line{heading.of("What filled it (estimates)")}, headings("calls", "tokens", "charged", "")...)}
	for _, fill := range t.Fills[:min(len(t.Fills), mostFills)] {
		row := []line{plain.of(fill.Label()), nil, plain.of(text.Count(fill.Tokens)), strong.of(text.Count(fill.ChargedTokens)),
			gauge(fill.ChargedTokens, t.Fills[0].ChargedTokens, p.width/8, accent)}
		if fill.Calls > 0 {
			row[1] = plain.of(strconv.Itoa(fill.Calls))
		}
		rows = append(rows, row)
	}
	p.table("lrrrl", rows)
	p.say(dim, "A thing is charged once for each request that carried it.")
	p.gap()
	for _, remark := range t.Marks() {
		p.hang(warning.of(fmt.Sprintf("%c ", remark[0])), plain, remark[1:])
	}
	for _, advice := range s.bill.Advice {
		p.gap()
		p.say(plain, advice)
	}
}
