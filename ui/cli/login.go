package cli

import (
	"github.com/spf13/cobra"

	"mcptrim/internal/app"
	"mcptrim/internal/text"
)

func (s *session) loginCommand() *cobra.Command {
	var prompt app.LoginPrompt
	cmd := &cobra.Command{
		Use:   "login SERVER | URL",
		Short: "Sign in to a remote server, so that its tools can be listed",
		Long: `Sign in to a remote server with OAuth. The token is mcptrim's own, and serves only to list tools.
It goes in the system's keyring, or in a private file where there is none, and is renewed as needed.

Over SSH, pass --no-browser, open the address on any machine, and paste back the address at which the browser ends.`,
		Example: `  mcptrim login linear
  mcptrim login --no-browser https://mcp.example.com/mcp`,
		Args:              takes(1, 1),
		ValidArgsFunction: s.completeServers,
		RunE: func(cmd *cobra.Command, args []string) error {
			pasted := make(chan string)
			prompt.Pasted, prompt.DryRun = pasted, s.dryRun
			prompt.Rejected = func(err error) { s.warnf("%v", err) }
			prompt.Visit = func(address string) {
				s.printf("Sign in at:\n\n  %s\n\nIf the browser ends on a page that does not load, paste that page's address here.\n", address)
				s.flush()
				go s.sendLines(pasted)
			}
			result, err := s.app.Login(cmd.Context(), args[0], prompt)
			if err != nil {
				return err
			}
			if result.Catalog == nil {
				s.printf("%s asks for a sign-in. Nothing was written.\n", app.Source{Word: args[0]})
				return nil
			}
			lists := app.Source{Word: args[0]}.String() + " lists " + text.Plural(len(result.Catalog.Tools), "tool")
			switch {
			case !result.Needed:
				s.printf("%s without a sign-in.\n", lists)
			case result.File == "":
				s.printf("Signed in: %s. The token is in the keyring.\n", lists)
			default:
				s.printf("Signed in: %s. The token is in %s.\n", lists, s.app.Host.Tilde(result.File))
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&prompt.NoBrowser, "no-browser", false, "only print the address to sign in at")
	cmd.Flags().BoolVar(&prompt.NoKeyring, "no-keyring", false, "keep the token in a private file")
	cmd.Flags().StringVar(&prompt.ClientID, "client-id", "", "a client registered beforehand; its secret, if any, is read from MCPTRIM_CLIENT_SECRET")
	cmd.Flags().IntVar(&prompt.Port, "port", 0, "the loopback port that the browser returns to (default: any free one)")
	s.unaskedWriteFlags(cmd)
	return cmd
}

// sendLines passes on standard input, a line at a time, until it ends.
func (s *session) sendLines(lines chan<- string) {
	defer close(lines)
	for {
		line, err := s.in.ReadString('\n')
		lines <- line
		if err != nil {
			return
		}
	}
}

func (s *session) logoutCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:               "logout SERVER | URL",
		Short:             "Forget the sign-in to a remote server",
		Long:              "Remove mcptrim's token for a remote server from this machine. The agent CLIs keep their own sign-ins.",
		Example:           "  mcptrim logout linear",
		Args:              takes(1, 1),
		ValidArgsFunction: s.completeServers,
		RunE: func(cmd *cobra.Command, args []string) error {
			had, err := s.app.Logout(cmd.Context(), args[0], s.dryRun)
			switch server := (app.Source{Word: args[0]}); {
			case err != nil:
				return err
			case had && s.dryRun:
				s.printf("Would sign out of %s. Nothing was written.\n", server)
			case had:
				s.printf("Signed out of %s.\n", server)
			default:
				s.printf("There is no sign-in for %s.\n", server)
			}
			return nil
		},
	}
	s.unaskedWriteFlags(cmd)
	return cmd
}
