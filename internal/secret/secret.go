// Package secret keeps secrets out of what is shown and stored. Any value in a server's entry may be one, whatever its
// name, so a value is hidden unless it is of a kind that a reader needs and that is not a secret.
package secret

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// Hidden stands in for a value.
const Hidden = "***"

var (
	secretName = pattern(`token($|[^si])|secret|passw|passphrase|credential|cookie|bearer|signature|authorization|` +
		`(api|access|private|license|master|app)key|connection.?string|(^|[^a-z])(keys?|pat|pass|auth|dsn|sig|jwt)($|[^a-z])|[^a-z]pwd$`)
	// aboutSecret ends the name of a setting that only describes a secret, such as TOKEN_FILE.
	aboutSecret = pattern(`[^a-z](file|path|dir|sock|type|mode|method|name|env|var|url|uri|endpoint|limit|enabled)$`)
	// knownToken matches the shapes that issuers give their keys so that they can be recognised.
	knownToken = pattern(`\b(?:gh[pousr]_|github_pat_|glpat-|sk-|[sr]k_(?:live|test)_|xox[a-z]-|xapp-|ntn_|lin_api_|sntry[su]_|sbp_|figd_|` +
		`tvly-|PMAK-|AKIA|AIza|ya29\.|eyJ)[A-Za-z0-9_.-]{16,}`)
	reference = pattern(`\$\{[^}:]*(:-)?\}|\$\{(env|input):[^}]*\}|(^|[\s=:])\$[A-Z_][A-Z0-9_]*\b|\{(env|file):[^}]*\}|%[A-Z_][A-Z0-9_]{2,}%`)
	camelHump = pattern(`([a-z])([A-Z])`)

	driveName   = pattern(`^[A-Za-z]:`)
	pathSegment = pattern(`[^/\\]+`)
)

func pattern(source string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(source) })
}

// Likely reports whether a literal, under the name of its variable, header or flag ("" for none), is probably a secret.
// A reference such as "Bearer ${KEY}" is not one.
func Likely(name, value string) bool {
	value = strings.TrimSpace(reference().ReplaceAllString(value, "$3"))
	switch {
	case value == "", isScheme(value), strings.EqualFold(value, "true"), strings.EqualFold(value, "false"):
		return false
	case named(name), knownToken().MatchString(value), strings.Contains(value, "PRIVATE KEY"):
		return true
	case isURL(value):
		return urlLikely(value)
	}
	// A connection string is a list of assignments.
	if fields := strings.Split(value, ";"); len(fields) > 1 {
		return slices.ContainsFunc(fields, func(field string) bool { return Likely("", field) })
	}
	if lead := assignment().FindString(strings.TrimLeft(value, "-")); lead != "" {
		return Likely(strings.TrimRight(lead, "=: "), strings.TrimLeft(value, "-")[len(lead):]) || random(lead)
	}
	words := strings.FieldsFunc(value, isDelimiter)
	for i, word := range words {
		if random(word) || i > 0 && named(words[i-1]) && !plain(word) && !pathStart().MatchString(value) && value[0] != '@' {
			return true
		}
	}
	return false
}

// Possible is Likely, or else reports whether a literal is more than the words, numbers, paths and hosts of a setting.
func Possible(name, value string) bool {
	if Likely(name, value) {
		return true
	}
	if value = reference().ReplaceAllString(value, "$3"); isURL(value) {
		a := splitURL(value)
		value = strings.Join(append(a.query, a.user, a.path, a.fragment), " ")
	} else if pathStart().MatchString(value) {
		return false
	}
	return slices.ContainsFunc(strings.FieldsFunc(value, isDelimiter), func(word string) bool {
		return len(word) >= shortestInContent && !plainSegment(word)
	})
}

// named reports whether a name is that of a secret.
func named(name string) bool {
	name = strings.ToLower(camelHump().ReplaceAllString(name, "${1}_$2"))
	return secretName().MatchString(name) && !aboutSecret().MatchString(name)
}

func isScheme(word string) bool {
	return slices.Contains([]string{"bearer", "basic", "token"}, strings.ToLower(word))
}

// isDelimiter separates the parts of a value such as a header line, a JSON object or a connection string.
func isDelimiter(r rune) bool {
	return unicode.IsSpace(r) || strings.ContainsRune(`"'{}[](),;:=&?@/\`, r)
}

// random reports whether a word looks drawn rather than written: it is long, and keeps changing between digits and letters.
func random(word string) bool {
	const shortest, fewestChanges = 20, 5
	changes := 0
	for i := 1; i < len(word); i++ {
		if a, b := rune(word[i-1]), rune(word[i]); unicode.IsDigit(a) && unicode.IsLetter(b) || unicode.IsLetter(a) && unicode.IsDigit(b) {
			changes++
		}
	}
	return len(word) >= shortest && changes >= fewestChanges
}

// plain reports whether s is one ordinary word, or a short number or version.
func plain(s string) bool {
	const longestWord, longestNumber = 13, 4
	if digits := strings.TrimPrefix(s, "v"); len(digits) <= longestNumber && strings.Trim(digits, "0123456789") == "" {
		return true
	}
	count := 0
	for i, r := range s {
		if count++; !unicode.IsLetter(r) || i > 0 && unicode.IsUpper(r) {
			return false
		}
	}
	return count <= longestWord
}

// plainSegment reports whether one part of a path is at most a few ordinary words, such as "my-notes.md".
func plainSegment(segment string) bool {
	const mostWords = 3
	words := strings.FieldsFunc(segment, func(r rune) bool { return strings.ContainsRune("-_.~ ", r) })
	return len(words) <= mostWords && !slices.ContainsFunc(words, func(word string) bool { return !plain(word) || named(word) })
}

// maskPath hides the parts of a path that could be tokens.
func maskPath(path string) string {
	drive := driveName().FindString(path)
	return drive + pathSegment().ReplaceAllStringFunc(path[len(drive):], func(segment string) string {
		if plainSegment(segment) {
			return segment
		}
		return Hidden
	})
}
