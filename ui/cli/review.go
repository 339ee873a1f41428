package cli

import (
	"os"
	"strings"

	"github.com/spf13/cobra"

	"mcptrim/config/plan"
	"mcptrim/internal/app"
	"mcptrim/internal/diff"
	"mcptrim/internal/text"
)

// planFlags gives a command that ends in review its --yes, --dry-run and --json.
func (s *session) planFlags(cmd *cobra.Command) {
	s.writeFlags(cmd)
	s.jsonFlag(cmd)
}

// gateFlag gives a command that may plan a gate its --no-gate.
func (s *session) gateFlag(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&s.noGate, "no-gate", false, "leave a gap where only the gate could hold a rule")
}

// review is the one way from a plan to the disk: show it, ask, apply it, and say what that did.
func (s *session) review(cmd *cobra.Command, p *app.Plan) error {
	if !s.json {
		s.printPlan(p)
	}
	applied := !s.dryRun
	var err error
	if !p.Empty() {
		if applied, err = s.confirm(cmd, "Apply?"); err != nil {
			return err
		}
	}
	if applied {
		if p, err = p.Apply(cmd.Context()); err != nil {
			return err
		}
	}
	if s.json {
		err = s.printJSON(s.planReport(p, applied))
	} else {
		s.printOutcome(cmd, p, applied)
	}
	if err != nil {
		return err
	}
	return s.failOnProblems(p)
}

// failOnProblems names the files that kept a CLI out of a plan.
func (s *session) failOnProblems(p *app.Plan) error {
	for _, problem := range p.Problems {
		s.warnf("mcptrim: %s", text.Line(s.app.Describe(problem)))
	}
	if len(p.Problems) > 0 {
		s.warnf("The rules do not hold in the CLI that reads it. Mend the file, then run `mcptrim apply`.")
		return exitCode(exitFailed)
	}
	return nil
}

func (s *session) printPlan(p *app.Plan) {
	if !p.Empty() {
		s.printStyled(bold, "Plan: "+text.Line(p.Title))
		s.printf("\n")
	}
	for _, file := range p.Diffs() {
		s.printDiff(file)
	}
	for _, note := range p.Notes {
		s.printf("Note: %s\n", text.Line(note))
	}
	for _, gap := range p.Gaps {
		s.printStyled(yellow, "Gap: "+text.Line(s.app.DescribeGap(gap)))
	}
	var rows [][]string
	for _, table := range p.SavingTables() {
		for _, saving := range table.Savings {
			rows = append(rows, []string{strings.TrimSpace(saving.Title + " " + table.Where), saving.String()})
		}
	}
	if len(rows) > 0 && len(p.Notes)+len(p.Gaps) > 0 {
		s.printf("\n")
	}
	s.printTable("ll", rows)
}

func (s *session) printDiff(file app.FileDiff) {
	before, after := file.Path, file.Path
	if file.Created {
		before = os.DevNull
	} else if file.Removed {
		after = os.DevNull
	}
	s.printStyled(bold, "--- "+before+"\n+++ "+after)
	styles := map[diff.Kind]style{diff.Removed: red, diff.Added: green, diff.Heading: faint, diff.Context: plain}
	for _, line := range file.Lines {
		s.printStyled(styles[line.Kind], line.String())
	}
	s.printf("\n")
}

func (s *session) printOutcome(cmd *cobra.Command, p *app.Plan, applied bool) {
	switch {
	case p.Empty() && len(p.Problems) > 0:
	case p.Empty():
		s.printf("Nothing to change: the files already say so.\n")
	case !applied:
		s.printf("Nothing was written.\n")
	default:
		s.printf("Changed %s.", text.Plural(len(p.Paths()), "file"))
		if restarts := p.Restarts(); len(restarts) > 0 {
			s.printf(" Restart %s to see it.", strings.Join(restarts, ", "))
		}
		if cmd.Name() != "undo" {
			s.printf(" `mcptrim undo` takes it back.")
		}
		s.printf("\n")
	}
}

// planReport is a plan as --json prints it.
type planReport struct {
	Title     string       `json:"title"`
	Applied   bool         `json:"applied"`
	Rules     []string     `json:"rules"`
	Files     []string     `json:"files"`
	Gaps      []plan.Gap   `json:"gaps"`
	Notes     []string     `json:"notes"`
	Problems  []string     `json:"problems,omitempty"`
	Savings   []app.Saving `json:"savings"`
	Elsewhere []app.Saving `json:"elsewhere,omitempty"`
}

func (s *session) planReport(p *app.Plan, applied bool) planReport {
	report := planReport{
		Title: p.Title, Applied: applied, Rules: orEmpty(p.Rules), Files: p.Paths(),
		Gaps: orEmpty(p.Gaps), Notes: orEmpty(p.Notes), Savings: orEmpty(p.Savings), Elsewhere: p.Elsewhere,
	}
	for _, problem := range p.Problems {
		report.Problems = append(report.Problems, s.app.Describe(problem))
	}
	return report
}

// orEmpty makes a list print as [] rather than null.
func orEmpty[T any](list []T) []T { return append([]T{}, list...) }

// reviewPlanOf loads the workspace, and reviews a plan that is made on it.
func (s *session) reviewPlanOf(cmd *cobra.Command, plan func(*app.Workspace) (*app.Plan, error)) error {
	w, err := s.loadToWrite(cmd)
	if err != nil {
		return err
	}
	p, err := plan(w)
	if err != nil {
		return err
	}
	return s.review(cmd, p)
}
