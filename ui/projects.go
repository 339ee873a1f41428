package ui

import (
	"context"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"mcptrim/internal/app"
)

// projectsScreen lists the known projects, with what each pays.
type projectsScreen struct {
	projects []app.Project
	open     map[int]bool
}

func (m *Model) openProjects() tea.Cmd {
	s := &projectsScreen{open: map[int]bool{}}
	m.open(s)
	return start(m, s, "Weighing your projects", func(ctx context.Context) ([]app.Project, error) {
		return m.app.Projects(ctx, "")
	}, func(projects []app.Project, err error) tea.Cmd {
		s.projects = projects
		return m.failScreen(s, err)
	})
}

func (*projectsScreen) title() string { return "Projects" }

func (s *projectsScreen) keys() []binding {
	return []binding{{keys: "enter space right l", label: "servers", help: "Show or hide the servers that the project gets",
		why: needsResult, do: func(m *Model) tea.Cmd {
			s.open[m.chosen()] = !s.open[m.chosen()]
			return nil
		}}}
}

func (s *projectsScreen) draw(m *Model, p *page) {
	p.say(strong, "Tokens on every request, from the top of each project")
	p.gap()
	clis, rows := m.app.Paying(s.projects), [][]line{headings("project", "rules")}
	for _, cli := range clis {
		rows[0] = append(rows[0], dim.of(cli.Name))
	}
	for _, project := range s.projects {
		row := []line{plain.of(m.app.ProjectName(&project)), dim.f("%d", project.Rules)}
		if project.Current {
			row[0] = join(strong.of(m.app.ProjectName(&project)), accent.of(" (here)"))
		}
		if project.Problem != "" {
			row[0] = join(bad.of("! "), row[0])
		}
		for _, cli := range clis {
			row = append(row, plain.of(project.In(cli.Name).String()))
		}
		rows = append(rows, row)
	}
	lines := p.columns("l"+strings.Repeat("r", len(clis)+1), rows)
	p.add(lines[0])
	for i, project := range s.projects {
		p.item(func() {
			if p.add(lines[i+1]); !s.open[i] {
				return
			}
			if project.Problem != "" {
				p.hang(blank(2), bad, project.Problem)
			}
			for _, cost := range project.CLIs {
				p.hang(dim.f("  %-9s", cost.CLI), plain, strings.Join(cost.Servers, ", "))
			}
		})
	}
	p.gap()
	p.say(dim, "To take a server out of all projects but this one, go back and press H on it.")
	if slices.ContainsFunc(s.projects, func(project app.Project) bool { return project.Unweighed() }) {
		p.say(dim, "A + or unknown: a server there has not been listed yet. Starting mcptrim in that project weighs it.")
	}
}
