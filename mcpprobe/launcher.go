package mcpprobe

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mcptrim/internal/secret"
)

// Sheltered returns the target as it is started in home instead of the launch folder, if the folder would otherwise choose
// what runs: npx prefers a project's own package and registry, uv its environment, and python -m its modules.
// An entry that has a folder of its own, or that names a file in this one, stays.
func (t Target) Sheltered(home string) Target {
	words := strings.Fields(strings.Join(append([]string{t.Command}, t.Args...), " "))
	looksInFolder := func(word string) bool {
		name := secret.ProgramName(word)
		return slices.Contains(strings.Fields("npx pnpx bunx dlx deno uv dnx"), name) ||
			(name == "python" || name == "py") && slices.Contains(words, "-m")
	}
	if !t.OwnDir && slices.ContainsFunc(words, looksInFolder) && !slices.ContainsFunc(words, t.namesOwnFile) {
		t.Dir = home
	}
	return t
}

// namesOwnFile reports whether a word is plainly the relative path of something that exists. A bare name is not: the
// folder could hold a file named after any package.
func (t Target) namesOwnFile(word string) bool {
	word = filepath.ToSlash(strings.Trim(word[strings.LastIndex(word, "=")+1:], `"';`))
	extensions := strings.Fields(".js .mjs .cjs .ts .mts .py .go .rb .sh .json .toml .yaml .yml .env .db .sqlite")
	relative := word == "." || strings.HasPrefix(word, "./") || strings.HasPrefix(word, "../")
	if !relative && !slices.Contains(extensions, filepath.Ext(word)) || filepath.IsAbs(word) {
		return false
	}
	_, err := os.Lstat(filepath.Join(t.Dir, word))
	return err == nil
}
