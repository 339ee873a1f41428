package split

import (
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"

	"mcptrim/internal/text"
)

// term is a few words that hint at what a section covers: a name in code, or bold words that open a paragraph.
type term struct {
	at     int
	text   string
	isCode bool
}

func (d *document) noteTerm(n *ast.Text) {
	const shortest, longest = 4, 32
	span := n.Parent()
	words := strings.TrimRight(d.source[n.Segment.Start:n.Segment.Stop], ".: ")
	if span.ChildCount() > 1 || len(words) < shortest || len(words) > longest || span.Parent() == nil || span.Parent().Kind() == ast.KindHeading {
		return
	}
	if bold, ok := span.(*ast.Emphasis); ok && bold.Level == 2 && bold.PreviousSibling() == nil {
		d.terms = append(d.terms, term{n.Segment.Start, plain(words), false})
	} else if span.Kind() == ast.KindCodeSpan && !strings.ContainsAny(words, "@ ") {
		d.terms = append(d.terms, term{n.Segment.Start, text.MarkdownCode(words), true})
	}
}

// whenToRead follows a section's title in the index. It names the section's parts, or else the terms that set it apart.
func (d *document) whenToRead(s *section) string {
	const when, mostParts, mostTerms = "read when the task touches this topic.", 6, 4
	if parts := s.parts(); len(parts) > 0 {
		return when + " It covers " + text.Some(parts, mostParts) + "."
	}
	if terms := d.termsOf(s); len(terms) > 0 {
		return when + " It mentions " + strings.Join(terms[:min(len(terms), mostTerms)], ", ") + "."
	}
	return when
}

// parts returns the titles of the highest headings within the section.
func (s *section) parts() (titles []string) {
	level := 0
	for _, h := range s.headings {
		if h.start > s.heading.start && h.title != "" && (level == 0 || h.level <= level) {
			titles, level = append(titles, plain(h.title)), h.level
		}
	}
	return titles
}

// termsOf returns the bold openings of a section if it has several, or else the names that stand mostly in it,
// the most frequent first.
func (d *document) termsOf(s *section) []string {
	var bold, names []string
	here := map[string]int{}
	from, _ := slices.BinarySearchFunc(d.terms, s.start, func(t term, at int) int { return t.at - at })
	for _, t := range d.terms[from:] {
		if t.at >= s.end {
			break
		}
		switch here[t.text]++; {
		case here[t.text] > 1:
		case t.isCode:
			names = append(names, t.text)
		default:
			bold = append(bold, t.text)
		}
	}
	if len(bold) > 1 {
		return bold
	}
	names = slices.DeleteFunc(names, func(name string) bool { return 2*here[name] <= d.termCounts[name] })
	slices.SortStableFunc(names, func(a, b string) int { return here[b] - here[a] })
	return names
}

// plain writes a title so that it is neither markup nor an import.
func plain(title string) string {
	words := strings.Fields(title)
	for i, word := range words {
		if strings.ContainsAny(word, "@[]<>*`\\") || strings.HasPrefix(word, "_") {
			words[i] = text.MarkdownCode(word)
		}
	}
	return strings.Join(words, " ")
}
