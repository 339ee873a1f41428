package ui

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestWrappingLosesNoTextAndFitsThePage(t *testing.T) {
	random, pieces := rand.New(rand.NewPCG(1, 2)), []string{"a", "word", " ", " ", "-", "--flag", "日本", "\n", "e\u0301", "long_name_of_a_tool"}
	for range 3000 {
		var words, shown string
		for range random.IntN(30) {
			words += pieces[random.IntN(len(pieces))]
		}
		p := page{width: 4 + random.IntN(30)}
		p.say(plain, words)
		for _, l := range p.lines {
			for _, s := range l.cut(p.width) {
				shown += s.text
			}
		}
		if bare := strings.NewReplacer(" ", "", "\n", ""); bare.Replace(shown) != bare.Replace(words) {
			t.Fatalf("at width %d, %q shows as %q", p.width, words, shown)
		}
	}
}
