package ui

import (
	"context"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"mcptrim/internal/app"
	"mcptrim/scopes"
)

// The slots of the tasks that belong to no screen. A probe's slot is a probeSlot.
const (
	loading  = "load"
	counting = "usage"
	writing  = "write"
)

type probeSlot struct{ server, key string }

// snapshot is one reading of the files.
type snapshot struct {
	w *app.Workspace
	// alerts are the files that cannot be read, and the ways in which the others have drifted from the rules.
	alerts  []string
	unasked []app.Probe
	// partial is set for the first screen, which does not wait for any CLI but the first to be weighed.
	partial bool
}

// reload reads the files again, and then asks the servers that have not been asked.
func (m *Model) reload() tea.Cmd {
	agent, first := m.where().Agent, m.w == nil
	m.reloadDue = false
	return start(m, loading, "Reading your settings", func(ctx context.Context) (snapshot, error) {
		w, err := m.app.Load(ctx)
		if err != nil {
			return snapshot{}, err
		}
		// This gives new servers the record that their growth counts from. Without it, growth only goes unmarked.
		_ = w.MarkReviewed()()
		s := snapshot{w: w, unasked: w.Unasked(w.Servers)}
		for _, problem := range w.Problems {
			s.alerts = append(s.alerts, m.app.Describe(problem))
		}
		clis := w.WithServers()
		if s.partial = first && len(clis) > 1; s.partial {
			clis = clis[:1]
		}
		s.alerts = append(s.alerts, w.Warm(clis, agent)...)
		return s, nil
	}, m.loaded)
}

func (m *Model) loaded(s snapshot, err error) tea.Cmd {
	if m.loadErr = err; err != nil {
		// What was on the screen may no longer be true.
		m.snapshot, m.tree.rows, m.prompt = snapshot{}, nil, nil
		return m.home()
	}
	// The notes of an apply that was cut short come with one load only.
	if len(s.w.Notes) > 0 {
		m.tell(warning, strings.Join(s.w.Notes, " "))
	}
	m.snapshot = s
	clis, shown := m.w.WithServers(), m.cli
	if m.cli = nil; len(clis) > 0 {
		m.cli = clis[max(0, slices.IndexFunc(clis, func(cli *app.CLI) bool { return shown != nil && cli.Name == shown.Name }))]
	}
	if m.cli == nil || !m.cli.HasAgent(m.agent) {
		m.agent, m.scope = "", min(m.scope, scopes.Folder)
	}
	m.pending = m.w.Stage(nil, m.pending...)
	m.reweigh()
	if m.reloadDue || s.partial {
		return m.reload()
	}
	cmds := m.probe(s.unasked)
	if m.past == nil && !m.busy(counting) {
		cmds = append(cmds, m.countCalls())
	}
	return tea.Batch(cmds...)
}

func (m *Model) probe(probes []app.Probe) (cmds []tea.Cmd) {
	for _, probe := range probes {
		if slot := (probeSlot{probe.Server, probe.Key()}); !m.busy(slot) {
			cmds = append(cmds, start(m, slot, "", func(ctx context.Context) (app.Answer, error) { return probe.Run(ctx), nil }, m.answered))
		}
	}
	return cmds
}

// answered takes an answer in by way of a load, since the App remembers it. Answers that come together share one.
func (m *Model) answered(app.Answer, error) tea.Cmd {
	if m.reloadDue = m.busy(loading); m.reloadDue {
		return nil
	}
	return m.reload()
}

// probing returns the names of the servers that have yet to answer.
func (m *Model) probing() []string {
	var names []string
	for slot := range m.tasks {
		if probe, ok := slot.(probeSlot); ok {
			names = append(names, probe.server)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

func (m *Model) refresh() tea.Cmd {
	cmds := []tea.Cmd{m.reload(), m.countCalls()}
	if m.w != nil {
		cmds = append(cmds, m.probe(m.w.Probes(m.w.Servers))...)
	}
	return tea.Batch(cmds...)
}

func (m *Model) countCalls() tea.Cmd {
	return start(m, counting, "", m.app.Past, func(past *app.Past, err error) tea.Cmd {
		if err != nil {
			return m.fail(err)
		}
		m.past = past
		if m.rebuild(); past.NewServers {
			return m.reload()
		}
		return nil
	})
}

// counted reports whether there is any history to count calls in.
func (m *Model) counted() bool { return m.past != nil && m.past.Conversations(m.scope) > 0 }

// write does a small write that needs no review, and goes back to a tree that shows it.
func (m *Model) write(label string, work func(context.Context) error) tea.Cmd {
	run := func(ctx context.Context) (struct{}, error) { return struct{}{}, work(ctx) }
	return start(m, writing, label, run, func(_ struct{}, err error) tea.Cmd {
		if m.home(); err != nil {
			m.fail(err)
		}
		return m.reload()
	})
}
