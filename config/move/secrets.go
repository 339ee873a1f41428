package move

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"mcptrim/config"
	"mcptrim/config/edit"
	"mcptrim/internal/secret"
)

var (
	// argumentLead matches the name in --token=VALUE, NAME=VALUE and "Header: Bearer VALUE".
	argumentLead = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(-{0,2}[A-Za-z_][A-Za-z_-]*)(?:=|: )(?:Bearer )?`) })
	// siteLead matches the start of an address that names no user.
	siteLead    = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[a-z]+://[^/?#@]+/`) })
	placeholder = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$\{[^}]+\}|\{(?:env|file):[^}]+\}`) })
	notInName   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[^A-Za-z0-9_]+`) })
)

// findSecrets lists the strings below a node that are likely secrets, each with the name that it is given under.
// So is a string that repeats one of those that are known already.
func findSecrets(node *edit.Node, key edit.Key, known []config.Secret) []config.Secret {
	var found []config.Secret
	isSecret := secret.Likely
	// What a server is given as a variable, a header or in its address may be a secret under any name.
	if len(key) > 0 && slices.Contains([]string{"env", "environment", "headers", "http_headers", "url", "httpUrl"}, key[0]) {
		isSecret = secret.Possible
	}
	note := func(name, text string, s config.Secret) {
		const shortest = 8
		repeats := slices.ContainsFunc(known, func(k config.Secret) bool {
			return len(k.Value) >= shortest && strings.Contains(text[len(s.Lead):], k.Value)
		})
		if _, err := os.Stat(text); (repeats || isSecret(name, text)) && (err != nil || !filepath.IsAbs(text)) {
			s.Key, s.Value = key, text[len(s.Lead):]
			found = append(found, s)
		}
	}
	for _, member := range node.Members() {
		found = append(found, findSecrets(member.Node, key.Child(member.Name), known)...)
	}
	if node.Kind() == edit.String {
		s := config.Secret{Index: -1, Variable: key[len(key)-1]}
		if key[0] != "env" && strings.HasPrefix(node.Str(), "Bearer ") {
			s.Lead = "Bearer "
		} else if site := siteLead().FindString(node.Str()); len(key) == 1 && !secret.Likely("", strings.ReplaceAll(site, "://", " ")) {
			s.Lead = site
		}
		note(s.Variable, node.Str(), s)
		return found
	}
	words := node.Strings()
	for i, word := range words {
		s, flag := config.Secret{Index: i, Variable: "secret"}, ""
		if i > 0 && strings.HasPrefix(words[i-1], "-") && !strings.Contains(words[i-1], "=") && !strings.HasPrefix(word, "--") {
			flag, s.Variable = words[i-1], words[i-1]
		}
		// What ends in = may be base64, and no name.
		if lead := argumentLead().FindStringSubmatch(word); lead != nil && strings.Trim(word[len(lead[0]):], "=") != "" &&
			!secret.Likely(flag, lead[1]) {
			s.Lead, s.Variable = lead[0], lead[1]
		}
		note(flag, word, s)
	}
	return found
}

// variableFor names a secret's variable: as the entry does if that is free, else as another CLI's entry did, else after the server.
func (m *Move) variableFor(server string, s config.Secret) string {
	name := func(parts ...string) string {
		return strings.ToUpper(strings.Trim(notInName().ReplaceAllString(strings.Join(parts, "_"), "_"), "_"))
	}
	own := name(s.Variable)
	if own == s.Variable && s.Under("env", "environment") && m.vault.suits(own, s.Value) {
		return own
	}
	for _, variable := range m.Record.Variables {
		if value, _ := m.vault.lookup(variable); value == s.Value {
			return variable
		}
	}
	base := name("mcp", server, cmp.Or(own, "secret"))
	for variable, n := base, 2; ; variable, n = fmt.Sprintf("%s_%d", base, n), n+1 {
		if m.vault.suits(variable, s.Value) {
			return variable
		}
	}
}

// withoutSecrets returns an entry in which each likely secret is a variable, and puts the values in the vault.
func (m *Move) withoutSecrets(item Item, entry *edit.Doc) (*edit.Doc, error) {
	for _, s := range findSecrets(entry.Root(), nil, findSecrets(entry.Root(), nil, nil)) {
		s.Variable = m.variableFor(item.From.Name(), s)
		referring, variable, err := item.Mover.Refer(entry, s)
		switch {
		case err != nil:
		case variable == "":
			continue
		case placeholder().MatchString(s.Value):
			err = errors.New("the value also holds a variable")
		case notInName().MatchString(variable) || !m.vault.suits(variable, s.Value):
			err = fmt.Errorf("it would have to read %s, which cannot be given this value", variable)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %s holds what looks like a secret, which must stay out of the repository, "+
				"and %s cannot take it from a variable: %w",
				item.From.Cite(m.files.Host), s.Key, item.Title, err)
		}
		if entry = referring; m.vault.add(variable, s.Value) {
			m.Record.Added = append(m.Record.Added, variable)
		}
		if !slices.Contains(m.Record.Variables, variable) {
			m.Record.Variables = append(m.Record.Variables, variable)
		}
	}
	return entry, nil
}
