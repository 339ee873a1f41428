// Package diff shows the change to a file as a unified diff that is fit for a terminal and reveals no secret.
package diff

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"

	"mcptrim/internal/text"
)

// Kind is the role of a line, and the character that it starts with.
type Kind byte

// The kinds of line.
const (
	Context Kind = ' '
	Removed Kind = '-'
	Added   Kind = '+'
	Heading Kind = '@'
)

// Line is one line of a diff, with no control character but the tab.
type Line struct {
	Kind Kind
	Text string
}

func (l Line) String() string { return string(l.Kind) + l.Text }

const (
	contextLines = 2
	// longLine is the length past which only the changed part of a line is shown.
	longLine   = 600
	clipMargin = 60
)

// Lines compares two texts. Each line that is shown goes through mask first, unless that is nil.
func Lines(before, after []byte, mask *Mask) []Line {
	before, after, skipped := trimCommon(mask.hideLongStrings(before), mask.hideLongStrings(after))
	// Edits that udiff has just made for this text always apply to it.
	unified, _ := udiff.ToUnifiedDiff("", "", string(before), udiff.Lines(string(before), string(after)), contextLines)
	var lines []Line
	for _, hunk := range unified.Hunks {
		var body []Line
		var oldCount, newCount int
		for _, line := range hunk.Lines {
			kind := Context
			switch line.Kind {
			case udiff.Delete:
				kind, oldCount = Removed, oldCount+1
			case udiff.Insert:
				kind, newCount = Added, newCount+1
			case udiff.Equal:
				oldCount, newCount = oldCount+1, newCount+1
			}
			body = append(body, Line{kind, mask.apply(strings.TrimPrefix(strings.TrimRight(line.Content, "\r\n"), "\ufeff"))})
		}
		lines = append(lines, Line{Heading, fmt.Sprintf("@ -%s +%s @@", span(hunk.FromLine+skipped, oldCount), span(hunk.ToLine+skipped, newCount))})
		for _, line := range body {
			lines = append(lines, Line{line.Kind, text.Block(clip(line, body))})
		}
	}
	return lines
}

func span(first, count int) string {
	if count == 0 {
		first--
	}
	return fmt.Sprintf("%d,%d", first, count)
}

// trimCommon drops the lines far from any change, so that a small edit to a huge file is cheap to show.
func trimCommon(before, after []byte) (_, _ []byte, skippedLines int) {
	start := commonPrefix(before, after)
	for range contextLines + 1 {
		start = max(0, bytes.LastIndexByte(before[:start], '\n'))
	}
	if start > 0 {
		start++
	}
	skippedLines = bytes.Count(before[:start], []byte{'\n'})
	before, after = before[start:], after[start:]
	tail := commonSuffix(before, after, commonPrefix(before, after))
	for range contextLines + 1 {
		_, rest, _ := bytes.Cut(before[len(before)-tail:], []byte{'\n'})
		tail = len(rest)
	}
	return before[:len(before)-tail], after[:len(after)-tail], skippedLines
}

const block = 4096

func commonPrefix(a, b []byte) int {
	n, most := 0, min(len(a), len(b))
	for n+block <= most && bytes.Equal(a[n:n+block], b[n:n+block]) {
		n += block
	}
	for n < most && a[n] == b[n] {
		n++
	}
	return n
}

func commonSuffix(a, b []byte, prefix int) int {
	n, most := 0, min(len(a), len(b))-prefix
	for n+block <= most && bytes.Equal(a[len(a)-n-block:len(a)-n], b[len(b)-n-block:len(b)-n]) {
		n += block
	}
	for n < most && a[len(a)-n-1] == b[len(b)-n-1] {
		n++
	}
	return n
}

// clip cuts a long line, such as a whole minified file, down to where it differs from its other version.
func clip(line Line, hunk []Line) string {
	if len(line.Text) <= longLine {
		return line.Text
	}
	start, end := 0, len(line.Text)
	if i := slices.IndexFunc(hunk, func(other Line) bool { return other.Kind != line.Kind && other.Kind != Context }); line.Kind == Context {
		end = clipMargin
	} else if i >= 0 {
		own, other := []byte(line.Text), []byte(hunk[i].Text)
		prefix := commonPrefix(own, other)
		start, end = max(0, prefix-clipMargin), min(end, end-commonSuffix(own, other, prefix)+clipMargin)
	}
	for start > 0 && !utf8.RuneStart(line.Text[start]) {
		start--
	}
	for end < len(line.Text) && !utf8.RuneStart(line.Text[end]) {
		end++
	}
	clipped := line.Text[start:end]
	if start > 0 {
		clipped = "…" + clipped
	}
	if end < len(line.Text) {
		clipped += "…"
	}
	return clipped
}
