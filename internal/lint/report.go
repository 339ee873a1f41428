package lint

import (
	"mcptrim/mcpprobe"
)

// Report is what lint found in one server's definitions.
type Report struct {
	// Name is the name under which the server was taken to be configured.
	Name     string    `json:"name"`
	Tools    int       `json:"tools"`
	Bytes    int       `json:"bytes"`
	Rules    []RuleSum `json:"rules"` // those with findings, the gravest first
	Findings []Finding `json:"findings"`
}

// RuleSum sums up the findings of one rule, which stand together in Report.Findings.
type RuleSum struct {
	Rule       Rule `json:"rule"`
	Findings   int  `json:"findings"`
	SavesBytes int  `json:"savesBytes"`
}

// NewReport sums up the findings of Check by rule.
func NewReport(name string, catalog *mcpprobe.Catalog, findings []Finding) *Report {
	r := &Report{Name: name, Tools: len(catalog.Tools), Bytes: catalog.Bytes(), Rules: []RuleSum{}, Findings: findings}
	for i, finding := range findings {
		if i == 0 || findings[i-1].Rule != finding.Rule {
			r.Rules = append(r.Rules, RuleSum{Rule: finding.Rule})
		}
		sum := &r.Rules[len(r.Rules)-1]
		sum.Findings++
		sum.SavesBytes += finding.SavesBytes
	}
	return r
}
