package secret

import (
	"encoding/base64"
	"encoding/json"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Shorter values would match all over ordinary text.
const (
	shortestInMessages = 4
	shortestInContent  = 8
)

// Values holds what one server was given, to find it again in what the server says. The zero value is empty.
type Values struct {
	all      []string
	distinct []string
}

// Add notes a value under the name of its variable, header or flag, along with its parts and usual encodings.
func (v *Values) Add(name, value string) {
	if value = strings.TrimSpace(value); isURL(value) {
		v.AddURL(value)
		if !named(name) {
			return
		}
	}
	if filepath.IsAbs(value) {
		if _, err := os.Stat(value); err == nil {
			return
		}
	}
	v.note(value, named(name))
	// A server may repeat only the token of "Bearer TOKEN", or one field of a JSON value.
	parts := strings.FieldsFunc(value, isDelimiter)
	for i, part := range parts {
		if follows := i > 0 && named(parts[i-1]); follows && !isScheme(part) || len(part) >= shortestInContent && !plain(part) {
			v.note(part, follows)
		}
	}
}

// Join notes all that another set holds.
func (v *Values) Join(other *Values) {
	v.all, v.distinct = append(v.all, other.all...), append(v.distinct, other.distinct...)
}

func (v *Values) note(value string, isNamed bool) {
	if len(value) < shortestInMessages {
		return
	}
	quoted, _ := json.Marshal(value)
	forms := slices.Compact([]string{value, url.QueryEscape(value), url.PathEscape(value), string(quoted[1 : len(quoted)-1])})
	v.all = append(v.all, forms...)
	// Any two signs together rule out chance. A setting such as merge_requests is what a server's tools speak of.
	if long, odd := len(value) >= shortestInContent, !plain(value); long && odd && !isSetting(value) || isNamed && (long || odd) {
		v.distinct = append(v.distinct, forms...)
	}
}

// isSetting reports whether a value is a few ordinary words in lower case, or a list of such.
func isSetting(value string) bool {
	return value == strings.ToLower(value) && !strings.ContainsAny(value, "0123456789") &&
		!slices.ContainsFunc(strings.Split(value, ","), func(item string) bool { return !plainSegment(item) })
}

// AddURL notes what URL hides of an address.
func (v *Values) AddURL(raw string) {
	add := func(name, value string) {
		v.Add(name, value)
		if decoded, err := url.QueryUnescape(value); err == nil && decoded != value {
			v.Add(name, decoded)
		}
	}
	a := splitURL(raw)
	user, password, _ := strings.Cut(a.user, ":")
	add("", user)
	add("password", password)
	v.note(base64.StdEncoding.EncodeToString([]byte(a.user)), true)
	add("", a.fragment)
	for segment := range strings.SplitSeq(a.path, "/") {
		if !plainSegment(segment) {
			add("", segment)
		}
	}
	for _, pair := range a.query {
		if name, value, _ := strings.Cut(pair, "="); value != "" {
			add(name, value)
		} else {
			add("", pair)
		}
	}
}

// AddCommand notes what Words hides of a command line.
func (v *Values) AddCommand(words []string) { maskWords(words, v.Add) }

// AddEnviron notes those of some NAME=VALUE pairs that are likely secrets.
func (v *Values) AddEnviron(environ []string) {
	for _, pair := range environ {
		// Lists of folders hold hashes, which look drawn.
		if name, value, _ := strings.Cut(pair, "="); (named(name) || !filepath.IsAbs(value)) && Likely(name, value) {
			v.Add(name, value)
		}
	}
}

// Mask hides every noted value in a message, anything that has the shape of a well-known key, and what follows the name
// of a secret: a server may have read one from a file of its own.
func (v *Values) Mask(message string) string {
	covered := cover(message, v.all)
	var out strings.Builder
	for i := range len(message) {
		switch {
		case covered == nil || !covered[i]:
			out.WriteByte(message[i])
		case i == 0 || !covered[i-1]:
			out.WriteString(Hidden)
		}
	}
	return labelled().ReplaceAllStringFunc(knownToken().ReplaceAllString(out.String(), Hidden), func(pair string) string {
		parts := labelled().FindStringSubmatch(pair)
		if value := parts[3]; named(parts[1]) && Possible("", value) && strings.ContainsAny(value, "0123456789") {
			return parts[1] + parts[2] + Hidden
		}
		return pair
	})
}

// labelled matches a name, what parts it from its value, and the value.
var labelled = pattern(`([\w-]+)(["']?(?:=|: ?)["']?(?:Bearer |Basic )?)([^\s"',;&:=]{8,})`)

// Distinct returns the noted values that no text would hold by chance. Only these may be blotted out of content that
// has to stay usable, such as a tool's description.
func (v *Values) Distinct() []string {
	return slices.Compact(slices.Sorted(slices.Values(v.distinct)))
}

// Blot overwrites each of the values in s with asterisks, keeping its length.
func Blot(s string, values []string) string {
	covered := cover(s, values)
	if covered == nil {
		return s
	}
	out := []byte(s)
	for i := range out {
		if covered[i] {
			out[i] = '*'
		}
	}
	return string(out)
}

// cover marks the bytes of s that belong to any of the values, which may overlap. It returns nil if there are none.
func cover(s string, values []string) []bool {
	var covered []bool
	for _, value := range values {
		for from := 0; ; {
			at := strings.Index(s[from:], value)
			if at < 0 {
				break
			}
			if covered == nil {
				covered = make([]bool, len(s))
			}
			from += at
			for range len(value) {
				covered[from] = true
				from++
			}
		}
	}
	return covered
}
