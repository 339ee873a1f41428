package cli

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"mcptrim/internal/app"
	"mcptrim/internal/text"
	"mcptrim/internal/verify"
)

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
		Args:    takes(0, 0),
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
			return s.report(report, report.OK, func() { s.printVerified(report) })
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
	s.printTable("llrrrrl", report.Table())
	for _, result := range report.CLIs {
		lines := result.Findings()
		if len(lines) > 0 {
			s.printf("\n%s\n", strings.Join(lines, "\n"))
		}
	}
	if len(report.NotInstalled) > 0 {
		s.printf("\nNot on the PATH, so not checked: %s.\n", strings.Join(report.NotInstalled, ", "))
	}
}
