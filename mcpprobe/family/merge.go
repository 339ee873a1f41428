package family

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"
)

// How much a word says about a tool, beside a word of its name.
const (
	topicWeight       = 1.5
	parameterWeight   = 0.6
	descriptionWeight = 0.4
)

const (
	// A lone tool joins a cluster that is at least this like it; each further tool raises the bar by likenessStep.
	minLikeness  = 0.15
	likenessStep = 0.05
	// A cluster is small if it has one tool, or one more for every toolsPerStep around it, up to maxSmall.
	toolsPerStep = 20
	maxSmall     = 4
	// A word in more than maxSpread clusters is not used to compare them, which also keeps the work linear.
	maxSpread = 50
)

// feature is a word or a topic, with its weight in one cluster.
type feature struct {
	key    string
	weight float64
}

// mergeSmall joins each cluster that is small for a server of this size to the one most like it, if any is.
func mergeSmall(clusters []cluster, total int) []cluster {
	profiles := profile(clusters)
	type posting struct {
		cluster int
		weight  float64
	}
	postings := map[string][]posting{}
	for i, features := range profiles {
		for _, f := range features {
			postings[f.key] = append(postings[f.key], posting{i, f.weight})
		}
	}

	parent := make([]int, len(clusters))
	for i := range parent {
		parent[i] = i
	}
	root := func(i int) int {
		for parent[i] != i {
			parent[i], i = parent[parent[i]], parent[i]
		}
		return i
	}
	small := min(maxSmall, 1+total/toolsPerStep)
	for i, c := range clusters {
		if len(c.tools) > small {
			continue
		}
		likeness := map[int]float64{}
		for _, f := range profiles[i] {
			for _, p := range postings[f.key] {
				likeness[p.cluster] += f.weight * p.weight
			}
		}
		best, most := -1, minLikeness+likenessStep*float64(len(c.tools)-1)
		for j, score := range likeness {
			if j != i && len(clusters[j].tools) >= len(c.tools) && (score > most || score == most && j < best) {
				best, most = j, score
			}
		}
		if best >= 0 {
			parent[root(i)] = root(best)
		}
	}

	parts := make([][]cluster, len(clusters))
	for i, c := range clusters {
		parts[root(i)] = append(parts[root(i)], c)
	}
	var merged []cluster
	for _, part := range parts {
		if len(part) > 0 {
			merged = append(merged, combine(part))
		}
	}
	return merged
}

// profile describes each cluster as a TF-IDF vector of length one, sorted by key.
func profile(clusters []cluster) [][]feature {
	weights, spread := make([]map[string]float64, len(clusters)), map[string]int{}
	for i, c := range clusters {
		weights[i] = weigh(c.tools)
		for key := range weights[i] {
			spread[key]++
		}
	}
	profiles := make([][]feature, len(clusters))
	for i := range clusters {
		var squares float64
		for _, key := range slices.Sorted(maps.Keys(weights[i])) {
			weight := weights[i][key] * math.Log(float64(len(clusters)+1)/float64(spread[key]))
			squares += weight * weight
			if spread[key] > 1 && spread[key] <= maxSpread {
				profiles[i] = append(profiles[i], feature{key, weight})
			}
		}
		for j := range profiles[i] {
			profiles[i][j].weight /= math.Sqrt(squares)
		}
	}
	return profiles
}

// topicMark sets a topic's key apart from the word of the same spelling.
const topicMark = "#"

func weigh(tools []*tool) map[string]float64 {
	weights := map[string]float64{}
	for _, t := range tools {
		for key, weight := range t.features() {
			weights[key] += weight
		}
	}
	return weights
}

// features weighs each word of a tool once, by the best place that it has.
func (t *tool) features() map[string]float64 {
	weights := map[string]float64{}
	for _, key := range t.described {
		weights[key] = descriptionWeight
	}
	for _, key := range t.parameters {
		weights[key] = max(weights[key], parameterWeight)
	}
	for _, key := range t.named() {
		weights[key] = 1
		if strings.HasPrefix(key, topicMark) {
			weights[key] = topicWeight
		}
	}
	maps.DeleteFunc(weights, func(key string, _ float64) bool { return is(key, vague) })
	return weights
}

// named lists, once each, the words of a tool's name that could name a family, and their topics.
func (t *tool) named() []string {
	var keys []string
	for i, key := range append([]string{t.action}, t.nouns...) {
		if i == 0 && len(t.nouns) > 1 {
			continue // the verb says little beside a subject of several words
		}
		if i > 0 && !is(key, vague) || is(key, activity) {
			keys = append(keys, key)
		}
		// "type" alone is typing, but after another noun it is a kind of that noun.
		if topic, ok := english().topics[key]; ok && (i <= 1 || !is(key, vague)) {
			keys = append(keys, topicMark+topic)
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// combine names merged clusters after the largest if it has most of the tools, else after what their names share.
func combine(parts []cluster) cluster {
	if len(parts) == 1 {
		return parts[0]
	}
	largest := slices.MaxFunc(parts, func(a, b cluster) int { return cmp.Compare(len(a.tools), len(b.tools)) })
	whole := cluster{subject: largest.subject, label: largest.label}
	uses := map[string]int{}
	for _, part := range parts {
		whole.tools = append(whole.tools, part.tools...)
		for _, t := range part.tools {
			for _, key := range t.named() {
				uses[key]++
			}
		}
	}
	if 3*len(largest.tools) >= 2*len(whole.tools) {
		return whole
	}
	var best string
	for _, key := range slices.Sorted(maps.Keys(uses)) {
		// A word of the tools' own beats a topic that covers no more of them.
		if uses[key] > uses[best] || uses[key] == uses[best] && strings.HasPrefix(best, topicMark) && !strings.HasPrefix(key, topicMark) {
			best = key
		}
	}
	switch topic, isTopic := strings.CutPrefix(best, topicMark); {
	case uses[best] < 2:
		// Only their descriptions are alike, so any one word of their names would misname the rest.
		whole.subject, whole.label = nil, ""
	case isTopic:
		whole.subject, whole.label = []string{singular(topic)}, topic
	case uses[best] > len(largest.tools) || len(whole.subject) == 0:
		whole.subject, whole.label = []string{best}, ""
	}
	return whole
}
