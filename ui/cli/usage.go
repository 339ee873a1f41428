package cli

import (
	"cmp"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"mcptrim/internal/app"
	"mcptrim/internal/text"
	"mcptrim/internal/usage"
)

func (s *session) usageCommand() *cobra.Command {
	var period app.Period
	var by string
	cmd := &cobra.Command{
		Use:   "usage",
		Short: "Show which tools were called, and how much they returned",
		Long: `Read the CLIs' own transcripts, on this machine and without changing them, and add up calls, last use and
result tokens. It covers every project and the last 30 days unless narrowed. Result tokens are estimated from size.`,
		Example: "  mcptrim usage\n  mcptrim usage --project . --by family\n  mcptrim usage --days 7 --cli codex --json",
		Args:    takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			printRows, ok := map[string]func(*app.Usage){
				"tool":    func(u *app.Usage) { s.printUses("tool", u.Tools) },
				"family":  func(u *app.Usage) { s.printUses("family", u.Families) },
				"server":  func(u *app.Usage) { s.printUses("", u.Servers) },
				"project": s.printProjects,
			}[by]
			if !ok {
				return &app.UsageError{Message: fmt.Sprintf("--by takes tool, family, server or project, not %q", by)}
			}
			report, err := s.app.Usage(cmd.Context(), period)
			if err != nil {
				return err
			}
			s.warnUnread(report.Problems)
			return s.report(report, true, func() { s.printUsage(report, period, printRows) })
		},
	}
	daysFlag(cmd, &period.Days)
	s.cliFlag(cmd, &period.CLI)
	cmd.Flags().StringVar(&period.Project, "project", "", "only the project that holds this `folder`")
	cmd.Flags().StringVar(&by, "by", "tool", "what a `row` is: tool, family, server or project")
	completeWith(cmd, "by", "tool", "family", "server", "project")
	_ = cmd.MarkFlagDirname("project")
	s.jsonFlag(cmd)
	return cmd
}

func (s *session) printUsage(u *app.Usage, period app.Period, printRows func(*app.Usage)) {
	if u.Conversations == 0 {
		s.printf("No conversations %s.\n", period)
		return
	}
	s.printf("%s %s: %s, %s input tokens (%d%% read from the cache)\n\n", text.Plural(u.Conversations, "conversation"), period,
		text.Plural(u.Requests, "request"), text.Count(u.InputTokens), u.CacheReadTokens*100/max(u.InputTokens, 1))
	printRows(u)
	if len(u.Undefined) > 0 {
		s.printf("\nNamed in transcripts and in no config, as account connectors and removed servers are:\n")
	}
	for _, server := range u.Undefined {
		s.printf("  %s (%s): %s\n", text.Line(server.Server), server.CLI, text.Line(text.Some(server.Tools, 6)))
	}
	if u.DamagedRecords > 0 {
		s.printf("\nSkipped %s that could not be read.\n", text.Plural(u.DamagedRecords, "record"))
	}
}

// printUses writes rows of servers, or with a heading for it, of their tools or families.
func (s *session) printUses(part string, uses []*usage.Row) {
	if len(uses) == 0 {
		s.printf("No calls to show.\n")
		return
	}
	rows := [][]string{{"server", part, "calls", "conversations", "result tokens", "last used"}}
	for _, use := range uses {
		rows = append(rows, []string{
			cmp.Or(use.Server, "(built in)"), cmp.Or(use.Name, use.Family), strconv.Itoa(use.Calls), strconv.Itoa(use.Conversations),
			"~" + text.Count(use.ResultTokens), s.app.Ago(use.LastUsed),
		})
	}
	s.printTable("llrrrl", rows)
}

func (s *session) printProjects(u *app.Usage) {
	rows := [][]string{{"project", "conversations", "requests", "input tokens", "MCP calls"}}
	for _, p := range u.Projects {
		rows = append(rows, []string{
			s.projectName(p.Path), strconv.Itoa(p.Conversations), strconv.Itoa(p.Requests), text.Count(p.InputTokens), strconv.Itoa(p.MCPCalls),
		})
	}
	s.printTable("lrrrr", rows)
}
