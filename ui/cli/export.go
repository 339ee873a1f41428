package cli

import (
	"github.com/spf13/cobra"

	"mcptrim/internal/cost"
	"mcptrim/internal/export"
	"mcptrim/internal/text"
)

func (s *session) exportCommand() *cobra.Command {
	var options export.Options
	var cli string
	var routes bool
	cmd := &cobra.Command{
		Use:   "export [SERVER...]",
		Short: "Print the tools that are on as a tools array for Anthropic's Messages API",
		Long: `Print JSON for an agent loop of your own, in a stable order so that it can be cached. Notes go to standard error.
If a server that is on cannot be listed, the array lacks it and the exit code is 1.`,
		Example:           "  mcptrim export > tools.json\n  mcptrim export github --cache=1h --programmatic\n  mcptrim export --routes",
		ValidArgsFunction: s.completeServers,
		RunE: func(cmd *cobra.Command, servers []string) error {
			servers = cacheWord(cmd, servers)
			w, err := s.load(cmd, false)
			if err != nil {
				return err
			}
			result, err := w.Export(cli, servers, options)
			if err != nil {
				return err
			}
			if routes {
				err = s.printJSON(result.Routes)
			} else {
				err = s.printJSON(result.Tools)
			}
			for _, note := range append(result.Notes, result.Missing...) {
				s.warnf("%s", text.Line(note))
			}
			if err == nil && len(result.Missing) > 0 {
				return exitCode(exitFailed)
			}
			return err
		},
	}
	cacheFlag(cmd, &options.Cache, "put cache_control on the last tool, with this `lifetime`: 5m or 1h")
	cmd.Flags().BoolVar(&options.Programmatic, "programmatic", false, "make the tools callable from a script")
	cmd.Flags().StringVar(&options.Model, "model", cost.DefaultModel, "the model whose limits apply")
	s.cliFlag(cmd, &cli)
	cmd.Flags().BoolVar(&routes, "routes", false, "print the server and tool behind each name instead")
	s.jsonFlag(cmd)
	return cmd
}
