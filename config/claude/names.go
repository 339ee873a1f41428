package claude

import (
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"mcptrim/config"
	"mcptrim/mcpprobe"
)

const (
	toolPrefix = "mcp__"
	separator  = "__"

	maxNameLength = 128
	maxKeyLength  = 64
)

// WireName is mcp__SERVER__TOOL, with an underscore for each character that the API does not take.
func (Adapter) WireName(server, tool string) string {
	return wirePrefix(server) + config.Mangle(tool, '_')
}

// CollapsedName is the wire name.
func (a Adapter) CollapsedName(server, tool string) string { return a.WireName(server, tool) }

// Displaces is never so: the first tool keeps the name.
func (Adapter) Displaces(_, _ string) bool { return false }

func wirePrefix(server string) string {
	name := config.Mangle(server, '_')
	if strings.HasPrefix(server, connectorPrefix) {
		name = strings.Join(strings.FieldsFunc(name, func(r rune) bool { return r == '_' }), "_")
	}
	return toolPrefix + name + separator
}

func (s *server) wireName(tool string) string { return s.prefix + config.Mangle(tool, '_') }

// Rejects says why Claude Code would not send a tool.
func (a Adapter) Rejects(server string, tool *mcpprobe.Tool) string {
	if len(a.WireName(server, tool.Name)) > maxNameLength {
		return fmt.Sprintf("its full name is longer than %d characters", maxNameLength)
	}
	if config.AppOnly(tool) {
		return "it is meant for the server's own app, not for the model"
	}
	var isObject, badKey bool
	gjson.ParseBytes(tool.InputSchema).ForEach(func(keyword, value gjson.Result) bool {
		switch keyword.Str {
		case "type":
			isObject = value.Str == "object"
		case "properties":
			value.ForEach(func(key, _ gjson.Result) bool {
				badKey = !validKey(key.Str)
				return !badKey
			})
		}
		return true
	})
	switch {
	case !isObject:
		return `its input schema lacks "type": "object"`
	case badKey:
		return fmt.Sprintf("a parameter's name is not 1 to %d letters, digits, dots, dashes and underscores", maxKeyLength)
	}
	return invalidKeyword(tool.InputSchema)
}

func validKey(key string) bool {
	plain := strings.ReplaceAll(key, ".", "_")
	return key != "" && len(key) <= maxKeyLength && config.Mangle(plain, '_') == plain
}
