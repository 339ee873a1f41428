package cli

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"mcptrim/internal/app"
	"mcptrim/internal/text"
)

// session is one run of a command: the use cases, the terminal, and the flags that mean the same everywhere.
type session struct {
	app *app.App
	out *bufio.Writer
	in  *bufio.Reader

	json, yes, dryRun, noGate bool
}

func newSession(a *app.App) *session {
	return &session{app: a, out: bufio.NewWriterSize(os.Stdout, 64<<10), in: bufio.NewReader(os.Stdin)}
}

// jsonFlag gives a command that reports its --json.
func (s *session) jsonFlag(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&s.json, "json", false, "print JSON")
}

// writeFlags gives a command that writes its --yes and --dry-run.
func (s *session) writeFlags(cmd *cobra.Command) {
	cmd.Flags().BoolVarP(&s.yes, "yes", "y", false, "go ahead without asking")
	cmd.Flags().BoolVarP(&s.dryRun, "dry-run", "n", false, "show what would change, and stop")
}

// given reports whether any of the flags is on the command line.
func given(cmd *cobra.Command, flags ...string) bool {
	return slices.ContainsFunc(flags, cmd.Flags().Changed)
}

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

// interactive reports whether there is somebody to ask.
func interactive() bool { return isTerminal(os.Stdin) && isTerminal(os.Stdout) }

// printf writes to standard output. No argument can carry an escape code through it.
func (s *session) printf(format string, args ...any) {
	_, _ = s.out.WriteString(text.Block(fmt.Sprintf(format, args...)))
}

// warnf writes one line to standard error, after what has been printed so far.
func (s *session) warnf(format string, args ...any) {
	s.flush()
	fmt.Fprintln(os.Stderr, text.Block(fmt.Sprintf(format, args...)))
}

func (s *session) flush() { _ = s.out.Flush() }

// printJSON writes one indented value.
func (s *session) printJSON(value any) error {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(value); err != nil {
		return err
	}
	_, err := s.out.WriteString(text.JSON(encoded.String()))
	return err
}

// progress shows one passing line on a terminal, and nothing in a pipe. An empty line clears it.
func (s *session) progress(line string) {
	if width, _, err := term.GetSize(int(os.Stderr.Fd())); err == nil {
		fmt.Fprint(os.Stderr, "\r\x1b[K"+truncate(text.Line(line), width-1))
	}
}

// mayWrite refuses a command that writes when it could neither ask nor go ahead.
func (s *session) mayWrite() error {
	if s.yes || s.dryRun || interactive() {
		return nil
	}
	return &app.UsageError{Message: "there is no terminal to ask on: pass --yes to go ahead, or --dry-run to look first"}
}

// confirm asks a question that --yes answers with yes, and --dry-run with no.
func (s *session) confirm(cmd *cobra.Command, question string) (bool, error) {
	if err := s.mayWrite(); err != nil || s.dryRun || s.yes {
		return err == nil && !s.dryRun, err
	}
	s.printf("%s [y/N] ", question)
	s.flush()
	answer := make(chan string, 1)
	go func() {
		line, _ := s.in.ReadString('\n')
		answer <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case word := <-answer:
		return word == "y" || word == "yes", nil
	case <-cmd.Context().Done():
		return false, cmd.Context().Err()
	}
}

// unaskedWriteFlags is writeFlags for a command that writes only what it was asked for by name, and so never asks.
func (s *session) unaskedWriteFlags(cmd *cobra.Command) {
	s.writeFlags(cmd)
	cmd.Flags().Lookup("yes").Usage = "accepted for scripts; this command never asks"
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

// load reads the workspace and waits for the servers whose tools are not known.
func (s *session) load(cmd *cobra.Command, refresh bool) (*app.Workspace, error) {
	w, err := s.app.LoadProbed(cmd.Context(), refresh, s.waitingFor)
	s.progress("")
	if err != nil {
		return nil, err
	}
	for _, note := range w.Notes {
		s.warnf("%s", note)
	}
	return w, nil
}

// loadToWrite is load for a command that writes. It refuses at once if it could not go ahead.
func (s *session) loadToWrite(cmd *cobra.Command) (*app.Workspace, error) {
	if err := s.mayWrite(); err != nil {
		return nil, err
	}
	return s.load(cmd, false)
}

func (s *session) waitingFor(servers []string) {
	s.progress("Listing the tools of " + text.Some(servers, 4) + " …")
}
