package split

import (
	"bytes"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	gmtext "github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// document is a Markdown file with what a parser found in it.
type document struct {
	source     string
	prose      string // source with front matter and code blanked, byte for byte
	bodyStart  int    // after a byte order mark and front matter
	eol        string
	headings   []*heading
	terms      []term
	termCounts map[string]int
	targets    map[string]bool // of every link, image and definition
}

type heading struct {
	start, end int // whole lines
	level      int
	title      string // its text without markup
	anchor     string
	nested     bool // in a list or a quote, where no section can start
}

type patternSet struct{ head, anchorLine, htmlAnchor, fileImport, target, definition, label *regexp.Regexp }

var patterns = sync.OnceValue(func() patternSet {
	const target = `(<[^<>\n]*>|(?:\\.|[^\s()\\]|\([^\s()]*\))+)`
	const definition = `(?m)^[ \t>]*\[((?:\\.|[^\[\]\\])+)\]:\s*`
	return patternSet{
		head:       regexp.MustCompile(`^\x{feff}?(?:---[ \t]*\r?\n[\w"'-]+:(?s:.*?)\n---[ \t]*\r?\n)?`),
		anchorLine: regexp.MustCompile(`^<a (?:id|name)=[^<>]*>(?:</a>)?$`),
		htmlAnchor: regexp.MustCompile(`<\w[^<>]*\s(?:id|name)=["']([^"']+)["']`),
		fileImport: regexp.MustCompile(`(?:^|[\s*_(])@([\w.~/](?:\\ |\S)*)`),
		target:     regexp.MustCompile(`\]\(\s*` + target + `|` + definition + target + `|<\w[^<>]*?\s(?:src|href)=["']([^"']+)["']`),
		definition: regexp.MustCompile(definition + `[^\r\n]+(?:\r?\n[ \t]+["'(][^\r\n]*)?`),
		label:      regexp.MustCompile(`\[((?:\\.|[^\[\]\\])+)\]`),
	}
})

func parse(source []byte) *document {
	d := &document{source: string(source), eol: "\n", targets: map[string]bool{}, termCounts: map[string]int{}}
	if 2*bytes.Count(source, []byte("\r\n")) > bytes.Count(source, []byte("\n")) {
		d.eol = "\r\n"
	}
	d.bodyStart = len(patterns().head.Find(source))
	// Line ends in place of the head keep every offset, and keep front matter from reading as a heading.
	body := append(bytes.Repeat([]byte("\n"), d.bodyStart), source[d.bodyStart:]...)
	prose := bytes.Clone(body)
	hide := func(s gmtext.Segment) {
		for i := s.Start; i < s.Stop; i++ {
			if prose[i] != '\n' {
				prose[i] = '`'
			}
		}
	}

	context, used := parser.NewContext(), anchors{}
	root := goldmark.DefaultParser().Parse(gmtext.NewReader(body), parser.WithContext(context))
	_ = ast.Walk(root, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch n := node.(type) {
		case *ast.Heading:
			h := d.heading(n, body)
			h.anchor = used.take(h.title)
			d.headings = append(d.headings, h)
		case *ast.FencedCodeBlock, *ast.CodeBlock:
			for i := range n.Lines().Len() {
				hide(n.Lines().At(i))
			}
		case *ast.Text:
			if n.Parent().Kind() == ast.KindCodeSpan {
				hide(n.Segment)
			}
			d.noteTerm(n)
		case *ast.Link:
			d.targets[string(n.Destination)] = true
		case *ast.Image:
			d.targets[string(n.Destination)] = true
		}
		return ast.WalkContinue, nil
	})
	for _, reference := range context.References() {
		d.targets[string(reference.Destination())] = true
	}
	for _, t := range d.terms {
		d.termCounts[t.text]++
	}
	d.prose = string(prose)
	return d
}

func (d *document) heading(n *ast.Heading, body []byte) *heading {
	h := &heading{start: d.lineStart(n.Pos()), end: d.lineEnd(n.Pos()), level: n.Level, nested: n.Parent().Kind() != ast.KindDocument}
	if lines := n.Lines(); lines.Len() > 0 && lines.At(0).Start <= n.Pos() { // no # before the text: it is underlined
		h.start = d.lineStart(lines.At(0).Start)
		h.end = d.lineEnd(d.lineEnd(lines.At(lines.Len() - 1).Start))
	}
	// An anchor written just above a heading names that heading.
	if before := strings.TrimRightFunc(d.source[:h.start], unicode.IsSpace); len(before) > d.bodyStart {
		if start := d.lineStart(len(before)); patterns().anchorLine.MatchString(before[start:]) {
			h.start = start
		}
	}
	var title []byte
	_ = ast.Walk(n, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if t, ok := node.(*ast.Text); ok && entering {
			if title = append(title, t.Value(body)...); t.SoftLineBreak() {
				title = append(title, ' ')
			}
		}
		return ast.WalkContinue, nil
	})
	h.title = strings.TrimSpace(string(util.ResolveEntityNames(util.UnescapePunctuations(title))))
	return h
}

func (d *document) lineStart(at int) int {
	return max(d.bodyStart, strings.LastIndexByte(d.source[:at], '\n')+1)
}

func (d *document) lineEnd(at int) int {
	if i := strings.IndexByte(d.source[at:], '\n'); i >= 0 {
		return at + i + 1
	}
	return len(d.source)
}

func (d *document) blank(start, end int) bool {
	return start >= end || strings.TrimSpace(d.source[start:end]) == ""
}

// paragraphEnd returns s ending in a blank line, unless it holds no text.
func (d *document) paragraphEnd(s string) string {
	for strings.Trim(s, "\ufeff") != "" && !strings.HasSuffix(s, "\n\n") && !strings.HasSuffix(s, "\n\r\n") {
		s += d.eol
	}
	return s
}

// imports reports whether a section holds an @path that a CLI expands. A handle or a package name is not one.
func (d *document) imports(s *section, exists func(string) bool) bool {
	for _, match := range patterns().fileImport.FindAllStringSubmatch(d.prose[s.start:s.end], -1) {
		path, _, _ := strings.Cut(strings.ReplaceAll(strings.TrimRight(match[1], ".,;:!?)*_"), `\ `, " "), "#")
		if strings.HasSuffix(path, ".md") || strings.HasPrefix(path, "~/") || exists(path) {
			return true
		}
	}
	return false
}

// anchor is the name that GitHub gives a heading.
func anchor(title string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == ' ':
			return '-'
		case r == '-' || r == '_' || unicode.IsLetter(r) || unicode.IsNumber(r) || unicode.IsMark(r):
			return unicode.ToLower(r)
		}
		return -1
	}, title)
}

// anchors numbers the repeated headings of one file.
type anchors map[string]int

func (a anchors) take(title string) string {
	name := anchor(title)
	if a[name]++; a[name] > 1 {
		return name + "-" + strconv.Itoa(a[name]-1)
	}
	return name
}
