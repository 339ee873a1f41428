package cli

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"mcptrim/internal/app"
	"mcptrim/internal/cost"
	"mcptrim/internal/text"
)

func (s *session) costCommand() *cobra.Command {
	var q app.CostQuery
	var price float64
	cmd := &cobra.Command{
		Use:   "cost [CONVERSATION]",
		Short: "Price the current setup, a conversation or given figures, with and without the cache",
		Long: `With no argument, price the MCP definitions that each CLI sends from this folder. With a conversation (an id, the
start of one, a transcript's path, or "latest"), price what it used and look for calls that a script could have made.
With --definitions or --other, price those figures; with --first and --later, a loop whose input grows with each call.

Prices are list prices from a dated table, which prices.json in mcptrim's config folder overrides. An unknown model
shows tokens only.`,
		Example: `  mcptrim cost
  mcptrim cost latest
  mcptrim cost --definitions 3305 --requests 8 --other 1260 --price 2
  mcptrim cost --requests 42 --first 606 --later 47905 --at 37 --price 2`,
		Args: takes(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			args = cacheWord(cmd, args)
			if given(cmd, "price") {
				q.Price = &price
			}
			switch figures := given(cmd, "definitions", "other", "first", "later", "at"); {
			case len(args) > 0 && (figures || given(cmd, "requests", "price", "model", "cache")):
				return &app.UsageError{Message: "a conversation is priced as it was recorded: leave out the figures, or the conversation"}
			case len(args) > 0:
				return s.costOfConversation(cmd, q.CLI, args[0])
			case figures:
				return s.costOfFigures(q)
			}
			return s.costOfSetup(cmd, q)
		},
	}
	flags := cmd.Flags()
	flags.IntVar(&q.DefinitionTokens, "definitions", 0, "`tokens` of tool definitions in each request")
	flags.IntVar(&q.Requests, "requests", 0, "number of requests")
	flags.IntVar(&q.OtherTokens, "other", 0, "all other input `tokens`, over all requests")
	flags.IntVar(&q.FirstTokens, "first", 0, "input `tokens` of a loop's first request")
	flags.IntVar(&q.LaterTokens, "later", 0, "input `tokens` of a later request of the loop")
	flags.IntVar(&q.LaterRequest, "at", 0, "which `request` --later is, from 1 (default the last)")
	flags.Float64Var(&price, "price", 0, "US `dollars` for a million input tokens")
	flags.StringVar(&q.Model, "model", "", "take the price from this model")
	s.cliFlag(cmd, &q.CLI)
	cacheFlag(cmd, &q.Cache, "the `lifetime` of a cache entry: 5m or 1h")
	cmd.MarkFlagsMutuallyExclusive("first", "definitions")
	cmd.MarkFlagsMutuallyExclusive("first", "other")
	s.jsonFlag(cmd)
	return cmd
}

func cacheFlag(cmd *cobra.Command, lifetime *string, help string) {
	cmd.Flags().StringVar(lifetime, "cache", "", help)
	cmd.Flags().Lookup("cache").NoOptDefVal = "5m"
}

func (s *session) costOfSetup(cmd *cobra.Command, q app.CostQuery) error {
	w, err := s.load(cmd, false)
	if err != nil {
		return err
	}
	costs, err := w.CostOfSetup(cmd.Context(), q)
	switch {
	case err != nil:
		return err
	case s.json:
		return s.printJSON(map[string][]app.SetupCost{"clis": costs})
	case len(costs) == 0:
		s.printf("No MCP servers are set up here, so they cost nothing. `mcptrim cost --help` shows what else can be priced.\n")
		return nil
	}
	s.printf("What the MCP definitions sent from this folder cost in one conversation (tokens are estimates)\n\n")
	rows := [][]string{{"sent by", "tokens", "of the window", "requests", "plain", "cached", "at"}}
	var notes []string
	for _, c := range costs {
		rows = append(rows, []string{
			c.Title, text.Count(c.DefinitionTokens), fmt.Sprintf("%.0f%%", 100*float64(c.DefinitionTokens)/float64(c.WindowTokens)),
			strconv.Itoa(c.Requests), money(c.Plain), money(c.Cached), c.PricedAs,
		})
		if c.Spent != nil {
			notes = append(notes, fmt.Sprintf("Over %s's %s %s, that comes to %s with the cache as it was used.",
				c.Title, text.Plural(c.Conversations, "conversation"), s.app.Here(), money(c.Spent)))
		}
		if c.Unweighed > 0 {
			notes = append(notes, fmt.Sprintf("%s also has %s of unknown weight.", c.Title, text.Plural(c.Unweighed, "server")))
		}
	}
	s.printTable("lrrrrrl", rows)
	s.printf("\n%s\n", strings.Join(append(notes, "The cache saves money, not room in the window, and a changed definition loses all of it."), "\n"))
	return nil
}

func (s *session) costOfFigures(q app.CostQuery) error {
	e, err := s.app.CostOfFigures(q)
	if err != nil {
		return err
	}
	if s.json {
		return s.printJSON(e)
	}
	s.printf("%s, %s input tokens, at %s\n\n", text.Plural(e.Requests, "request"), text.Count(e.InputTokens), text.Line(e.PricedAs))
	s.printTable("lr", [][]string{{"plain", money(e.Plain)}, {"cached", money(e.Cached)}})
	if e.DefinitionTokens > 0 {
		s.printf("\nEither way the definitions take %s tokens of the window.\n", text.Count(e.DefinitionTokens))
	}
	s.printAdvice(e.Advice)
	return nil
}

func (s *session) costOfConversation(cmd *cobra.Command, cli, id string) error {
	bill, err := s.app.CostOfConversation(cmd.Context(), cli, id)
	if err != nil {
		return err
	}
	if s.json {
		return s.printJSON(bill)
	}
	s.printConversation(bill.Conversation)
	rows := [][]string{{"model", "requests", "input", "cache read", "cache write", "output", "plain", "cached"}}
	for _, m := range bill.Models {
		rows = append(rows, []string{
			m.Model, strconv.Itoa(m.Requests), text.Count(m.InputTokens), text.Count(m.CacheReadTokens), text.Count(m.CacheWriteTokens),
			text.Count(m.OutputTokens), money(m.Plain), money(m.Cached),
		})
	}
	s.printf("\n")
	s.printTable("lrrrrrrr", rows)
	s.printf("\n")
	if bill.Cached != nil {
		s.printf("It cost %s at the list prices of %s, against %s with no cache.\n",
			money(bill.Cached), text.Line(bill.PricesDate), money(bill.Plain))
	}
	if slices.ContainsFunc(bill.Models, func(m *cost.ModelBill) bool { return m.Cached == nil }) {
		s.printf("A model with no price is left out of the money; add it to %s.\n", s.app.Host.Tilde(s.app.PricesFile()))
	}
	s.printf("Its largest request took %s tokens of the window, cached or not.\n", text.Count(bill.PeakTokens))
	s.printAdvice(bill.Advice)
	return nil
}

func (s *session) printAdvice(advice []string) {
	for _, line := range advice {
		s.printf("\n%s\n", text.Line(line))
	}
}
