package text

import "strings"

// MarkdownCode returns s as a code span on one line, so that nothing in it is read as Markdown or HTML.
func MarkdownCode(s string) string {
	s = Line(s)
	if s != "" && !strings.Contains(s, "`") {
		return "`" + s + "`"
	}
	ticks := backticks(s, 1)
	return ticks + " " + s + " " + ticks
}

// MarkdownCell is MarkdownCode for a table, where a bar would end the cell even inside a code span.
func MarkdownCell(s string) string {
	return strings.ReplaceAll(MarkdownCode(s), "|", `\|`)
}

// MarkdownBlock returns s, unchanged, in a code block that it cannot close.
func MarkdownBlock(s string) string {
	fence := backticks(s, 3)
	return fence + "text\n" + s + "\n" + fence + "\n"
}

// backticks returns a run of at least the given length that is longer than any in s.
func backticks(s string, least int) string {
	run := 0
	for i := range len(s) {
		if run++; s[i] != '`' {
			run = 0
		}
		least = max(least, run+1)
	}
	return strings.Repeat("`", least)
}
