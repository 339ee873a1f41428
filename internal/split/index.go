package split

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"mcptrim/internal/text"
)

// The comment under the index's heading lets a later split find the list, and leave in place the sections kept before.
const (
	markerStart = "<!-- mcptrim split"
	markerKeeps = ", keeps:"
	markerEnd   = " -->"
	entryStart  = "- ["
)

// index is the list of moved sections, new or from an earlier split.
type index struct {
	doc     *document
	section *section // nil until the file has been split
	kept    []string // anchors
	entries int
	// In an earlier index: where its comment starts and ends, and where its list ends.
	markerAt, markerTo, listEnd int
}

// marks reports whether the comment follows a heading.
func (d *document) marks(h *heading) bool {
	return strings.HasPrefix(strings.TrimSpace(d.source[h.end:]), markerStart)
}

func (d *document) markedHeading() *heading {
	if i := slices.IndexFunc(d.headings, d.marks); i >= 0 {
		return d.headings[i]
	}
	return nil
}

func findIndex(doc *document, sections []*section) *index {
	x := &index{doc: doc}
	marked := doc.markedHeading()
	i := slices.IndexFunc(sections, func(s *section) bool { return slices.Contains(s.headings, marked) })
	if i < 0 {
		return x
	}
	x.section = sections[i]
	x.markerAt = marked.end + strings.Index(doc.source[marked.end:], markerStart)
	x.markerTo = doc.lineEnd(x.markerAt)
	_, kept, _ := strings.Cut(strings.TrimSuffix(strings.TrimSpace(doc.source[x.markerAt:x.markerTo]), markerEnd), markerKeeps)
	for name := range strings.FieldsSeq(kept) {
		x.kept = append(x.kept, strings.TrimPrefix(name, "#"))
	}
	x.listEnd = x.markerTo
	for at := x.markerTo; at < x.section.end; at = doc.lineEnd(at) {
		if strings.HasPrefix(doc.source[at:], entryStart) {
			x.entries, x.listEnd = x.entries+1, doc.lineEnd(at)
		}
	}
	return x
}

// keep adds the sections that the user names. Case, emoji and punctuation need not match.
func (x *index) keep(sections []*section, names []string) error {
	for _, name := range names {
		wanted := fileStem(name)
		if !slices.ContainsFunc(sections[1:], func(s *section) bool { return s.isCalled(wanted) }) {
			var titles []string
			for _, s := range sections[1:] {
				titles = append(titles, fmt.Sprintf("%q", s.heading.title))
			}
			return fmt.Errorf("it has no section %q to keep: its sections are %s", name, text.Some(titles, 40))
		}
		if !slices.Contains(x.kept, wanted) {
			x.kept = append(x.kept, wanted)
		}
	}
	return nil
}

func (x *index) keeps(s *section) bool { return slices.ContainsFunc(x.kept, s.isCalled) }

// isCalled also takes the name of a heading above, so that keeping a part keeps the sections in it.
func (s *section) isCalled(stem string) bool {
	return fileStem(s.heading.title) == stem || slices.ContainsFunc(s.above, func(h *heading) bool { return fileStem(h.title) == stem })
}

// write returns the file without its moved sections, and with a line for each.
func (x *index) write(links *linker, sections, moved []*section, depth int) string {
	eol := x.doc.eol
	marker := markerStart
	if len(x.kept) > 0 {
		marker += markerKeeps + " #" + strings.Join(x.kept, " #")
	}
	marker += markerEnd + eol

	var list strings.Builder
	for _, s := range moved {
		list.WriteString(entryStart + plain(cmp.Or(s.heading.title, s.file)) + "](" + links.route("", s.file) + "): " + x.doc.whenToRead(s) + eol)
	}
	staying := slices.DeleteFunc(slices.Clone(sections), func(s *section) bool { return s.file != "" })
	if definitions := links.missingDefinitions(staying, ""); definitions != "" {
		list.WriteString(eol + definitions)
	}

	var out strings.Builder
	for _, s := range sections {
		switch {
		case s == x.section:
			out.WriteString(links.rewrite(s.start, x.markerAt, "") + marker + x.doc.source[x.markerTo:x.listEnd])
			if !strings.HasSuffix(out.String(), "\n") {
				out.WriteString(eol)
			}
			out.WriteString(list.String() + links.rewrite(x.listEnd, s.end, ""))
		case s.file == "":
			out.WriteString(links.rewrite(s.start, s.end, ""))
		case s == moved[0] && x.section == nil:
			before := x.doc.paragraphEnd(out.String())
			out.Reset()
			out.WriteString(before + strings.Repeat("#", depth) + " Read when needed" + eol + eol + marker + eol +
				introduction(links.options.Origin) + eol + eol + list.String())
			if staying[len(staying)-1].start > s.start {
				out.WriteString(eol)
			}
		}
	}
	return out.String()
}

func introduction(origin string) string {
	const advice = "These files are part of these instructions. Read one before you start on the work that its line names."
	if origin == "" {
		return advice
	}
	return advice + " Their paths start at " + origin + "."
}
