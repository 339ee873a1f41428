// Package cli holds the commands. Each one reads its flags, calls one use case and prints the result.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"mcptrim/internal/app"
	"mcptrim/internal/host"
	"mcptrim/internal/text"
)

// Exit codes.
const (
	exitFailed = 1
	exitUsage  = 2
)

// exitCode ends a command that has already printed why, such as a check that did not hold.
type exitCode int

func (c exitCode) Error() string { return fmt.Sprintf("exit status %d", int(c)) }

// Main runs the process's command line and returns its exit code.
func Main() int {
	// Most of what a command allocates stays in use until it exits, so early collections would only slow it down.
	debug.SetGCPercent(400)
	// With unusually large input, memory matters more than that.
	debug.SetMemoryLimit(min(debug.SetMemoryLimit(-1), 512<<20))
	machine, err := host.Current()
	if err != nil {
		fmt.Fprintln(os.Stderr, "mcptrim:", err)
		return exitFailed
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()

	a := app.New(machine)
	defer a.Close()
	s := newSession(a)
	root := s.rootCommand()
	checkBuiltins(root)
	// Cobra checks words and flags before this hook, so an error from before it is wrong usage.
	started := false
	root.PersistentPreRun = func(*cobra.Command, []string) { started = true }
	cmd, err := root.ExecuteContextC(ctx)
	// The buffer remembers any write that failed, as on a full disk.
	if unwritten := s.out.Flush(); err == nil {
		err = unwritten
	}
	if err == nil {
		return 0
	}
	if ctx.Err() != nil && (errors.Is(err, context.Canceled) || errors.Is(err, context.Cause(ctx))) {
		err = errors.New("interrupted")
	}
	if code, ok := errors.AsType[exitCode](err); ok {
		return int(code)
	}
	fmt.Fprintln(os.Stderr, "mcptrim:", text.Block(strings.TrimSpace(err.Error())))
	if _, ok := errors.AsType[*app.UsageError](err); ok || !started {
		fmt.Fprintf(os.Stderr, "Run '%s --help' for usage.\n", cmd.CommandPath())
		return exitUsage
	}
	return exitFailed
}

// Tree returns the commands to be described, not run: they belong to no machine.
func Tree() *cobra.Command { return newSession(app.New(host.Host{})).rootCommand() }

func (s *session) rootCommand() *cobra.Command {
	// Each group lists its commands in the order that a user meets them.
	cobra.EnableCommandSorting = false
	root := &cobra.Command{
		Use:   "mcptrim",
		Short: "Weigh the MCP tools your coding agents are sent, and switch off the ones you do not need",
		Example: `  mcptrim                                  # the app, for this folder
  mcptrim demo                             # the same on sample servers
  mcptrim off gitlab --family pipelines    # show the diff, ask, apply
  mcptrim undo`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
		RunE:          func(cmd *cobra.Command, _ []string) error { return s.open(cmd, "") },
	}
	s.jsonFlag(root)
	for _, group := range []struct {
		id, title string
		commands  []*cobra.Command
	}{
		{"rules", "Weigh and switch tools:", []*cobra.Command{
			s.listCommand(), s.offCommand(), s.onCommand(), s.unsetCommand(), s.whyCommand(), s.demoCommand(),
		}},
		{"scoping", "Choose where and how servers load:", []*cobra.Command{
			s.onlyCommand(), s.moveCommand(), s.projectsCommand(), s.preloadCommand(), s.presetCommand(),
		}},
		{"files", "Keep the files in line:", []*cobra.Command{
			s.applyCommand(), s.undoCommand(), s.resetCommand(),
		}},
		{"servers", "Reach servers:", []*cobra.Command{
			s.probeCommand(), s.trustCommand(), s.loginCommand(), s.logoutCommand(),
		}},
		{"history", "Learn from past conversations:", []*cobra.Command{
			s.usageCommand(), s.suggestCommand(), s.traceCommand(), s.costCommand(), s.exportCommand(),
		}},
		{"authors", "Write lighter servers and instructions:", []*cobra.Command{
			s.budgetCommand(), s.lintCommand(), s.diffCommand(), s.slimCommand(), s.splitCommand(),
		}},
		{"wire", "Check and filter what is sent:", []*cobra.Command{
			s.verifyCommand(), s.gateCommand(),
		}},
	} {
		root.AddGroup(&cobra.Group{ID: group.id, Title: group.title})
		for _, cmd := range group.commands {
			cmd.GroupID = group.id
			root.AddCommand(cmd)
		}
	}
	addHints(root)
	return root
}
