// Package approval records which of the servers that repositories define the user allows mcptrim to start or contact.
package approval

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"

	"mcptrim/config"
	"mcptrim/config/commit"
	"mcptrim/internal/atomicfile"
	"mcptrim/internal/host"
)

const version = 1

// Store is the approvals of one machine. Its zero value approves nothing.
type Store struct {
	Version int `json:"version"`
	// Projects maps a project's main checkout to the fingerprints of its approved entries.
	Projects map[string][]string `json:"projects"`

	stored []byte
}

func path(h host.Host) string { return filepath.Join(h.StateDir(), "approvals.json") }

// Load reads the approvals. A missing file has none.
func Load(h host.Host) (*Store, error) {
	data, err := commit.Read(path(h))
	store := &Store{stored: data}
	if len(data) == 0 {
		return store, err
	}
	if err := json.Unmarshal(data, store); err != nil {
		return nil, fmt.Errorf("%s: %w; delete the file and approve the servers again", path(h), err)
	}
	if store.Version > version {
		return nil, fmt.Errorf("%s is from a newer mcptrim; upgrade to read it", path(h))
	}
	return store, nil
}

// Allows reports whether an entry may be started, contacted or gated.
func (s *Store) Allows(at config.Place, entry *config.Entry) bool {
	return !entry.Repository || slices.Contains(s.Projects[at.Project], entry.Fingerprint())
}

// Set gives or withdraws the approval of an entry.
func (s *Store) Set(at config.Place, entry *config.Entry, approved bool) {
	s.SetFingerprint(at, entry.Fingerprint(), approved)
}

// SetFingerprint is Set for an entry that is no longer at hand.
func (s *Store) SetFingerprint(at config.Place, fingerprint string, approved bool) {
	if s.Projects == nil {
		s.Projects = map[string][]string{}
	}
	kept := slices.DeleteFunc(s.Projects[at.Project], func(other string) bool { return other == fingerprint })
	if approved {
		kept = append(kept, fingerprint)
	}
	if s.Projects[at.Project] = kept; len(kept) == 0 {
		delete(s.Projects, at.Project)
	}
}

// Save writes the approvals.
func (s *Store) Save(h host.Host) error { return atomicfile.Write(path(h), s.encode(), 0o600) }

// Change returns what Save would write, for a commit that has other files too.
func (s *Store) Change(h host.Host) commit.Change {
	return commit.Change{Path: path(h), Real: host.RealPath(path(h)), Before: s.stored, After: s.encode(), Mode: 0o600}
}

func (s *Store) encode() []byte {
	s.Version = version
	// Strings, and slices and maps of them, always encode.
	data, _ := json.MarshalIndent(s, "", "  ")
	return append(data, '\n')
}
