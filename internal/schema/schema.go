// Package schema holds a tool's JSON Schema as a tree that keeps key order and unknown keywords.
// It tells keywords from names and values, so a parameter called "description" is never taken for prose.
package schema

import (
	"slices"

	"github.com/tidwall/gjson"

	"mcptrim/mcpprobe"
)

// Schema is a JSON object read as a schema, or any other value kept as it is.
type Schema struct {
	literal  string // the JSON of anything but an object
	keywords []keyword
}

type shape int

const (
	plain shape = iota // a value that holds no schema
	one
	list
	named
)

type keyword struct {
	name, nameJSON string
	shape          shape
	value          gjson.Result // for plain
	children       []child
}

type child struct {
	name, nameJSON string // for named
	schema         *Schema
}

// Parse reads valid JSON.
func Parse(raw string) *Schema { return parse(gjson.Parse(raw)) }

func parse(value gjson.Result) *Schema {
	if !value.IsObject() {
		return &Schema{literal: value.Raw}
	}
	s := &Schema{}
	for key, member := range value.ForEach {
		k := keyword{name: key.Str, nameJSON: key.Raw, shape: shapeOf(key.Str, member), value: member}
		switch k.shape {
		case one:
			k.children = []child{{schema: parse(member)}}
		case list, named:
			for name, item := range member.ForEach {
				k.children = append(k.children, child{name.Str, name.Raw, parse(item)})
			}
		}
		s.keywords = append(s.keywords, k)
	}
	return s
}

func shapeOf(name string, value gjson.Result) shape {
	switch name {
	case "properties", "patternProperties", "dependentSchemas", "dependencies", "$defs", "definitions":
		if value.IsObject() {
			return named
		}
	case "items", "prefixItems", "additionalItems", "unevaluatedItems", "contains", "additionalProperties",
		"unevaluatedProperties", "propertyNames", "contentSchema", "anyOf", "oneOf", "allOf", "not", "if", "then", "else":
		if value.IsArray() {
			return list
		}
		return one
	}
	return plain
}

// Get returns the value of a keyword that holds no schema.
func (s *Schema) Get(name string) gjson.Result {
	if k := s.find(name); k != nil && k.shape == plain {
		return k.value
	}
	return gjson.Result{}
}

func (s *Schema) find(name string) *keyword {
	if i := slices.IndexFunc(s.keywords, func(k keyword) bool { return k.name == name }); i >= 0 {
		return &s.keywords[i]
	}
	return nil
}

// Delete removes a keyword.
func (s *Schema) Delete(name string) {
	s.keywords = slices.DeleteFunc(s.keywords, func(k keyword) bool { return k.name == name })
}

// Reword replaces the text of a keyword that is there, or removes the keyword if text is empty.
func (s *Schema) Reword(name, text string) {
	if k := s.find(name); text == "" {
		s.Delete(name)
	} else if k != nil && k.value.Str != text {
		k.value = gjson.ParseBytes(mcpprobe.Quote(text))
	}
}

// String writes the schema as JSON.
func (s *Schema) String() string { return string(s.appendJSON(nil)) }

func (s *Schema) appendJSON(out []byte) []byte {
	if s.literal != "" {
		return append(out, s.literal...)
	}
	out = append(out, '{')
	for i, k := range s.keywords {
		if i > 0 {
			out = append(out, ',')
		}
		out = k.appendJSON(append(append(out, k.nameJSON...), ':'))
	}
	return append(out, '}')
}

func (k *keyword) appendJSON(out []byte) []byte {
	brackets := "[]"
	switch k.shape {
	case plain:
		return append(out, k.value.Raw...)
	case one:
		return k.children[0].schema.appendJSON(out)
	case named:
		brackets = "{}"
	}
	out = append(out, brackets[0])
	for i, c := range k.children {
		if i > 0 {
			out = append(out, ',')
		}
		if k.shape == named {
			out = append(append(out, c.nameJSON...), ':')
		}
		out = c.schema.appendJSON(out)
	}
	return append(out, brackets[1])
}
