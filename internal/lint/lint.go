// Package lint finds what makes a server's tool definitions heavier than they need be, or keeps a CLI from sending them.
package lint

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf16"

	"mcptrim/config"
	"mcptrim/internal/sentence"
	"mcptrim/internal/slim"
	"mcptrim/internal/text"
	"mcptrim/mcpprobe"
)

// Rule names one kind of finding.
type Rule string

// The rules.
const (
	Rejected              Rule = "rejected"
	CutText               Rule = "cut-text"
	LargeTool             Rule = "large-tool"
	UnusedDefs            Rule = "unused-defs"
	LongDescription       Rule = "long-description"
	WeakOpening           Rule = "weak-opening"
	LongParameter         Rule = "long-parameter"
	RedundantParameter    Rule = "redundant-parameter"
	InconsistentParameter Rule = "inconsistent-parameter"
)

// Rules lists the rules, the gravest first.
func Rules() []Rule {
	return []Rule{Rejected, CutText, LargeTool, UnusedDefs, LongDescription, WeakOpening, LongParameter, RedundantParameter, InconsistentParameter}
}

// Advice says what to do about the rule's findings.
func (r Rule) Advice() string {
	return map[Rule]string{
		Rejected:              "change the name or schema, so that every CLI takes the tool",
		CutText:               "stay within 4,096 characters, where Claude Code cuts",
		LargeTool:             "bring a tool under 4 kB",
		UnusedDefs:            "drop the $defs that nothing refers to",
		LongDescription:       "keep three sentences for a tool, and move the rest to a manual",
		WeakOpening:           "open with what the tool does",
		LongParameter:         "keep one sentence for a parameter, and move the rest to a manual",
		RedundantParameter:    "drop a description that only repeats the name, type or values",
		InconsistentParameter: "word one parameter the same way in every tool",
	}[r]
}

const (
	// LargeToolBytes is the listed size above which a tool is large.
	LargeToolBytes = 4000
	// cutAt is where Claude Code cuts descriptions and instructions, in UTF-16 units.
	cutAt = 4096
)

// Finding is one thing to fix. Findings can overlap, so their savings do not add up across rules.
type Finding struct {
	Rule       Rule   `json:"rule"`
	Tool       string `json:"tool,omitempty"` // empty for a finding on the whole server
	Parameter  string `json:"parameter,omitempty"`
	Message    string `json:"message"`
	SavesBytes int    `json:"savesBytes"`
}

// Check returns a catalog's findings, by rule and then by saving. rejections says why CLIs would not take a tool.
func Check(catalog *mcpprobe.Catalog, rejections func(*mcpprobe.Tool) []string) []Finding {
	l := &linter{findings: []Finding{}, wordings: map[parameter][]wording{}}
	l.cut("", "instructions", catalog.Instructions)
	for i := range catalog.Tools {
		tool := &catalog.Tools[i]
		for _, reason := range rejections(tool) {
			l.add(Rejected, tool.Name, "", 0, "%s", reason)
		}
		if tool.Bytes() > LargeToolBytes {
			l.add(LargeTool, tool.Name, "", tool.Bytes()-LargeToolBytes, "weighs %s", text.Bytes(tool.Bytes()))
		}
		l.description(tool)
		l.inputSchema(tool)
	}
	l.inconsistencies()
	rules := Rules()
	slices.SortStableFunc(l.findings, func(a, b Finding) int {
		return cmp.Or(slices.Index(rules, a.Rule)-slices.Index(rules, b.Rule), b.SavesBytes-a.SavesBytes,
			cmp.Compare(a.Tool, b.Tool), cmp.Compare(a.Parameter, b.Parameter), cmp.Compare(a.Message, b.Message))
	})
	return l.findings
}

type linter struct {
	findings []Finding
	wordings map[parameter][]wording
}

func (l *linter) add(rule Rule, tool, path string, saves int, format string, args ...any) {
	l.findings = append(l.findings, Finding{rule, tool, path, fmt.Sprintf(format, args...), saves})
}

func (l *linter) description(tool *mcpprobe.Tool) {
	l.cut(tool.Name, "description", tool.Description)
	l.length(LongDescription, tool.Name, "", tool.Description, slim.ToolSentences)
	if problem, filler := weakOpening(tool.Description); problem != "" {
		l.add(WeakOpening, tool.Name, "", config.TextBytes(filler), "%s", problem)
	}
}

func (l *linter) cut(tool, what, s string) {
	units := 0
	for i, r := range s {
		if units += utf16.RuneLen(r); units > cutAt {
			l.add(CutText, tool, "", config.TextBytes(s[i:]), "Claude Code cuts its %s before %q", what, opening(s[i:]))
			return
		}
	}
}

func (l *linter) length(rule Rule, tool, path, description string, most int) {
	if n := len(sentence.Split(description)); n > most {
		saves := config.TextBytes(description) - config.TextBytes(sentence.First(description, most))
		l.add(rule, tool, path, saves, "has %d sentences", n)
	}
}

// opening returns enough of a text to recognise it.
func opening(s string) string {
	const mostRunes = 40
	runes := []rune(strings.Join(strings.Fields(s), " "))
	if len(runes) > mostRunes {
		return string(runes[:mostRunes]) + "…"
	}
	return string(runes)
}
