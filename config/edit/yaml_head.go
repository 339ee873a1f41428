package edit

import (
	"bytes"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"
)

const fence = "---"

var (
	// topLevelPair matches a key in the first column, up to its value.
	topLevelPair = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\w-]+:[ \t]+`) })
	yamlProblem  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?:yaml: )?(?:line (\d+): )?(.*)`) })
	// countsFromZero matches the messages of the library's parser, which unlike
	// its scanner counts lines from 0.
	countsFromZero = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^did not find expected (key|node|'[,-]|<)`) })
)

func (d *Doc) isFence(line int) bool {
	return bytes.HasPrefix(d.src[line:], []byte(fence)) && d.onlySpace(line+len(fence), d.nextLine(line))
}

func (e yamlEditor) parse() error {
	e.root = &Node{doc: e.Doc, kind: Object, form: implied}
	if !e.isFence(e.textStart()) {
		return nil
	}
	start := e.nextLine(e.textStart())
	e.head = span{start, start}
	for ; !e.isFence(e.head.end); e.head.end = e.nextLine(e.head.end) {
		if e.head.end == len(e.src) {
			return e.errorAt(0, "the front matter has no closing "+fence)
		}
	}
	if e.head.end-start > MaxFrontMatterBytes {
		return e.errorAt(0, fmt.Sprintf("the front matter is larger than %d MB", MaxFrontMatterBytes>>20))
	}
	for line := start; line < e.head.end; line = e.nextLine(line) {
		if e.nextLine(line)-e.lineEnd(line) > len("\r\n") {
			return e.errorAt(line, "a carriage return stands inside the line; save the file with LF or CRLF line ends")
		}
	}

	r := yamlReader{Doc: e.Doc, anchors: map[*yaml.Node]anchored{}}
	var tree yaml.Node
	if yaml.Unmarshal(e.src[start:e.head.end], &tree) != nil {
		masked := spacesForTabs(e.src[start:e.head.end])
		r.asText = e.maskLooseValues(masked)
		e.loose = len(r.asText)
		if err := yaml.Unmarshal(masked, &tree); err != nil {
			return yamlSyntaxError(err)
		}
	}
	end := start
	if len(tree.Content) > 0 {
		root, err := r.node(tree.Content[0], start, 1)
		if err != nil {
			return err
		}
		if root.kind != Object {
			return e.errorAt(root.start, "front matter must be lines of the form key: value")
		}
		e.root, end = root, root.end
	}
	if rest := e.skipTrivia(end); rest != e.head.end {
		return e.errorAt(rest, "this line is not part of the front matter's keys; check its indent")
	}
	return nil
}

func yamlSyntaxError(err error) error {
	m := yamlProblem().FindStringSubmatch(err.Error())
	line, _ := strconv.Atoi(m[1]) // the library names no line for the first
	cause := m[2]
	if before, _, ok := strings.Cut(cause, "anchor '"); ok {
		cause = before + "anchor; put a value that starts with * in quotes"
	}
	if countsFromZero().MatchString(cause) {
		line++
	}
	return &SyntaxError{Line: max(line, 1) + 1, Cause: "the front matter is not valid YAML: " + cause}
}

// spacesForTabs returns a copy of a head in which an indent of tabs, which YAML
// forbids, is as many spaces. Beside lines indented with spaces a tab has no
// one meaning, so there it stays an error.
func spacesForTabs(head []byte) []byte {
	head = bytes.Clone(head)
	if bytes.Contains(head, []byte("\n ")) {
		return head
	}
	for line := range bytes.Lines(head) {
		for i := 0; line[i] == '\t'; i++ {
			line[i] = ' '
		}
	}
	return head
}

// maskLooseValues overwrites, in a copy of the head, the top-level values that
// are not YAML, such as that of `description: Use when: x`, which Claude Code
// reads as text. It returns the end of each such value by its start.
func (e yamlEditor) maskLooseValues(masked []byte) map[int]int {
	ends, hasAnchors := map[int]int{}, bytes.Contains(masked, []byte(" &"))
	for line := e.head.start; line < e.head.end; {
		start, end := line, e.lineEnd(line)
		for line = e.nextLine(line); line < e.head.end && (isBlank(e.src[line]) || isBreak(e.src[line])); line = e.nextLine(line) {
			if first := e.src[e.skipBlanks(line)]; !isBreak(first) && first != '#' {
				end = e.lineEnd(line)
			}
		}
		key := topLevelPair().Find(e.src[start:end])
		if key == nil || yaml.Unmarshal(masked[start-e.head.start:line-e.head.start], new(yaml.Node)) == nil {
			continue
		}
		start, end = start+len(key), e.backBlanks(end)
		if start >= end || !readsAsText(e.src[start:end], hasAnchors) {
			continue
		}
		ends[start] = end
		for at := start; at < end; at++ {
			if c := &masked[at-e.head.start]; *c != ' ' && !isBreak(*c) {
				*c = 'x'
			}
		}
	}
	return ends
}

// readsAsText tells prose from a list, map, quoted string or alias that is
// broken or reaches beyond its own lines.
func readsAsText(value []byte, hasAnchors bool) bool {
	count := func(c byte) int { return bytes.Count(value, []byte{c}) }
	switch c := value[0]; c {
	case '[', '{':
		return count(c) == count(c+2) && count('\n') == 0 && (count(',') == 0 || value[len(value)-1] != c+2)
	case '"', '\'':
		return count(c) > 1
	case '*':
		return !hasAnchors
	case '#', '&', '|', '>', '\r', '\n':
		return false
	}
	return true
}
