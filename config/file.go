package config

import (
	"errors"
	"fmt"
	"io/fs"

	"mcptrim/config/edit"
	"mcptrim/internal/host"
)

// File is one file of a snapshot. One that is missing or broken reads as empty.
type File struct {
	Path string // as the CLI names it
	Real string // with links resolved
	// Doc is nil when the file is missing or broken.
	Doc *edit.Doc
	// Err says why an existing file could not be read or parsed.
	Err  error
	seed string
}

// Exists reports whether there is a file, broken or not.
func (f *File) Exists() bool { return f.Doc != nil || f.Err != nil }

// Get returns the value at a key, or nil.
func (f *File) Get(key ...string) *edit.Node {
	if f.Doc == nil {
		return nil
	}
	return f.Doc.Get(key...)
}

// Seeded returns the file with the text that it starts with if a mark has to make it.
func (f *File) Seeded(text string) *File {
	seeded := *f
	seeded.seed = text
	return &seeded
}

// Dialect is what a CLI accepts in one of its JSON files beyond the standard.
type Dialect struct {
	Comments, TrailingCommas bool
}

// Lenient is the dialect that accepts all that mcptrim does. It also suits TOML and front matter.
var Lenient = Dialect{Comments: true, TrailingCommas: true}

// Check notes in the setup why the CLI cannot read a file, if it cannot. The servers of a file that is merely outside
// the dialect are still worth listing, but its lists do not hold.
func (s *Setup) Check(file *File, dialect Dialect) (readable bool) {
	problem := Problem{File: file.Path, Blocks: true}
	switch {
	case file.Err != nil:
		problem = file.Problem()
	case file.Doc == nil:
		return true
	case !dialect.Comments && file.Doc.Quirks().CommentLine > 0:
		problem.Line, problem.Message = file.Doc.Quirks().CommentLine, "a comment, which makes the CLI reject the whole file; remove it"
	case !dialect.TrailingCommas && file.Doc.Quirks().TrailingCommaLine > 0:
		problem.Line, problem.Message = file.Doc.Quirks().TrailingCommaLine, "a trailing comma, which makes the CLI reject the whole file; remove it"
	default:
		return true
	}
	s.Problems = append(s.Problems, problem)
	return false
}

// Problem describes Err.
func (f *File) Problem() Problem {
	problem := Problem{File: f.Path, Message: f.Err.Error(), Blocks: true}
	if syntax, ok := errors.AsType[*edit.SyntaxError](f.Err); ok {
		problem.Line, problem.Message = syntax.Line, syntax.Cause
	} else if path, ok := errors.AsType[*fs.PathError](f.Err); ok {
		problem.Message = path.Err.Error()
	}
	return problem
}

// Skipped notes a broken file that the CLI starts without, such as an agent or a plugin, and reports whether it is one.
func (s *Setup) Skipped(file *File) bool {
	if file.Err != nil {
		problem := file.Problem()
		problem.Blocks = false
		s.Problems = append(s.Problems, problem)
	}
	return file.Err != nil
}

// Warn notes a problem that leaves the rest of the file usable, such as one bad entry.
func (s *Setup) Warn(at Ref, format string, args ...any) {
	s.Problems = append(s.Problems, Problem{File: at.File.Path, Line: at.Node.Line(), Message: fmt.Sprintf(format, args...)})
}

// MaxServers is how many servers one file may define.
const MaxServers = 1_000

// Members returns a reference to each member of an object of servers, and warns of a name that it holds twice.
func (s *Setup) Members(object Ref) []Ref {
	if len(object.Node.Members()) > MaxServers {
		s.Problems = append(s.Problems, Problem{File: object.File.Path, Line: object.Node.Line(), Blocks: true,
			Message: fmt.Sprintf("it defines more than the limit of %d servers", MaxServers)})
		return nil
	}
	for _, name := range object.Node.Duplicates() {
		s.Warn(object.Child(name), "%q is defined twice; the last one counts", name)
	}
	var refs []Ref
	for _, member := range object.Node.Members() {
		refs = append(refs, Ref{object.File, object.Key.Child(member.Name), member.Node})
	}
	return refs
}

// Child returns a reference to a key below this one.
func (r Ref) Child(key ...string) Ref { return Ref{r.File, r.Key.Child(key...), r.Node.Get(key...)} }

// Name is the last part of the key.
func (r Ref) Name() string { return r.Key[len(r.Key)-1] }

// Cite names the file and line, or "" for an empty reference.
func (r Ref) Cite(h host.Host) string {
	switch {
	case r.File == nil:
		return ""
	case r.Node.Line() == 0:
		return h.Tilde(r.File.Path)
	}
	return fmt.Sprintf("%s:%d", h.Tilde(r.File.Path), r.Node.Line())
}

// Seed is the text that the file starts with if it has to be made.
func (f *File) Seed() string { return f.seed }
