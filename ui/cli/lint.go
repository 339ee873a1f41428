package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"mcptrim/internal/app"
	"mcptrim/internal/lint"
	"mcptrim/internal/text"
)

func (s *session) lintCommand() *cobra.Command {
	var name string
	var skipped, rules []string
	var all bool
	for _, rule := range lint.Rules() {
		rules = append(rules, string(rule))
	}
	cmd := &cobra.Command{
		Use:   "lint (URL | SERVER | FILE | -- COMMAND...)",
		Short: "Find what to cut from a server's definitions",
		Long: `List what makes a server's definitions heavier than they need be, with the bytes that each fix saves,
and the names and schemas that a CLI rejects. It exits 1 when it finds anything.

` + lintRuleHelp(),
		Example: `  mcptrim lint -- node server.js
  mcptrim lint --all --skip inconsistent-parameter tools.json`,
		ValidArgsFunction: s.completeSources,
		RunE: func(cmd *cobra.Command, args []string) error {
			source, err := sourceOf(cmd, args)
			if err != nil {
				return err
			}
			var skip []lint.Rule
			for _, word := range skipped {
				if !slices.Contains(rules, word) {
					return &app.UsageError{Message: fmt.Sprintf("%q is not a rule: use %s", word, strings.Join(rules, ", "))}
				}
				skip = append(skip, lint.Rule(word))
			}
			catalog, err := s.readSource(cmd, source)
			if err != nil {
				return err
			}
			result := s.app.Lint(catalog, cmp.Or(name, s.app.ConfiguredName(source)), skip)
			return s.report(result, len(result.Findings) == 0, func() { s.printLint(result, all) })
		},
	}
	cmd.Flags().StringVar(&name, "name", "", "the `name` that users give the server, which CLIs put before each tool's")
	cmd.Flags().StringSliceVar(&skipped, "skip", nil, "leave out a `rule` (repeatable)")
	cmd.Flags().BoolVar(&all, "all", false, "show every finding, not only the ten largest of each rule")
	completeWith(cmd, "skip", rules...)
	s.jsonFlag(cmd)
	sourceFlags(cmd)
	return cmd
}

func lintRuleHelp() string {
	var lines []string
	for _, rule := range lint.Rules() {
		lines = append(lines, fmt.Sprintf("  %-23s %s", rule, rule.Advice()))
	}
	return strings.Join(lines, "\n")
}

func (s *session) printLint(r *lint.Report, all bool) {
	const largest = 10
	size := text.Plural(r.Tools, "tool") + ", " + text.Bytes(r.Bytes)
	if len(r.Findings) == 0 {
		s.printf("Nothing to fix in %s.\n", size)
		return
	}
	rest, sums := r.Findings, [][]string{{"rule", "findings", "saves"}}
	for _, sum := range r.Rules {
		shown := sum.Findings
		if !all && sum.Rule != lint.Rejected {
			shown = min(shown, largest)
		}
		s.printf("%s: %s\n", sum.Rule, sum.Rule.Advice())
		for _, f := range rest[:shown] {
			s.printf("%9s  %s\n", text.Bytes(f.SavesBytes), text.Line(cmp.Or(strings.TrimSpace(f.Tool+" "+f.Parameter), "the server")+": "+f.Message))
		}
		if shown < sum.Findings {
			s.printf("%9s  and %d more; --all shows them\n", "", sum.Findings-shown)
		}
		s.printf("\n")
		rest, sums = rest[sum.Findings:], append(sums, []string{string(sum.Rule), strconv.Itoa(sum.Findings), text.Bytes(sum.SavesBytes)})
	}
	s.printTable("lrr", sums)
	s.printf("\n%s in %s. Findings overlap, so savings do not add up across rules.\n", text.Plural(len(r.Findings), "finding"), size)
}
