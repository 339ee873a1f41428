package cli

import (
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"mcptrim/internal/app"
	"mcptrim/internal/text"
)

func (s *session) projectsCommand() *cobra.Command {
	var cli string
	cmd := &cobra.Command{
		Use:   "projects",
		Short: "List your projects, with what each pays on every request",
		Long: `List the repositories that the CLIs and your rules know, with the tokens that MCP adds to every request of a
launch at the top of each. It starts no server: the figures come from the tools that were last listed.`,
		Example: "  mcptrim projects\n  mcptrim projects --cli claude",
		Args:    takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			projects, err := s.app.Projects(cmd.Context(), cli)
			if err != nil {
				return err
			}
			if s.json {
				return s.printJSON(struct {
					Projects []app.Project `json:"projects"`
				}{projects})
			}
			s.printProjectCosts(projects)
			return nil
		},
	}
	s.cliFlag(cmd, &cli)
	s.jsonFlag(cmd)
	return cmd
}

func (s *session) printProjectCosts(projects []app.Project) {
	clis := s.app.Paying(projects)
	rows, unweighed := [][]string{{"  project", "rules"}}, false
	for _, cli := range clis {
		rows[0] = append(rows[0], cli.Name)
	}
	for _, project := range projects {
		row := []string{"  " + s.app.ProjectName(&project), strconv.Itoa(project.Rules)}
		if project.Current {
			row[0] = "* " + row[0][2:]
		}
		for _, cli := range clis {
			row = append(row, project.In(cli.Name).String())
		}
		rows = append(rows, row)
		unweighed = unweighed || project.Unweighed()
	}
	s.printTable("lr"+strings.Repeat("r", len(clis)), rows)
	s.printf("\nEstimated tokens on every request. `mcptrim only SERVER`, run in a project, takes a server out of all others.\n")
	if unweighed {
		s.printf("+ and unknown: a server there has not been listed yet; `mcptrim list` in that project weighs it.\n")
	}
	var problems []string
	for _, project := range projects {
		if project.Problem != "" && !slices.Contains(problems, project.Problem) {
			problems = append(problems, project.Problem)
			s.warnf("%s", text.Line(project.Problem))
		}
	}
}
