package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"mcptrim/internal/app"
	"mcptrim/internal/text"
	"mcptrim/scopes"
)

// serveSlimmed is slim for a server that the user does not own: it sets or removes the rule, or shows what each level saves.
func (s *session) serveSlimmed(cmd *cobra.Command, server string, o slimOptions) error {
	switch {
	case o.serve:
		return s.changeRules(cmd, o.rule, func(w *app.Workspace, where app.Where) ([]app.RuleEdit, error) {
			return w.Serve(scopes.State(o.level), server, where)
		})
	case o.unset:
		return s.changeRules(cmd, o.rule, func(w *app.Workspace, where app.Where) ([]app.RuleEdit, error) {
			return s.unsetRules(w, scopes.Full, app.Selection{Server: server}, where)
		})
	}
	w, err := s.load(cmd, false)
	if err != nil {
		return err
	}
	if _, err := w.Named(server); err != nil {
		return &app.UsageError{Message: fmt.Sprintf("%v\nFor a URL or a file, %s", err, needsOut)}
	}
	choices, err := w.SlimChoices(server, o.rule.cli)
	if err != nil {
		return err
	}
	return s.report(map[string][]app.SlimChoice{"clis": choices}, true, func() { s.printSlimChoices(server, choices) })
}

func (s *session) printSlimChoices(server string, choices []app.SlimChoice) {
	rows := [][]string{{"tokens sent by", ""}}
	for _, level := range choices[0].Levels {
		rows[0] = append(rows[0], string(level.Level))
	}
	rows[0] = append(rows[0], "served")
	for _, choice := range choices {
		every, onDemand, current := []string{choice.Title, "every request"}, []string{"", "on demand"}, ""
		for _, level := range choice.Levels {
			every, onDemand = append(every, text.Count(level.EveryRequest.Tokens)), append(onDemand, text.Count(level.OnDemand.Tokens))
			if level.Current {
				current = string(level.Level)
			}
		}
		if rows = append(rows, append(every, current)); choice.Levels[0].OnDemand.Bytes > 0 {
			rows = append(rows, onDemand)
		}
	}
	s.printTable("llrrrrl", rows)
	s.printf("\nAt brief and terse, the figures include the added manual tool, but not the manuals that the model reads.\n"+
		"The effect on a model's accuracy is not measured. To choose a level: mcptrim slim %s --serve --level LEVEL\n", text.Shell(server))
}
