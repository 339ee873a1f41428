package cli

import (
	"errors"
	"os"

	"github.com/spf13/cobra"

	"mcptrim/config"
	"mcptrim/internal/gate"
)

func (s *session) gateCommand() *cobra.Command {
	var words config.GateWords
	cmd := &cobra.Command{
		Use:   "gate --cli CLI --server NAME [--policy FILE] [--dir DIR] -- COMMAND [ARG...]",
		Short: "Filter a local server's tools by the rules for the launch folder",
		Long: `Start a stdio server and pass everything through, except that tools which are off for the
launch folder are missing from tools/list and refused in tools/call. A server that is off is
not started.

You do not need to run this yourself. A plan puts it before a server's command where the CLI's
own lists cannot hold a rule, and takes it out when no rule needs it.`,
		Example: "  mcptrim gate --cli claude --server wiki -- wiki-server --stdio",
		Args: func(_ *cobra.Command, command []string) error {
			if len(command) == 0 || words.CLI == "" || words.Server == "" {
				return errors.New("the gate needs --cli, --server and, after --, the server's own command")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, command []string) error {
			exit := s.app.Gate(cmd.Context(), words, command, gate.Client{In: os.Stdin, Out: os.Stdout, Errors: os.Stderr})
			exit.Raise()
			return exitCode(exit.Code)
		},
	}
	flags := cmd.Flags()
	flags.SetInterspersed(false)
	flags.StringVar(&words.Policy, "policy", "", "the personal policy `file` (default: this user's)")
	flags.StringVar(&words.CLI, "cli", "", "the `CLI` that launches the server")
	flags.StringVar(&words.Server, "server", "", "the server's `name` in that CLI's config")
	flags.StringVar(&words.Dir, "dir", "", "the `folder` to start the server in (default: the launch folder)")
	return cmd
}
