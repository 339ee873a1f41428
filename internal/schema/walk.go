package schema

import (
	"fmt"
	"strings"
)

// Place says where a schema stands within a tool's input.
type Place struct {
	// Path is for people: filter.tags[] for the items of a nested list, $defs.user for a definition. The root's is empty.
	Path string
	// Name is that of the nearest parameter or definition.
	Name string
	// Keyword is the one that holds this schema, such as properties or anyOf.
	Keyword string
	// Depth counts the steps into the arguments: 1 for a parameter, 2 for its fields or items.
	Depth int
}

// Walk visits a schema and then those below it, unless visit returns false. visit may change the schema it is given.
func (s *Schema) Walk(visit func(Place, *Schema) bool) { s.walk(Place{}, visit) }

func (s *Schema) walk(at Place, visit func(Place, *Schema) bool) {
	if !visit(at, s) {
		return
	}
	for _, k := range s.keywords {
		for i, c := range k.children {
			c.schema.walk(at.below(k.name, c, i), visit)
		}
	}
}

func (p Place) below(keyword string, c child, index int) Place {
	p.Keyword = keyword
	join := func(step string) string { return strings.TrimPrefix(p.Path+"."+step, ".") }
	switch keyword {
	case "properties":
		p.Path, p.Name, p.Depth = join(c.name), c.name, p.Depth+1
	case "$defs", "definitions":
		p.Path, p.Name = join(keyword+"."+c.name), c.name
	case "items", "prefixItems", "additionalItems", "unevaluatedItems", "contains":
		p.Path, p.Depth = p.Path+"[]", p.Depth+1
	case "additionalProperties", "patternProperties", "unevaluatedProperties":
		p.Path, p.Depth = join("*"), p.Depth+1
	case "anyOf", "oneOf":
		// Prose such as "newest first" means nothing without the value it describes.
		if value := c.schema.Get("const"); value.Exists() {
			p.Path += "=" + value.Raw
		} else {
			p.Path += fmt.Sprintf("(form %d)", index+1)
		}
	}
	return p
}
