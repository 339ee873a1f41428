// Package edit reads and edits JSON (with comments), TOML and the YAML front
// matter of Markdown files. An edit splices the bytes that it must change, in
// the file's own style, and leaves every other byte alone.
//
// All three formats are read into one tree of nodes that know their place in
// the source. A format's editor turns a change into splices; the result is
// parsed again and compared with the change before it is returned.
package edit

import (
	"bytes"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// Limits on a document. Past one, Parse returns a SyntaxError.
const (
	// MaxDepth is how deeply lists and objects may nest.
	MaxDepth = 200
	// MaxValues is how many values a JSON file may hold. Each takes far more memory than text once it is read.
	MaxValues = 3_000_000
	// MaxTOMLBytes is the size of a TOML file, which is always read whole.
	MaxTOMLBytes = 4 << 20
	// MaxFrontMatterBytes is the size of a Markdown file's head.
	MaxFrontMatterBytes = 4 << 20
	// MaxAliasNodes is how many values YAML aliases may stand for in all.
	MaxAliasNodes = 100_000
)

const (
	bom = "\xef\xbb\xbf"
	// lineBlock is the distance between the offsets whose line is kept.
	lineBlock = 4096
)

// Format is the syntax of a file.
type Format int

// The formats.
const (
	JSON        Format = iota // comments and trailing commas are accepted
	TOML                      // every form of table
	FrontMatter               // the YAML head of a Markdown file
)

// FormatOf picks a format by extension: .toml, .md, else JSON.
func FormatOf(path string) Format {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".toml":
		return TOML
	case ".md":
		return FrontMatter
	}
	return JSON
}

// Key is a path of member names. A name is never split on dots.
type Key []string

// Child returns a copy of k, extended by names.
func (k Key) Child(names ...string) Key { return slices.Concat(k, names) }

// String joins the names with dots, quoting those that need it.
func (k Key) String() string {
	parts := make([]string, len(k))
	for i, name := range k {
		parts[i] = tomlKey(name)
	}
	return strings.Join(parts, ".")
}

// SyntaxError says where and why a file does not parse. It never quotes the
// file's text, which may hold secrets.
type SyntaxError struct {
	Line  int
	Cause string
}

func (e *SyntaxError) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Cause) }

// Quirks are the things in a file that a strict JSON reader refuses.
type Quirks struct {
	BOM                            bool
	CommentLine, TrailingCommaLine int // the first of each; 0 for none
}

// Doc is a parsed file. It is immutable and safe for concurrent use.
type Doc struct {
	format  Format
	src     []byte
	root    *Node
	newline string       // the line end that the file uses first
	lines   func() []int // the line at every lineBlock bytes

	// JSON only.
	checked        []span // large strict containers, which no scan enters twice
	comment, comma int    // one past the first comment and trailing comma; 0 for none

	// TOML only.
	statements []entry // headers and pairs, in file order

	// Front matter only.
	head  span // the lines between the fences
	loose int  // values that are not valid YAML and were read as text
}

// Parse reads src, which the caller must not change afterwards. Empty, blank
// or comment-only input, or Markdown with no front matter, is an empty object.
func Parse(f Format, src []byte) (*Doc, error) { return parse(f, src, nil) }

func parse(f Format, src []byte, checked []span) (*Doc, error) {
	if isUTF16(src) {
		return nil, &SyntaxError{Line: 1, Cause: "the file is saved as UTF-16; save it as UTF-8"}
	}
	d := &Doc{format: f, src: src, checked: checked, newline: "\n"}
	if d.byteAt(bytes.IndexByte(src, '\n')-1) == '\r' {
		d.newline = "\r\n"
	}
	d.lines = sync.OnceValue(d.countLines)
	if err := d.editor().parse(); err != nil {
		return nil, err
	}
	return d, nil
}

func isUTF16(src []byte) bool {
	if len(src) < 2 {
		return false
	}
	mark := string(src[:2])
	return mark == "\xff\xfe" || mark == "\xfe\xff" || (src[0] == 0) != (src[1] == 0)
}

// Bytes returns the file's content, which the caller must not change.
func (d *Doc) Bytes() []byte { return d.src }

// Root returns the top value.
func (d *Doc) Root() *Node {
	if d == nil {
		return nil
	}
	return d.root
}

// Get returns the value at key, or nil.
func (d *Doc) Get(key ...string) *Node { return d.Root().Get(key...) }

// Quirks reports a BOM in any format, and comments and trailing commas in JSON.
func (d *Doc) Quirks() Quirks {
	q := Quirks{BOM: d.textStart() > 0}
	if d.comment > 0 {
		q.CommentLine = d.line(d.comment - 1)
	}
	if d.comma > 0 {
		q.TrailingCommaLine = d.line(d.comma - 1)
	}
	return q
}

func (d *Doc) textStart() int {
	if bytes.HasPrefix(d.src, []byte(bom)) {
		return len(bom)
	}
	return 0
}

func (d *Doc) countLines() []int {
	lines := []int{1}
	for block := range slices.Chunk(d.src, lineBlock) {
		lines = append(lines, lines[len(lines)-1]+bytes.Count(block, []byte("\n")))
	}
	return lines
}

func (d *Doc) line(at int) int {
	line, from := 1, at-at%lineBlock
	if from > 0 {
		line = d.lines()[at/lineBlock]
	}
	return line + bytes.Count(d.src[from:at], []byte("\n"))
}

func (d *Doc) errorAt(at int, cause string) error {
	return &SyntaxError{Line: d.line(at), Cause: cause}
}

func tooDeep() string { return fmt.Sprintf("values nest more than %d deep", MaxDepth) }
