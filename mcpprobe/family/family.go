// Package family groups the tools of one server into families that a person would switch together.
// It needs no network and no model, and its result does not depend on the order of the tools.
package family

import (
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"
)

// Version changes whenever Group may give another result for the same tools, so that cached families are made again.
const Version = "1"

// Other is the family of the tools that fit no other.
const Other = "other"

// Group returns one family name for each definition, in the same order.
// server is the name that the server gives itself, and may be empty.
func Group(server string, definitions []json.RawMessage) []string {
	families := make([]string, len(definitions))
	size := map[string]int{}
	for i, definition := range definitions {
		for _, word := range split(gjson.GetBytes(definition, "name").Str) {
			if !strings.Contains(" get list create update delete add remove set search ", " "+word+" ") && !strings.EqualFold(word, server) {
				families[i] = strings.TrimSuffix(word, "s") + "s"
				break
			}
		}
		size[families[i]]++
	}
	for i, name := range families {
		if name == "" || size[name] < 2 {
			families[i] = Other
		}
	}
	return families
}
