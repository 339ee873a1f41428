package openai

import (
	"slices"
	"strings"
)

const (
	// budgetBytes is the size above which Codex gives up parts of a schema.
	budgetBytes = 5000
	// keptDepth is the depth from which it then empties every schema that holds others.
	keptDepth = 3
)

// Compact makes Codex's further cuts: definitions that nothing refers to, and then, for as long as the schema is over
// budget, descriptions, all definitions, deep structure and unions, in that order.
func (s *Schema) Compact() *Schema {
	s.dropUnusedDefinitions()
	cuts := []func(*Schema, int){
		func(s *Schema, _ int) { s.description = "" },
		func(s *Schema, _ int) {
			s.definitions = nil
			s.emptyIf(strings.HasPrefix(s.ref, `"#/`))
		},
		func(s *Schema, depth int) {
			s.emptyIf(depth >= keptDepth && (s.properties != nil || s.items != nil || s.unions != nil || s.ref != ""))
		},
		func(s *Schema, _ int) { s.emptyIf(s.unions != nil) },
	}
	for _, cut := range cuts {
		if s.Bytes() <= budgetBytes {
			break
		}
		s.walk(0, cut)
		for _, table := range s.definitions {
			for _, m := range table.members {
				m.schema.walk(0, cut)
			}
		}
	}
	return s
}

func (s *Schema) emptyIf(condition bool) {
	if condition {
		*s = Schema{}
	}
}

func (s *Schema) dropUnusedDefinitions() {
	if s.definitions == nil {
		return
	}
	targets, used := s.targets(), map[*Schema]bool{}
	for queue := []*Schema{s}; len(queue) > 0; queue = queue[1:] {
		queue[0].walk(0, func(s *Schema, _ int) {
			if target := targets[s.ref]; target != nil && !used[target] {
				used[target] = true
				queue = append(queue, target)
			}
		})
	}
	for i := range s.definitions {
		table := &s.definitions[i]
		table.members = slices.DeleteFunc(table.members, func(m member) bool { return !used[m.schema] })
	}
	s.definitions = slices.DeleteFunc(s.definitions, func(table group) bool { return len(table.members) == 0 })
}

// targets maps the reference to each definition, as JSON text, to its schema.
func (s *Schema) targets() map[string]*Schema {
	targets := map[string]*Schema{}
	for _, table := range s.definitions {
		for _, m := range table.members {
			targets[`"#/`+table.keyword+"/"+strings.TrimPrefix(m.name, `"`)] = m.schema
		}
	}
	return targets
}
