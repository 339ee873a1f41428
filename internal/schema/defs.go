package schema

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"
)

// Def is one entry under the root's $defs or definitions.
type Def struct {
	Name   string
	Schema *Schema
}

func holdsDefs(keyword string) bool { return keyword == "$defs" || keyword == "definitions" }

// DropUnusedDefs removes and returns the definitions that no reference reaches.
// It leaves them all where a reference may go by another way than a path from the root.
func (s *Schema) DropUnusedDefs() []Def {
	defs := map[[2]string]*Schema{}
	body := &Schema{}
	for _, k := range s.keywords {
		if !holdsDefs(k.name) {
			body.keywords = append(body.keywords, k)
			continue
		}
		for _, c := range k.children {
			defs[[2]string{k.name, c.name}] = c.schema
		}
	}
	if len(defs) == 0 || s.refersIndirectly() {
		return nil
	}
	for reached := []*Schema{body}; len(reached) > 0; reached = reached[1:] {
		for _, steps := range reached[0].pointers() {
			if len(steps) < 2 {
				continue
			}
			if def, ok := defs[[2]string(steps)]; ok {
				delete(defs, [2]string(steps))
				reached = append(reached, def)
			}
		}
	}
	var unused []Def
	for i := range s.keywords {
		k := &s.keywords[i]
		k.children = slices.DeleteFunc(k.children, func(c child) bool {
			_, drop := defs[[2]string{k.name, c.name}]
			if drop {
				unused = append(unused, Def{c.name, c.schema})
			}
			return drop
		})
	}
	s.keywords = slices.DeleteFunc(s.keywords, func(k keyword) bool {
		return holdsDefs(k.name) && k.shape == named && len(k.children) == 0
	})
	return unused
}

// pointers returns the steps of every string that looks like a path from the root. Not only $ref holds them:
// a discriminator's mapping does too, and so may a keyword that is unknown here.
func (s *Schema) pointers() [][]string {
	var found [][]string
	var scan func(gjson.Result)
	scan = func(value gjson.Result) {
		if value.Type == gjson.JSON && strings.Contains(value.Raw, `"#/`) {
			for _, item := range value.ForEach {
				scan(item)
			}
		} else if path, ok := strings.CutPrefix(value.Str, "#/"); ok {
			decoded, _ := url.PathUnescape(path)
			steps := strings.Split(cmp.Or(decoded, path), "/")
			for i, step := range steps {
				steps[i] = strings.ReplaceAll(strings.ReplaceAll(step, "~1", "/"), "~0", "~")
			}
			found = append(found, steps)
		}
	}
	s.any(func(_ *Schema, k keyword) bool {
		if k.shape == plain {
			scan(k.value)
		}
		return false
	})
	return found
}

// any reports whether a keyword at any depth passes the test.
func (s *Schema) any(test func(*Schema, keyword) bool) bool {
	return slices.ContainsFunc(s.keywords, func(k keyword) bool {
		return test(s, k) || slices.ContainsFunc(k.children, func(c child) bool { return c.schema.any(test) })
	})
}

func (s *Schema) refersIndirectly() bool {
	return s.any(func(holder *Schema, k keyword) bool {
		return k.name == "$dynamicRef" || k.name == "$recursiveRef" || k.name == "$id" && holder != s ||
			k.name == "$ref" && k.value.Str != "#" && !strings.HasPrefix(k.value.Str, "#/")
	})
}

// DialectMatters reports whether the schema could mean something else without its $schema.
func (s *Schema) DialectMatters() bool {
	dialect := s.Get("$schema").Str
	if _, version, ok := strings.Cut(strings.TrimSuffix(dialect, "#"), "://json-schema.org/"); !ok ||
		!slices.Contains([]string{"draft-06/schema", "draft-07/schema", "draft/2019-09/schema", "draft/2020-12/schema"}, version) {
		return true
	}
	return s.any(func(holder *Schema, k keyword) bool {
		switch k.name {
		case "prefixItems", "additionalItems", "unevaluatedItems", "unevaluatedProperties", "dependencies", "dependentRequired",
			"dependentSchemas", "minContains", "maxContains", "$anchor", "$dynamicRef", "$recursiveRef":
			return true
		case "items":
			return k.shape == list
		case "$ref": // up to draft 7, whatever stands beside a reference is ignored
			return slices.ContainsFunc(holder.keywords, func(beside keyword) bool {
				return !slices.Contains([]string{"$ref", "description", "title", "default"}, beside.name)
			})
		}
		return false
	})
}

// ShareRepeats writes each repeated part once, under $defs, where that saves at least leastSaving bytes.
// Parameters themselves stay in place, because clients read their types to decode arguments.
func (s *Schema) ShareRepeats(leastSaving int) {
	pathsWouldBreak := slices.ContainsFunc(s.pointers(), func(steps []string) bool { return len(steps) != 2 || !holdsDefs(steps[0]) })
	defs := s.find("$defs")
	if pathsWouldBreak || s.refersIndirectly() || s.Get("$schema").Exists() || defs != nil && defs.shape != named {
		return
	}
	type repeat struct {
		name   string
		copies []*Schema
	}
	var order []string
	repeats := map[string]*repeat{}
	s.Walk(func(at Place, part *Schema) bool {
		if at.Depth < 2 || part.literal != "" {
			return true
		}
		text := part.String()
		if repeats[text] == nil {
			repeats[text], order = &repeat{name: at.Name}, append(order, text)
		}
		repeats[text].copies = append(repeats[text].copies, part)
		return len(repeats[text].copies) == 1
	})
	taken := map[string]bool{}
	if defs != nil {
		for _, c := range defs.children {
			taken[c.name] = true
		}
	}
	var shared []child
	for _, text := range order {
		r := repeats[text]
		const referenceBytes = 32
		if (len(r.copies)-1)*len(text)-len(r.copies)*referenceBytes < leastSaving {
			continue
		}
		name := freeName(r.name, taken)
		shared = append(shared, child{name, strconv.Quote(name), &Schema{keywords: r.copies[0].keywords}})
		for _, place := range r.copies {
			*place = *Parse(`{"$ref":"#/$defs/` + name + `"}`)
		}
	}
	if defs != nil {
		defs.children = append(defs.children, shared...)
	} else if len(shared) > 0 {
		s.keywords = append(s.keywords, keyword{name: "$defs", nameJSON: `"$defs"`, shape: named, children: shared})
	}
}

// freeName takes a name that needs no escape in a reference.
func freeName(wanted string, taken map[string]bool) string {
	base := cmp.Or(strings.Map(func(r rune) rune {
		if r < unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_') {
			return r
		}
		return -1
	}, wanted), "part")
	name := base
	for n := 2; taken[name]; n++ {
		name = base + strconv.Itoa(n)
	}
	taken[name] = true
	return name
}
