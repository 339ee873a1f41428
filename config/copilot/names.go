package copilot

import (
	"strings"
	"unicode/utf8"

	"golang.org/x/net/idna"

	"mcptrim/config"
)

const maxNameLength = 64

// WireName is SERVER-TOOL, cut to 64 characters. Copilot CLI adds a digit where two names agree up to the cut.
func (Adapter) WireName(server, tool string) string { return shorten(fullName(server, tool)) }

// CollapsedName is the name before the cut, since a digit tells apart those that agree only after it.
func (Adapter) CollapsedName(server, tool string) string { return fullName(server, tool) }

// Displaces goes by sorting, and not by the order of the list.
func (Adapter) Displaces(later, earlier string) bool { return later > earlier }

func fullName(server, tool string) string { return mangle(server) + "-" + mangle(tool) }

func shorten(name string) string { return name[:min(len(name), maxNameLength)] }

// mangle writes a name that is not ASCII as a domain name would be, in Punycode, and then makes dashes of the rest.
func mangle(name string) string {
	if utf8.RuneCountInString(name) != len(name) {
		if encoded, err := idna.Punycode.ToASCII(strings.ToLower(name)); err == nil {
			name = encoded
		}
	}
	return config.Mangle(name, '-')
}
