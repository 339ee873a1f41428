package ui

import (
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"mcptrim/internal/app"
)

// presetsScreen lists the presets, and applies, saves and deletes them.
type presetsScreen struct {
	presets []app.Preset
	open    map[int]bool
}

func (m *Model) openPresets() tea.Cmd {
	return m.open(&presetsScreen{presets: m.w.Presets(), open: map[int]bool{}})
}

func (*presetsScreen) title() string { return "Presets" }

func (s *presetsScreen) keys() []binding {
	return []binding{
		{keys: "enter", label: "review", help: "Review applying the preset at the chosen scope", why: needsServers, do: func(m *Model) tea.Cmd {
			request, err := m.w.PresetRequest(s.presets[m.chosen()].Name, nil, m.where())
			if err != nil {
				return m.fail(err)
			}
			return m.reviewWith(request)
		}},
		{keys: "s", label: "scope", help: "Next scope: global, project, folder, agent", why: needsServers, do: (*Model).nextScope},
		{keys: "space right l", label: "rules", help: "Show or hide the preset's rules", do: func(m *Model) tea.Cmd {
			s.open[m.chosen()] = !s.open[m.chosen()]
			return nil
		}},
		{keys: "n", label: "save", help: "Save the rules that hold here under a name", do: (*Model).savePreset,
			why: unless(needsWorkspace, func(m *Model) bool { return len(m.pending) == 0 },
				"A preset is saved from applied rules. Go back and apply what is pending first.")},
		{keys: "d", label: "delete", help: "Forget the preset; rules that were set from it stay",
			why: unless(needsIdle, func(m *Model) bool { return !s.presets[m.chosen()].BuiltIn }, "This preset is built in."),
			do: func(m *Model) tea.Cmd {
				name := s.presets[m.chosen()].Name
				return m.reviewOf(func(w *app.Workspace) (*app.Plan, error) { return w.PlanDeletePreset(name) })
			}},
	}
}

func (m *Model) savePreset() tea.Cmd {
	return m.ask(&prompt{label: "Save the rules that hold here as", entered: func(name string) tea.Cmd {
		if name = strings.TrimSpace(name); name == "" {
			return nil
		}
		return m.reviewOf(func(w *app.Workspace) (*app.Plan, error) { return w.PlanSavePreset(name, nil, app.Auto) })
	}}, "")
}

func (s *presetsScreen) draw(m *Model, p *page) {
	p.say(strong, "Apply a preset "+m.w.DescribeWhere(m.where()))
	for i, preset := range s.presets {
		p.gap()
		p.item(func() {
			p.add(strong.of(preset.Name), dim.of("  "+preset.From))
			p.hang(blank(2), plain, sentence(preset.Summary))
			for _, note := range preset.Notes {
				p.hang(blank(2), dim, note)
			}
			if s.open[i] {
				for _, rules := range preset.Lines() {
					p.hang(accent.of("  • "), plain, rules)
				}
			}
		})
	}
}
