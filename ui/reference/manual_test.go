package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"mcptrim/ui/cli"
)

// manual returns the text of the README and of each page under docs, by path.
func manual(t *testing.T) map[string]string {
	pages := map[string]string{}
	for _, pattern := range []string{"README.md", "docs/*.md", "docs/*/*.md"} {
		paths, _ := filepath.Glob(filepath.Join("..", "..", pattern))
		for _, path := range paths {
			data, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			pages[path] = strings.ReplaceAll(string(data), "\r\n", "\n")
		}
	}
	return pages
}

func TestEveryCommandInTheManualExistsWithItsFlags(t *testing.T) {
	line, flag := regexp.MustCompile("(?m)(?:^|`|\\$ |&& )mcptrim ([a-z][^`#&|\n]*)"), regexp.MustCompile(` --([a-z-]+)`)
	prose := regexp.MustCompile("(?s)```(sh|console)\n.*?```|```.*?```|`[^`]*`")
	root := cli.Tree()
	root.InitDefaultCompletionCmd()
	for path, page := range manual(t) {
		for _, code := range prose.FindAllStringSubmatch(page, -1) {
			if strings.HasPrefix(code[0], "```") && code[1] == "" {
				continue
			}
			for _, found := range line.FindAllStringSubmatch(code[0], -1) {
				own, _, _ := strings.Cut(found[1], " -- ")
				cmd, _, err := root.Find(strings.Fields(own))
				if err != nil {
					t.Errorf("%s: mcptrim %s: %v", path, own, err)
					continue
				}
				for _, name := range flag.FindAllStringSubmatch(own, -1) {
					if name[1] != "help" && cmd.Flag(name[1]) == nil {
						t.Errorf("%s: %s has no --%s", path, cmd.CommandPath(), name[1])
					}
				}
			}
		}
	}
}
