package app

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/sjson"

	"mcptrim/config"
	"mcptrim/internal/lint"
	"mcptrim/mcpprobe"
)

// LintResult is what lint found in one server's definitions.
type LintResult struct {
	// Name is the name under which the server was taken to be configured.
	Name     string         `json:"name"`
	Tools    int            `json:"tools"`
	Bytes    int            `json:"bytes"`
	Rules    []LintRule     `json:"rules"` // those with findings, the gravest first
	Findings []lint.Finding `json:"findings"`
}

// LintRule sums up the findings of one rule, which stand together in LintResult.Findings.
type LintRule struct {
	Rule       lint.Rule `json:"rule"`
	Findings   int       `json:"findings"`
	SavesBytes int       `json:"savesBytes"`
}

// Lint checks a catalog by every rule but the skipped ones. CLIs put the server's name before each tool's.
func (a *App) Lint(catalog *mcpprobe.Catalog, name string, skip []lint.Rule) *LintResult {
	result := &LintResult{Name: cmp.Or(name, "server"), Tools: len(catalog.Tools), Bytes: catalog.Bytes(), Rules: []LintRule{}}
	findings := lint.Check(catalog, a.rejections(result.Name))
	result.Findings = slices.DeleteFunc(findings, func(f lint.Finding) bool { return slices.Contains(skip, f.Rule) })
	for i, finding := range result.Findings {
		if i == 0 || result.Findings[i-1].Rule != finding.Rule {
			result.Rules = append(result.Rules, LintRule{Rule: finding.Rule})
		}
		sum := &result.Rules[len(result.Rules)-1]
		sum.Findings++
		sum.SavesBytes += finding.SavesBytes
	}
	return result
}

// rejections returns a function that says, for each of a server's tools in turn, why CLIs would not take it as it is.
func (a *App) rejections(server string) func(*mcpprobe.Tool) []string {
	type wireName struct{ cli, name string }
	first := map[wireName]string{}
	return func(tool *mcpprobe.Tool) (reasons []string) {
		// A tool that its author keeps from the model through _meta is left out on purpose.
		plain := *tool
		plain.Definition, _ = sjson.DeleteBytes(tool.Definition, "_meta")
		say := func(cli config.Traits, reason string) {
			if !strings.Contains(reason, cli.Title) {
				reason += " (" + cli.Title + ")"
			}
			reasons = append(reasons, reason)
		}
		for _, adapter := range a.Adapters {
			cli := adapter.Traits()
			if reason := adapter.Rejects(server, &plain); reason != "" {
				say(cli, reason)
			}
			key := wireName{cli.Name, adapter.WireName(server, tool.Name)}
			if other, taken := first[key]; taken {
				say(cli, fmt.Sprintf("its name becomes %s, as that of %s does", key.name, other))
			} else {
				first[key] = tool.Name
			}
		}
		return reasons
	}
}
