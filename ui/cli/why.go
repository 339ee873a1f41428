package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"mcptrim/internal/app"
	"mcptrim/internal/text"
)

func (s *session) whyCommand() *cobra.Command {
	var cli, agent string
	cmd := &cobra.Command{
		Use:               "why SERVER [TOOL]",
		Short:             "Show the rule, file and line that decide, for each CLI",
		Example:           "  mcptrim why gitlab create_pipeline",
		Args:              cobra.MatchAll(needsServer, takes(0, 2)),
		ValidArgsFunction: s.completeServerThenTools,
		RunE: func(cmd *cobra.Command, args []string) error {
			w, err := s.load(cmd, false)
			if err != nil {
				return err
			}
			clis, err := w.Chosen(cli, agent)
			if err != nil {
				return err
			}
			reasons, err := w.Why(clis, agent, args[0], strings.Join(args[1:], ""))
			if err != nil {
				return err
			}
			return s.report(reasons, true, func() { s.printReasons(w, reasons) })
		},
	}
	s.cliFlag(cmd, &cli)
	s.agentFlag(cmd, &agent)
	s.jsonFlag(cmd)
	return cmd
}

func (s *session) printReasons(w *app.Workspace, reasons []app.Reason) {
	if len(reasons) == 0 {
		s.printf("That CLI does not have the server here.\n")
	}
	for i, reason := range reasons {
		if i > 0 {
			s.printf("\n")
		}
		s.printStyled(bold, reason.Title+": "+reason.Verdict())
		var rows [][]string
		for _, fact := range w.Facts(reason) {
			rows = append(rows, []string{"  " + fact.Label, text.Line(fact.Text), fact.At})
		}
		s.printTable("lll", rows)
	}
}
