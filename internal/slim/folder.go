package slim

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/pretty"

	"mcptrim/internal/atomicfile"
	"mcptrim/internal/text"
)

// ToolsFile is the name of the slimmed catalog in an output folder.
const ToolsFile = "tools.json"

// record is stored in ToolsFile. Its sums tell a later run which files are still as they were written.
type record struct {
	Level    string       `json:"level"`
	ToolsSum string       `json:"toolsSum"`
	Manuals  []manualFile `json:"manuals"`
}

type manualFile struct {
	Family string `json:"family"`
	File   string `json:"file"`
	Sum    string `json:"sum"`
}

// Folder is the planned content of an output folder.
type Folder struct {
	// FileOf names each family's manual.
	FileOf map[string]string
	dir    string
	files  map[string][]byte
	stale  []string
}

// PlanFolder lays out slimmed tools and their manuals in dir. It refuses if that would replace a file
// that an earlier run did not write, or that has been edited since.
func PlanFolder(dir, level string, definitions []json.RawMessage, manuals map[string]string) (*Folder, error) {
	f := &Folder{FileOf: map[string]string{}, dir: dir, files: map[string][]byte{}}
	var lines [][]byte
	for _, definition := range definitions {
		lines = append(lines, definition)
	}
	tools := "[\n" + string(bytes.Join(lines, []byte(",\n"))) + "\n]"
	written, names := record{Level: level, ToolsSum: sum(pretty.Ugly([]byte(tools)))}, text.FileNames{}
	for _, family := range slices.Sorted(maps.Keys(manuals)) {
		name := names.Take(family, ".md")
		f.FileOf[family], f.files[name] = name, []byte(manuals[family])
		written.Manuals = append(written.Manuals, manualFile{family, name, sum(f.files[name])})
	}
	encoded, err := json.Marshal(written)
	if err != nil {
		return nil, err
	}
	f.files[ToolsFile] = fmt.Appendf(nil, "{\"tools\":%s,\n\"slim\":%s}\n", tools, encoded)
	return f, f.claim()
}

// sum ignores carriage returns, which git adds on some systems.
func sum(content []byte) string {
	hash := sha256.Sum256(bytes.ReplaceAll(content, []byte("\r"), nil))
	return hex.EncodeToString(hash[:8])
}

func (f *Folder) claim() error {
	entries, err := os.ReadDir(f.dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	earlier, _ := atomicfile.Read(filepath.Join(f.dir, ToolsFile)) // if it cannot be read, no file counts as ours
	var written record
	_ = json.Unmarshal([]byte(gjson.GetBytes(earlier, "slim").Raw), &written)
	sums := map[string]string{ToolsFile: written.ToolsSum}
	for _, m := range written.Manuals {
		sums[m.File] = m.Sum
	}
	planned := text.FileNames{}
	for name := range f.files {
		planned.Reserve(name)
	}
	for _, entry := range entries {
		name := entry.Name()
		if sums[name] == "" && !planned.Holds(name) {
			continue
		}
		content, err := atomicfile.Read(filepath.Join(f.dir, name))
		unchanged := err == nil && bytes.Equal(content, f.files[name]) // as after a run that was cut short
		if name == ToolsFile {
			content = pretty.Ugly([]byte(gjson.GetBytes(content, "tools").Raw))
		}
		ours := entry.Type().IsRegular() && (unchanged || err == nil && sum(content) == sums[name])
		if !ours && planned.Holds(name) {
			return fmt.Errorf("%s was not written by slim, or has been edited since: move it away, or choose another --out",
				filepath.Join(f.dir, name))
		}
		if ours && f.files[name] == nil {
			f.stale = append(f.stale, name)
		}
	}
	return nil
}

// Write removes the manuals of families that are gone, and writes the files.
func (f *Folder) Write() error {
	for _, name := range f.stale {
		if err := os.Remove(filepath.Join(f.dir, name)); err != nil {
			return err
		}
	}
	// The record goes last, so that it never disowns a manual that is still to be replaced.
	for _, name := range append(slices.Sorted(maps.Values(f.FileOf)), ToolsFile) {
		if err := atomicfile.Write(filepath.Join(f.dir, name), f.files[name], 0o644); err != nil {
			return err
		}
	}
	return nil
}

// ReadManuals returns the text of every Markdown file in or below dir, hidden folders and packages aside.
func ReadManuals(dir string) ([]string, error) {
	var manuals []string
	top := dir + string(filepath.Separator) // the slash makes the walk follow a link to the folder
	err := filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && path != top && entry.IsDir() && (entry.Name()[0] == '.' || entry.Name() == "node_modules") {
			return filepath.SkipDir
		}
		if err != nil || entry.IsDir() || !strings.EqualFold(filepath.Ext(path), ".md") {
			return err
		}
		content, err := atomicfile.Read(path)
		manuals = append(manuals, string(content))
		return err
	})
	return manuals, err
}
