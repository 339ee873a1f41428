package codex

import (
	"bytes"
	"crypto/sha1"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"mcptrim/config"
	"mcptrim/internal/schema"
	"mcptrim/mcpprobe"
)

const (
	maxNameBytes = 128
	hashDigits   = 12
)

// WireName is the name that a script calls: mcp__SERVER__TOOL. Where a request lists tools directly, the part before
// the tool is its namespace. Names that collide get a hash too, which depends on the other tools and is left out here.
func (Adapter) WireName(server, tool string) string {
	name := namespace(server) + "__" + sanitize(tool)
	if len(name) <= maxNameBytes {
		return name
	}
	sum := sha1.Sum([]byte(strings.Join([]string{server, server, "", tool, tool}, "\x00")))
	return name[:maxNameBytes-hashDigits-len("_")] + "_" + hex.EncodeToString(sum[:])[:hashDigits]
}

func namespace(server string) string { return "mcp__" + sanitize(server) }

func sanitize(name string) string {
	return strings.Map(func(r rune) rune {
		if isWordRune(r) {
			return r
		}
		return '_'
	}, name)
}

func isWordRune(r rune) bool {
	return r == '_' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9'
}

// Rejects names the definitions that Codex hides or cannot read.
func (a Adapter) Rejects(_ string, tool *mcpprobe.Tool) string {
	input := tool.InputSchema
	switch {
	case a.DropsServer(tool):
		return "it has no input schema, which makes Codex drop every tool of the server"
	case bytes.Contains(input, []byte(`null"`)) && gjson.GetBytes(input, "type").Str == "null":
		return "Codex drops a tool whose input has the type null"
	case config.AppOnly(tool):
		return "it is meant for the server's own interface, not the model"
	}
	return unreadableKeyword(input)
}

// DropsServer reports whether the tool has no input schema.
func (Adapter) DropsServer(tool *mcpprobe.Tool) bool {
	return !bytes.HasPrefix(tool.InputSchema, []byte("{"))
}

// unreadableKeyword finds the forms from older drafts of JSON Schema. It parses only a schema whose text may hold one.
func unreadableKeyword(input []byte) (why string) {
	holds := func(end string) bool { return bytes.Contains(input, []byte(end)) }
	if !slices.ContainsFunc([]string{`ms":[`, `quired":t`, `quired":f`, `quired":"`}, holds) {
		return ""
	}
	schema.Parse(string(input)).Walk(func(at schema.Place, s *schema.Schema) bool {
		if !slices.Contains([]string{"", "properties", "items", "additionalProperties", "anyOf", "oneOf", "allOf"}, at.Keyword) {
			return false
		}
		if required := s.Get("required"); required.IsBool() || required.Type == gjson.String {
			why = `Codex drops a tool whose schema has a "required" that is not a list`
		} else if gjson.Get(s.String(), "items").IsArray() {
			why = `Codex drops a tool whose schema has a list under "items"`
		}
		return why == ""
	})
	return why
}
