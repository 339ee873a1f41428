package cli

import "github.com/spf13/cobra"

func (s *session) authorCommands() []*cobra.Command {
	return nil
}
