// Package split turns a long instruction file into a short index and one file for each section.
// Sections move word for word; only link targets change, so that they lead where they did.
package split

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"mcptrim/internal/text"
)

// MaxBytes is the largest file that Split takes.
const MaxBytes = 1 << 20

// Options say where the sections go and which ones stay. Paths use forward slashes.
type Options struct {
	Name   string   // the file's own name, by which it may link to itself
	Folder string   // where the sections go, from the file's folder
	Back   string   // the file's folder, from Folder
	Origin string   // how the index names the file's folder to a reader who may be elsewhere; empty if there is no need
	Taken  []string // the names that Folder already holds
	Keep   []string // titles or anchors of sections that stay
	Depth  int      // the deepest heading level that starts a section; 0 chooses it
	// Exists reports whether a path, from the file's folder, leads to a file.
	Exists func(path string) bool
}

// Result is the new index and the files to make.
type Result struct {
	Index []byte
	Files []File
	// Importing names the sections that stay because they import a file, which a CLI would not load from elsewhere.
	Importing []string
}

// File is one moved section.
type File struct {
	Name  string // within Options.Folder
	Title string
	Text  []byte
}

// section is a run of whole lines. The opening text is the first, and has no heading of its own.
type section struct {
	start, end int
	heading    *heading
	headings   []*heading // all that it holds
	above      []*heading // the higher headings that it stands under, but for the file's title
	file       string     // empty while it stays in the index
}

// Split plans the split. With nothing to move, as in a file that was split before, it returns the source and no files.
func Split(source []byte, o Options) (*Result, error) {
	if len(source) > MaxBytes {
		return nil, fmt.Errorf("it is over the limit of %s for an instruction file", text.Bytes(MaxBytes))
	}
	if bytes.IndexByte(source, 0) >= 0 {
		return nil, errors.New("it holds a NUL byte, as UTF-16 and binary files do: save it as UTF-8 text")
	}
	if !bytes.Contains(source, []byte("\n")) && bytes.Contains(source, []byte("\r")) {
		return nil, errors.New("its lines end in CR alone: save it with LF or CRLF")
	}
	doc := parse(source)
	sections, depth := doc.sections(o.Depth)
	if len(sections) == 1 {
		return nil, errors.New("it has no headings to split at: give each part a heading such as ## Testing")
	}
	index := findIndex(doc, sections)
	if err := index.keep(sections, o.Keep); err != nil {
		return nil, err
	}

	result := &Result{Index: source}
	names := text.FileNames{}
	for _, name := range o.Taken {
		names.Reserve(name)
	}
	var moved []*section
	for _, s := range sections[1:] {
		switch {
		case s == index.section || index.keeps(s) || doc.blank(s.heading.end, s.end):
		case doc.imports(s, o.Exists):
			result.Importing = append(result.Importing, s.heading.title)
		default:
			// The number keeps the order, and keeps a section called Agents from becoming a start-up file.
			s.file = names.Take(fmt.Sprintf("%02d-%s", index.entries+len(moved)+1, shortStem(s.heading.title)), ".md")
			moved = append(moved, s)
		}
	}
	if len(moved) == 0 {
		return result, nil
	}

	links := newLinker(doc, sections, o)
	for _, s := range moved {
		body := links.rewrite(s.start, s.end, s.file)
		if definitions := links.missingDefinitions([]*section{s}, s.file); definitions != "" {
			body = doc.paragraphEnd(body) + definitions
		}
		result.Files = append(result.Files, File{s.file, s.heading.title, []byte(body)})
	}
	result.Index = []byte(index.write(links, sections, moved, depth))
	return result, nil
}

func fileStem(title string) string {
	return strings.Join(strings.FieldsFunc(anchor(strings.ReplaceAll(title, "/", " ")), func(r rune) bool {
		return r == '-' || r == '\ufe0f'
	}), "-")
}

// shortStem ends a long stem with a whole word.
func shortStem(title string) string {
	const mostBytes = 40
	stem := fileStem(title)
	if len(stem) > mostBytes {
		if end := strings.LastIndexByte(stem[:mostBytes+1], '-'); end > 0 {
			return stem[:end]
		}
	}
	return stem
}

// sections cuts the document at headings down to a depth, and returns the depth that it used.
func (d *document) sections(depth int) ([]*section, int) {
	if marked := d.markedHeading(); depth == 0 && marked != nil {
		depth = marked.level
	}
	if depth > 0 {
		return d.cut(depth), depth
	}
	// A single section would only move the whole text, so look deeper for a level that has several.
	const usual, deepest = 2, 6
	for depth := usual; depth <= deepest; depth++ {
		if sections := d.cut(depth); len(sections) > 2 {
			return sections, depth
		}
	}
	return d.cut(usual), usual
}

func (d *document) cut(depth int) []*section {
	sections := []*section{{}}
	var open []*heading
	for i, h := range d.headings {
		last := sections[len(sections)-1]
		isTitle := i == 0 && h.level == 1 && (d.blank(d.bodyStart, h.start) ||
			!slices.ContainsFunc(d.headings[1:], func(other *heading) bool { return other.level == 1 }))
		switch {
		case h.nested || h.level > depth || isTitle && !d.marks(h):
		case last.heading != nil && last.heading.level < h.level && d.blank(last.heading.end, h.start) && !d.marks(h):
			last.heading = h // a heading with no text of its own goes with its first section
		default:
			last.end = h.start
			last = &section{start: h.start, heading: h}
			sections = append(sections, last)
		}
		if last.headings = append(last.headings, h); last.heading == h {
			last.above = slices.DeleteFunc(slices.Clone(open), func(other *heading) bool { return other.level >= h.level })
			open = append(slices.Clone(last.above), h)
		}
	}
	sections[len(sections)-1].end = len(d.source)
	return sections
}
