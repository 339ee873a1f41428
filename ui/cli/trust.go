package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"mcptrim/internal/app"
	"mcptrim/internal/text"
)

func (s *session) trustCommand() *cobra.Command {
	var revoke bool
	cmd := &cobra.Command{
		Use:   "trust [SERVER...]",
		Short: "Approve servers that this repository defines",
		Long: `Show what the repository's own servers would start or contact, and approve that. Until then mcptrim does neither.

An approval holds in every worktree, and ends when the server's command, arguments, variables or address change.`,
		Example:           "  mcptrim trust\n  mcptrim trust database --revoke",
		ValidArgsFunction: s.completeServers,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := s.mayWrite(); err != nil {
				return err
			}
			w, err := s.app.Load(cmd.Context())
			if err != nil {
				return err
			}
			consent, err := w.Consent(args, !revoke)
			if err != nil {
				return err
			}
			return s.askConsent(cmd, consent, revoke)
		},
	}
	cmd.Flags().BoolVar(&revoke, "revoke", false, "withdraw the approval")
	s.planFlags(cmd)
	return cmd
}

func (s *session) askConsent(cmd *cobra.Command, consent *app.Consent, revoke bool) error {
	nothing, question, done := "No server here is waiting for approval.", "Let mcptrim do that?", "Approved."
	if revoke {
		nothing, question, done = "No server here has an approval.", "Withdraw the approval?", "The approval is withdrawn."
	}
	if len(consent.Items) == 0 {
		return s.report(consent, true, func() { s.printf("%s\n", nothing) })
	}
	for i := 0; i < len(consent.Items) && !s.json; i++ {
		s.printStyled(bold, text.Line(consent.Items[i].Server+"  "+consent.Items[i].File))
		s.printf("  %s\n", strings.Join(consent.Items[i].Lines(), "\n  "))
	}
	agreed, err := s.confirm(cmd, question)
	if agreed {
		err = consent.Grant(cmd.Context())
	} else {
		done = "Nothing was written."
	}
	if err != nil {
		return err
	}
	return s.report(consent, true, func() { s.printf("%s\n", done) })
}
