package openai

import (
	"slices"
	"strings"
)

// TypeScriptBytes is the size of the schema as a TypeScript type with its descriptions as comments, once that text is
// inside a JSON string.
func (s *Schema) TypeScriptBytes() int {
	return (&declaration{targets: s.targets()}).bytes(s)
}

// maxInlinedBytes bounds one definition, as definitions that each use the next twice would grow without limit.
const maxInlinedBytes = 1 << 16

// declaration sizes one type, with definitions written out wherever they are used.
type declaration struct {
	targets map[string]*Schema
	inlined map[string]int
}

func (d *declaration) inline(ref string) int {
	if _, ok := d.inlined[ref]; !ok {
		if d.inlined == nil {
			d.inlined = map[string]int{}
		}
		// A definition that uses itself is unknown there.
		d.inlined[ref] = len("unknown")
		d.inlined[ref] = min(d.bytes(d.targets[ref]), maxInlinedBytes)
	}
	return d.inlined[ref]
}

func (d *declaration) bytes(s *Schema) int {
	switch {
	case d.targets[s.ref] != nil:
		return d.inline(s.ref)
	case s.enumCount > 0:
		return requoted(s.enum) - len("[]") + (s.enumCount-1)*len("  ")
	case s.unions != nil && len(s.unions[0].members) > 0:
		total := -len(" | ")
		for _, m := range s.unions[0].members {
			total += d.bytes(m.schema) + len(" | ")
		}
		return total
	case s.types == "":
		return len("unknown")
	}
	total := -len(" | ")
	for name := range strings.SplitSeq(s.types, ",") {
		total += len(" | ")
		switch name = strings.Trim(name, `[]"`); name {
		case "object":
			total += d.objectBytes(s)
		case "array":
			total += len("Array<>") + d.bytes(s.items)
		case "integer":
			total += len("number")
		default:
			total += len(name)
		}
	}
	return total
}

func (d *declaration) objectBytes(s *Schema) int {
	// An object with any comment takes a line for each field; any other stays on one line.
	separator := len(" ")
	if slices.ContainsFunc(s.properties, func(m member) bool { return len(m.schema.description) > len(`""`) }) {
		separator = len(`\n  `)
	}
	total := 0
	for _, m := range s.properties {
		total += separator + fieldNameBytes(m.name) + len(": ;") + d.bytes(m.schema) + commentBytes(m.schema.description)
		if !strings.Contains(s.required, m.name) {
			total += len("?")
		}
	}
	switch {
	case s.additional != nil:
		total += separator + len("[key: string]: ;") + d.bytes(s.additional)
	case s.additionalFlag == "true", s.additionalFlag == "" && len(s.properties) == 0:
		total += separator + len("[key: string]: unknown;")
	}
	switch {
	case total == 0:
		return len("{}")
	case separator == len(" "):
		return total + len("{ }")
	}
	return total + len(`{\n}`)
}

func fieldNameBytes(quoted string) int {
	name := strings.Trim(quoted, `"`)
	if strings.ContainsFunc(name, func(r rune) bool {
		return r != '_' && r != '$' && (r < '0' || r > '9') && (r|0x20 < 'a' || r|0x20 > 'z')
	}) {
		return requoted(quoted)
	}
	return len(name)
}

func commentBytes(description string) int {
	if len(description) < len(`""`) {
		return 0
	}
	total := 0
	for line := range strings.SplitSeq(description[1:len(description)-1], `\n`) {
		if line = strings.TrimSpace(line); line != "" {
			total += len(`\n  // `) + len(line)
		}
	}
	return total
}

// requoted is the size of JSON text inside a JSON string.
func requoted(text string) int {
	return len(text) + strings.Count(text, `"`) + strings.Count(text, `\`)
}
