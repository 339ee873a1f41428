package cli

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"mcptrim/internal/app"
	"mcptrim/internal/text"
	"mcptrim/internal/verify"
)

// namedTools is how many tools one line of the report names. --json has them all.
const namedTools = 20

func (s *session) verifyCommand() *cobra.Command {
	var request app.VerifyRequest
	cmd := &cobra.Command{
		Use:   "verify",
		Short: "Run the real CLIs against a stand-in model, and compare what they send",
		Long: `Start each installed CLI for one prompt, in this folder, against a stand-in model API on
loopback. Tools that are off must be absent from its request, all others present, and the
weight that mcptrim shows must be the weight sent. Exits 1 if not.

It needs no account and spends nothing. Your config and conversation history stay as they are.`,
		Example: "  mcptrim verify\n  mcptrim verify --cli claude --agent reviewer",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if request.Wait <= 0 {
				return &app.UsageError{Message: "--wait takes a time above zero, such as 90s"}
			}
			check, err := s.app.PrepareVerify(cmd.Context(), request)
			if err == nil {
				err = s.allowHooks(cmd, check.Hooks)
			}
			if err != nil {
				return err
			}
			report, err := check.Run(cmd.Context(), func(step string) { s.progress(step + " …") })
			s.progress("")
			if err != nil {
				return err
			}
			if s.json {
				err = s.printJSON(report)
			} else {
				s.printVerified(report)
			}
			if err == nil && !report.OK {
				return exitCode(exitFailed)
			}
			return err
		},
	}
	flags := cmd.Flags()
	s.cliFlag(cmd, &request.CLI)
	s.agentFlag(cmd, &request.Agent)
	flags.DurationVar(&request.Wait, "wait", verify.DefaultWait, "how long a CLI waits for slow servers")
	flags.BoolVarP(&s.yes, "yes", "y", false, "run without asking where the repository defines hooks")
	s.jsonFlag(cmd)
	return cmd
}

func (s *session) allowHooks(cmd *cobra.Command, hooks []string) error {
	if len(hooks) == 0 || s.yes {
		return nil
	}
	s.warnf("The repository defines hooks or commands that a CLI may run when it starts:")
	for _, hook := range hooks {
		s.warnf("  %s", text.Line(hook))
	}
	if !interactive() || s.json {
		return &app.UsageError{Message: "look at these hooks, and pass --yes to run all the same"}
	}
	allowed, err := s.confirm(cmd, "Run the CLIs here?")
	if err == nil && !allowed {
		return errors.New("nothing was run")
	}
	return err
}

func (s *session) printVerified(report *app.VerifyReport) {
	rows := [][]string{{"CLI", "version", "present", "absent", "shown", "sent", "result"}}
	for _, result := range report.CLIs {
		row := []string{result.Title, cmp.Or(result.Version, "unknown"), "", "", "", "", "did not run"}
		if result.Error == "" {
			copy(row[2:], []string{strconv.Itoa(result.Present), strconv.Itoa(result.Absent), text.Bytes(result.ShownBytes), text.Bytes(result.SentBytes), verdictOn(&result)})
		}
		rows = append(rows, row)
	}
	s.printTable("llrrrrl", rows)
	for _, result := range report.CLIs {
		var lines []string
		if result.Error != "" {
			lines = append(lines, "Failed: "+result.Label()+": "+result.Error)
		}
		for _, kind := range []struct {
			word     string
			findings []verify.Finding
		}{{"Mismatch", result.Mismatches}, {"Gap", result.Gaps}, {"Note", result.Notes}} {
			for _, finding := range kind.findings {
				lines = append(lines, text.Line(fmt.Sprintf("%s: %s: %s", kind.word, result.Label(), finding.Line(namedTools))))
			}
		}
		if len(lines) > 0 {
			s.printf("\n%s\n", strings.Join(lines, "\n"))
		}
	}
	if len(report.NotInstalled) > 0 {
		s.printf("\nNot on the PATH, so not checked: %s.\n", strings.Join(report.NotInstalled, ", "))
	}
}

func verdictOn(result *app.VerifyResult) string {
	switch {
	case !result.OK:
		return "MISMATCH"
	case len(result.Gaps) > 0:
		return "holds, with " + text.Plural(len(result.Gaps), "gap")
	case len(result.Notes) > 0:
		return "holds, with " + text.Plural(len(result.Notes), "note")
	}
	return "holds"
}
