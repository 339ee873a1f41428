package text

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// FileNames hands out names for the files of one folder that are safe on every system and stay apart
// on a file system that ignores case or the form of accents.
type FileNames map[string]bool

// Reserve keeps a name from being handed out.
func (f FileNames) Reserve(name string) { f[folded(name)] = true }

// Holds reports whether a name is reserved or handed out.
func (f FileNames) Holds(name string) bool { return f[folded(name)] }

// Take returns a free name that is close to wanted and ends in extension.
func (f FileNames) Take(wanted, extension string) string {
	const mostRunes = 50 // four bytes each at most, within the usual 255
	runes := []rune(norm.NFC.String(wanted))
	stem := cmp.Or(strings.Trim(strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r) || r == ' ' || r == '_' {
			return r
		}
		return '-'
	}, string(runes[:min(len(runes), mostRunes)])), "- "), "unnamed")
	if device := strings.TrimRight(strings.ToLower(stem), "0123456789"); slices.Contains([]string{"con", "prn", "aux", "nul", "com", "lpt"}, device) {
		stem += "_" // Windows keeps these names for devices, whatever the extension
	}
	name := stem + extension
	for n := 2; f.Holds(name); n++ {
		name = stem + "-" + strconv.Itoa(n) + extension
	}
	f.Reserve(name)
	return name
}

func folded(name string) string { return strings.ToLower(strings.ToUpper(norm.NFC.String(name))) }
