package cli

import "github.com/spf13/cobra"

func (s *session) historyCommands() []*cobra.Command {
	return nil
}
