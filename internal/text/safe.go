// Package text makes names, descriptions and figures fit to show, the same way on every screen and page.
package text

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

// Line returns s for one line of a terminal: control characters, line ends and direction marks appear as escapes.
func Line(s string) string {
	return escape(s, hidden, goEscape)
}

// Block is Line for text that may span lines. It keeps line feeds and tabs, and drops the CR of a CRLF.
func Block(s string) string {
	return escape(strings.ReplaceAll(s, "\r\n", "\n"), func(r rune) bool { return r != '\n' && r != '\t' && hidden(r) }, goEscape)
}

// JSON is Block for encoded JSON, whose encoder leaves DEL, the C1 controls and direction marks in strings as they are.
func JSON(encoded string) string {
	return escape(encoded, func(r rune) bool { return r >= unicode.MaxASCII && hidden(r) }, func(r rune) string { return fmt.Sprintf(`\u%04x`, r) })
}

func goEscape(r rune) string { return strings.Trim(strconv.QuoteRune(r), "'") }

func hidden(r rune) bool {
	if r < unicode.MaxASCII {
		return r < ' '
	}
	return r == unicode.ReplacementChar || unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

func escape(s string, needs func(rune) bool, spell func(rune) string) string {
	if !strings.ContainsFunc(s, needs) {
		return s
	}
	var out strings.Builder
	for _, r := range s {
		if needs(r) {
			out.WriteString(spell(r))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// Shell returns a word as it would be typed in a POSIX shell.
func Shell(word string) string {
	plain := func(r rune) bool {
		return unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("_-.,/:=@+%", r)
	}
	if word != "" && strings.TrimFunc(word, plain) == "" {
		return word
	}
	return fmt.Sprintf("'%s'", strings.ReplaceAll(Line(word), "'", `'\''`))
}
