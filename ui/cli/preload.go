package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"mcptrim/internal/app"
	"mcptrim/internal/text"
	"mcptrim/scopes"
)

func (s *session) preloadCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "preload [SERVER [TOOL...]]",
		Short: "Review what is loaded up front, and what deferring it would save",
		Long: `List the tools whose whole definitions go with every request, the setting that causes it, and what they would cost
if deferred. A deferred tool costs little until it is needed, but the model has to search for it before its first use.

With a SERVER, it is short for "preload on".`,
		Example: `  mcptrim preload
  mcptrim preload github get_issue
  mcptrim preload off playwright`,
	}
	f := s.selectionFlags(cmd)
	loadingFlags(cmd, "where the server is defined")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) > 0:
			return hintSubcommand(cmd, args[0], s.setLoading(cmd, f, scopes.Preload, f.selection(args)))
		case f.given():
			return needsServer(cmd, args)
		}
		return s.listLoading(cmd, f.cli)
	}
	cmd.AddCommand(
		s.loadingSwitch(scopes.Preload, &cobra.Command{
			Use: "on SERVER [TOOL...]", Short: "Load a server, a family or some tools up front",
			Example: "  mcptrim preload on github get_issue --cli claude",
		}),
		s.loadingSwitch(scopes.Defer, &cobra.Command{
			Use: "off SERVER [TOOL...]", Aliases: []string{"defer"}, Short: "Defer a server, a family or some tools until they are searched for",
			Example: "  mcptrim preload off playwright",
		}),
		s.searchCommand(), s.unsetLoadingCommand())
	return cmd
}

// loadingFlags fits the flags of a rule to one on loading, which no agent can have.
func loadingFlags(cmd *cobra.Command, defaultScope string) {
	cmd.Flags().Lookup("scope").Usage = "the `scope` of the rule: global, project or folder (default: " + defaultScope + ")"
	_ = cmd.Flags().MarkHidden("agent")
}

func (s *session) setLoading(cmd *cobra.Command, f *ruleFlags, state scopes.State, selection app.Selection) error {
	return s.changeRules(cmd, f, func(w *app.Workspace, where app.Where) ([]app.RuleEdit, error) {
		if f.scope == "" && f.agent == "" && !f.shared {
			where.Scope = w.LoadingScope(selection.Server, f.cli)
		}
		return w.SetLoading(state, selection, where)
	})
}

func (s *session) loadingSwitch(state scopes.State, cmd *cobra.Command) *cobra.Command {
	f := s.selectionFlags(cmd)
	loadingFlags(cmd, "where the server is defined")
	cmd.Args = needsServer
	cmd.RunE = func(cmd *cobra.Command, args []string) error { return s.setLoading(cmd, f, state, f.selection(args)) }
	return cmd
}

func (s *session) searchCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "search", Short: "Switch tool search on in the CLIs whose settings have it off",
		Example: "  mcptrim preload search --cli claude", Args: takes(0, 0),
	}
	f := s.ruleFlags(cmd)
	loadingFlags(cmd, "global")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		return s.setLoading(cmd, f, scopes.Defer, app.Selection{Server: scopes.AnyServer})
	}
	return cmd
}

func (s *session) unsetLoadingCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:               "unset SERVER [TOOL...] | --search",
		Short:             "Take back the rules on how something is loaded",
		Long:              "Remove the rules on how a server, a family or some tools are loaded, at every scope that reaches this folder.",
		Example:           "  mcptrim preload unset github get_issue\n  mcptrim preload unset --search",
		ValidArgsFunction: s.completeServerThenTools,
	}
	f := &ruleFlags{}
	s.familyFlag(cmd, &f.families)
	s.cliFlag(cmd, &f.cli)
	s.planFlags(cmd)
	search := cmd.Flags().Bool("search", false, "take back the rule that switches tool search on")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if *search == (len(args) > 0) {
			return &app.UsageError{Message: "name a server, or pass --search"}
		} else if *search {
			args = []string{scopes.AnyServer}
		}
		return s.changeRules(cmd, f, func(w *app.Workspace, _ app.Where) ([]app.RuleEdit, error) {
			if edits := w.UnsetLoading(f.selection(args), f.cli); len(edits) > 0 {
				return edits, nil
			}
			return nil, errors.New("there is no such rule here; `mcptrim preload` lists them")
		})
	}
	return cmd
}

func (s *session) listLoading(cmd *cobra.Command, cli string) error {
	w, err := s.load(cmd, false)
	if err != nil {
		return err
	}
	clis, err := w.Chosen(cli, "")
	if err != nil {
		return err
	}
	loadings, err := w.Loadings(clis)
	if err != nil {
		return err
	}
	if s.json {
		return s.printJSON(struct {
			CLIs  []app.Loading `json:"clis"`
			Rules []scopes.Rule `json:"rules"`
		}{loadings, orEmpty(w.LoadingRules())})
	}
	if len(loadings) == 0 {
		s.printf("No CLI has a server here.\n")
		return nil
	}
	for _, loading := range loadings {
		s.printLoading(&loading)
	}
	for _, rule := range w.LoadingRules() {
		s.printf("Rule: %s\n", text.Line(w.DescribeRule(&rule)))
	}
	s.printf("A deferred tool takes a search step before its first use. `mcptrim preload off SERVER [TOOL...]` defers,\n" +
		"`mcptrim preload on` loads up front, and `mcptrim preload unset` takes either back.\n")
	return nil
}

func (s *session) printLoading(loading *app.Loading) {
	s.printStyled(bold, loading.Title+": "+text.Line(loading.Summary()))
	if loading.Search != nil && loading.Fixed == "" {
		s.printf("  %s.\n  `mcptrim preload search` switches tool search on.\n", text.Line(loading.Search.String()))
	}
	rows := [][]string{{"  up front", "tools", "now", "deferred", "why"}}
	row := func(name, tools string, cost app.LoadingCost, reason app.Cause) {
		rows = append(rows, []string{"  " + name, tools, text.Count(cost.Now.Tokens), text.Count(cost.Deferred.Tokens), loading.Brief(reason)})
	}
	for _, server := range loading.Servers {
		if server.UpFront == 0 || loading.Fixed != "" {
			continue
		}
		if server.UpFront == len(server.Tools) && server.Why != "" {
			row(server.Name, fmt.Sprint(server.UpFront), server.LoadingCost, server.Cause)
			continue
		}
		row(server.Name, fmt.Sprintf("%d/%d", server.UpFront, len(server.Tools)), server.LoadingCost, app.Cause{})
		for _, tool := range server.Tools[:server.UpFront] {
			if loading.Search == nil || tool.Cause != *loading.Search {
				row("  "+tool.Name, "", tool.LoadingCost, tool.Cause)
			}
		}
	}
	if len(rows) > 1 {
		s.printTable("lrrrl", rows)
	}
	if len(loading.Unweighed) > 0 {
		s.printf("  Not listed, and so not counted: %s.\n", text.Line(text.Some(loading.Unweighed, 6)))
	}
	s.printf("\n")
}
