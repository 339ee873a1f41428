package commit

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"mcptrim/config/ledger"
)

// Interrupted reports whether a commit is under way or was cut short. It takes no lock.
func (s Store) Interrupted() bool {
	for _, name := range []string{stagingName, committingName} {
		if _, err := os.Lstat(filepath.Join(s.Dir, name)); err == nil {
			return true
		}
	}
	return false
}

// Recover rolls back a commit that had not reached its point of no return, or finishes one that had. The caller holds
// the lock. It returns what the user should know.
func (s Store) Recover(ctx context.Context) (notes []string, err error) {
	if plan, path, err := s.readIntent(stagingName); plan != nil {
		plan.discard()
		if err := os.Remove(path); err != nil {
			return nil, err
		}
		notes = append(notes, "An apply was cut short before it changed any file.")
	} else if err != nil {
		return nil, err
	}
	plan, path, err := s.readIntent(committingName)
	if plan == nil {
		return notes, err
	}
	var lockDirs []string
	for _, step := range plan.Steps {
		lockDirs = append(lockDirs, step.LockDir)
	}
	unlock, err := takeFolderLocks(ctx, lockDirs)
	if err != nil {
		return nil, err
	}
	defer unlock()
	notes = append(notes, "An apply was cut short, and has now been finished.")
	for _, step := range plan.Steps {
		now, err := Read(step.Target)
		if err != nil {
			return nil, err
		}
		_, statErr := os.Lstat(step.Temp)
		switch {
		case step.Temp != "" && statErr != nil, step.Temp == "" && now == nil:
		case ledger.Digest(now) != step.Before:
			notes = append(notes, fmt.Sprintf("%s had changed meanwhile and was left as it is; run `mcptrim apply`.", step.Target))
		default:
			if err := s.step(step.finish); err != nil {
				return nil, fmt.Errorf("finish an earlier apply: %w", err)
			}
		}
	}
	plan.discard()
	return notes, os.Remove(path)
}

// readIntent returns nil if there is no such record, and an empty intent for one that was cut off.
func (s Store) readIntent(name string) (*intent, string, error) {
	path := filepath.Join(s.Dir, name)
	data, err := Read(path)
	if data == nil {
		return nil, path, err
	}
	var plan intent
	if err := json.Unmarshal(data, &plan); err != nil && name == committingName {
		return nil, path, errors.Join(fmt.Errorf("%s is damaged; delete it and run `mcptrim apply`", path), err)
	}
	return &plan, path, nil
}
