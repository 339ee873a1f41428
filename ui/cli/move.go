package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"mcptrim/internal/app"
	"mcptrim/internal/text"
	"mcptrim/scopes"
)

// oneServer makes a command take the name of a server and nothing else.
func (s *session) oneServer(cmd *cobra.Command) {
	cmd.Args = cobra.MatchAll(needsServer, takes(0, 1))
	cmd.ValidArgsFunction = s.completeServers
	s.planFlags(cmd)
	s.gateFlag(cmd)
}

func (s *session) onlyCommand() *cobra.Command {
	var cli string
	cmd := &cobra.Command{
		Use:   "only SERVER",
		Short: "Keep one of your servers to this project",
		Long: `Switch a server off everywhere and on in this project. Its definition stays where it is; "mcptrim on SERVER" in
another project gives it to that one too.

Some CLIs cannot do this for a remote server. The command then says so, and offers to move the entry instead.`,
		Example: "  mcptrim only figma",
	}
	s.oneServer(cmd)
	s.cliFlag(cmd, &cli)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return s.reviewPlanOf(cmd, func(w *app.Workspace) (*app.Plan, error) {
			p, err := w.PlanOnlyHere(args[0], cli, s.noGate)
			needs, ok := errors.AsType[*app.NeedsMoveError](err)
			switch {
			case !ok:
				return p, err
			case s.yes && !s.dryRun:
				// --yes was given for rules, not for moving a definition.
				return nil, fmt.Errorf("%w: run `mcptrim move %s --to project`", err, text.Shell(args[0]))
			}
			return w.PlanMove(needs.Move)
		})
	}
	return cmd
}

func (s *session) moveCommand() *cobra.Command {
	var request app.MoveRequest
	var to string
	var f ruleFlags
	cmd := &cobra.Command{
		Use:   "move SERVER --to project|global",
		Short: "Move a server's definition into this project, or out of it",
		Long: `Move a server's entry between your own files and this project's, in every CLI that has it, or in none.

A server goes to the CLI's private list for the project, or to a file that is kept out of git; with --shared, to the
files that the team commits. A secret never goes into a file in the repository: it becomes a variable, and the plan says
what to export and where the value is kept.`,
		Example: `  mcptrim move linear --to project
  mcptrim move postgres --to project --shared
  mcptrim move playwright --to global --cli claude`,
	}
	s.oneServer(cmd)
	s.cliFlag(cmd, &request.CLI)
	cmd.Flags().StringVar(&to, "to", "", "the `scope` that is to define it: project or global")
	completeWith(cmd, "to", "project", "global")
	cmd.Flags().BoolVar(&f.personal, "personal", false, "refuse to write it into a file that git tracks")
	cmd.Flags().BoolVar(&f.shared, "shared", false, "write it into the files that the project commits")
	cmd.MarkFlagsMutuallyExclusive("personal", "shared")
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		if request.To, err = scopes.ParseScope(to); err != nil {
			return &app.UsageError{Message: "say where to: --to project or --to global"}
		}
		request.Server, request.Sharing, request.NoGate = args[0], f.sharing(), s.noGate
		return s.reviewPlanOf(cmd, func(w *app.Workspace) (*app.Plan, error) { return w.PlanMove(request) })
	}
	return cmd
}
