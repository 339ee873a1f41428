package verify

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"mcptrim/config"
	"mcptrim/internal/atomicfile"
)

const (
	// copiedLevels is how deep a CLI's folder is copied. Its settings and records lie that high; below are the contents
	// of plugins and skills, which are large and only read, and so are linked.
	copiedLevels = 2
	// linkedBytes is the size from which a file in a sub-folder is linked too.
	linkedBytes = 1 << 20
)

// furnish fills the scratch folder.
func furnish(launch *config.Launch) error {
	for _, c := range launch.Copies {
		if err := copyPath(c, "", 0); err != nil {
			return err
		}
	}
	for path, data := range launch.Files {
		if err := writePrivate(path, data, 0); err != nil {
			return err
		}
	}
	return nil
}

// copyPath copies what a link points to, never the link: the CLI would write through it.
func copyPath(c config.Copy, below string, level int) error {
	if slices.ContainsFunc(strings.Fields(c.Omit), func(pattern string) bool {
		omitted, _ := path.Match(pattern, below)
		return omitted
	}) {
		return nil
	}
	from, to := filepath.Join(c.From, below), filepath.Join(c.To, below)
	info, err := os.Stat(from)
	switch {
	case err != nil || !info.IsDir() && !info.Mode().IsRegular():
		return nil //nolint:nilerr // the CLI could not read it either
	case level == copiedLevels && (info.IsDir() || info.Size() >= linkedBytes):
		return link(from, to, info)
	case !info.IsDir():
		data, err := atomicfile.Read(from)
		if errors.Is(err, fs.ErrPermission) || errors.Is(err, fs.ErrNotExist) {
			return nil
		} else if err != nil {
			return err
		}
		return writePrivate(to, data, info.Mode())
	}
	err = os.MkdirAll(to, 0o700)
	entries, _ := os.ReadDir(from)
	for _, entry := range entries {
		if err == nil {
			err = copyPath(c, path.Join(below, entry.Name()), level+1)
		}
	}
	return err
}

// link copies where the system lets only some users make links, as Windows does.
func link(from, to string, info fs.FileInfo) error {
	err := os.Symlink(from, to)
	if err != nil && info.IsDir() {
		return os.CopyFS(to, os.DirFS(from))
	} else if err != nil {
		return os.Link(from, to)
	}
	return nil
}

func writePrivate(path string, data []byte, mode fs.FileMode) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o600|mode&0o100)
}
