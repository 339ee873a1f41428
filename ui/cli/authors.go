package cli

import (
	"github.com/spf13/cobra"

	"mcptrim/internal/app"
	"mcptrim/mcpprobe"
)

func (s *session) authorCommands() []*cobra.Command {
	return []*cobra.Command{s.budgetCommand(), s.lintCommand(), s.diffCommand(), s.slimCommand(), s.splitCommand()}
}

// unaskedWriteFlags is writeFlags for a command that writes only the files it was asked for by name, and so never asks.
func (s *session) unaskedWriteFlags(cmd *cobra.Command) {
	s.writeFlags(cmd)
	cmd.Flags().Lookup("yes").Usage = "accepted for scripts; this command never asks"
}

// readPair reads two versions of a server, one after the other, since both may want the same port or lock.
func (s *session) readPair(cmd *cobra.Command, first, second app.Source) (old, current *mcpprobe.Catalog, err error) {
	if old, err = s.readSource(cmd, first); err == nil {
		current, err = s.readSource(cmd, second)
	}
	return old, current, err
}

// report prints a result as JSON or for people, and ends with exit code 1 unless its check held.
func (s *session) report(result any, held bool, forPeople func()) error {
	if !s.json {
		forPeople()
	} else if err := s.printJSON(result); err != nil {
		return err
	}
	if !held {
		return exitCode(exitFailed)
	}
	return nil
}
