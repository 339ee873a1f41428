package cli

import (
	"errors"
	"fmt"
	"path/filepath"
	"strconv"

	"github.com/spf13/cobra"

	"mcptrim/internal/app"
	"mcptrim/internal/slim"
	"mcptrim/internal/text"
	"mcptrim/scopes"
)

type slimOptions struct {
	level, out, original    string
	checkOnly, serve, unset bool
	rule                    *ruleFlags
}

const needsOut = "name the folder for tools.json and the manuals with --out"

// source also takes the rewrite of a --check as a word: after the original, or before a command.
func (o *slimOptions) source(cmd *cobra.Command, args []string) (app.Source, error) {
	dash, words := cmd.ArgsLenAtDash(), 0
	switch {
	case !o.checkOnly || o.out != "":
		return sourceOf(cmd, args)
	case dash == 1:
		o.out, words = args[0], 1
	case dash < 0 && len(args) == 2:
		o.out, args = args[1], args[:1]
	default:
		return app.Source{}, &app.UsageError{Message: "give the original and the folder of the rewrite: `mcptrim slim --check before.json DIR`"}
	}
	if filepath.Base(o.out) == slim.ToolsFile {
		o.out = filepath.Dir(o.out)
	}
	return sourceAfter(cmd, args, words)
}

func (o *slimOptions) check(cmd *cobra.Command, source app.Source) error {
	switch ruled := o.serve || o.unset; {
	case ruled && source.Word == "":
		return errors.New("--serve and --unset take the name of a configured server")
	case !ruled && (given(cmd, "scope", "agent", "personal", "shared", "no-gate") || o.out != "" && given(cmd, "cli")):
		return errors.New("--scope, --cli, --personal, --shared and --no-gate go with --serve or --unset")
	case !ruled && o.out == "" && (source.Word == "" || given(cmd, "check", "level")):
		return errors.New(needsOut + ", or serve a configured server slimmed with --serve")
	case o.original != "" && !o.checkOnly:
		return errors.New("--original goes with --check")
	case o.serve && o.level == string(scopes.Full):
		return nil
	}
	return slim.CheckLevel(o.level)
}

func (s *session) slimCommand() *cobra.Command {
	var o slimOptions
	cmd := &cobra.Command{
		Use:   "slim (URL | SERVER | FILE | -- COMMAND...)",
		Short: "Move the prose of a server's definitions into manuals",
		Long: `With --out DIR, write lighter definitions to DIR/tools.json and one manual for each family to DIR/FAMILY.md.

  lossless  drops only what says nothing, such as unused $defs
  brief     keeps three sentences for a tool and one for a parameter
  terse     keeps a tool's first sentence and moves all parameter prose

A second pass checks that no tool, parameter, type, constraint, allowed value, default or required field
is lost, and that each removed sentence stands word for word in a manual. --check runs only that pass,
on a rewrite of your own: DIR/tools.json and the Markdown files in DIR.

For a server that you do not own, --serve adds a rule that has the gate slim it on its way to the CLI, and --unset
removes that rule. With a SERVER and no flag, slim shows what each level would save. The effect on a model's
accuracy is not measured.`,
		Example: `  mcptrim slim --level terse --out slimmed -- node server.js
  mcptrim slim --check before.json slimmed
  mcptrim slim --check --out manuals --original before.json -- node server.js
  mcptrim slim gitlab
  mcptrim slim gitlab --serve --level terse --scope global
  mcptrim slim gitlab --unset --scope global`,
		ValidArgsFunction: s.completeSources,
		RunE: func(cmd *cobra.Command, args []string) error {
			source, err := o.source(cmd, args)
			if err != nil {
				return err
			}
			if err := o.check(cmd, source); err != nil {
				return &app.UsageError{Message: err.Error()}
			}
			if o.out == "" {
				return s.serveSlimmed(cmd, source.Word, o)
			}
			result, err := s.runSlim(cmd, source, o)
			if err != nil {
				return err
			}
			return s.report(result, len(result.Faults) == 0, func() { s.printSlimmed(result, o.out) })
		},
	}
	cmd.Flags().StringVar(&o.level, "level", slim.Brief,
		"the `level`: lossless, brief or terse; with --serve also full, as an exception to a wider rule")
	cmd.Flags().StringVar(&o.out, "out", "", "the `folder` for tools.json and the manuals")
	cmd.Flags().BoolVar(&o.checkOnly, "check", false, "write nothing; check the rewrite in the folder against the server")
	cmd.Flags().StringVar(&o.original, "original", "", "with --check: the `catalog` from before the rewrite, if the server is the rewrite")
	completeWith(cmd, "level", slim.Levels()...)
	cmd.Flags().BoolVar(&o.serve, "serve", false, "add a rule that serves a configured server slimmed, through the gate")
	cmd.Flags().BoolVar(&o.unset, "unset", false, "remove that rule")
	sourceFlags(cmd)
	o.rule = s.ruleFlags(cmd)
	_ = cmd.Flags().MarkHidden("agent") // a level holds for every agent
	cmd.MarkFlagsMutuallyExclusive("out", "serve", "unset")
	cmd.MarkFlagsMutuallyExclusive("check", "serve", "unset")
	return cmd
}

func (s *session) runSlim(cmd *cobra.Command, source app.Source, o slimOptions) (*slim.Report, error) {
	if !o.checkOnly {
		catalog, err := s.readSource(cmd, source)
		if err != nil {
			return nil, err
		}
		return s.app.Slim(catalog, o.level, o.out, s.dryRun)
	}
	before, after := source, app.Source{Word: filepath.Join(o.out, slim.ToolsFile)}
	if o.original != "" {
		before, after = app.Source{Word: o.original}, source
	}
	original, rewrite, err := s.readPair(cmd, before, after)
	if err != nil {
		return nil, err
	}
	return s.app.CheckSlim(original, rewrite, o.out)
}

func (s *session) printSlimmed(r *slim.Report, out string) {
	rows := [][]string{{"family", "tools", "before", "after", "tokens before", "after", "lighter", ""}}
	for _, f := range append(r.Families, slim.FamilySize{Name: "total", Size: r.Total}) {
		lighter := fmt.Sprintf("%.2f×", float64(f.BeforeBytes)/float64(max(1, f.AfterBytes)))
		rows = append(rows, []string{f.Name, strconv.Itoa(f.Tools), text.Bytes(f.BeforeBytes), text.Bytes(f.AfterBytes),
			text.Count(f.BeforeTokens), text.Count(f.AfterTokens), lighter, f.Manual})
	}
	s.printTable("lrrrrrrl", rows)
	s.printf("\nSizes are of name, description and input schema. Tokens are an estimate.\n")
	if len(r.Faults) > 0 {
		s.printf("\n")
		for _, fault := range r.Faults {
			s.printf("%s\n", text.Line(fault.Tool+": "+fault.Problem))
		}
		s.printf("\nThe check failed with %s.\n", text.Plural(len(r.Faults), "fault"))
		return
	}
	s.printf("Checked: every schema accepts what it did, and every removed sentence stands in a manual.\n")
	if r.Written {
		s.printf("Wrote %s and %s.\n", filepath.Join(out, slim.ToolsFile), text.Plural(len(r.Families), "manual"))
	}
}
