package cli

import "github.com/spf13/cobra"

func (s *session) serverCommands() []*cobra.Command {
	return nil
}
