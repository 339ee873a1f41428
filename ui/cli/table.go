package cli

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

	"mcptrim/internal/text"
)

// printTable writes rows as columns. align has one letter a column, l or r; the first row is the heading.
func (s *session) printTable(align string, rows [][]string) {
	widths := make([]int, len(align))
	for _, row := range rows {
		for i, cell := range row {
			row[i] = text.Line(cell)
			// Text that ends its row may run on under the columns to its right.
			if align[i] == 'r' || strings.Join(row[i+1:], "") != "" {
				widths[i] = max(widths[i], ansi.StringWidth(row[i]))
			}
		}
	}
	for _, row := range rows {
		var line strings.Builder
		for i, cell := range row {
			padding := strings.Repeat(" ", max(widths[i]-ansi.StringWidth(cell), 0))
			if align[i] == 'r' {
				line.WriteString(padding + cell + "  ")
			} else {
				line.WriteString(cell + padding + "  ")
			}
		}
		_, _ = s.out.WriteString(strings.TrimRight(line.String(), " ") + "\n")
	}
}

func truncate(line string, width int) string {
	return ansi.Truncate(line, width, "…")
}
