package diff

import (
	"bytes"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"sync"

	"mcptrim/config/edit"
	"mcptrim/internal/secret"
)

// Mask hides the values in lines of JSON, TOML or YAML. Any value may be a secret, so it keeps only keys, punctuation
// and the values that it was told to show. It reads each line alone: what is part of a longer string is hidden too.
type Mask struct {
	format edit.Format
	shown  map[string]bool
}

// NewMask returns a mask that shows no string but those of a few harmless keys.
func NewMask(format edit.Format) *Mask {
	return &Mask{format: format, shown: map[string]bool{"": true, "true": true, "false": true, "null": true, "-": true, "---": true}}
}

// Show lets values through.
func (m *Mask) Show(values ...string) {
	for _, value := range values {
		m.shown[value] = true
	}
}

// ShowJSON lets through every string and number in a JSON value.
func (m *Mask) ShowJSON(value string) {
	for _, token := range tokenPattern().FindAllString(value, -1) {
		m.Show(unquote(token))
	}
}

var (
	// A token is a comment, a string, a bare word, a run of blanks, or one mark of punctuation.
	tokenPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?:#|//|/\*).*|"(?:[^"\\]|\\.)*"|'[^']*'|\s+|[{}\[\],:=]|[^\s{}\[\],:=]+`)
	})
	longStringPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?s)""".*?"""|'''.*?'''`) })
	tablePattern      = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^\s*\[\[?[\w-]+(?:\s*\.\s*(?:[\w-]+|"(?:[^"\\]|\\.)*"|'[^']*'))*\]\]?`)
	})
)

// hideLongStrings empties TOML's strings of several lines, which line by line could pass for keys and tables.
func (m *Mask) hideLongStrings(text []byte) []byte {
	if m == nil || m.format != edit.TOML {
		return text
	}
	return longStringPattern().ReplaceAllFunc(text, func(long []byte) []byte {
		return []byte(`"` + secret.Hidden + `"` + strings.Repeat("\n", bytes.Count(long, []byte("\n"))))
	})
}

func (m *Mask) apply(line string) string {
	if m == nil {
		return line
	}
	var out strings.Builder
	var table string
	if m.format == edit.TOML {
		table = tablePattern().FindString(line)
	}
	out.WriteString(table)
	tokens := tokenPattern().FindAllString(line[len(table):], -1)
	// previous is the last token that was not blank; hiding is set while bare words follow one another.
	var previous, key string
	hiding := false
	for i, token := range tokens {
		if strings.TrimSpace(token) == "" {
			if !hiding || isPunctuation(next(tokens[i:])) || isComment(next(tokens[i:])) {
				out.WriteString(token)
			}
			continue
		}
		value, shown := unquote(token), token
		switch {
		case isPunctuation(token):
		case isComment(token):
			shown = token[:1+strings.Count(token[:1], "/")] + " …"
		case m.isKey(previous, token != value, tokens[i+1:]) && (token != value || !secret.Likely("", value)):
			key = value
		case m.shown[value] && (token != value || !hiding), (previous == ":" || previous == "=") && harmless(key, value):
		case token != value:
			shown = token[:1] + secret.Hidden + token[:1]
		case hiding:
			continue
		default:
			shown = secret.Hidden
		}
		out.WriteString(shown)
		previous, hiding = token, shown == secret.Hidden
	}
	return out.String()
}

func next(tokens []string) string {
	for _, token := range tokens {
		if strings.TrimSpace(token) != "" {
			return token
		}
	}
	return ""
}

func isPunctuation(token string) bool {
	return len(token) == 1 && strings.ContainsAny(token, "{}[],:=")
}

func isComment(token string) bool {
	return strings.HasPrefix(token, "#") || strings.HasPrefix(token, "//") || strings.HasPrefix(token, "/*")
}

// isKey reports whether the token between previous and rest names a member. The = that pads base64 has nothing after it.
// Each format has its own sign, so that user:password in a list, or a line of a comment, is not taken for one.
func (m *Mask) isKey(previous string, quoted bool, rest []string) bool {
	if previous != "" && previous != "{" && previous != "," && previous != "-" {
		return false
	}
	switch next(rest) {
	case ":":
		after := rest[slices.Index(rest, ":")+1:]
		return m.format != edit.TOML && (quoted || m.format != edit.JSON && (len(after) == 0 || strings.TrimSpace(after[0]) == ""))
	case "=":
		value := next(rest[slices.Index(rest, "=")+1:])
		return m.format == edit.TOML && value != "" && value != "="
	}
	return false
}

// harmless reports whether a value is one word under a key that tells the reader where in the file they are.
func harmless(key, value string) bool {
	keys := []string{"$schema", "$version", "command", "defaultMode", "mode", "model", "name", "selectedType",
		"serverName", "timeout", "trust_level", "type"}
	return slices.Contains(keys, key) && !strings.ContainsAny(value, " \t=?@") && !secret.Likely(key, value) &&
		(key == "command" || !secret.Possible(key, value))
}

func unquote(token string) string {
	if len(token) < 2 || token[0] != token[len(token)-1] || token[0] != '"' && token[0] != '\'' {
		return token
	}
	value := token[1 : len(token)-1]
	if token[0] == '"' && strings.Contains(value, `\`) {
		// An escape that JSON lacks leaves the text as it is written, which is then hidden.
		_ = json.Unmarshal([]byte(token), &value)
	}
	return value
}
