package app

import (
	"fmt"
	"path/filepath"

	"mcptrim/config"
	"mcptrim/config/plan"
	"mcptrim/internal/host"
)

// staysInRepository refuses a path that the user named inside a project, if a link leads from there to somewhere outside it.
func (a *App) staysInRepository(path string) error {
	files := config.NewFiles(a.Host)
	for _, dir := range []string{a.Host.Dir, filepath.Dir(path)} {
		if !plan.StaysInProject(files, config.Locate(dir), path) {
			return fmt.Errorf("a link leads from %s out of its project: if you mean to write there, name %s", path, host.RealPath(path))
		}
	}
	return nil
}

func (w *Workspace) isLink(file *config.File) bool {
	return file.Real != filepath.Join(w.files.Real(filepath.Dir(file.Path)), filepath.Base(file.Path))
}

// leavesProject says why a file that links out of its project is not written.
func leavesProject(file string) string {
	return file + " is a link that leaves the project, so mcptrim does not write through it"
}
