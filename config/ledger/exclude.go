package ledger

import (
	"path/filepath"
	"slices"
	"strings"

	"mcptrim/config"
)

// Exclude is one line of a repository's info/exclude file.
type Exclude struct {
	File    string `json:"file"`
	Pattern string `json:"pattern"`
}

// NewExclude returns the line that keeps exactly one file of a checkout out of git.
func NewExclude(at config.Place, path string) *Exclude {
	relative, _ := filepath.Rel(at.Checkout, path)
	literal := strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "\n", "?", "\r", "?")
	return &Exclude{File: filepath.Join(at.GitDir, "info", "exclude"), Pattern: "/" + literal.Replace(filepath.ToSlash(relative))}
}

// Excludes returns the ledger's lines by file, sorted.
func (l *Ledger) Excludes() map[string][]string {
	patterns := map[string][]string{}
	for _, record := range l.Files {
		if line := record.Exclude; line != nil {
			patterns[line.File] = append(patterns[line.File], line.Pattern)
		}
	}
	for file := range patterns {
		patterns[file] = slices.Compact(slices.Sorted(slices.Values(patterns[file])))
	}
	return patterns
}

// excludeHeading stands above each of mcptrim's lines, which tells them from the same line written by the user.
const excludeHeading = "# mcptrim: personal rules"

// WrittenIn reports whether an exclude file's text has the line as mcptrim writes it.
func (x *Exclude) WrittenIn(text string) bool {
	return ReconcileExcludes(text, []string{x.Pattern}, nil) != text
}

// ReconcileExcludes returns an exclude file's text without the lines that only old has, and with all that wanted has.
func ReconcileExcludes(text string, old, wanted []string) string {
	// Split so that a missing final newline comes back as it was.
	lines := strings.Split(text, "\n")
	for _, pattern := range old {
		for i := len(lines) - 1; i > 0 && !slices.Contains(wanted, pattern); i-- {
			if strings.TrimSuffix(lines[i], "\r") == pattern && strings.TrimSuffix(lines[i-1], "\r") == excludeHeading {
				lines = slices.Delete(lines, i-1, i+1)
				break
			}
		}
	}
	for _, pattern := range wanted {
		if slices.Contains(lines, pattern) || slices.Contains(lines, pattern+"\r") {
			continue
		}
		end := len(lines)
		if end > 0 && lines[end-1] == "" {
			end--
		}
		// mcptrim's lines stay sorted, so that the text does not depend on the order in which they came.
		for i := end - 1; i > 0; i-- {
			if strings.TrimSuffix(lines[i-1], "\r") == excludeHeading && lines[i] > pattern {
				end = i - 1
			}
		}
		lines = slices.Insert(lines, end, excludeHeading, pattern)
	}
	return strings.Join(lines, "\n")
}
