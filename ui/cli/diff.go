package cli

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"mcptrim/internal/app"
	"mcptrim/internal/catalogdiff"
	"mcptrim/internal/text"
)

func (s *session) diffCommand() *cobra.Command {
	var check, accept bool
	cmd := &cobra.Command{
		Use:   "diff (OLD NEW | OLD -- COMMAND... | SERVER)",
		Short: "Compare two versions of a server's tools",
		Long: `List the tools added, removed, grown and shrunk, and each parameter, type, allowed value, required field,
default and constraint that was lost or gained. OLD and NEW are each a catalog saved by probe --json,
a URL or a configured server's name. A --header is sent to NEW only.

With one configured SERVER, show which tools have changed in size since you last reviewed it, or since mcptrim
first listed it. --accept records this review, which clears the mark that list and the app give a grown server.`,
		Example: `  mcptrim diff before.json after.json
  mcptrim diff --check before.json -- node server.js
  mcptrim diff gitlab --accept`,
		ValidArgsFunction: s.completeSources,
		RunE: func(cmd *cobra.Command, args []string) error {
			switch {
			case len(args) == 1 && cmd.ArgsLenAtDash() < 0 && !check:
				return s.diffSinceReview(cmd, args[0], accept && !s.dryRun)
			case accept:
				return &app.UsageError{Message: "--accept takes one configured server, and no --check"}
			case len(args) < 2:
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
			return s.report(result, !check || !result.Loses(), func() {
				s.printCatalogDiff(result)
				s.printf(" In their schemas: %d lost, %d gained.\n", len(result.Lost), len(result.Gained))
			})
		},
	}
	cmd.Flags().BoolVar(&check, "check", false, "exit 1 if a tool was removed or anything was lost")
	cmd.Flags().BoolVar(&accept, "accept", false, "with one SERVER: count its growth from now on")
	s.jsonFlag(cmd)
	s.unaskedWriteFlags(cmd)
	sourceFlags(cmd)
	return cmd
}

func (s *session) diffSinceReview(cmd *cobra.Command, server string, accept bool) error {
	changes, err := s.app.Review(cmd.Context(), server, accept, s.waitingFor)
	if s.progress(""); err != nil {
		return err
	}
	return s.report(map[string][]app.SinceReview{"servers": changes}, true, func() {
		changed := false
		for _, c := range changes {
			s.printf("%s in %s, last reviewed %s:\n\n", text.Line(c.Server), strings.Join(c.CLIs, ", "), s.app.Ago(c.Since))
			s.printCatalogDiff(c.Report)
			s.printf("\n")
			changed = changed || c.OldBytes != c.NewBytes
		}
		if accept {
			s.printf("Marked as reviewed.\n")
		} else if changed {
			s.printf("To mark it as reviewed: mcptrim diff %s --accept\n", text.Shell(server))
		}
	})
}

// printCatalogDiff leaves its last line open.
func (s *session) printCatalogDiff(r *catalogdiff.Report) {
	sizes := [][]string{{"", "tool", "old bytes", "new bytes", "change"}}
	addSizes := func(word string, tools []catalogdiff.Resize) {
		for _, t := range tools {
			sizes = append(sizes, []string{word, t.Name, strconv.Itoa(t.OldBytes), strconv.Itoa(t.NewBytes),
				fmt.Sprintf("%+d", t.NewBytes-t.OldBytes)})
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
	s.printf("%s → %s (%+d bytes). Tools: %d added, %d removed, %d grown, %d shrunk.",
		text.Bytes(r.OldBytes), text.Bytes(r.NewBytes), r.NewBytes-r.OldBytes,
		len(r.Added), len(r.Removed), len(r.Grown), len(r.Shrunk))
}
