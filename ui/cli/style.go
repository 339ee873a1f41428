package cli

import (
	"os"

	"github.com/muesli/termenv"

	"mcptrim/internal/text"
)

// style is an SGR parameter.
type style string

const (
	plain  style = ""
	bold   style = "1"
	faint  style = "2"
	red    style = "31"
	green  style = "32"
	yellow style = "33"
)

// printStyled writes a line, in colour if that suits the output.
func (s *session) printStyled(look style, line string) {
	if look == plain || !isTerminal(os.Stdout) || termenv.EnvNoColor() || s.app.Host.Getenv("TERM") == "dumb" {
		s.printf("%s\n", line)
		return
	}
	_, _ = s.out.WriteString("\x1b[" + string(look) + "m" + text.Block(line) + "\x1b[0m\n")
}
