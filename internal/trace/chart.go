package trace

import "strings"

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
