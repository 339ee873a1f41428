package config

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mcptrim/internal/atomicfile"
	"mcptrim/internal/host"
	"mcptrim/scopes"
)

// Place is a launch folder and the repository around it. All its paths have their links resolved.
type Place struct {
	Dir string
	// Checkout is the top of the git working tree that holds Dir, or "" outside git.
	Checkout string
	// Project is the repository's main checkout, or Dir outside git.
	Project string
	// GitDir is the folder that all worktrees of the repository share.
	GitDir string
}

// Locate finds the repository around a folder.
func Locate(dir string) Place {
	for _, top := range Upward(dir, "") {
		dotGit := filepath.Join(top, ".git")
		if info, err := os.Stat(dotGit); err != nil {
			continue
		} else if info.IsDir() {
			return Place{Dir: dir, Checkout: top, Project: top, GitDir: dotGit}
		}
		place := Place{Dir: dir, Checkout: top, Project: top, GitDir: pointer(dotGit, "gitdir:")}
		// Only a worktree that its repository points back to belongs to it. Otherwise any folder could claim
		// another project's approvals with a .git file of its own.
		if common := pointer(filepath.Join(place.GitDir, "commondir"), ""); common != "" &&
			filepath.Dir(place.GitDir) == filepath.Join(common, "worktrees") && pointer(filepath.Join(place.GitDir, "gitdir"), "") == dotGit {
			place.GitDir, place.Project = common, common
			if filepath.Base(common) == ".git" {
				place.Project = filepath.Dir(common)
			}
		}
		return place
	}
	return Place{Dir: dir, Project: dir}
}

// pointer reads one of git's files that hold a path.
func pointer(file, prefix string) string {
	data, err := atomicfile.Read(file)
	if err != nil {
		return ""
	}
	return host.RealPath(Join(filepath.Dir(file), strings.TrimSpace(strings.TrimPrefix(string(data), prefix))))
}

// Join resolves a path from a file against the folder it is relative to.
func Join(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// Top is the top of the checkout, or Dir outside git.
func (p Place) Top() string {
	if p.Checkout == "" {
		return p.Dir
	}
	return p.Checkout
}

// Checkouts lists the tops of the project's working trees, the main one first.
func (p Place) Checkouts() []string {
	var tops []string
	if p.Project != p.GitDir {
		tops = append(tops, p.Project)
	}
	if p.GitDir == "" {
		return tops
	}
	linked, _ := os.ReadDir(filepath.Join(p.GitDir, "worktrees"))
	for _, worktree := range linked {
		dotGit := pointer(filepath.Join(p.GitDir, "worktrees", worktree.Name(), "gitdir"), "")
		if top := filepath.Dir(dotGit); dotGit != "" && !slices.Contains(tops, top) && Locate(top).Project == p.Project {
			tops = append(tops, top)
		}
	}
	return tops
}

// Launch describes starting a CLI here.
func (p Place) Launch(cli, agent string) scopes.Launch {
	return scopes.Launch{CLI: cli, Project: p.Project, Dir: p.Dir, Agent: agent}
}

// Upward lists dir and its parents, nearest first, up to and including top. With top "" it ends at the root.
func Upward(dir, top string) []string {
	dirs := []string{dir}
	for dir != top && dir != filepath.Dir(dir) {
		dir = filepath.Dir(dir)
		dirs = append(dirs, dir)
	}
	return dirs
}
