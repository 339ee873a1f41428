package cli

import (
	"os"

	"github.com/spf13/cobra"

	"mcptrim/internal/app"
	"mcptrim/internal/demo"
	"mcptrim/ui"
)

func (s *session) demoCommand() *cobra.Command {
	var serve string
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Try the app on sample servers, in a throwaway home",
		Long: `Open the app on built-in sample servers. They are really started and their config is really edited, in a home that
is removed afterwards. It needs no coding agent, Node or network, and touches none of your files.`,
		Example: "  mcptrim demo",
		Args:    takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if serve != "" {
				return demo.Serve(cmd.Context(), serve, os.Stdin, os.Stdout)
			}
			sample, remove, err := app.Demo()
			if err != nil {
				return err
			}
			defer remove()
			s.app = sample
			return s.open(cmd, "Sample servers in a throwaway home: nothing of yours is touched. "+
				"Press → to unfold, space to switch, and enter to review.")
		},
	}
	cmd.Flags().StringVar(&serve, "serve", "", "be this sample server")
	_ = cmd.Flags().MarkHidden("serve")
	s.jsonFlag(cmd)
	return cmd
}

// open starts the app, or lists the servers where there is no terminal that could show it.
func (s *session) open(cmd *cobra.Command, greeting string) error {
	if s.json || !interactive() || s.app.Host.Getenv("TERM") == "dumb" {
		return s.list(cmd, listOptions{})
	}
	return ui.Run(cmd.Context(), s.app, greeting)
}
