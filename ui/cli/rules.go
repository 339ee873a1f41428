package cli

import (
	"github.com/spf13/cobra"

	"mcptrim/internal/app"
	"mcptrim/internal/text"
	"mcptrim/scopes"
)

// changeRules loads the workspace, asks choose for edits, and reviews the plan for them.
func (s *session) changeRules(cmd *cobra.Command, f *ruleFlags, choose func(*app.Workspace, app.Where) ([]app.RuleEdit, error)) error {
	where, err := f.where()
	if err != nil {
		return err
	}
	return s.reviewPlanOf(cmd, func(w *app.Workspace) (*app.Plan, error) {
		edits, err := choose(w, where)
		if s.progress(""); err != nil {
			return nil, err
		}
		return w.Plan(app.Request{Edits: edits, Sharing: f.sharing(), NoGate: s.noGate})
	})
}

// setting makes a command of SERVER [TOOL...] give its selection a state.
func (s *session) setting(state scopes.State, cmd *cobra.Command) *cobra.Command {
	f, filter := s.selectionFlags(cmd), filterFlags(cmd)
	var only, onlyAgent bool
	if state == scopes.On {
		cmd.Flags().BoolVar(&only, "only", false, "switch off the rest of the server, or with a whole server, the other servers")
		cmd.Flags().BoolVar(&onlyAgent, "only-agent", false, "switch it off for all but the agent that --agent names")
		cmd.MarkFlagsMutuallyExclusive("only", "only-agent")
	}
	cmd.Args = needsServer
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return s.changeRules(cmd, f, func(w *app.Workspace, where app.Where) ([]app.RuleEdit, error) {
			selection, err := f.choose(w, args, filter)
			if err != nil {
				return nil, err
			}
			edits, err := w.SetProbing(cmd.Context(), state, selection, where, s.waitingFor)
			switch {
			case err == nil && only:
				return w.Only(nil, selection, where)
			case err == nil && onlyAgent:
				return w.OnlyAgent(nil, selection, where)
			}
			return edits, err
		})
	}
	return cmd
}

func needsServer(_ *cobra.Command, args []string) error {
	if len(args) == 0 {
		return &app.UsageError{Message: "name a server; `mcptrim list` shows them"}
	}
	return nil
}

func (s *session) offCommand() *cobra.Command {
	return s.setting(scopes.Off, &cobra.Command{
		Use:   "off SERVER [TOOL...]",
		Short: "Switch off a server, a family or some tools",
		Long: `Add a rule that keeps a server, a family or some tools from being sent, show the edits that this takes in
each CLI's own files, and apply them.

A rule on a server that the project defines is shared with the team; any other is personal.`,
		Example: `  mcptrim off gitlab --family pipelines
  mcptrim off playwright browser_drag --scope global
  mcptrim off gitlab --destructive
  mcptrim off gitlab --match 'merge request' --not-read-only
  mcptrim off postgres --agent reviewer --cli claude`,
	})
}

func (s *session) onCommand() *cobra.Command {
	return s.setting(scopes.On, &cobra.Command{
		Use:   "on SERVER [TOOL...]",
		Short: "Switch on again what a wider rule or your own settings switch off",
		Long: `Add a rule that sends a server, a family or some tools in spite of a wider off.

Turning a server on leaves the offs of its families and tools standing. Tools that are on in a server that is off make
an allow list: those that the server adds later stay off. To take back an off, use unset.`,
		Example: `  mcptrim off figma --scope global && mcptrim on figma     # only in this project
  mcptrim on gitlab --only --family issues                 # only this family
  mcptrim on gitlab --only --read-only                     # only what reads
  mcptrim on postgres --agent analyst --only-agent         # for no other agent`,
	})
}

func (s *session) unsetCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "unset SERVER [TOOL...]",
		Short: "Remove an off or an on",
		Long:  "Remove the rule that a server, a family or some tools have at one scope, and what was written for it.",
		Example: `  mcptrim unset gitlab --family pipelines
  mcptrim unset gitlab --all`,
		Args: needsServer,
	}
	f, filter := s.selectionFlags(cmd), filterFlags(cmd)
	all := cmd.Flags().Bool("all", false, "remove every rule on the server that reaches this folder")
	for _, narrower := range []string{"family", "scope", "agent", "cli", "match", "read-only", "not-read-only", "destructive"} {
		cmd.MarkFlagsMutuallyExclusive("all", narrower)
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if *all && len(args) > 1 {
			return &app.UsageError{Message: "--all takes a server and no tools"}
		}
		return s.changeRules(cmd, f, func(w *app.Workspace, where app.Where) ([]app.RuleEdit, error) {
			if *all {
				return w.UnsetAll(args[0])
			}
			selection, err := f.choose(w, args, filter)
			if err != nil {
				return nil, err
			}
			return s.unsetRules(w, scopes.Off, selection, where)
		})
	}
	return cmd
}

// unsetRules is Workspace.Unset, and says which rules there are when none is at that reach.
func (s *session) unsetRules(w *app.Workspace, aspect scopes.State, selection app.Selection, where app.Where) ([]app.RuleEdit, error) {
	edits, err := w.Unset(aspect, selection, where)
	if len(edits) == 0 && err == nil {
		s.warnf("There is no such rule at that scope.")
		for _, rule := range w.RulesOn(selection.Server) {
			s.warnf("  There is: %s", text.Line(w.DescribeRule(&rule)))
		}
	}
	return edits, err
}
