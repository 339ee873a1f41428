package trace

import (
	"fmt"
	"strings"

	"mcptrim/internal/text"
)

// Chart draws input tokens per request as rows of at most width cells, with a last row of marks: c after a compaction,
// x where the cache was lost, ! where a large result came back. A column that holds several requests shows the largest.
func (t *Trace) Chart(width, height int) []string {
	steps := len(t.Steps)
	if steps == 0 || width <= 0 {
		return nil
	}
	const widestColumn = 3
	columns := min(steps, width)
	cells := min(width/columns, widestColumn)
	tokens, marks := make([]int, columns), make([]string, columns)
	for _, result := range t.Results {
		if result.Over > 0 {
			marks[(result.Step-1)*columns/steps] = "!"
		}
	}
	for i, step := range t.Steps {
		column := i * columns / steps
		tokens[column] = max(tokens[column], step.InputTokens)
		if step.AfterCompaction {
			marks[column] = "c"
		} else if step.LostCache != "" {
			marks[column] = "x"
		}
	}
	blocks := []rune(" ▁▂▃▄▅▆▇█")
	rows := make([]string, height+1)
	for column, value := range tokens {
		eighths := max(1, value*height*8/max(t.PeakTokens, 1))
		for row := range height {
			rows[row] += strings.Repeat(string(blocks[max(0, min(8, eighths-(height-1-row)*8))]), cells)
		}
		rows[height] += marks[column] + strings.Repeat(" ", cells-len(marks[column]))
	}
	return rows
}

// Marks explains the chart's ! and x, one safe line each.
func (t *Trace) Marks() []string {
	limits := map[int]string{WarnTokens: "over 10,000, where Claude Code warns", CutTokens: "over 25,000, where Claude Code cuts"}
	var lines []string
	for _, r := range t.Results {
		if r.Over > 0 {
			lines = append(lines, fmt.Sprintf("! request %d: %s returned %s tokens (%s), carried by %s", r.Step, text.Line(r.String()),
				text.Count(r.Tokens), limits[r.Over], text.Plural(r.Carried, "request")))
		}
	}
	for i, step := range t.Steps {
		if step.LostCache != "" {
			lines = append(lines, fmt.Sprintf("x request %d lost the cache (%s tokens); likely cause: %s", i+1,
				text.Count(step.InputTokens-step.CacheReadTokens), step.LostCache))
		}
	}
	return lines
}
