package mcpprobe

import (
	"bytes"
	"slices"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"mcptrim/internal/secret"
)

// maskedError shows a masked message, and still answers errors.Is for its cause.
type maskedError struct {
	message string
	cause   error
}

func (e *maskedError) Error() string { return e.message }
func (e *maskedError) Unwrap() error { return e.cause }

// redact blots out the secrets that a server repeats in its catalog. It runs after the tokens are counted and keeps
// every length, so the weights stay those of the real definitions. Tool names stay whole: rules have to spell them.
func (c *Catalog) redact(secrets *secret.Values) {
	values := slices.DeleteFunc(secrets.Distinct(), func(value string) bool {
		// An argument that picks tools by name is no secret, nor is a key such as inputSchema in an inline script.
		isWord, asKey := !strings.ContainsFunc(value, func(r rune) bool { return !unicode.IsLetter(r) }), []byte(`"`+value+`":`)
		return slices.ContainsFunc(c.Tools, func(tool Tool) bool { return tool.Name == value || isWord && bytes.Contains(tool.Definition, asKey) })
	})
	if len(values) == 0 {
		return
	}
	c.ServerName = secret.Blot(c.ServerName, values)
	escaped := make([]string, len(values))
	for i, value := range values {
		quoted := Quote(value)
		escaped[i] = string(quoted[1 : len(quoted)-1])
	}
	instructions := Quote(c.Instructions)
	found := blotStrings(instructions, "", escaped)
	c.Instructions = gjson.ParseBytes(instructions).Str
	for i := range c.Tools {
		tool := &c.Tools[i]
		if blotStrings(tool.Definition, string(Quote(tool.Name)), escaped) {
			tool.Description, found = readTool(tool.Definition).Description, true
		}
		for _, value := range values {
			if strings.EqualFold(tool.Family, value) {
				tool.Family = secret.Hidden
			}
		}
	}
	if found {
		c.warnf("the server repeats a value from its configuration, shown here as asterisks")
	}
}

// blotStrings blots values out of the strings of some JSON, in place, and reports whether it found any.
func blotStrings(definition []byte, except string, values []string) bool {
	source := string(definition)
	blotted := secret.Blot(source, values)
	if blotted == source {
		return false
	}
	found := false
	for start := 0; start < len(definition); start++ {
		if definition[start] != '"' {
			continue
		}
		end := stringEnd(definition, start)
		for i := start + 1; i < end-1 && source[start:end] != except; {
			// An escape goes whole or not at all, or the JSON would break.
			size := 1
			if source[i] == '\\' {
				if size = len(`\n`); source[i+1] == 'u' {
					size = len(`\u0000`)
				}
			}
			if blotted[i:i+size] != source[i:i+size] {
				copy(definition[i:], "******"[:size])
				found = true
			}
			i += size
		}
		start = end - 1
	}
	return found
}
