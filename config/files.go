package config

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mcptrim/config/edit"
	"mcptrim/internal/host"
)

// Files is a snapshot: each file is read once, and planned versions can be laid over it. Reading is safe for
// concurrent use.
type Files struct {
	Host host.Host
	disk *disk
	// planned replaces files, by real path. A nil document is a removed file.
	planned map[string]*edit.Doc
	// shared are the real paths that shared marks went into.
	shared map[string]bool
	// clone is the checkout outside which a teammate's snapshot has no files.
	clone string
}

// NewFiles starts a snapshot of the disk.
func NewFiles(h host.Host) *Files {
	return &Files{Host: h, disk: &disk{}, planned: map[string]*edit.Doc{}, shared: map[string]bool{}}
}

// FilesWith starts a snapshot in which an empty file stands at a real path, to ask whether a CLI would find it there.
func FilesWith(h host.Host, realPath string) *Files {
	f, now := NewFiles(h), NewFiles(h)
	for path := realPath; !now.Exists(path); path = filepath.Dir(path) {
		dir := filepath.Dir(path)
		f.disk.paths.Get(path, func() resolved { return resolved{path, true, path != realPath} })
		f.disk.listings.Get(dir, func() []string { return slices.Sorted(slices.Values(append(now.Names(dir), filepath.Base(path)))) })
	}
	return f
}

// Load returns a file, in the format that its name suggests.
func (f *Files) Load(path string) *File {
	if f.clone != "" && !host.Within(f.clone, path) {
		return &File{Path: path, Real: path}
	}
	found := f.disk.resolve(path)
	file := &File{Path: path, Real: found.realPath}
	if doc, ok := f.planned[found.realPath]; ok {
		file.Doc = doc
	} else if found.exists {
		parsed := f.disk.docs.Get(found.realPath, func() parsed { return parse(found.realPath, edit.FormatOf(path)) })
		file.Doc, file.Err = parsed.doc, parsed.err
	}
	return file
}

// Exists reports whether a file or folder is on disk.
func (f *Files) Exists(path string) bool {
	return (f.clone == "" || host.Within(f.clone, path)) && f.disk.resolve(path).exists
}

// Existing returns those of the paths that are on disk.
func (f *Files) Existing(paths ...string) []string {
	var found []string
	for _, path := range paths {
		if f.Exists(path) {
			found = append(found, path)
		}
	}
	return found
}

// Real resolves the links in a path.
func (f *Files) Real(path string) string { return f.disk.resolve(path).realPath }

// Names lists a folder, sorted. A missing folder is empty.
func (f *Files) Names(dir string) []string {
	// Opening a pipe would wait for a writer.
	if !f.Exists(dir) || !f.disk.resolve(dir).isDir {
		return nil
	}
	return f.disk.listings.Get(dir, func() []string {
		entries, _ := os.ReadDir(dir)
		names := make([]string, len(entries))
		for i, entry := range entries {
			names[i] = entry.Name()
		}
		return names
	})
}

// maxFindDepth bounds a search for agents, and so a loop of links.
const maxFindDepth = 6

// Find returns the files in a folder whose names end in suffix, and with nested set, those in the folders below it too.
func (f *Files) Find(dir, suffix string, nested bool) []string {
	var found []string
	seen := map[string]bool{}
	var walk func(dir string, depth int)
	walk = func(dir string, depth int) {
		if seen[f.Real(dir)] {
			return
		}
		seen[f.Real(dir)] = true
		for _, name := range f.Names(dir) {
			if path := filepath.Join(dir, name); strings.HasSuffix(name, suffix) {
				found = append(found, path)
			} else if nested && depth < maxFindDepth && f.disk.resolve(path).isDir {
				walk(path, depth+1)
			}
		}
	}
	walk(dir, 0)
	return found
}

// maxGlobNames bounds the names that one pattern is tried on. With a few links to their own folder, there is no end to them.
const maxGlobNames = 20_000

// Glob returns the paths that match an absolute pattern, as far as it gets within maxGlobNames.
func (f *Files) Glob(pattern string) []string {
	tried := 0
	var expand func(pattern string) []string
	expand = func(pattern string) (paths []string) {
		if !strings.ContainsAny(pattern, "*?[") {
			return f.Existing(pattern)
		}
		for _, dir := range expand(filepath.Dir(pattern)) {
			for _, name := range f.Names(dir) {
				if tried++; tried > maxGlobNames {
					return paths
				}
				if matches, _ := filepath.Match(filepath.Base(pattern), name); matches {
					paths = append(paths, filepath.Join(dir, name))
				}
			}
		}
		return paths
	}
	return expand(pattern)
}

// Teammate reports whether the snapshot stands for somebody who has only cloned the repository. They have no files
// outside it and no personal ones in it, and they trust the project.
func (f *Files) Teammate() bool { return f.clone != "" }
