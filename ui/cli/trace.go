package cli

import (
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"mcptrim/internal/app"
	"mcptrim/internal/text"
	"mcptrim/internal/trace"
)

// The size of a trace's chart, and how many rows each of its lists shows.
const (
	chartWidth, chartHeight = 72, 8
	traceRows               = 12
)

func (s *session) traceCommand() *cobra.Command {
	var cli string
	var list bool
	cmd := &cobra.Command{
		Use:   "trace [CONVERSATION]",
		Short: "Show how one conversation's context grew, and what filled it",
		Long: `Chart the input tokens of each request and rank what filled the context. A result is charged for every later
request that carried it, up to a compaction. CONVERSATION is an id, the start of one, or a transcript's path; the
default is the latest in this project.`,
		Example: "  mcptrim trace\n  mcptrim trace --list\n  mcptrim trace 875bd5f0 --json",
		Args:    takes(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if list {
				return s.listConversations(cmd, cli)
			}
			t, err := s.app.Trace(cmd.Context(), cli, strings.Join(args, ""))
			if err != nil {
				return err
			}
			return s.report(t, true, func() { s.printTrace(t) })
		},
	}
	s.cliFlag(cmd, &cli)
	cmd.Flags().BoolVar(&list, "list", false, "list the conversations of the last 30 days instead, in every project")
	s.jsonFlag(cmd)
	return cmd
}

func (s *session) listConversations(cmd *cobra.Command, cli string) error {
	conversations, err := s.app.Conversations(cmd.Context(), app.Period{Days: app.DefaultDays, CLI: cli})
	if err != nil {
		return err
	}
	if s.json {
		return s.printJSON(conversations)
	}
	rows := [][]string{{"conversation", "CLI", "project", "requests", "input tokens", "last"}}
	for _, c := range conversations {
		rows = append(rows, []string{
			c.ID, c.CLI, s.projectName(c.Project), strconv.Itoa(c.Requests), text.Count(c.InputTokens), s.app.Ago(c.Last),
		})
	}
	s.printTable("lllrrl", rows)
	return nil
}

func (s *session) printTrace(t *trace.Trace) {
	s.printConversation(t.Conversation)
	s.printf("%s, %s input tokens", text.Plural(t.Requests, "request"), text.Count(t.InputTokens))
	if t.SubagentRequests > 0 {
		s.printf("; subagents, not charted, took %d and %s", t.SubagentRequests, text.Count(t.SubagentTokens))
	}
	s.printf("\n\nInput tokens per request (c compacted, x lost the cache, ! large result)\n")
	for i, row := range t.Chart(chartWidth, chartHeight) {
		label := map[int]string{0: text.Count(t.PeakTokens), chartHeight - 1: "0"}[i]
		s.printf("%s\n", strings.TrimRight(strings.Repeat(" ", max(0, 6-len(label)))+label+" "+row, " "))
	}
	rows := [][]string{{"what filled it (estimates)", "calls", "tokens", "charged", ""}}
	for _, fill := range t.Fills[:min(len(t.Fills), traceRows)] {
		calls := ""
		if fill.Calls > 0 {
			calls = strconv.Itoa(fill.Calls)
		}
		rows = append(rows, []string{fill.Label(), calls, text.Count(fill.Tokens), text.Count(fill.ChargedTokens),
			text.Bar(fill.ChargedTokens, t.Fills[0].ChargedTokens, 12)})
	}
	s.printf("\n")
	s.printTable("lrrrl", rows)
	if marks := t.Marks(); len(marks) > 0 {
		s.printf("\n%s\n", strings.Join(marks, "\n"))
	}
}
