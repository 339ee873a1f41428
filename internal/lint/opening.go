package lint

import (
	"fmt"
	"regexp"
	"strings"
	"sync"

	"mcptrim/internal/sentence"
)

// The patterns know English only, so a description in another language is left alone.
var (
	// fillerOpening matches words that only put off the verb.
	fillerOpening = sync.OnceValue(func() *regexp.Regexp {
		const tool = `(?:mcp )?(?:tool|function|endpoint|method|command|api|operation)`
		const purpose = `(?:(?:is|can be) (?:used|designed) (?:to|for) |(?:allows|enables) (?:you|users|the user) to |(?:lets|helps) you |will )`
		return regexp.MustCompile(`(?i)^(?:this ` + tool + ` ` + purpose + `?|use (?:this|it)(?: ` + tool + `)? (?:to|for) |` +
			`(?:an? (?:\w+ )?)?tool (?:to|for|that|which) |you can use this(?: ` + tool + `)? to |` + purpose + `)`)
	})
	// asideOpening matches a sentence that warns, or says when to call, before anything has said what the tool does.
	asideOpening = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)^[\W_]*(?:(?:important|warning|caution|critical|attention|remember|please|always|never|do not|don't|` +
			`before|after|if|when|whenever|you (?:must|should)|make sure|only (?:use|call)|(?:use|call) (?:this|when|only)|note that)\b|` +
			`(?:note|tip|examples?|prerequisites?|requires)[*_]*:)`)
	})
)

// weakOpening says how a description fails to open with what the tool does, and which of its words could go.
func weakOpening(description string) (problem, filler string) {
	first := sentence.First(description, 1)
	switch {
	case first == "":
		return "has no description", ""
	case fillerOpening().MatchString(first):
		filler = fillerOpening().FindString(first)
		return fmt.Sprintf("opens with %q", strings.TrimSpace(filler)), filler
	case asideOpening().MatchString(first):
		return fmt.Sprintf("opens with %q", opening(first)), first
	case first[0] == '#':
		heading, _, _ := strings.Cut(first, "\n")
		return "opens with a heading", heading
	}
	return "", ""
}
