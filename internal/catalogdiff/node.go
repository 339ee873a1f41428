package catalogdiff

import (
	"cmp"
	"encoding/json"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// node is the keywords of one schema that are not prose, with its reference followed. Missing and true are both empty.
type node map[string]gjson.Result

// document is one tool's input schema, in which references are looked up.
type document struct {
	root    gjson.Result
	members map[string]map[string]gjson.Result // by pointer, so that many references into one object read it once
}

func (d *document) node(value gjson.Result) node {
	n := ownKeywords(value)
	for followed := map[string]bool{}; !followed[n["$ref"].Str]; {
		followed[n["$ref"].Str] = true
		target := d.lookUp(n["$ref"].Str)
		if !target.IsObject() {
			break
		}
		merged := ownKeywords(target)
		for keyword, v := range n {
			if keyword == "$ref" {
				continue
			}
			if _, clash := merged[keyword]; clash {
				return n // both apply, so the target is compared by itself
			}
			merged[keyword] = v
		}
		n = merged
	}
	if only, ok := n["const"]; ok && !n["enum"].Exists() {
		n["enum"] = gjson.Parse("[" + only.Raw + "]")
		delete(n, "const")
	}
	return n
}

func ownKeywords(value gjson.Result) node {
	n := node{}
	if value.IsObject() {
		for key, v := range value.ForEach {
			switch key.Str {
			case "description", "title", "$comment", "examples", "$schema", "$defs", "definitions":
			default:
				n[key.Str] = v
			}
		}
	}
	return n
}

func (d *document) lookUp(reference string) gjson.Result {
	if decoded, err := url.PathUnescape(reference); err == nil {
		reference = decoded
	}
	steps := strings.Split(reference, "/")
	if steps[0] != "#" {
		return gjson.Result{}
	}
	value := d.root
	for i, step := range steps[1:] {
		if value.IsArray() {
			value = value.Get(gjson.Escape(step))
			continue
		}
		parent := strings.Join(steps[:i+1], "/")
		if d.members[parent] == nil {
			d.members[parent] = value.Map()
		}
		value = d.members[parent][strings.NewReplacer("~1", "/", "~0", "~").Replace(step)]
	}
	return value
}

// signature tells the branches of a union apart well enough to pair them after a reordering.
func (d *document) signature(n node) string {
	parts := []string{n["type"].Raw, n["enum"].Raw}
	properties := n["properties"].Map()
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		parts = append(parts, name, d.node(properties[name])["enum"].Raw)
	}
	return strings.Join(parts, "\x00")
}

// canonical writes a value so that equal values give equal text, whatever their key order.
func canonical(value gjson.Result) string {
	if value.Type != gjson.JSON {
		return value.Raw
	}
	var sorted strings.Builder
	encoder := json.NewEncoder(&sorted)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value.Value()) // on a number out of range, the raw text serves
	return cmp.Or(strings.TrimSpace(sorted.String()), value.Raw)
}
