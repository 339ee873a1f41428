package text

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// Bytes writes a size in decimal units: 812 B, 4.2 kB, 142 kB, 1.1 MB.
func Bytes(n int) string {
	return scaled(n, " B", " kB", " MB", " GB")
}

// Count writes a number of tokens or calls: 812, 4.7k, 142k, 1.1M.
func Count(n int) string {
	return scaled(n, "", "k", "M", "G")
}

func scaled(n int, units ...string) string {
	if n < 0 {
		return "-" + scaled(-n, units...)
	}
	if n < 1000 {
		return strconv.Itoa(n) + units[0]
	}
	value, unit := float64(n)/1000, 1
	for ; value >= 999.5 && unit < len(units)-1; unit++ {
		value /= 1000
	}
	if value >= 99.95 {
		return fmt.Sprintf("%.0f%s", value, units[unit])
	}
	return fmt.Sprintf("%.1f%s", value, units[unit])
}

// Plural writes a count with its noun: 1 tool, 2 tools, 3 families.
func Plural(n int, noun string) string {
	switch {
	case n == 1:
		return "1 " + noun
	case strings.HasSuffix(noun, "ly"), strings.HasSuffix(noun, "ry"):
		return fmt.Sprintf("%d %sies", n, noun[:len(noun)-1])
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Age says how long ago something happened, in its largest unit.
func Age(since time.Duration) string {
	switch {
	case since < time.Minute:
		return "just now"
	case since < time.Hour:
		return fmt.Sprintf("%d min ago", int(since.Minutes()))
	case since < 48*time.Hour:
		return fmt.Sprintf("%d h ago", int(since.Hours()))
	}
	return fmt.Sprintf("%d days ago", int(since.Hours()/24))
}

// Some lists the first few names and counts the rest: "a, b, c and 4 more".
func Some(names []string, most int) string {
	if len(names) <= most {
		return Line(strings.Join(names, ", "))
	}
	return fmt.Sprintf("%s and %d more", Line(strings.Join(names[:most], ", ")), len(names)-most)
}

// Bar draws part of whole as a bar of at most width cells, in eighths of a cell. Any part above zero shows.
func Bar(part, whole, width int) string {
	if part <= 0 || whole <= 0 || width <= 0 {
		return ""
	}
	eighths := max(1, min(part, whole)*width*8/whole)
	return strings.Repeat("█", eighths/8) + [...]string{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"}[eighths%8]
}
