package cli

import (
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"mcptrim/internal/app"
	"mcptrim/internal/suggest"
	"mcptrim/internal/text"
)

// suggestionsShown is how many are printed without --all.
const suggestionsShown = 10

func (s *session) suggestCommand() *cobra.Command {
	var days int
	var all bool
	cmd := &cobra.Command{
		Use:   "suggest [NUMBER...]",
		Short: "Rank what to switch off, scope or defer, by what was really called",
		Long: `Compare what the CLIs send from this folder with what their transcripts show was called, and rank changes by the
tokens that they would have saved. Money is at list prices, with the cache as those conversations used it.

Alone it changes nothing. With the numbers of some suggestions, it shows their plan for review like any other.`,
		Example: "  mcptrim suggest\n  mcptrim suggest 1 3 --dry-run\n  mcptrim suggest --days 90 --all",
		RunE: func(cmd *cobra.Command, args []string) error {
			ranks := make([]int, len(args))
			for i, arg := range args {
				var err error
				if ranks[i], err = strconv.Atoi(arg); err != nil {
					return &app.UsageError{Message: fmt.Sprintf("%q is not the number of a suggestion", arg)}
				}
			}
			if len(ranks) == 0 {
				return s.showSuggestions(cmd, days, all)
			}
			return s.takeSuggestions(cmd, days, ranks)
		},
	}
	daysFlag(cmd, &days)
	cmd.Flags().BoolVar(&all, "all", false, fmt.Sprintf("show every suggestion, not the first %d", suggestionsShown))
	s.planFlags(cmd)
	s.gateFlag(cmd)
	return cmd
}

func (s *session) showSuggestions(cmd *cobra.Command, days int, all bool) error {
	if s.yes {
		return &app.UsageError{Message: "give the numbers of the suggestions to take"}
	}
	if _, err := s.load(cmd, false); err != nil {
		return err
	}
	period := app.Period{Days: days}
	plan, err := s.app.Suggest(cmd.Context(), period)
	if err != nil {
		return err
	}
	if s.json {
		return s.printJSON(plan)
	}
	shown := plan.Suggestions
	if !all {
		shown = shown[:min(len(shown), suggestionsShown)]
	}
	if len(shown) > 0 {
		s.printf("From %s %s, the largest saving first\n\n", text.Plural(plan.Conversations, "conversation"), period)
	}
	for i, suggestion := range shown {
		s.printSuggestion(i+1, &suggestion)
	}
	if more := len(plan.Suggestions) - len(shown); more > 0 {
		s.printf("--all shows %d more.\n", more)
	}
	if plan.Note != "" {
		s.printf("%s\n", text.Line(plan.Note))
	}
	if len(shown) > 0 {
		s.printf("Nothing was changed. Give numbers to review their plan: `mcptrim suggest 1`.\n")
	}
	return nil
}

func (s *session) printSuggestion(rank int, suggestion *suggest.Suggestion) {
	s.printStyled(bold, fmt.Sprintf("%2d. %s", rank, text.Line(suggestion.Action)))
	s.printf("    %s\n    %s\n    %s\n\n", text.Line(suggestion.Evidence), suggestion.Effect, suggestion.Total())
}

func (s *session) takeSuggestions(cmd *cobra.Command, days int, ranks []int) error {
	return s.reviewPlanOf(cmd, func(w *app.Workspace) (*app.Plan, error) {
		plan, err := s.app.Suggest(cmd.Context(), app.Period{Days: days})
		if err != nil {
			return nil, err
		}
		edits, err := app.EditsForRanks(plan, ranks)
		if err != nil {
			return nil, err
		}
		return w.Plan(app.Request{Edits: w.Stage(nil, edits...), NoGate: s.noGate})
	})
}
