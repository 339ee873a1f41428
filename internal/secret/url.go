package secret

import (
	"slices"
	"strings"
)

var urlStart = pattern(`^[A-Za-z][A-Za-z0-9+.:-]*://`)

func isURL(s string) bool { return urlStart().MatchString(s) }

// address is a URL cut by hand, since net/url rejects the placeholders and unescaped passwords that real entries hold.
type address struct {
	scheme, user, host, path string // scheme ends in "://", and path starts with "/"
	query                    []string
	fragment                 string
}

func splitURL(raw string) address {
	a := address{scheme: urlStart().FindString(raw)}
	rest := raw[len(a.scheme):]
	authority := rest
	if end := strings.IndexAny(rest, "/?#"); end >= 0 {
		authority = rest[:end]
	}
	// After a colon comes a port, or else a password that may hold any character.
	if _, port, _ := strings.Cut(authority[strings.LastIndexAny(authority, "]@")+1:], ":"); strings.Trim(port, "0123456789") != "" {
		authority = rest
	}
	if at := strings.LastIndex(authority, "@"); at >= 0 {
		a.user, rest = rest[:at], rest[at+1:]
	}
	rest, a.fragment, _ = strings.Cut(rest, "#")
	rest, query, _ := strings.Cut(rest, "?")
	a.query = strings.FieldsFunc(query, func(r rune) bool { return r == '&' })
	a.host = rest
	if slash := strings.IndexAny(rest, "/;"); slash >= 0 {
		a.host, a.path = rest[:slash], rest[slash:]
	}
	return a
}

// URL returns an address with its user, query values, fragment and token-like path parts hidden.
func URL(raw string) string {
	a := splitURL(raw)
	var shown strings.Builder
	shown.WriteString(a.scheme)
	if a.user != "" {
		shown.WriteString(Hidden + "@")
	}
	shown.WriteString(a.host + maskPath(a.path))
	separator := "?"
	for _, pair := range a.query {
		shown.WriteString(separator + maskPair(pair))
		separator = "&"
	}
	if a.fragment != "" {
		shown.WriteString("#" + Hidden)
	}
	return shown.String()
}

// maskPair hides the value of NAME=VALUE, or all of anything else.
func maskPair(pair string) string {
	if name, value, _ := strings.Cut(pair, "="); strings.Trim(value, "=") != "" {
		return name + "=" + Hidden
	}
	return Hidden
}

func urlLikely(raw string) bool {
	a := splitURL(raw)
	user, password, _ := strings.Cut(a.user, ":")
	return password != "" || Likely("", user) || Likely("", a.path) || Likely("", a.fragment) ||
		slices.ContainsFunc(a.query, func(pair string) bool {
			name, value, _ := strings.Cut(pair, "=")
			return Likely(name, value)
		})
}
