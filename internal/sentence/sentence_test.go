package sentence

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestSplitFindsSentences(t *testing.T) {
	for _, want := range []string{
		"Lists files. ¦Is fast! ¦Why? ¦because.",
		"Takes a unit, e.g. Meters or i.e. Feet. ¦Reads v1.2 of a.txt etc. and more.",
		"Runs it (once. Never twice) on `a. B`. ¦Done.",
		"A stray ( bracket. ¦Next.",
		"Says \"stop.\" ¦Then ends.",
		"Wrapped over\ntwo lines. ¦Next",
		"Fetch a user\n¦Error codes:\n400: bad",
		"No full stop\r\n\r\n¦Next paragraph",
		"# Search\n\nFinds things. ¦Fast.",
		"🎯 Purpose\n  1. Finds things.\n\n¦📦 Returns\n  1. A list.",
		"It takes these steps:\n¦1. Open it\n¦2. Close it",
		"Run it so.\n¦```sh\na. B\n\nc\n```\n¦After.",
		"列出文件。¦很快。",
	} {
		parts := strings.Split(want, "¦")
		text := strings.Join(parts, "")
		for i := range parts {
			parts[i] = strings.TrimSpace(parts[i])
		}
		if got := Split(text); !slices.Equal(got, parts) {
			t.Errorf("got %q, want %q", got, parts)
		}
	}
}

func TestFirstNeverKeepsHalfAList(t *testing.T) {
	if got := First("Sets the state. It is one of these:\n- open\n- closed\n- merged", 3); got != "Sets the state." {
		t.Errorf("got %q", got)
	}
}

func TestSplitLeavesOutNothingButSpace(t *testing.T) {
	piece := rapid.SampledFrom([]string{"A", "b", " ", ". ", ".", "\n", "\r\n", "\n\n", "- ", "1. ", "# ", "```", "`", "(", ")", ":", "。", "e.g.", "\u00a0", "\xff"})
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(piece, 0, 40).Draw(t, "text"), "")
		rest := text
		for _, s := range Split(text) {
			before, after, found := strings.Cut(rest, s)
			if !found || s == "" || strings.TrimSpace(before) != "" {
				t.Fatalf("%q does not come next in %q", s, rest)
			}
			rest = after
		}
		if strings.TrimSpace(rest) != "" || !strings.HasPrefix(strings.TrimSpace(text), First(text, 2)) {
			t.Fatalf("left over: %q; first: %q", rest, First(text, 2))
		}
	})
}

func TestWordsSplitsEveryNamingStyle(t *testing.T) {
	if got := strings.Join(Words("getHTTPUrl user_IDs a-b"), " "); got != "get http url user ids a b" {
		t.Errorf("got %q", got)
	}
}
