package family

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// The places where a server may say what a tool belongs to, the most deliberate first.
const (
	fromField   = iota // a category, toolset or group, at the top or in annotations or _meta
	fromTags           // a list of tags in the same places
	fromHeading        // "[Issues] ...", "Issues: ..." or "Issues | ..." at the start of the description
	sources
)

const (
	maxMetaDepth = 3
	maxTags      = 16
)

// declare notes the categories in one field of a definition, or below it.
func (t *tool) declare(key string, value gjson.Result, depth int) {
	// Keys in _meta carry their owner's prefix, as in "example.com/category".
	key = strings.ToLower(key[strings.LastIndexAny(key, "/.:")+1:])
	switch {
	case isCategoryKey(key) && value.Type == gjson.String:
		t.note(fromField, value.Str)
	case value.IsArray() && (key == "tags" || isCategoryKey(key)):
		tags := value.Array()
		for _, tag := range tags[:min(len(tags), maxTags)] {
			if key, category, ok := strings.Cut(tag.Str, ":"); !ok {
				t.note(fromTags, tag.Str)
			} else if isCategoryKey(key) {
				t.note(fromField, category)
			}
		}
	case value.IsObject() && depth < maxMetaDepth && (depth > 0 || key == "_meta" || key == "annotations"):
		value.ForEach(func(key, value gjson.Result) bool {
			t.declare(key.Str, value, depth+1)
			return true
		})
	}
}

func isCategoryKey(key string) bool {
	return slices.Contains([]string{"category", "toolset", "group", "family", "domain", "namespace"}, singular(key))
}

func (t *tool) declareHeading(sentence string) {
	if end := strings.IndexAny(sentence, "]:|】："); end > 0 {
		if words := split(sentence[:end]); len(words) > 0 && !is(words[0], verb|filler) {
			t.note(fromHeading, sentence[:end])
		}
	}
}

// note keeps a category unless it is a sentence, or speaks of access or maturity, which cut across subjects.
func (t *tool) note(source int, category string) {
	words := split(clip(category, maxNameBytes))
	aside := func(word string) bool {
		return slices.Contains([]string{
			"read", "write", "readonly", "create", "update", "delete", "destructive", "safe", "dangerous", "mutation",
			"beta", "preview", "stable", "experimental", "deprecated", "important", "warning",
		}, word)
	}
	if len(words) > 0 && len(words) <= maxLabelWords && !slices.ContainsFunc(words, aside) {
		t.declared[source] = append(t.declared[source], strings.Join(words, " "))
	}
}

// byCategory uses the first source that really sorts the tools: it covers at least half of them, in several categories
// of two or more tools on average. rest holds the tools that it leaves out.
func byCategory(tools []*tool) (categories []cluster, rest []*tool) {
	for source := range sources {
		uses := map[string]int{}
		for _, t := range tools {
			for _, category := range t.declared[source] {
				uses[category]++
			}
		}
		categories, rest = partition(tools, func(t *tool) string { return narrowest(t.declared[source], uses, len(tools)) })
		covered := len(tools) - len(rest)
		if len(categories) < 2 || covered < len(rest) || covered < 2*len(categories) {
			continue
		}
		for i, c := range categories {
			categories[i].label, categories[i].subject = c.subject[0], nil
			for word := range strings.FieldsSeq(c.subject[0]) {
				categories[i].subject = append(categories[i].subject, keyOf(word))
			}
		}
		return categories, rest
	}
	return nil, tools
}

// narrowest picks the least used of a tool's categories, but one that it shares before one that it has alone.
func narrowest(categories []string, uses map[string]int, total int) string {
	best, fewest := "", total+1
	for _, category := range categories {
		count := uses[category]
		if float64(count) >= nearlyAll*float64(total) {
			continue
		}
		if count == 1 {
			count = total
		}
		if count < fewest || count == fewest && category < best {
			best, fewest = category, count
		}
	}
	return best
}

// partition makes one cluster for each key, with that key as its subject. rest holds the tools whose key is empty.
func partition(tools []*tool, key func(*tool) string) (clusters []cluster, rest []*tool) {
	index := map[string]int{}
	for _, t := range tools {
		k := key(t)
		if k == "" {
			rest = append(rest, t)
			continue
		}
		if _, ok := index[k]; !ok {
			index[k] = len(clusters)
			clusters = append(clusters, cluster{subject: []string{k}})
		}
		clusters[index[k]].tools = append(clusters[index[k]].tools, t)
	}
	return clusters, rest
}
