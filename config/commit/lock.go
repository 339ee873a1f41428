package commit

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"
)

const (
	lockWait  = time.Minute
	lockRetry = 5 * time.Millisecond
	// staleLock is the age at which the CLIs themselves take a folder lock over.
	staleLock = 10 * time.Second
)

// Lock orders mcptrim's own runs. The system lets go of it when the process dies.
func (s Store) Lock(ctx context.Context) (unlock func(), err error) {
	if err := os.MkdirAll(s.Dir, 0o700); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, lockWait)
	defer cancel()
	lock := flock.New(filepath.Join(s.Dir, "lock"))
	if _, err := lock.TryLockContext(ctx, lockRetry); err != nil {
		return nil, fmt.Errorf("wait for another mcptrim to release %s: %w", lock.Path(), err)
	}
	return func() { _ = lock.Unlock() }, nil
}

// takeFolderLocks takes the CLIs' own locks, each of which is a folder that one process at a time can make.
func takeFolderLocks(ctx context.Context, dirs []string) (unlock func(), err error) {
	ctx, cancel := context.WithTimeout(ctx, lockWait)
	defer cancel()
	var held []string
	unlock = func() { RemoveEmpty(held) }
	for _, dir := range slices.Compact(slices.Sorted(slices.Values(dirs))) {
		if dir == "" {
			continue
		}
		if err := takeFolderLock(ctx, dir); errors.Is(err, fs.ErrNotExist) {
			// The CLI has no folder yet, so it is not running.
			continue
		} else if err != nil {
			unlock()
			return nil, fmt.Errorf("take the lock %s: %w", dir, err)
		}
		held = append(held, dir)
	}
	return unlock, nil
}

func takeFolderLock(ctx context.Context, dir string) error {
	for {
		err := os.Mkdir(dir, 0o755)
		if !errors.Is(err, fs.ErrExist) {
			return err
		}
		if info, err := os.Stat(dir); err == nil && time.Since(info.ModTime()) > staleLock && os.Remove(dir) == nil {
			continue
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(lockRetry):
		}
	}
}
