// Package family groups the tools of one server into families that a person would switch together.
// It needs no network and no model, and its result does not depend on the order of the tools.
package family

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"
)

// Version changes whenever Group may give another result for the same tools, so that cached families are made again.
const Version = "3"

// Other is the family of the tools that fit no other.
const Other = "other"

const (
	// A family is split when it has more than largeFamily tools and more than largeShare of the server.
	largeFamily = 20
	largeShare  = 0.4
	// A word or category on nearlyAll of the tools tells nothing about any of them.
	nearlyAll = 0.8
	// A server with fewer than fewTools is read at a glance, so one family may hold them all.
	fewTools = 6
	// maxDepth bounds how often a family is split again, and so the words in its name.
	maxDepth = 3
)

// Group returns one family name for each definition, in the same order. A name is lower-case words of letters and
// digits with single spaces between them. server is the name that the server gives itself and may be empty; it only
// names the family of a server whose tools have nothing else in common.
func Group(server string, definitions []json.RawMessage) []string {
	words := newVocabulary()
	listed := make([]*tool, len(definitions))
	for i, definition := range definitions {
		listed[i] = readTool(definition, words)
	}
	// Every later step walks the tools in this order, which is what makes ties and sums independent of the listing.
	tools := slices.SortedFunc(slices.Values(listed), func(a, b *tool) int {
		if order := cmp.Compare(a.name, b.name); order != 0 {
			return order
		}
		return bytes.Compare(a.definition, b.definition)
	})
	dropLearnedVerbs(tools)

	g := grouper{words: words, total: len(tools)}
	categories, rest := byCategory(tools)
	for _, category := range categories {
		g.settle(category, "", 0)
	}
	g.group(rest, "", "", 0)
	nameStrays(tools, server)

	families := make([]string, len(listed))
	for i, t := range listed {
		families[i] = t.family
	}
	return families
}

// nameStrays names the tools that are in no family. Where they are much of the server, the one thing left to sort them
// by is whether they only read.
func nameStrays(tools []*tool, server string) {
	var lookups, actions []*tool
	for _, t := range tools {
		switch {
		case t.family != "":
		case t.readOnly:
			lookups = append(lookups, t)
		default:
			actions = append(actions, t)
		}
	}
	strays := slices.Concat(lookups, actions)
	many := len(strays) >= fewTools && float64(len(strays)) > largeShare*float64(len(tools))
	switch {
	case many && len(lookups) > 1 && len(actions) > 1:
		assign(lookups, "lookups")
		assign(actions, "actions")
	case len(strays) == len(tools):
		assign(strays, serverLabel(server))
	default:
		assign(strays, Other)
	}
}

// cluster is a family in the making.
type cluster struct {
	tools   []*tool
	subject []string // the keys that its name is made of
	label   string   // set where the name is not made from the subject
}

type grouper struct {
	words *vocabulary
	total int
}

// group names a family for each tool. Names start with prefix, and tools that fit none get leftover.
func (g grouper) group(tools []*tool, prefix, leftover string, depth int) {
	// The second round lets a pair that the first one made join the rest of its kind.
	clusters := mergeSmall(mergeSmall(bySubject(tools), len(tools)), len(tools))
	var strays []cluster
	for _, c := range clusters {
		if len(c.tools) == 1 || len(c.subject) == 0 {
			assign(c.tools, leftover)
			strays = append(strays, c)
			continue
		}
		g.settle(c, prefix, depth)
	}
	// One stray makes a family of one either way, and its own subject says more than "other".
	if leftover == "" && len(strays) == 1 && len(clusters) > 1 {
		assign(strays[0].tools, g.words.label(strays[0].subject))
	}
}

// settle makes a cluster one family, or several where one would be too large to be of use.
func (g grouper) settle(c cluster, prefix string, depth int) {
	name := join(prefix, cmp.Or(c.label, g.words.label(c.subject)))
	size, share := len(c.tools), float64(len(c.tools))/float64(g.total)
	everywhere := share >= nearlyAll && size >= fewTools
	if depth == maxDepth || !everywhere && (size <= largeFamily || share <= largeShare) {
		assign(c.tools, name)
		return
	}
	for _, t := range c.tools {
		t.forget(c.subject)
	}
	if !everywhere {
		g.group(c.tools, join(prefix, cmp.Or(c.label, g.words.spell(c.subject))), name, depth+1)
		return
	}
	// A word that every name repeats is left out of the names. If it is no countable thing it is a brand, and a poor name.
	if !g.words.countable(c.subject) {
		name = ""
	}
	g.group(c.tools, prefix, name, depth+1)
}

func assign(tools []*tool, family string) {
	for _, t := range tools {
		t.family = family
	}
}

func join(prefix, name string) string {
	return strings.TrimSpace(prefix + " " + name)
}

// serverLabel is the last part of a server's name, without the words that any server has.
func serverLabel(server string) string {
	words := slices.DeleteFunc(split(server[strings.LastIndexByte(server, '/')+1:]), func(word string) bool {
		return word == "mcp" || word == "server"
	})
	return cmp.Or(strings.Join(words[:min(len(words), maxLabelWords)], " "), "general")
}
