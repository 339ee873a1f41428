package app

import (
	"cmp"
	"fmt"
	"strconv"

	"mcptrim/internal/text"
	"mcptrim/internal/verify"
)

// namedTools is how many tools one line of a report names. Its JSON has them all.
const namedTools = 20

// Table returns a heading, and then a row for each CLI that ends with the verdict.
func (r *VerifyReport) Table() [][]string {
	rows := [][]string{{"CLI", "version", "present", "absent", "shown", "sent", "result"}}
	for _, result := range r.CLIs {
		row := []string{result.Title, cmp.Or(result.Version, "unknown"), "", "", "", "", "did not run"}
		if result.Error == "" {
			copy(row[2:], []string{strconv.Itoa(result.Present), strconv.Itoa(result.Absent), text.Bytes(result.ShownBytes),
				text.Bytes(result.SentBytes), result.verdict()})
		}
		rows = append(rows, row)
	}
	return rows
}

func (r *VerifyResult) verdict() string {
	switch {
	case !r.OK:
		return "MISMATCH"
	case len(r.Gaps) > 0:
		return "holds, with " + text.Plural(len(r.Gaps), "gap")
	case len(r.Notes) > 0:
		return "holds, with " + text.Plural(len(r.Notes), "note")
	}
	return "holds"
}

// Findings spells out a failure, the mismatches, the gaps and the notes.
func (r *VerifyResult) Findings() []string {
	var lines []string
	if r.Error != "" {
		lines = append(lines, "Failed: "+r.Label()+": "+r.Error)
	}
	for _, kind := range []struct {
		word     string
		findings []verify.Finding
	}{{"Mismatch", r.Mismatches}, {"Gap", r.Gaps}, {"Note", r.Notes}} {
		for _, finding := range kind.findings {
			lines = append(lines, text.Line(fmt.Sprintf("%s: %s: %s", kind.word, r.Label(), finding.Line(namedTools))))
		}
	}
	return lines
}
