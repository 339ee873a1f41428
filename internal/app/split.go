package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mcptrim/config"
	"mcptrim/config/commit"
	"mcptrim/internal/host"
	"mcptrim/internal/split"
	"mcptrim/internal/text"
)

// SplitRequest names an instruction file and says how to cut it.
type SplitRequest struct {
	File  string
	Into  string   // the folder for the sections; "" chooses one beside the file
	Keep  []string // titles of the sections that stay
	Depth int      // the deepest heading level that starts a section; 0 chooses it
}

// PlanSplit plans turning an instruction file into an index and one file for each section. It starts no server.
func (a *App) PlanSplit(ctx context.Context, request SplitRequest) (*Plan, error) {
	w, err := a.Load(ctx)
	if err != nil {
		return nil, err
	}
	var notes []string
	p, err := w.PlanTexts("split "+a.Host.Tilde(a.Host.Abs(request.File)), func(*Workspace) ([]NewText, error) {
		s, err := a.draftSplit(request)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", request.File, err)
		}
		notes = s.notes
		return s.texts, nil
	})
	if err == nil {
		p.Notes = append(p.Notes, notes...)
	}
	return p, err
}

// splitDraft is the new index, then the sections.
type splitDraft struct {
	texts []NewText
	notes []string
}

func (s *splitDraft) notef(format string, args ...any) {
	s.notes = append(s.notes, fmt.Sprintf(format, args...))
}

func (a *App) draftSplit(request SplitRequest) (*splitDraft, error) {
	path := a.Host.Abs(request.File)
	realPath := host.RealPath(path)
	info, err := os.Stat(realPath)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	source, err := commit.Read(realPath)
	if err != nil {
		return nil, cmp.Or(errors.Unwrap(err), err)
	}
	folder, err := a.splitFolder(path, request.Into)
	if err != nil {
		return nil, err
	}
	options, err := a.splitOptions(request, realPath, folder)
	if err != nil {
		return nil, err
	}
	result, err := split.Split(source, options)
	if err != nil {
		return nil, err
	}

	s, name := &splitDraft{}, filepath.Base(realPath)
	for _, title := range result.Importing {
		s.notef("%q stays, because it imports a file with @, which works only in a start-up file.", title)
	}
	if len(result.Files) == 0 {
		s.notef("No section of %s is left to move.", name)
		return s, nil
	}
	s.texts = []NewText{{Path: realPath, Before: source, After: result.Index}}
	for _, file := range result.Files {
		s.texts = append(s.texts, NewText{Path: filepath.Join(folder, file.Name), After: file.Text, Mode: info.Mode().Perm()&^0o111 | 0o200})
	}
	before, after := proseWeight(len(source)), proseWeight(len(result.Index))
	s.notef("%s goes from %s to %s, or from about %s to %s tokens. %s in %s will be read when needed.", name,
		text.Bytes(before.Bytes), text.Bytes(after.Bytes), text.Count(before.Tokens), text.Count(after.Tokens),
		text.Plural(len(result.Files), "section"), a.Host.Tilde(folder))
	if len(result.Index) >= len(source) {
		s.notef("That saves nothing: the sections are no longer than the lines that point to them.")
	}
	if config.Ignored(a.Host, realPath) && !config.Ignored(a.Host, s.texts[1].Path) {
		s.notef("Git ignores %s, so a .gitignore keeps its sections out of commits too.", name)
		return s, a.ignoreSections(s, folder)
	}
	return s, nil
}

