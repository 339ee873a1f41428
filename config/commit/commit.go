// Package commit writes several files so that, whenever the process dies, the next run finds all or none of them
// changed, or finishes the rest.
package commit

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sync/errgroup"

	"mcptrim/config/ledger"
	"mcptrim/internal/atomicfile"
)

// Change is the replacement of one file. Nil bytes are a missing file.
type Change struct {
	Path          string // as it is named to the user
	Real          string // with links resolved
	Before, After []byte
	// Mode is for a new file; an existing one keeps its own, unless SetMode is set.
	Mode, SetMode fs.FileMode
	// LockDir is the folder whose making locks the file against the CLI that owns it, or "".
	LockDir string
}

// Changes reports whether there is anything to write.
func (c *Change) Changes() bool { return !same(c.Before, c.After) }

func same(a, b []byte) bool { return (a == nil) == (b == nil) && bytes.Equal(a, b) }

// ErrStale says that a file is no longer what a change was planned from. Nothing was written.
var ErrStale = errors.New("changed since the plan was made")

// Store is the folder in which an unfinished commit is recorded.
type Store struct {
	Dir string
	// BeforeStep, if set, runs before each step that changes the disk, and can make it fail.
	BeforeStep func() error
}

// The record of a commit is first written under one name and then renamed to the other. From that instant on, the
// commit is finished rather than rolled back.
const (
	stagingName    = "staging.json"
	committingName = "committing.json"
)

// intent is what recovery needs to know. It holds no file's text.
type intent struct {
	Steps   []intentStep `json:"steps"`
	Folders []string     `json:"folders,omitempty"` // made for the new files
}

type intentStep struct {
	Target  string `json:"target"`
	Temp    string `json:"temp,omitempty"` // "" to remove the target
	Before  string `json:"before"`         // a digest
	LockDir string `json:"lockDir,omitempty"`
}

func (s Store) step(do func() error) error {
	if s.BeforeStep != nil {
		if err := s.BeforeStep(); err != nil {
			return err
		}
	}
	return do()
}

// Commit makes all the changes or none. The caller holds the lock. Changes whose text stays the same are only checked.
func (s Store) Commit(ctx context.Context, changes []Change) error {
	var lockDirs []string
	for _, change := range changes {
		lockDirs = append(lockDirs, change.LockDir)
	}
	writes := slices.DeleteFunc(slices.Clone(changes), func(c Change) bool { return !c.Changes() })
	plan := intent{Folders: NewFolders(writes), Steps: make([]intentStep, len(writes))}
	var digests errgroup.Group
	for i, change := range writes {
		plan.Steps[i] = intentStep{Target: change.Real, LockDir: change.LockDir}
		if change.After != nil {
			plan.Steps[i].Temp = atomicfile.TempName(change.Real)
		}
		digests.Go(func() error { plan.Steps[i].Before = ledger.Digest(change.Before); return nil })
	}
	_ = digests.Wait()

	unlock, err := takeFolderLocks(ctx, lockDirs)
	if err != nil {
		return err
	}
	defer unlock()
	staging, committing := filepath.Join(s.Dir, stagingName), filepath.Join(s.Dir, committingName)
	if err := s.stage(plan, writes, changes); err != nil {
		plan.discard()
		_ = os.Remove(staging)
		return err
	}
	for i, step := range plan.Steps {
		if err := s.step(step.finish); err != nil {
			err = fmt.Errorf("write %s: %w", writes[i].Path, err)
			if undoErr := rollBack(writes[:i]); undoErr != nil {
				return errors.Join(err, undoErr)
			}
			plan.discard()
			return errors.Join(err, os.Remove(committing))
		}
	}
	// Every file is written. A record that cannot be removed now is cleared by the next run.
	_ = s.step(func() error { return os.Remove(committing) })
	return nil
}

// stage writes every new text beside its target, checks that no target has moved on, and passes the point of no return.
func (s Store) stage(plan intent, writes, checks []Change) error {
	staging := filepath.Join(s.Dir, stagingName)
	record, err := json.Marshal(plan)
	if err != nil {
		return err
	}
	// A record that is cut off is harmless under this name, since no temporary file exists before it is whole.
	if err := s.step(func() error { return writeSynced(staging, record) }); err != nil {
		return err
	}
	var group errgroup.Group
	group.SetLimit(16)
	for i, change := range writes {
		group.Go(func() error {
			if change.After == nil {
				return atomicfile.Writable(change.Real)
			}
			return s.step(func() error {
				return atomicfile.Stage(plan.Steps[i].Temp, change.Real, change.After, change.Mode, change.SetMode)
			})
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	for _, change := range checks {
		if now, err := Read(change.Real); err != nil {
			return err
		} else if !same(now, change.Before) {
			return fmt.Errorf("%s: %w", change.Path, ErrStale)
		}
	}
	return s.step(func() error { return os.Rename(staging, filepath.Join(s.Dir, committingName)) })
}

func writeSynced(path string, data []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return errors.Join(err, file.Sync(), file.Close())
}

// Read returns a file's bytes, or nil if there is no such file.
func Read(path string) ([]byte, error) {
	data, err := atomicfile.Read(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return data, err
}

func (s intentStep) finish() error {
	if s.Temp == "" {
		return os.Remove(s.Target)
	}
	return os.Rename(s.Temp, s.Target)
}

func (p intent) discard() {
	for _, step := range p.Steps {
		if step.Temp != "" {
			_ = os.Remove(step.Temp)
		}
	}
	RemoveEmpty(p.Folders)
}

func rollBack(done []Change) error {
	var errs []error
	for _, change := range done {
		if change.Before == nil {
			errs = append(errs, os.Remove(change.Real))
		} else {
			errs = append(errs, atomicfile.Write(change.Real, change.Before, 0o600))
		}
	}
	return errors.Join(errs...)
}

// NewFolders lists the folders that the changes would have to make.
func NewFolders(changes []Change) []string {
	var folders []string
	for _, change := range changes {
		for dir := filepath.Dir(change.Real); change.Before == nil && change.After != nil; dir = filepath.Dir(dir) {
			if _, err := os.Lstat(dir); !errors.Is(err, fs.ErrNotExist) || slices.Contains(folders, dir) {
				break
			}
			folders = append(folders, dir)
		}
	}
	return folders
}

// RemoveEmpty removes those of the folders that are empty, innermost first.
func RemoveEmpty(folders []string) {
	for _, dir := range slices.Backward(slices.Sorted(slices.Values(folders))) {
		if info, err := os.Lstat(dir); err == nil && info.IsDir() {
			_ = os.Remove(dir)
		}
	}
}
