package cli

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"mcptrim/internal/app"
	"mcptrim/internal/budget"
	"mcptrim/internal/text"
)

func (s *session) budgetCommand() *cobra.Command {
	var request app.BudgetRequest
	var markdown bool
	cmd := &cobra.Command{
		Use:   "budget [URL | SERVER | FILE | -- COMMAND...]",
		Short: "Fail when a server's definitions outgrow their limits",
		Long: `Hold a server's listed bytes to the limits in mcp-budget.json, in a pre-push hook or in CI.
It exits 1 when the total or a tool is over, or when a server does not answer.

With no server given, it runs the commands that the file names: in the file's folder, with a
throwaway home and only the variables listed there. Nothing raises a limit but an edit by hand.`,
		Example: `  mcptrim budget --init -- node server.js
  mcptrim budget -- node server.js
  mcptrim budget --tighten -- node server.js
  mcptrim budget --markdown                  # the servers that the file names`,
		ValidArgsFunction: s.completeSources,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 {
				source, err := sourceOf(cmd, args)
				if err != nil {
					return err
				}
				request.Source = &source
			}
			request.DryRun = s.dryRun
			request.Timeout, _ = cmd.Flags().GetDuration("timeout")
			s.progress("Listing tools …")
			result, err := s.app.Budget(cmd.Context(), request)
			s.progress("")
			if err != nil {
				return err
			}
			for _, server := range result.Servers {
				for _, warning := range server.Warnings {
					s.warnf("warning: %s", text.Line(server.Name+": "+warning))
				}
			}
			return s.report(result, result.OK, func() {
				if markdown {
					s.printBudget(result, markdownForm(s))
				} else {
					s.printBudget(result, plainForm(s))
				}
			})
		},
	}
	cmd.Flags().StringVar(&request.File, "file", budget.DefaultName, "the budget `file`")
	cmd.Flags().BoolVar(&request.Init, "init", false, "write first limits that the server just meets")
	cmd.Flags().BoolVar(&request.Tighten, "tighten", false, "lower the limits of oversized tools that have shrunk")
	cmd.Flags().BoolVar(&markdown, "markdown", false, "print Markdown, for a pull request")
	s.jsonFlag(cmd)
	sourceFlags(cmd)
	s.unaskedWriteFlags(cmd)
	cmd.MarkFlagsMutuallyExclusive("init", "tighten")
	cmd.MarkFlagsMutuallyExclusive("json", "markdown")
	return cmd
}

// reportForm is how one report is written: for a terminal, or as Markdown.
type reportForm struct {
	headline string
	// quote and cell keep a server's words from being read as markup, in a line and in a table.
	quote, cell func(string) string
	table       func(align string, rows [][]string)
}

func plainForm(s *session) reportForm {
	indent := func(words string) string { return strings.ReplaceAll(words, "\n", "\n    ") }
	return reportForm{quote: indent, cell: text.Line, table: s.printTable}
}

func markdownForm(s *session) reportForm {
	return reportForm{headline: "### ", quote: text.MarkdownCode, cell: text.MarkdownCell, table: func(align string, rows [][]string) {
		for i, row := range rows {
			s.printf("| %s |\n", strings.Join(row, " | "))
			if i == 0 {
				s.printf("%s|\n", strings.NewReplacer("l", "|---", "r", "|--:").Replace(align))
			}
		}
	}}
}

func (s *session) printBudget(r *app.BudgetResult, form reportForm) {
	verdict := "holds"
	if !r.OK {
		verdict = "does not hold"
	}
	s.printf("%sThe MCP budget %s\n\n", form.headline, verdict)
	for _, p := range r.Problems {
		s.printf("- %s\n", form.quote(cmp.Or(strings.TrimSpace(text.Line(p.Server+" "+p.Tool)), "total")+": "+p.Message))
	}
	if len(r.Problems) > 0 {
		s.printf("\n")
	}

	rows, total := [][]string{{"server", "tools", "bytes", "limit", "room"}}, "total"
	for _, server := range r.Servers {
		row := append([]string{form.cell(server.Name), strconv.Itoa(server.Tools)}, sizeCells(server.Bytes, server.Limit)...)
		if !server.Answered {
			row, total = []string{row[0], "?", "?", row[3], ""}, "total of the rest"
		}
		rows = append(rows, row)
	}
	if len(r.Tools) > 0 {
		form.table("lrrrr", append(rows, append([]string{total, strconv.Itoa(len(r.Tools))}, sizeCells(r.Bytes, r.Limit)...)))
		const heaviest = 10
		rows = [][]string{{"heaviest tools", "server", "bytes", "limit", "room"}}
		for _, tool := range r.Tools[:min(heaviest, len(r.Tools))] {
			rows = append(rows, append([]string{form.cell(tool.Name), form.cell(tool.Server)}, sizeCells(tool.Bytes, tool.Limit)...))
		}
		s.printf("\n")
		form.table("llrrr", rows)
	}
	s.printBudgetChanges(r, form)
}

func sizeCells(bytes, limit int) []string {
	if limit == 0 {
		return []string{strconv.Itoa(bytes), "", ""}
	}
	return []string{strconv.Itoa(bytes), strconv.Itoa(limit), strconv.Itoa(limit - bytes)}
}

func (s *session) printBudgetChanges(r *app.BudgetResult, form reportForm) {
	if limits := r.FirstLimits; limits != nil {
		verb := "Would write"
		if r.Written {
			verb = "Wrote"
		}
		s.printf("\n%s %s: %d bytes in all, %d for a tool, and %s.\n", verb, form.quote(r.File),
			limits.TotalBytes, limits.PerToolBytes, text.Plural(len(limits.Oversized), "oversized tool"))
	}
	if len(r.Shrunk) == 0 {
		return
	}
	s.printf("\n")
	for _, tool := range r.Shrunk {
		news := fmt.Sprintf("has shrunk from %d to %d bytes", tool.Limit, tool.Bytes)
		if tool.Bytes == 0 {
			news = "is gone"
		}
		if tool.Fits {
			news += ", and needs no entry"
		}
		s.printf("- %s %s\n", form.quote(text.Line(tool.Tool)), news)
	}
	if r.Written {
		s.printf("\nTightened %s.\n", form.quote(r.File))
	} else {
		s.printf("\nTo keep that gain, run the same command with --tighten.\n")
	}
}