// splitFolder returns the real path of a folder from which no CLI loads the sections at start.
func (a *App) splitFolder(path, into string) (string, error) {
	if err := a.staysInRepository(path); err != nil {
		return "", err
	}
	realPath := host.RealPath(path)
	name := strings.ToLower(strings.TrimSuffix(filepath.Base(realPath), filepath.Ext(realPath))) + "-sections"
	var folders []string
	if into != "" {
		folders = append(folders, a.Host.Abs(into))
	} else {
		// The file may stand in a folder that a CLI loads whole, and then its sections go above that.
		for _, dir := range config.Upward(filepath.Dir(realPath), "") {
			folders = append(folders, filepath.Join(dir, name))
		}
	}
	var first string
	for _, folder := range folders {
		if info, err := os.Stat(folder); err == nil && !info.IsDir() {
			return "", fmt.Errorf("%s is a file: name a folder for the sections with --into", folder)
		}
		loader := a.loadedAtStart(filepath.Join(host.RealPath(folder), "00-section.md"))
		if loader == "" {
			return host.RealPath(folder), a.staysInRepository(folder)
		}
		first = cmp.Or(first, loader)
	}
	return "", fmt.Errorf("%s loads every file in %s at start, so nothing would be saved: name another folder with --into", first, folders[0])
}

// loadedAtStart names a CLI that would load a file at that path, launched here or in the file's own project.
func (a *App) loadedAtStart(realPath string) string {
	files := config.FilesWith(a.Host, realPath)
	return cmp.Or(a.loaderOf(files, a.Host.Dir, realPath), a.loaderOf(files, filepath.Dir(realPath), realPath))
}

func (a *App) loaderOf(files *config.Files, launchDir, realPath string) string {
	for _, adapter := range a.Adapters {
		loaded := adapter.Read(files, config.Locate(launchDir)).Setup().Instructions
		if loaded != nil && slices.ContainsFunc(loaded(), func(path string) bool { return files.Real(path) == realPath }) {
			return adapter.Traits().Title
		}
	}
	return ""
}

func (a *App) splitOptions(request SplitRequest, realPath, folder string) (split.Options, error) {
	dir, files := filepath.Dir(realPath), config.NewFiles(a.Host)
	there, err := filepath.Rel(dir, folder)
	back, backErr := filepath.Rel(folder, dir)
	return split.Options{
		Name: filepath.Base(realPath), Folder: filepath.ToSlash(there), Back: filepath.ToSlash(back), Origin: a.splitOrigin(realPath),
		Taken: files.Names(folder), Keep: request.Keep, Depth: request.Depth,
		Exists: func(path string) bool {
			info, err := os.Stat(config.Join(dir, filepath.FromSlash(path)))
			return err == nil && !info.IsDir()
		},
	}, cmp.Or(err, backErr)
}

// splitOrigin tells a model, which may work in any folder and is not always told the file's, where the index's paths start.
func (a *App) splitOrigin(realPath string) string {
	dir := filepath.Dir(realPath)
	at := config.Locate(dir)
	switch below, _ := filepath.Rel(at.Top(), dir); {
	case at.Checkout == "" || !config.NewFiles(a.Host).InProject(at, realPath) || a.loadedEverywhere(realPath):
		return text.MarkdownCode(a.Host.Tilde(dir))
	case below == ".":
		return "the top of the repository"
	default:
		return text.MarkdownCode(filepath.ToSlash(below)) + " in the repository"
	}
}

// loadedEverywhere is true of a user's own file, also where it is a link into a repository of dotfiles.
func (a *App) loadedEverywhere(realPath string) bool {
	return a.loaderOf(config.NewFiles(a.Host), a.Host.Home, realPath) != ""
}

// ignoreSections keeps the sections of a file that git ignores out of commits too.
func (a *App) ignoreSections(s *splitDraft, folder string) error {
	path := filepath.Join(folder, ".gitignore")
	before, err := commit.Read(path)
	if err != nil {
		return err
	}
	lines := cmp.Or(string(before), "/.gitignore\n")
	if !strings.HasSuffix(lines, "\n") {
		lines += "\n"
	}
	for _, section := range s.texts[1:] {
		lines += "/" + filepath.Base(section.Path) + "\n"
	}
	s.texts = append(s.texts, NewText{Path: path, Before: before, After: []byte(lines)})
	return a.staysInRepository(path)
}
