package text

import (
	"cmp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Nearest returns up to three names that are a slip away from the given one, or that contain it.
func Nearest(name string, known []string) []string {
	const most, longest = 3, 256
	name = strings.ToLower(name)
	if name == "" || len(name) > longest {
		return nil
	}
	distances := map[string]int{}
	var near []string
	for _, candidate := range known {
		lower := strings.ToLower(candidate)
		distance := levenshtein.ComputeDistance(name, lower[:min(len(lower), longest)])
		if distance <= min(2, len(name)/2) || len(name) > 2 && (strings.Contains(lower, name) || len(lower) > 3 && strings.HasSuffix(name, lower)) {
			distances[candidate], near = distance, append(near, candidate)
		}
	}
	slices.SortStableFunc(near, func(a, b string) int { return cmp.Compare(distances[a], distances[b]) })
	return near[:min(most, len(near))]
}
