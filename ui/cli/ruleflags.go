package cli

import (
	"github.com/spf13/cobra"

	"mcptrim/internal/app"
	"mcptrim/scopes"
)

// ruleFlags are the flags of every command that sets or removes rules.
type ruleFlags struct {
	families         []string
	scope            string
	agent, cli       string
	personal, shared bool
}

// ruleFlags gives a command --scope, --agent, --cli, --personal, --shared and those of a plan.
func (s *session) ruleFlags(cmd *cobra.Command) *ruleFlags {
	f := &ruleFlags{}
	cmd.Flags().StringVarP(&f.scope, "scope", "s", "", "the `scope` of the rule: global, project (the default), folder or agent")
	completeWith(cmd, "scope", "global", "project", "folder", "agent")
	s.agentFlag(cmd, &f.agent)
	s.cliFlag(cmd, &f.cli)
	cmd.Flags().BoolVar(&f.personal, "personal", false, "keep the rule in your own policy, and out of committed files")
	cmd.Flags().BoolVar(&f.shared, "shared", false, "put the rule in .mcptrim.json and the project's committed files")
	cmd.MarkFlagsMutuallyExclusive("personal", "shared")
	s.planFlags(cmd)
	s.gateFlag(cmd)
	return f
}

// selectionFlags is ruleFlags for a command that takes SERVER [TOOL...] [--family F].
func (s *session) selectionFlags(cmd *cobra.Command) *ruleFlags {
	f := s.ruleFlags(cmd)
	s.familyFlag(cmd, &f.families)
	cmd.ValidArgsFunction = s.completeServerThenTools
	return f
}

func (s *session) familyFlag(cmd *cobra.Command, into *[]string) {
	cmd.Flags().StringArrayVarP(into, "family", "f", nil, "a `family` of the server's tools (repeatable)")
	_ = cmd.RegisterFlagCompletionFunc("family", s.completeFamilies)
}

func (f *ruleFlags) where() (app.Where, error) {
	where := app.Where{Scope: scopes.Project, Agent: f.agent, CLI: f.cli}
	if f.agent != "" {
		where.Scope = scopes.Agent
	}
	if f.scope != "" {
		if err := where.Scope.UnmarshalText([]byte(f.scope)); err != nil {
			return where, &app.UsageError{Message: err.Error()}
		}
	}
	return where, nil
}

// given reports whether a flag was passed that makes sense only with a rule.
func (f *ruleFlags) given() bool {
	return len(f.families) > 0 || f.scope != "" || f.agent != "" || f.personal || f.shared
}

func (f *ruleFlags) sharing() app.Sharing {
	switch {
	case f.personal:
		return app.Personal
	case f.shared:
		return app.Shared
	}
	return app.Auto
}

func (f *ruleFlags) selection(args []string) app.Selection {
	return app.Selection{Server: args[0], Families: f.families, Tools: args[1:]}
}

// filterFlags gives a command --match and the flags that select by hint. Call the result once they are parsed.
func filterFlags(cmd *cobra.Command) func() (app.Filter, error) {
	match := cmd.Flags().StringP("match", "m", "", "only tools with all these `words` in their name, family or description")
	hints := map[app.Hint]*bool{
		app.ReadOnly:    cmd.Flags().Bool("read-only", false, "only tools that the server marks read-only"),
		app.Writing:     cmd.Flags().Bool("not-read-only", false, "only tools that the server does not mark read-only"),
		app.Destructive: cmd.Flags().Bool("destructive", false, "only tools that the server marks destructive"),
	}
	cmd.MarkFlagsMutuallyExclusive("read-only", "not-read-only", "destructive")
	return func() (app.Filter, error) {
		filter := app.Filter{Match: *match}
		if cmd.Flags().Changed("match") && filter.Empty() {
			// An unset shell variable must not select the whole server.
			return filter, &app.UsageError{Message: "--match needs a word"}
		}
		for hint, given := range hints {
			if *given {
				filter.Hint = hint
			}
		}
		return filter, nil
	}
}

// choose reads SERVER [TOOL...], --family and a filter.
func (f *ruleFlags) choose(w *app.Workspace, args []string, filter func() (app.Filter, error)) (app.Selection, error) {
	chosen, err := filter()
	if err != nil {
		return app.Selection{}, err
	}
	return w.Select(f.selection(args), chosen)
}
