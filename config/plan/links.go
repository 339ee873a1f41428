package plan

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"mcptrim/config"
	"mcptrim/config/commit"
	"mcptrim/config/ledger"
)

// staysInProject keeps a repository's links from steering a write outside it, or into git's own files.
func staysInProject(at config.Place, file *config.File) bool {
	if file.Real == file.Path {
		return true
	}
	for _, top := range []string{at.Top(), at.Project} {
		if relative, err := filepath.Rel(top, file.Real); err == nil && filepath.IsLocal(relative) {
			return !slices.Contains(strings.Split(strings.ToLower(filepath.ToSlash(relative)), "/"), ".git")
		}
	}
	return false
}

// StaysInProject reports whether a file of a project can be written without following a link out of it.
func StaysInProject(files *config.Files, at config.Place, path string) bool {
	return !files.InProject(at, path) || staysInProject(at, files.Load(path))
}

// FollowLinks returns the ledger with each record under the path that its file now has, as after a move into a folder
// of dotfiles. It forgets a project's file that has become a link out of the project.
func FollowLinks(files *config.Files, owned *ledger.Ledger) *ledger.Ledger {
	followed := owned.Clone()
	for was, record := range owned.Files {
		if now := files.Real(was); now != was {
			if delete(followed.Files, was); !leftItsProject(files, was, record) && followed.Files[now] == nil {
				followed.Files[now] = record
			}
		}
	}
	return followed
}

// leftItsProject reports whether a link has come to lead from a file with a project's marks to one outside the project.
func leftItsProject(files *config.Files, path string, record *ledger.Record) bool {
	i := slices.IndexFunc(record.Marks, func(m ledger.Mark) bool { return m.Project != "" })
	return i >= 0 && files.Real(path) != path && slices.ContainsFunc(config.Locate(record.Marks[i].Project).Checkouts(), func(top string) bool {
		return !StaysInProject(files, config.Locate(top), path)
	})
}

var errForeignExcludes = errors.New("is a link to some other file, which mcptrim does not write")

// OpenExcludes returns a change to a repository's info/exclude that has no new text yet. An unpacked archive can bring
// its own .git, so a link is followed only to another such file.
func OpenExcludes(files *config.Files, path string) (change commit.Change, err error) {
	change = commit.Change{Path: path, Real: files.Real(path), Mode: 0o644}
	if !strings.HasSuffix(filepath.ToSlash(change.Real), "/info/exclude") {
		return change, fmt.Errorf("%s %w", files.Host.Tilde(path), errForeignExcludes)
	}
	change.Before, err = commit.Read(change.Real)
	return change, err
}
