package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"mcptrim/internal/app"
	"mcptrim/internal/text"
)

// cliFlag gives a command its --cli.
func (s *session) cliFlag(cmd *cobra.Command, into *string) {
	var names []string
	for _, adapter := range s.app.Adapters {
		names = append(names, adapter.Traits().Name)
	}
	cmd.Flags().StringVarP(into, "cli", "c", "", "only this `CLI`: "+strings.Join(names, ", "))
	completeWith(cmd, "cli", names...)
}

// agentFlag gives a command its --agent.
func (s *session) agentFlag(cmd *cobra.Command, into *string) {
	cmd.Flags().StringVarP(into, "agent", "a", "", "for this `agent` or profile")
	_ = cmd.RegisterFlagCompletionFunc("agent", func(cmd *cobra.Command, _ []string, _ string) ([]string, cobra.ShellCompDirective) {
		return s.complete(cmd, (*app.Workspace).Agents)
	})
}

// completeWith offers a fixed set of values for a flag.
func completeWith(cmd *cobra.Command, flag string, values ...string) {
	_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp))
}

// complete offers names from the files and the cache; it starts no server. A name that a shell could misread is left out.
func (s *session) complete(cmd *cobra.Command, names func(*app.Workspace) []string) ([]string, cobra.ShellCompDirective) {
	w, err := s.app.Load(cmd.Context())
	if err != nil {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	offered := slices.DeleteFunc(names(w), func(name string) bool {
		word := strings.ReplaceAll(name, " ", "-")
		return text.Shell(word) != word
	})
	return slices.Compact(slices.Sorted(slices.Values(offered))), cobra.ShellCompDirectiveNoFileComp
}

func (s *session) completeServers(cmd *cobra.Command, _ []string, _ string) ([]string, cobra.ShellCompDirective) {
	return s.complete(cmd, func(w *app.Workspace) (names []string) {
		for _, server := range w.Servers {
			names = append(names, server.Name)
		}
		return names
	})
}

// completeSources offers servers' names, and leaves it to the shell to offer files where none fits.
func (s *session) completeSources(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	names, _ := s.completeServers(cmd, args, typed)
	return names, cobra.ShellCompDirectiveDefault
}

// completeWithin offers names from the server that is the command's first word.
func (s *session) completeWithin(cmd *cobra.Command, args []string, names func(*app.Server) []string) ([]string, cobra.ShellCompDirective) {
	return s.complete(cmd, func(w *app.Workspace) (all []string) {
		for _, server := range w.Servers {
			if len(args) > 0 && server.Name == args[0] {
				all = append(all, names(server)...)
			}
		}
		return all
	})
}

func (s *session) completeServerThenTools(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	if len(args) == 0 {
		return s.completeServers(cmd, args, typed)
	}
	return s.completeWithin(cmd, args, func(server *app.Server) (names []string) {
		for i := range server.Tools {
			if !slices.Contains(args[1:], server.Tools[i].Name) {
				names = append(names, server.Tools[i].Name)
			}
		}
		return names
	})
}

func (s *session) completeFamilies(cmd *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
	return s.completeWithin(cmd, args, func(server *app.Server) (names []string) {
		for _, family := range server.Families {
			names = append(names, strings.ReplaceAll(family.Name, " ", "-"))
		}
		return names
	})
}
