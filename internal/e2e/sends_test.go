package e2e

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

func init() {
	commands["sends"] = sends
	// expand replaces the variables in a file, for a CLI that expands none itself.
	commands["expand"] = func(ts *testscript.TestScript, _ bool, args []string) {
		ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(os.Expand(ts.ReadFile(args[0]), ts.Getenv)), 0o644))
	}
	// remember and restored bracket changes that must leave every file and folder as it was.
	commands["remember"] = func(ts *testscript.TestScript, _ bool, _ []string) { ts.Setenv("REMEMBERED", fingerprint(ts)) }
	commands["restored"] = func(ts *testscript.TestScript, _ bool, _ []string) {
		if was, now := ts.Getenv("REMEMBERED"), fingerprint(ts); now != was {
			ts.Fatalf("the files were:\n%s\nand are:\n%s", was, now)
		}
	}
}

// sends is `sends CLI[:AGENT] SERVER/TOOL...`: from the current folder, exactly those tools are shown as sent.
func sends(ts *testscript.TestScript, _ bool, args []string) {
	cli, agent, _ := strings.Cut(args[0], ":")
	ts.Check(ts.Exec("mcptrim", "list", "--json", "--cli", cli, "--agent", agent))
	var listing struct {
		Servers []struct {
			Name  string
			Tools []struct {
				Name    string
				Enabled bool
			}
		}
	}
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &listing))
	var got []string
	for _, server := range listing.Servers {
		for _, tool := range server.Tools {
			if tool.Enabled {
				got = append(got, server.Name+"/"+tool.Name)
			}
		}
	}
	slices.Sort(got)
	if want := slices.Sorted(slices.Values(args[1:])); !slices.Equal(got, want) {
		ts.Fatalf("%s sends %v, want %v", args[0], got, want)
	}
}

// fingerprint lists the script's files with their digests, leaving out git's own and what mcptrim keeps for itself.
func fingerprint(ts *testscript.TestScript) string {
	var lines []string
	work := ts.Getenv("WORK")
	ts.Check(filepath.WalkDir(work, func(path string, entry fs.DirEntry, err error) error {
		name := filepath.ToSlash(strings.TrimPrefix(path, work))
		switch {
		case err != nil:
			return err
		case slices.Contains([]string{"/.tmp", "/home/.cache", "/home/.local"}, name):
			return fs.SkipDir
		case strings.Contains(name, "/.git/") && !strings.HasSuffix(name, "/info/exclude"):
		case entry.IsDir():
			lines = append(lines, name)
		default:
			lines = append(lines, fmt.Sprintf("%s %.6x", name, sha256.Sum256([]byte(ts.ReadFile(path)))))
		}
		return nil
	}))
	return strings.Join(lines, "\n")
}
