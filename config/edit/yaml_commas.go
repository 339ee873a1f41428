package edit

import "strings"

// emptyCommaString is what `a, b` becomes without its items: an empty list to
// every reader, in a spelling that tells the next Insert to write a string.
const emptyCommaString = "[  ]"

func isCommaString(n *Node) bool {
	return n.doc.format == FrontMatter && n.form == inline &&
		(n.kind == String || len(n.entries) == 0 && n.doc.text(n.start, n.end) == emptyCommaString)
}

// quoteMark returns the first byte of a string's source if it is a quote.
func quoteMark(first byte) string {
	if first == '"' || first == '\'' {
		return string(first)
	}
	return ""
}

// splitCommas finds the items of `a, b(c, d)`.
func splitCommas(s string) []span {
	var items []span
	start, depth := 0, 0
	for i, c := range []byte(s + ",") {
		switch {
		case c == '(':
			depth++
		case c == ')':
			depth = max(depth-1, 0)
		case c == ',' && (depth == 0 || i == len(s)):
			if item := strings.TrimLeft(s[start:i], " \t\r\n"); item != "" {
				from := i - len(item)
				items = append(items, span{from, from + len(strings.TrimRight(item, " \t\r\n"))})
			}
			start = i + 1
		}
	}
	return items
}

// commaEntries reads a string as a list. Where escapes hide the items' places
// in the source, their spans are empty, and an edit rewrites the whole value.
func commaEntries(n *Node) []entry {
	inner := n.span
	switch first := n.doc.src[n.start]; {
	case n.doc.text(n.start, n.end) == n.str:
	case quoteMark(first) != "":
		inner = span{n.start + 1, max(n.start+1, n.end-1)}
	case first == '|' || first == '>':
		inner.start = min(n.doc.lineEnd(n.start), n.end)
	}
	items, places := splitCommas(n.str), splitCommas(n.doc.text(inner.start, inner.end))
	entries := make([]entry, len(items))
	for i, item := range items {
		s := span{n.start, n.start}
		if len(places) == len(items) {
			s = span{inner.start + places[i].start, inner.start + places[i].end}
		}
		entries[i] = entry{span: s, node: &Node{doc: n.doc, kind: String, form: implied, parent: n,
			str: n.str[item.start:item.end], span: s, at: s.start}}
	}
	return entries
}

func (e yamlEditor) addToCommas(p place, index int, entries []entry) []splice {
	mark := quoteMark(e.src[p.start])
	if old := entries[0].node.spelling; p.kind == List && old != "" {
		mark = quoteMark(old[0])
	}
	texts := make([]string, len(entries))
	for i, item := range entries {
		texts[i] = item.node.Str()
		switch mark {
		case `"`:
			texts[i] = strings.TrimSuffix(quote(texts[i])[1:], `"`)
		case "'":
			texts[i] = strings.ReplaceAll(texts[i], "'", "''")
		}
	}
	separator := ", "
	if old := p.children(); len(old) > 1 && old[0].end+1 == old[1].start {
		separator = ","
	}
	text := strings.Join(texts, separator)
	switch {
	case p.kind == List:
		return []splice{{p.span, mark + text + mark}}
	case len(p.entries) == 0:
		return []splice{put(p.start+1, text)}
	case index == 0:
		return []splice{put(p.entries[0].start, text+separator)}
	}
	return []splice{put(p.entries[index-1].end, separator+text)}
}

func (e yamlEditor) dropFromCommas(p place, indexes []int) []splice {
	if len(indexes) == len(p.entries) {
		return []splice{{p.span, emptyCommaString}}
	}
	cuts := make([]splice, 0, len(indexes))
	for nth, i := range indexes {
		if nth == i { // nothing stays before it
			cuts = append(cuts, cut(p.entries[i].start, p.entries[i+1].start))
		} else {
			cuts = append(cuts, cut(p.entries[i-1].end, p.entries[i].end))
		}
	}
	return cuts
}
