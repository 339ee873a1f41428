package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"mcptrim/internal/app"
	"mcptrim/internal/text"
	"mcptrim/mcpprobe"
)

// sourceFlags gives a command that reads a catalog its --header and --timeout.
func sourceFlags(cmd *cobra.Command) {
	cmd.Flags().StringArrayP("header", "H", nil, "send `'NAME: VALUE'` to a URL (repeatable)")
	cmd.Flags().Duration("timeout", 0, "how long the server may take (default 60s for a command, 30s for a URL)")
}

// sourceOf reads `-- COMMAND...` or one word (a URL, a file or a server's name), with the sourceFlags if cmd has them.
func sourceOf(cmd *cobra.Command, args []string) (app.Source, error) {
	return sourceAfter(cmd, args, 0)
}

// sourceAfter is sourceOf for a command whose first few words mean something else.
func sourceAfter(cmd *cobra.Command, args []string, words int) (app.Source, error) {
	var source app.Source
	args = args[words:]
	switch dash := cmd.ArgsLenAtDash(); {
	case dash == words && len(args) > 0:
		source.Command = args
	case dash < 0 && len(args) == 1:
		source.Word = args[0]
	default:
		return source, &app.UsageError{Message: "give one server: its name, a URL, a saved file, or -- and the command that starts it"}
	}
	source.Timeout, _ = cmd.Flags().GetDuration("timeout")
	headers, _ := cmd.Flags().GetStringArray("header")
	source.Headers = make(map[string]string, len(headers))
	for _, header := range headers {
		name, value, found := strings.Cut(header, ":")
		if !found || name == "" || strings.ContainsAny(name, " =") {
			// The header may be a bare secret, so it is not repeated.
			return source, &app.UsageError{Message: "write each --header as 'NAME: VALUE'"}
		}
		source.Headers[name] = strings.TrimSpace(value)
	}
	return source, nil
}

// readSource reads a catalog, with progress on a terminal and the catalog's warnings on standard error.
func (s *session) readSource(cmd *cobra.Command, source app.Source) (*mcpprobe.Catalog, error) {
	s.progress("Listing the tools of " + source.String() + " …")
	catalog, err := s.app.Catalog(cmd.Context(), source)
	s.progress("")
	if err != nil {
		return nil, err
	}
	for _, warning := range catalog.Warnings {
		s.warnf("warning: %s", text.Line(warning))
	}
	return catalog, nil
}

// readPair reads two versions of a server, one after the other, since both may want the same port or lock.
func (s *session) readPair(cmd *cobra.Command, first, second app.Source) (old, current *mcpprobe.Catalog, err error) {
	if old, err = s.readSource(cmd, first); err == nil {
		current, err = s.readSource(cmd, second)
	}
	return old, current, err
}
