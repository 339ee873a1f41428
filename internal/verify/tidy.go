package verify

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mcptrim/config"
	"mcptrim/config/edit"
	"mcptrim/internal/atomicfile"
)

// watch notes the state of the files that a CLI cannot be kept from, and returns the function that takes back what it
// is known to do to them. Any other change may be the user's, and stays.
func watch(launch *config.Launch) (tidy func() error) {
	var litter, folders []string
	for _, path := range launch.Litter {
		if absent(path) {
			litter = append(litter, path)
		}
		if absent(filepath.Dir(path)) {
			folders = append(folders, filepath.Dir(path))
		}
	}
	originals := map[*config.Ref]*edit.Doc{}
	for i := range launch.Stamps {
		stamp := &launch.Stamps[i]
		if doc := readJSON(stamp.File.Path); doc != nil || absent(stamp.File.Path) {
			originals[stamp] = doc
		}
	}
	return func() (err error) {
		for stamp, original := range originals {
			err = errors.Join(err, unstamp(stamp.File.Path, stamp.Name(), original))
		}
		for _, path := range litter {
			err = errors.Join(err, os.RemoveAll(path))
		}
		for _, folder := range folders {
			_ = os.Remove(folder) // it stays if it holds anything else
		}
		return err
	}
}

// unstamp puts a file back, or removes one that is new, if it differs by nothing but a key.
func unstamp(path, key string, original *edit.Doc) error {
	now := readJSON(path)
	switch {
	case now == nil || meaningWithout(now, key) != meaningWithout(original, key):
		return nil
	case original == nil:
		return os.Remove(path)
	case slices.Equal(now.Bytes(), original.Bytes()):
		return nil
	}
	return atomicfile.Write(path, original.Bytes(), 0o600)
}

func meaningWithout(doc *edit.Doc, key string) string {
	var meaning strings.Builder
	if doc != nil {
		for _, member := range doc.Root().Members() {
			if member.Name != key {
				meaning.WriteString(member.Name + ":" + member.Node.Value().JSON + "\n")
			}
		}
	}
	return meaning.String()
}

// readJSON returns nil for a file that is missing or broken.
func readJSON(path string) *edit.Doc {
	data, err := atomicfile.Read(path)
	if err != nil {
		return nil
	}
	doc, _ := edit.Parse(edit.JSON, data)
	return doc
}

func absent(path string) bool {
	_, err := os.Lstat(path)
	return errors.Is(err, fs.ErrNotExist)
}
