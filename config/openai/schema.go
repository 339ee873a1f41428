// Package openai sizes a tool's input schema as it reaches OpenAI's models. Codex and OpenCode cut a schema down to
// the same few keywords before they send it, as JSON or as a TypeScript type.
package openai

import (
	"strings"

	"github.com/tidwall/gjson"
)

// Schema is what is left of a JSON Schema after the rewrite. Its strings are JSON text, escapes and quotes included.
type Schema struct {
	types                                      string
	description, enum, required, minItems, ref string
	enumCount                                  int
	properties                                 []member
	items, additional                          *Schema
	additionalFlag                             string // additionalProperties, when it is a boolean
	unions                                     []group
	definitions                                []group
}

type member struct {
	name   string // "" in a list
	schema *Schema
}

// group is a keyword that holds several schemas.
type group struct {
	keyword string
	members []member
}

// Parse reads compact JSON and rewrites it.
func Parse(raw string) *Schema { return parser{}.parse(gjson.Parse(raw)) }

// ParseOutput reads a tool's output schema, in which a part with no type keeps its description.
func ParseOutput(raw string) *Schema { return parser{keepUntyped: true}.parse(gjson.Parse(raw)) }

type parser struct{ keepUntyped bool }

func (p parser) parse(value gjson.Result) *Schema {
	s := &Schema{}
	if !value.IsObject() {
		s.types = `"string"`
		return s
	}
	var implied string
	for key, v := range value.ForEach {
		switch key.Str {
		case "type":
			s.types = v.Raw
		case "description":
			s.description = v.Raw
		case "$ref":
			s.ref = v.Raw
		case "minItems":
			s.minItems = v.Raw
		case "required":
			s.required = v.Raw
		case "const":
			s.enum, s.enumCount = "["+v.Raw+"]", 1
		case "enum":
			s.enum, s.enumCount = v.Raw, int(v.Get("#").Int())
		case "properties":
			s.properties = p.members(v)
		case "items":
			s.items = p.parse(v)
		case "additionalProperties":
			if v.IsBool() {
				s.additionalFlag = v.Raw
			} else {
				s.additional = p.parse(v)
			}
		case "anyOf", "oneOf", "allOf":
			s.unions = append(s.unions, group{key.Str, p.members(v)})
		case "$defs", "definitions":
			s.definitions = append(s.definitions, group{key.Str, p.members(v)})
		case "prefixItems":
			implied = `"array"`
		case "format":
			implied = `"string"`
		case "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf":
			implied = `"number"`
		}
	}
	if typed := s.complete(implied); !typed && !p.keepUntyped {
		return &Schema{}
	}
	return s
}

func (p parser) members(value gjson.Result) []member {
	members := []member{}
	for key, v := range value.ForEach {
		members = append(members, member{key.Raw, p.parse(v)})
	}
	return members
}

// complete infers a missing type, and gives objects and arrays the keywords that the API requires of them.
func (s *Schema) complete(implied string) (typed bool) {
	switch {
	case s.types != "", s.ref != "", s.unions != nil:
	case s.properties != nil, s.required != "", s.additional != nil, s.additionalFlag != "":
		s.types = `"object"`
	case s.items != nil:
		s.types = `"array"`
	case s.enum != "":
		s.types = `"string"`
	case implied != "":
		s.types = implied
	default:
		return false
	}
	if s.properties == nil && strings.Contains(s.types, "object") {
		s.properties = []member{}
	}
	if s.items == nil && strings.Contains(s.types, "array") {
		s.items = &Schema{types: `"string"`}
	}
	return true
}

// Bytes is the schema's size as compact JSON.
func (s *Schema) Bytes() int {
	total := 0
	add := func(keyword string, valueBytes int) {
		if valueBytes > 0 {
			total += len(`"":,`) + len(keyword) + valueBytes
		}
	}
	add("type", len(s.types))
	add("description", len(s.description))
	add("enum", len(s.enum))
	add("required", len(s.required))
	add("minItems", len(s.minItems))
	add("$ref", len(s.ref))
	add("additionalProperties", len(s.additionalFlag))
	if s.properties != nil {
		add("properties", membersBytes(s.properties))
	}
	if s.items != nil {
		add("items", s.items.Bytes())
	}
	if s.additional != nil {
		add("additionalProperties", s.additional.Bytes())
	}
	for _, groups := range [][]group{s.unions, s.definitions} {
		for _, g := range groups {
			add(g.keyword, membersBytes(g.members))
		}
	}
	return bracketed(total)
}

func membersBytes(members []member) int {
	total := 0
	for _, m := range members {
		total += m.schema.Bytes() + len(",")
		if m.name != "" {
			total += len(m.name) + len(":")
		}
	}
	return bracketed(total)
}

// bracketed turns the size of items that each end in a comma into that of their object or list.
func bracketed(itemBytes int) int { return max(itemBytes+1, len("{}")) }

// walk visits a schema and then those that are still below it, leaving out definitions.
func (s *Schema) walk(depth int, visit func(s *Schema, depth int)) {
	visit(s, depth)
	for _, m := range s.properties {
		m.schema.walk(depth+1, visit)
	}
	for _, child := range []*Schema{s.items, s.additional} {
		if child != nil {
			child.walk(depth+1, visit)
		}
	}
	for _, union := range s.unions {
		for _, m := range union.members {
			m.schema.walk(depth+1, visit)
		}
	}
}

// Closed makes OpenCode's further changes: no parameter beyond the listed ones, and no minItems.
func (s *Schema) Closed() *Schema {
	s.additional, s.additionalFlag = nil, "false"
	s.walk(0, func(s *Schema, _ int) { s.minItems = "" })
	return s
}
