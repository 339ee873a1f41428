package config

import (
	"strings"
	"unicode/utf16"
)

// Mangle rewrites a name as a JavaScript CLI does for a model API: each UTF-16 unit other than an ASCII letter,
// a digit, _ and - becomes the filler.
func Mangle(name string, filler byte) string { return MangleExcept(name, filler, "") }

// MangleExcept is Mangle for an API that also takes the ASCII characters in keep.
func MangleExcept(name string, filler byte, keep string) string {
	unfit := func(r rune) bool { return unfitForName(r) && !strings.ContainsRune(keep, r) }
	if !strings.ContainsFunc(name, unfit) {
		return name
	}
	mangled := make([]byte, 0, len(name))
	for _, r := range name {
		if !unfit(r) {
			mangled = append(mangled, byte(r))
			continue
		}
		for range utf16.RuneLen(r) {
			mangled = append(mangled, filler)
		}
	}
	return string(mangled)
}

func unfitForName(r rune) bool {
	return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && r != '_' && r != '-'
}
