package claude

import (
	"bytes"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// flatten returns the size of an input schema as sent, and the sentence that then goes before the description.
// The API takes no anyOf, oneOf or allOf at the top, so Claude Code merges the branches' properties into the root's.
func flatten(schema []byte) (size int, constraint string) {
	if !bytes.Contains(schema, []byte(`Of":[`)) {
		return len(schema), ""
	}
	root := gjson.ParseBytes(schema)
	top := root.Map()
	branches := slices.Concat(top["allOf"].Array(), top["anyOf"].Array(), top["oneOf"].Array())
	if len(branches) == 0 {
		return len(schema), ""
	}

	var properties, required []string
	seen := map[string]bool{}
	for i, branch := range append([]gjson.Result{root}, branches...) {
		branch.Get("properties").ForEach(func(name, value gjson.Result) bool {
			if !seen[name.Str] {
				seen[name.Str], properties = true, append(properties, name.Raw+":"+value.Raw)
			}
			return true
		})
		// Only what the root or an allOf requires is required whichever branch is taken.
		for _, name := range branch.Get("required").Array() {
			if i <= len(top["allOf"].Array()) && !slices.Contains(required, name.Raw) {
				required = append(required, name.Raw)
			}
		}
	}
	size = len(`{"type":"object","properties":{},"required":[]}`) + len(strings.Join(properties, ",")) + len(strings.Join(required, ","))
	for _, kept := range []string{"$defs", "definitions", "$schema", "description", "title", "additionalProperties"} {
		if value := top[kept]; value.Exists() {
			size += len(`,"":`) + len(kept) + len(value.Raw)
		} else if kept == "additionalProperties" {
			size += len(`,"additionalProperties":true`)
		}
	}

	var groups []string
	for _, branch := range branches[len(top["allOf"].Array()):] {
		var names []string
		for _, name := range branch.Get("required").Array() {
			names = append(names, name.Str)
		}
		groups = append(groups, "("+strings.Join(names, ", ")+")")
	}
	if len(groups) == 0 {
		return size, ""
	}
	return size, "Input constraint: Provide parameters for at least one of: " + strings.Join(groups, " or ") + ".\n\n"
}
