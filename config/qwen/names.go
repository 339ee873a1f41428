package qwen

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf16"

	"mcptrim/config"
)

const (
	prefix, separator = "mcp__", "__"
	maxNameLength     = 63
)

func fullName(server, tool string) string { return prefix + server + separator + tool }

func wireName(server, tool string) string { return normalize(fullName(server, tool)) }

// CollapsedName is the name before any hash, which is the same only for tools of different servers.
func (Adapter) CollapsedName(server, tool string) string { return fullName(server, tool) }

// Displaces is never so, since a hash tells one server's tools apart.
func (Adapter) Displaces(_, _ string) bool { return false }

func sanitize(name string) string { return config.Mangle(name, '_') }

// normalize makes a full name fit every provider. One that has to change ends in a hash of the original.
func normalize(name string) string {
	safe := sanitize(name)
	if safe == name && len(name) <= maxNameLength {
		return name
	}
	// FNV-1a, but over UTF-16 units, which hash/fnv cannot take.
	hash := uint32(2166136261)
	for _, unit := range utf16.Encode([]rune(name)) {
		hash = (hash ^ uint32(unit)) * 16777619
	}
	suffix := fmt.Sprintf("_%07s", strconv.FormatUint(uint64(hash), 36))
	return safe[:min(len(safe), maxNameLength-len(suffix))] + suffix
}

// formerName is the name that older versions gave a tool. tools.disabled still honours it.
func formerName(server, tool string) string {
	name := config.MangleExcept(fullName(server, tool), '_', ".")
	if len(name) > maxNameLength {
		return name[:28] + "___" + name[len(name)-32:]
	}
	return name
}

// isPattern reports whether an item of an agent's deny list stands for more than one tool.
func isPattern(item string) bool {
	return strings.HasSuffix(item, "*") || strings.Count(item, separator) == 1
}

// matchesPattern applies such an item: a prefix that ends in *, or mcp__SERVER.
func matchesPattern(item, wire string) bool {
	if start, ok := strings.CutSuffix(item, "*"); ok {
		return start != "" && strings.HasPrefix(wire, sanitize(start))
	}
	server, _, hasTool := strings.Cut(strings.TrimPrefix(wire, prefix), separator)
	return hasTool && sanitize(item) == prefix+server
}
