package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"mcptrim/internal/app"
	"mcptrim/internal/text"
)

func (s *session) applyCommand() *cobra.Command {
	var check, all bool
	var moved string
	cmd := &cobra.Command{
		Use:   "apply",
		Short: "Bring the CLIs' files in line with the policy",
		Long: `Bring the CLIs' files in line with the policy: after editing it by hand, pulling a teammate's rules, adding a
worktree, or when a server's tools or a CLI's files have changed.`,
		Example: `  mcptrim apply
  mcptrim apply --check          # exit 1 if anything would change
  mcptrim apply --all --yes      # on a new machine with your dotfiles`,
		Args: takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			s.dryRun = s.dryRun || check
			w, err := s.loadToWrite(cmd)
			if err != nil {
				return err
			}
			err = w.Refresh(cmd.Context(), w.Changeable(), s.waitingFor)
			if s.progress(""); err != nil {
				return err
			}
			var p *app.Plan
			if moved != "" {
				p, err = w.PlanMoved(moved, s.noGate)
			} else {
				p, err = w.Plan(app.Request{NoGate: s.noGate, All: all})
			}
			if err != nil {
				return err
			}
			if err := s.review(cmd, p); err != nil || !check || p.Empty() {
				return err
			}
			s.warnf("%s out of line with the policy; run `mcptrim apply`.", text.Plural(len(p.Paths()), "file"))
			return exitCode(exitFailed)
		},
	}
	cmd.Flags().BoolVar(&check, "check", false, "write nothing, and exit 1 if the files differ from the policy")
	cmd.Flags().BoolVar(&all, "all", false, "in every project that mcptrim knows, not only this one")
	cmd.Flags().StringVar(&moved, "moved", "", "take over the rules of the `folder` that this project used to be in")
	cmd.MarkFlagsMutuallyExclusive("all", "moved")
	s.planFlags(cmd)
	s.gateFlag(cmd)
	return cmd
}

func (s *session) undoCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "undo",
		Short:   "Take back the last apply",
		Long:    "Take back the last change that mcptrim made on this machine, and keep whatever was edited since. Repeat it to go further back.",
		Example: "  mcptrim undo --dry-run\n  mcptrim undo",
		Args:    takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := s.mayWrite(); err != nil {
				return err
			}
			p, err := s.app.PlanUndo(cmd.Context())
			if errors.Is(err, app.ErrNothingToUndo) {
				return errors.Join(err, errors.New("`mcptrim unset` removes one rule, and `mcptrim reset` all of them"))
			} else if err != nil {
				return err
			}
			return s.review(cmd, p)
		},
	}
	s.planFlags(cmd)
	return cmd
}

func (s *session) resetCommand() *cobra.Command {
	var personal bool
	cmd := &cobra.Command{
		Use:   "reset",
		Short: "Remove every rule, and all that mcptrim wrote for them",
		Long: `Remove every rule, in every project, and give the CLIs' files back as they were without them. Presets and your
grouping stay. Run this before you uninstall mcptrim, so that no entry is left pointing at its gate.`,
		Example: "  mcptrim reset --dry-run\n  mcptrim reset --personal",
		Args:    takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := s.mayWrite(); err != nil {
				return err
			}
			w, err := s.app.Load(cmd.Context())
			if err != nil {
				return err
			}
			p, err := w.PlanReset(personal)
			if err != nil {
				return err
			}
			return s.review(cmd, p)
		},
	}
	cmd.Flags().BoolVar(&personal, "personal", false, "keep the rules that projects share in .mcptrim.json")
	s.planFlags(cmd)
	return cmd
}
