package cli

import "github.com/spf13/cobra"

func (s *session) wireCommands() []*cobra.Command {
	return []*cobra.Command{s.verifyCommand(), s.gateCommand()}
}
