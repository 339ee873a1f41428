// Package atomicfile reads files within a limit and replaces them whole, through links and with their mode kept.
package atomicfile

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"mcptrim/internal/host"
)

// MaxBytes is the largest file that Read accepts.
const MaxBytes = 256 << 20

// Read returns a regular file's bytes. It refuses pipes and devices, which could block or never end.
func Read(path string) ([]byte, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, &fs.PathError{Op: "read", Path: path, Err: errors.New("not a regular file")}
	case info.Size() > MaxBytes:
		return nil, &fs.PathError{Op: "read", Path: path, Err: fmt.Errorf("larger than the limit of %d MiB", MaxBytes>>20)}
	case info.Size() == 0:
		// The kernel's own files call themselves regular and empty, and a link to one may block or never end.
		return []byte{}, nil
	}
	return os.ReadFile(path)
}

// Write replaces the file that path leads to. A new file gets the given mode, and its missing folders are made.
func Write(path string, data []byte, mode fs.FileMode) error {
	target := host.RealPath(path)
	temp := TempName(target)
	if err := Stage(temp, target, data, mode, 0); err != nil {
		return err
	}
	if err := os.Rename(temp, target); err != nil {
		return errors.Join(err, os.Remove(temp))
	}
	return nil
}

// TempName returns an unused name beside target.
func TempName(target string) string {
	return filepath.Join(filepath.Dir(target), ".mcptrim-"+rand.Text()[:12]+".tmp")
}

// Writable refuses a file that is marked read-only, which a rename would replace all the same.
func Writable(target string) error {
	if info, err := os.Stat(target); err == nil && info.Mode().Perm()&0o200 == 0 {
		return fmt.Errorf("%s is read-only; make it writable and try again", target)
	}
	return nil
}

// Stage writes data to temp, ready to be renamed over target: synced, with target's mode and owner if it exists.
// A new file gets mode, less the umask. setMode, unless it is 0, takes the place of an existing file's mode.
func Stage(temp, target string, data []byte, mode, setMode fs.FileMode) error {
	// A folder made for a private file is private too.
	if err := os.MkdirAll(filepath.Dir(target), mode|mode&0o444>>2); err != nil {
		return err
	}
	if err := Writable(target); err != nil {
		return err
	}
	old, statErr := os.Stat(target)
	if statErr == nil {
		mode = 0o600
	}
	file, err := os.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return fmt.Errorf("write %s: %w", target, errors.Unwrap(err))
	}
	if _, err = file.Write(data); err == nil && statErr == nil {
		keepOwner(file, old)
		err = file.Chmod(cmp.Or(setMode, old.Mode().Perm()))
	}
	if err = cmp.Or(err, file.Sync(), file.Close()); err != nil {
		return errors.Join(fmt.Errorf("write %s: %w", target, cmp.Or(errors.Unwrap(err), err)), os.Remove(temp))
	}
	return nil
}
