package cli

import (
	"github.com/spf13/cobra"

	"mcptrim/internal/app"
	"mcptrim/internal/text"
)

func (s *session) splitCommand() *cobra.Command {
	var request app.SplitRequest
	cmd := &cobra.Command{
		Use:   "split FILE",
		Short: "Turn a long instruction file into an index and one file for each section",
		Long: `Move each section of CLAUDE.md, AGENTS.md or another start-up file, word for word, into a file of its own,
and leave a line that says when to read it. The opening text and the sections named with --keep stay.
Only the index is then sent with every request.`,
		Example: `  mcptrim split AGENTS.md --dry-run
  mcptrim split CLAUDE.md --keep "Ground rules" --into docs/agents`,
		Args: func(_ *cobra.Command, args []string) error {
			const deepest = 6
			if len(args) != 1 {
				return &app.UsageError{Message: "name one file; `mcptrim list` shows those that apply here"}
			} else if request.Depth < 0 || request.Depth > deepest {
				return &app.UsageError{Message: "--depth takes a heading level from 1 to 6"}
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := s.mayWrite(); err != nil {
				return err
			}
			request.File = args[0]
			p, err := s.app.PlanSplit(cmd.Context(), request)
			if err != nil {
				return err
			}
			if p.Empty() && !s.json {
				for _, note := range p.Notes {
					s.printf("%s\n", text.Line(note))
				}
				return nil
			}
			return s.review(cmd, p)
		},
	}
	cmd.Flags().StringArrayVar(&request.Keep, "keep", nil, "the `title` of a section that stays in the index (repeatable)")
	cmd.Flags().StringVar(&request.Into, "into", "", "the `folder` for the sections (default: NAME-sections, beside the file)")
	cmd.Flags().IntVar(&request.Depth, "depth", 0, "the deepest heading `level` that starts a section (default: 2, or the first that gives several)")
	s.planFlags(cmd)
	return cmd
}
