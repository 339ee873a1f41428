package ledger

import (
	"sort"
	"strings"
)

// separators are all that a stencil holds of a text.
const separators = " \t\r\n{}[],:=\"'\x00"

// Stencil rebuilds a text from another that has the same words. It keeps only layout and offsets, so that a record
// can bring back an entry's bytes without holding its values.
type Stencil struct {
	// Source is the digest of the other text.
	Source string  `json:"source"`
	Pieces []Piece `json:"pieces"`
}

// Piece is some layout, and then a range of the source or of the leftovers.
type Piece struct {
	Layout   string `json:"layout,omitempty"`
	At       int    `json:"at,omitempty"`
	Length   int    `json:"length,omitempty"`
	Leftover bool   `json:"leftover,omitempty"`
}

// CutStencil describes text in terms of source. The words that source lacks are added to the leftovers.
func CutStencil(text, source string, leftovers *string) Stencil {
	stencil := Stencil{Source: Digest([]byte(source))}
	for text != "" {
		rest := strings.TrimLeft(text, separators)
		piece := Piece{Layout: text[:len(text)-len(rest)]}
		word := rest[:strings.IndexAny(rest+" ", separators)]
		if strings.Contains(source, word) {
			piece.Length = sort.Search(len(rest), func(n int) bool { return !strings.Contains(source, rest[:n+1]) })
			piece.At = strings.Index(source, rest[:piece.Length])
		} else {
			if !strings.Contains(*leftovers, word) {
				*leftovers += word + "\n"
			}
			piece.At, piece.Length, piece.Leftover = strings.Index(*leftovers, word), len(word), true
		}
		stencil.Pieces, text = append(stencil.Pieces, piece), rest[piece.Length:]
	}
	return stencil
}

// Fill returns the text, if source is still what the stencil was cut from and the leftovers are at hand.
func (s Stencil) Fill(source, leftovers string) (string, bool) {
	if s.Source != Digest([]byte(source)) {
		return "", false
	}
	var text strings.Builder
	for _, piece := range s.Pieces {
		from := source
		if piece.Leftover {
			from = leftovers
		}
		if piece.At < 0 || piece.Length < 0 || piece.Length > len(from)-piece.At {
			return "", false
		}
		text.WriteString(piece.Layout + from[piece.At:piece.At+piece.Length])
	}
	return text.String(), true
}
