package family

import (
	"slices"
	"strings"
)

// bySubject clusters tools by the noun that each name is about. A tool with no such noun is a cluster of its own.
func bySubject(tools []*tool) []cluster {
	// uses counts the names that have a noun, and after those that have it straight after a given first noun.
	uses, first, after := map[string]int{}, map[string]int{}, map[[2]string]int{}
	for _, t := range tools {
		for _, noun := range t.nouns {
			uses[noun]++
		}
		if len(t.nouns) > 0 {
			first[t.nouns[0]]++
		}
		if len(t.nouns) > 1 {
			after[[2]string(t.nouns)]++
		}
	}
	phrases := make(map[*tool][]string, len(tools))
	for _, t := range tools {
		nouns := t.nouns
		for !t.namespaced && len(nouns) > 1 && float64(first[nouns[0]]) < nearlyAll*float64(len(tools)) {
			word, next := nouns[0], nouns[1]
			standsAlone := uses[next] > after[[2]string(nouns)] && !is(next, vague)
			qualifies := is(word, container) && standsAlone || isParticiple(word) || uses[word] == 1 && first[next] > 0
			if !qualifies {
				break
			}
			nouns = nouns[1:]
		}
		if len(nouns) == 0 && is(t.action, activity) {
			nouns = []string{t.action}
		}
		phrases[t] = nouns
	}

	clusters, rest := partition(tools, func(t *tool) string {
		if len(phrases[t]) == 0 {
			return ""
		}
		return phrases[t][0]
	})
	for i, c := range clusters {
		clusters[i].subject = sharedPhrase(c.tools, phrases)
		// Tools that all search for code are "code search" rather than "code".
		action := c.tools[0].action
		if len(c.tools) > 1 && is(action, activity) && action != c.subject[0] &&
			!slices.ContainsFunc(c.tools, func(t *tool) bool { return t.action != action }) {
			clusters[i].subject = append(clusters[i].subject, action)
		}
	}
	for _, t := range rest {
		clusters = append(clusters, cluster{tools: []*tool{t}})
	}
	return clusters
}

func isParticiple(word string) bool {
	return len(word) > 5 && strings.HasSuffix(word, "ed") && !strings.HasSuffix(word, "eed")
}

// sharedPhrase extends the noun that the tools share by the words that follow it in nearly all of them, which turns
// "pull" into "pull request".
func sharedPhrase(tools []*tool, phrases map[*tool][]string) []string {
	phrase := phrases[tools[0]][:1]
	for len(phrase) < maxLabelWords-1 {
		counts, longer := map[string]int{}, phrase
		for _, t := range tools {
			if words := phrases[t]; len(words) > len(phrase) && slices.Equal(words[:len(phrase)], phrase) {
				next := words[len(phrase)]
				if counts[next]++; float64(counts[next]) >= nearlyAll*float64(len(tools)) {
					longer = words[:len(phrase)+1]
				}
			}
		}
		if len(longer) == len(phrase) {
			break
		}
		phrase = longer
	}
	return slices.Clone(phrase)
}
