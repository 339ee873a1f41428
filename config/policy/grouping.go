package policy

import (
	"maps"
	"slices"

	"mcptrim/config"
)

// Grouping is the user's own say on one server's families.
type Grouping struct {
	// Rename maps a family's name to a new one. Two families with the same new name become one.
	Rename map[string]string `json:"rename,omitempty"`
	// Groups maps a family's name to the tools that belong in it. A name may hold * for any run of characters.
	Groups map[string][]string `json:"groups,omitempty"`
}

// Family returns a tool's family, given the one that was found for it. A tool's own name beats a pattern.
func (g Grouping) Family(tool, found string) string {
	matched := ""
	for _, family := range slices.Sorted(maps.Keys(g.Groups)) {
		for _, pattern := range g.Groups[family] {
			if pattern == tool {
				return family
			}
			if matched == "" && config.Match(pattern, tool, false) {
				matched = family
			}
		}
	}
	if matched != "" {
		return matched
	}
	if renamed := g.Rename[found]; renamed != "" {
		return renamed
	}
	return found
}
