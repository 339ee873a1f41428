package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestEveryLinkInTheManualLeadsSomewhere(t *testing.T) {
	code, link := regexp.MustCompile("(?s)```.*?```"), regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
	heading, dropped := regexp.MustCompile(`(?m)^#+ (.*)`), regexp.MustCompile(`[^a-z0-9 -]`)
	pages := manual(t)
	for path, page := range pages {
		for _, found := range link.FindAllStringSubmatch(code.ReplaceAllString(page, ""), -1) {
			target := path
			if found[1] != "" {
				target = filepath.Join(filepath.Dir(path), found[1])
			}
			_, err := os.Stat(target)
			anchored := slices.ContainsFunc(heading.FindAllStringSubmatch(pages[target], -1), func(title []string) bool {
				return strings.ReplaceAll(dropped.ReplaceAllString(strings.ToLower(title[1]), ""), " ", "-") == found[2]
			})
			if err != nil || found[2] != "" && !anchored {
				t.Errorf("%s: %s leads nowhere", path, found[0])
			}
		}
	}
}
