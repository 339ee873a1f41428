package config

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"mcptrim/config/edit"
	"mcptrim/internal/atomicfile"
	"mcptrim/internal/host"
	"mcptrim/internal/memo"
)

// disk caches what was read, for a snapshot and all that are derived from it.
type disk struct {
	paths    memo.Map[string, resolved]
	docs     memo.Map[string, parsed]
	listings memo.Map[string, []string]
	tracked  memo.Map[string, trackedFiles]
}

type resolved struct {
	realPath      string
	exists, isDir bool
}

// resolve follows links one folder at a time, so that the many files below a missing folder cost no system call.
func (d *disk) resolve(path string) resolved {
	return d.paths.Get(path, func() resolved {
		parent := filepath.Dir(path)
		if parent == path {
			return resolved{path, true, true}
		}
		above := d.resolve(parent)
		found := resolved{realPath: filepath.Join(above.realPath, filepath.Base(path))}
		if !above.isDir {
			return found
		}
		info, err := os.Lstat(found.realPath)
		if err == nil && info.Mode()&(fs.ModeSymlink|fs.ModeIrregular) != 0 {
			found.realPath = host.RealPath(found.realPath)
			info, err = os.Stat(found.realPath)
		}
		found.exists, found.isDir = !errors.Is(err, fs.ErrNotExist), err == nil && info.IsDir()
		return found
	})
}

type parsed struct {
	doc *edit.Doc
	err error
}

// parse reads a file again if it does not parse and has only just changed: a CLI may be halfway through writing it.
func parse(path string, format edit.Format) parsed {
	const attempts, pause = 3, 40 * time.Millisecond
	for attempt := 1; ; attempt++ {
		data, err := atomicfile.Read(path)
		if errors.Is(err, fs.ErrNotExist) {
			return parsed{}
		} else if err != nil {
			return parsed{err: err}
		}
		doc, err := edit.Parse(format, data)
		if err == nil {
			return parsed{doc: doc}
		}
		if info, statErr := os.Stat(path); attempt == attempts || statErr != nil || time.Since(info.ModTime()) > time.Second {
			return parsed{err: err}
		}
		time.Sleep(pause)
	}
}
