// Package reviewed remembers what each server weighed when its user last looked at it, so that growth can be shown.
// It keeps tool names and sizes, and nothing of a server's command or definitions.
package reviewed

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"mcptrim/internal/atomicfile"
	"mcptrim/internal/catalogdiff"
)

// Server is what a record is kept under. The command is no part of it, since a new version often comes with a new one.
type Server struct {
	Name    string
	Project string // "" for a server that is defined for every project
	// CLIs tell apart two servers of one name.
	CLIs []string
}

// Record is a server's size at one time.
type Record struct {
	CLIs  []string          `json:"clis"`
	At    time.Time         `json:"at"`
	Tools catalogdiff.Sizes `json:"tools"`
}

// Store is a folder with one file for each name and project.
type Store struct{ Dir string }

func (s Store) path(server Server) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q", server.Name, server.Project))
	return filepath.Join(s.Dir, fmt.Sprintf("%x.json", sum[:16]))
}

// read takes a damaged file for a missing one: all that is lost is the date from which growth counts.
func (s Store) read(server Server) (records []Record) {
	data, err := atomicfile.Read(s.path(server))
	if err != nil || json.Unmarshal(data, &records) != nil {
		return nil
	}
	return records
}

func (s Server) owns(r Record) bool {
	return slices.ContainsFunc(r.CLIs, func(cli string) bool { return slices.Contains(s.CLIs, cli) })
}

// Last returns a server's latest record, if it has one.
func (s Store) Last(server Server) (Record, bool) {
	records := s.read(server)
	if i := slices.IndexFunc(records, server.owns); i >= 0 {
		return records[i], true
	}
	return Record{}, false
}

// Save replaces a server's record.
func (s Store) Save(server Server, at time.Time, tools catalogdiff.Sizes) error {
	records := []Record{{server.CLIs, at.UTC().Truncate(time.Second), tools}}
	for _, other := range s.read(server) {
		other.CLIs = slices.DeleteFunc(other.CLIs, func(cli string) bool { return slices.Contains(server.CLIs, cli) })
		if len(other.CLIs) > 0 {
			records = append(records, other)
		}
	}
	data, err := json.Marshal(records)
	if err != nil {
		return err
	}
	return atomicfile.Write(s.path(server), data, 0o600)
}
