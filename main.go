// Mcptrim weighs the MCP tools that coding agents are sent, and switches off the ones that are not needed.
package main

import (
	"os"

	"mcptrim/internal/earlyterm"
	"mcptrim/ui/cli"
)

func main() {
	earlyterm.Restore()
	os.Exit(cli.Main())
}
