package split

import (
	"cmp"
	"net/url"
	"path"
	"strings"

	"github.com/yuin/goldmark/util"
)

// linker rewrites link targets for the file that their text ends up in. The index is the file "".
type linker struct {
	doc         *document
	options     Options
	places      map[string]place  // by the anchor in the source
	definitions map[string][2]int // the first definition of each reference label
}

type place struct{ file, anchor string }

func newLinker(doc *document, sections []*section, o Options) *linker {
	l := &linker{doc: doc, options: o, places: map[string]place{}, definitions: map[string][2]int{}}
	used := map[string]anchors{}
	for _, s := range sections {
		if used[s.file] == nil {
			used[s.file] = anchors{}
		}
		for _, h := range s.headings {
			l.places[h.anchor] = place{s.file, used[s.file].take(h.title)}
		}
		for _, match := range patterns().htmlAnchor.FindAllStringSubmatch(doc.prose[s.start:s.end], -1) {
			l.places[strings.ToLower(match[1])] = place{s.file, match[1]}
		}
	}
	for _, match := range patterns().definition.FindAllStringSubmatchIndex(doc.prose, -1) {
		if label := l.label(match[2], match[3]); l.definitions[label] == [2]int{} {
			l.definitions[label] = [2]int{match[2] - len("["), match[1]}
		}
	}
	return l
}

func (l *linker) label(start, end int) string {
	return util.ToLinkReference([]byte(l.doc.source[start:end]))
}

// rewrite returns a part of the source as it must read in a file.
func (l *linker) rewrite(start, end int, file string) string {
	var out strings.Builder
	source, done := l.doc.source[start:end], 0
	for _, match := range patterns().target.FindAllStringSubmatchIndex(l.doc.prose[start:end], -1) {
		inline, label, defined, html := match[2:4], match[4:6], match[6:8], match[8:10]
		from, to := max(inline[0], defined[0], html[0]), max(inline[1], defined[1], html[1])
		if source[from] == '<' && source[to-1] == '>' {
			from, to = from+1, to-1
		}
		isFootnote := label[0] >= 0 && source[label[0]] == '^'
		if target := source[from:to]; html[0] >= 0 || l.doc.targets[target] && !isFootnote {
			out.WriteString(source[done:from] + l.retarget(target, file))
			done = to
		}
	}
	return out.String() + source[done:]
}

func (l *linker) retarget(target, file string) string {
	location, fragment, _ := strings.Cut(target, "#")
	if location == "" || path.Clean(location) == l.options.Name {
		decoded, _ := url.PathUnescape(fragment)
		to, known := l.places[strings.ToLower(cmp.Or(decoded, fragment))]
		if !known && location == "" {
			return target
		}
		if known {
			if !strings.EqualFold(to.anchor, decoded) {
				fragment = to.anchor
			}
			return l.route(file, to.file) + "#" + fragment
		}
	}
	first, _, _ := strings.Cut(location, "/")
	if file == "" || l.options.Back == "." || first == "" || first == "~" || strings.ContainsAny(first, ":$") {
		return target
	}
	return escapePath(l.options.Back) + "/" + strings.TrimPrefix(target, "./")
}

// route is the path that leads from one file to another.
func (l *linker) route(from, to string) string {
	switch {
	case from == to:
		return ""
	case from == "":
		return escapePath(path.Join(l.options.Folder, to))
	case to == "":
		return escapePath(path.Join(l.options.Back, l.options.Name))
	}
	return escapePath(to)
}

// escapePath escapes only what would end or bend a link, because a model opens the path as it is written.
func escapePath(p string) string {
	return strings.NewReplacer("%", "%25", " ", "%20", "(", "%28", ")", "%29", "#", "%23", "?", "%3F", "<", "%3C", "@", "%40").Replace(p)
}

// missingDefinitions returns the reference definitions that a file's sections use and that now stand in another file.
func (l *linker) missingDefinitions(sections []*section, file string) string {
	settled := map[string]bool{}
	for _, s := range sections {
		for _, match := range patterns().definition.FindAllStringSubmatchIndex(l.doc.prose[s.start:s.end], -1) {
			settled[l.label(s.start+match[2], s.start+match[3])] = true
		}
	}
	var out strings.Builder
	for _, s := range sections {
		for _, match := range patterns().label.FindAllStringSubmatchIndex(l.doc.prose[s.start:s.end], -1) {
			label := l.label(s.start+match[2], s.start+match[3])
			if at, ok := l.definitions[label]; ok && !settled[label] && !strings.HasPrefix(l.doc.prose[s.start+match[1]:], "(") {
				settled[label] = true
				out.WriteString(l.rewrite(at[0], at[1], file) + l.doc.eol)
			}
		}
	}
	return out.String()
}
