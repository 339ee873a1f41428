package cli

import (
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"mcptrim/internal/app"
	"mcptrim/internal/catalogdiff"
	"mcptrim/internal/text"
)

func (s *session) diffCommand() *cobra.Command {
	var check bool
	cmd := &cobra.Command{
		Use:   "diff OLD (NEW | -- COMMAND...)",
		Short: "Compare two versions of a server's tools",
		Long: `List the tools added, removed, grown and shrunk, and each parameter, type, allowed value, required field,
default and constraint that was lost or gained. OLD and NEW are each a catalog saved by 'probe --json',
a URL or a configured server's name. A --header is sent to NEW only.`,
		Example: `  mcptrim diff before.json after.json
  mcptrim diff --check before.json -- node server.js`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) < 2 {
				return &app.UsageError{Message: "give the old version, then the new one or its command after --"}
			}
			source, err := sourceAfter(cmd, args, 1)
			if err != nil {
				return err
			}
			old, current, err := s.readPair(cmd, app.Source{Word: args[0], Timeout: source.Timeout}, source)
			if err != nil {
				return err
			}
			result := catalogdiff.Compare(old.Tools, current.Tools)
			return s.report(result, !check || len(result.Removed)+len(result.Lost) == 0, func() { s.printCatalogDiff(result) })
		},
	}
	cmd.Flags().BoolVar(&check, "check", false, "exit 1 if a tool was removed or anything was lost")
	s.jsonFlag(cmd)
	sourceFlags(cmd)
	return cmd
}

func (s *session) printCatalogDiff(r *catalogdiff.Report) {
	sizes := [][]string{{"", "tool", "old bytes", "new bytes", "change"}}
	addSizes := func(word string, tools []catalogdiff.Resize) {
		for _, t := range tools {
			sizes = append(sizes, []string{word, t.Name, strconv.Itoa(t.OldBytes), strconv.Itoa(t.NewBytes), fmt.Sprintf("%+d", t.NewBytes-t.OldBytes)})
		}
	}
	addSizes("added", r.Added)
	addSizes("removed", r.Removed)
	addSizes("grown", r.Grown)
	addSizes("shrunk", r.Shrunk)
	if len(sizes) > 1 {
		s.printTable("llrrr", sizes)
		s.printf("\n")
	}

	var facts [][]string
	addFacts := func(word string, changes []catalogdiff.Change) {
		for _, c := range changes {
			facts = append(facts, []string{word, c.Tool, c.String()})
		}
	}
	addFacts("lost", r.Lost)
	addFacts("gained", r.Gained)
	if len(facts) > 0 {
		s.printTable("lll", facts)
		s.printf("\n")
	}
	s.printf("%s → %s (%+d bytes). Tools: %d added, %d removed, %d grown, %d shrunk. In their schemas: %d lost, %d gained.\n",
		text.Bytes(r.OldBytes), text.Bytes(r.NewBytes), r.NewBytes-r.OldBytes,
		len(r.Added), len(r.Removed), len(r.Grown), len(r.Shrunk), len(r.Lost), len(r.Gained))
}
