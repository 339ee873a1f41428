package cli

import (
	"github.com/spf13/cobra"

	"mcptrim/internal/app"
	"mcptrim/internal/cost"
	"mcptrim/internal/text"
	"mcptrim/internal/usage"
)

func daysFlag(cmd *cobra.Command, days *int) {
	cmd.Flags().IntVar(days, "days", app.DefaultDays, "how many days back to read; 0 for all")
}

func (s *session) warnUnread(problems []string) {
	for _, problem := range problems {
		s.warnf("not counted: %s", text.Line(problem))
	}
}

func (s *session) printConversation(c *usage.Conversation) {
	s.printf("%s  %s  %s  %s\n", text.Line(c.ID), c.CLI, text.Line(s.projectName(c.Project)), s.app.Ago(c.Last))
}

func (s *session) projectName(path string) string {
	if path == "" {
		return "(no folder)"
	}
	return s.app.Host.Tilde(path)
}

// money writes an amount that an unknown model leaves open.
func money(usd *float64) string {
	if usd == nil {
		return "no price"
	}
	return cost.Dollars(*usd)
}
