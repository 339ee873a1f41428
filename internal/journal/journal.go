// Package journal keeps what each apply changed, so that it can be taken back. Of the CLIs' files it keeps only
// mcptrim's own marks, and so none of a server's variables, headers or arguments.
package journal

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"mcptrim/config/commit"
	"mcptrim/config/ledger"
	"mcptrim/config/move"
	"mcptrim/config/plan"
	"mcptrim/internal/host"
	"mcptrim/scopes"
)

const version = 1

// Kept is how many applies can be undone.
const Kept = 100

// Entry is one apply.
type Entry struct {
	Version int         `json:"version"`
	Title   string      `json:"title"`
	Time    time.Time   `json:"time"`
	Dir     string      `json:"dir"` // the launch folder
	Steps   []plan.Step `json:"steps,omitempty"`
	Texts   []Text      `json:"texts,omitempty"`
	Move    *Move       `json:"move,omitempty"`
	// Places are those that the ledger had before.
	Places []string `json:"places,omitempty"`
}

// Move is a server's change of place, which comes after the steps in Unmarked and before the entry's own.
type Move struct {
	CLIs     []string    `json:"clis"`
	Unmarked []plan.Step `json:"unmarked,omitempty"`
	move.Record
	// Hidden are the files that the move kept out of git, and Revealed those that it no longer does.
	Hidden   []ledger.Exclude `json:"hidden,omitempty"`
	Revealed []ledger.Exclude `json:"revealed,omitempty"`
	// Exclude gives git's list of such files its order back, if it has not changed since.
	Exclude Text `json:"exclude,omitzero"`
	// Approved are the fingerprints that the move approved.
	Approved []string `json:"approved,omitempty"`
}

// Text is the change to a file that holds no server: a policy, or an instruction file.
type Text struct {
	Path string `json:"path"`
	// Before is null for a file that was missing.
	Before []byte `json:"before"`
	// After is a digest.
	After string `json:"after"`
	// Removed and Added let a change of rules be reversed in a policy that has been edited since.
	Removed []scopes.Rule `json:"removed,omitempty"`
	Added   []scopes.Rule `json:"added,omitempty"`
}

// Journal is a folder of numbered entries. Its changes are made by the commit that they describe.
type Journal struct{ Dir string }

func (j Journal) change(number int) commit.Change {
	path := filepath.Join(j.Dir, strconv.Itoa(number)+".json")
	return commit.Change{Path: path, Real: host.RealPath(path), Mode: 0o600}
}

func (j Journal) numbers() ([]int, error) {
	files, err := os.ReadDir(j.Dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var numbers []int
	for _, file := range files {
		if number, err := strconv.Atoi(strings.TrimSuffix(file.Name(), ".json")); err == nil {
			numbers = append(numbers, number)
		}
	}
	slices.Sort(numbers)
	return numbers, nil
}

// Append returns the changes that add an entry and let the oldest go.
func (j Journal) Append(entry Entry) ([]commit.Change, error) {
	numbers, err := j.numbers()
	if err != nil {
		return nil, err
	}
	added := j.change(slices.Max(append(numbers, 0)) + 1)
	entry.Version = version
	if added.After, err = json.Marshal(entry); err != nil {
		return nil, err
	}
	changes := []commit.Change{added}
	for _, number := range numbers[:max(0, len(numbers)+1-Kept)] {
		old := j.change(number)
		if old.Before, err = commit.Read(old.Real); err != nil {
			return nil, err
		}
		changes = append(changes, old)
	}
	return changes, nil
}

// Last returns the newest entry and the change that removes it, or nil if there is none.
func (j Journal) Last() (*Entry, commit.Change, error) {
	numbers, err := j.numbers()
	if len(numbers) == 0 {
		return nil, commit.Change{}, err
	}
	removal := j.change(slices.Max(numbers))
	if removal.Before, err = commit.Read(removal.Real); err != nil {
		return nil, removal, err
	}
	entry := &Entry{}
	if err := json.Unmarshal(removal.Before, entry); err != nil {
		return nil, removal, fmt.Errorf("%s is damaged (%w), so that apply cannot be undone; `mcptrim unset` and `mcptrim reset` work without it",
			removal.Path, err)
	}
	if entry.Version > version {
		return nil, removal, fmt.Errorf("%s is from a newer mcptrim; upgrade to undo it", removal.Path)
	}
	steps := entry.Steps
	if entry.Move != nil {
		steps = slices.Concat(steps, entry.Move.Unmarked)
	}
	if slices.ContainsFunc(steps, func(step plan.Step) bool { return step.Was == nil || step.Now == nil }) {
		return nil, removal, fmt.Errorf("%s is damaged, so that apply cannot be undone", removal.Path)
	}
	return entry, removal, nil
}
