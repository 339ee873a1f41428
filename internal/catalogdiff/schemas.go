package catalogdiff

import (
	"bytes"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"mcptrim/mcpprobe"
)

// comparison walks two schemas side by side.
type comparison struct {
	report   *Report
	tool     string
	old, new document
	// visited ends recursive references, and reports a change in a shared definition once.
	visited map[[2]string]bool
	// usesDialect is set by a keyword whose meaning depends on $schema.
	usesDialect bool
}

func compareSchemas(r *Report, was, now *mcpprobe.Tool) {
	if bytes.Equal(was.InputSchema, now.InputSchema) {
		return
	}
	open := func(t *mcpprobe.Tool) document {
		return document{gjson.ParseBytes(t.InputSchema), map[string]map[string]gjson.Result{}}
	}
	c := &comparison{report: r, tool: was.Name, old: open(was), new: open(now), visited: map[[2]string]bool{}}
	c.schemas("", "inputSchema", c.old.root, c.new.root)
	if c.usesDialect {
		c.values("", Constraint, "$schema ", c.old.root.Get(`\$schema`), c.new.root.Get(`\$schema`))
	}
}

func (c *comparison) lost(path string, kind Kind, detail string) {
	c.report.Lost = append(c.report.Lost, Change{c.tool, path, kind, detail})
}

func (c *comparison) gained(path string, kind Kind, detail string) {
	c.report.Gained = append(c.report.Gained, Change{c.tool, path, kind, detail})
}

func (c *comparison) schemas(path, keyword string, was, now gjson.Result) {
	open := func(v gjson.Result) bool { return v.IsObject() || v.Type == gjson.True || !v.Exists() }
	if !open(was) || !open(now) {
		c.values(path, Constraint, keyword+" ", was, now)
		return
	}
	if strings.Contains(was.Raw, `"$ref"`) || strings.Contains(now.Raw, `"$ref"`) {
		pair := [2]string{was.Raw, now.Raw}
		if c.visited[pair] {
			return
		}
		c.visited[pair] = true
	}
	old, current := c.old.node(was), c.new.node(now)
	if old["anyOf"].IsArray() != current["anyOf"].IsArray() && old["type"].Exists() != current["type"].Exists() {
		// One side has become a union, as when a parameter is made nullable.
		c.branches(path, "anyOf", alternatives(&c.old, old), alternatives(&c.new, current))
		return
	}
	c.nodes(path, old, current)
}

// alternatives reads a schema as a union, whose branches each take the keywords that stand beside it.
func alternatives(d *document, n node) []node {
	if !n["anyOf"].IsArray() {
		return []node{n}
	}
	branches := d.nodes(n["anyOf"])
	for _, branch := range branches {
		for keyword, value := range n {
			if keyword != "anyOf" && !branch[keyword].Exists() {
				branch[keyword] = value
			}
		}
	}
	return branches
}

func (d *document) nodes(list gjson.Result) []node {
	var all []node
	for _, item := range list.Array() {
		all = append(all, d.node(item))
	}
	return all
}

func (c *comparison) nodes(path string, old, current node) {
	for _, keyword := range keysOfBoth(old, current) {
		was, now := old[keyword], current[keyword]
		switch keyword {
		case "dependencies", "dependentRequired", "additionalItems", "prefixItems", "unevaluatedProperties", "unevaluatedItems":
			c.usesDialect = true
		}
		switch keyword {
		case "type":
			c.sets(was, now, func(v gjson.Result) (string, Kind, string) { return path, Type, v.String() })
		case "enum":
			c.sets(was, now, func(v gjson.Result) (string, Kind, string) { return path, Value, canonical(v) })
		case "required":
			c.sets(was, now, func(v gjson.Result) (string, Kind, string) { return below(path, v.String()), Required, "" })
		case "default":
			c.values(path, Default, "", was, now)
		case "properties", "patternProperties", "dependentSchemas", "dependencies":
			c.members(path, keyword, was.Map(), now.Map())
		case "anyOf", "oneOf", "allOf":
			c.branches(path, keyword, c.old.nodes(was), c.new.nodes(now))
		case "items", "prefixItems", "additionalItems", "unevaluatedItems":
			c.usesDialect = c.usesDialect || was.IsArray()
			c.items(path+"[]", keyword, was.Array(), now.Array())
		case "additionalProperties", "unevaluatedProperties", "propertyNames", "contentSchema", "then", "else":
			c.schemas(path, keyword, was, now)
		case "not", "if", "contains":
			if was.Exists() && now.Exists() {
				c.schemas(path, keyword, was, now)
			} else {
				c.values(path, Constraint, keyword+" ", was, now)
			}
		case "$ref":
			c.values(path, Constraint, "$ref ", was, now)
			c.schemas(path, keyword, c.old.lookUp(was.Str), c.new.lookUp(now.Str))
		default:
			c.values(path, Constraint, keyword+" ", was, now)
		}
	}
}

func keysOfBoth(a, b map[string]gjson.Result) []string {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	slices.Sort(keys)
	return slices.Compact(keys)
}

func below(path, name string) string {
	if path == "" {
		return name
	}
	return path + "." + name
}

func (c *comparison) values(path string, kind Kind, label string, was, now gjson.Result) {
	old, current := canonical(was), canonical(now)
	if old != current && was.Exists() {
		c.lost(path, kind, label+old)
	}
	if old != current && now.Exists() {
		c.gained(path, kind, label+current)
	}
}

// sets compares two lists whose order means nothing. A single value counts as a list of one.
func (c *comparison) sets(was, now gjson.Result, describe func(gjson.Result) (string, Kind, string)) {
	if was.Raw == now.Raw {
		return
	}
	onlyIn := func(list, other gjson.Result, record func(string, Kind, string)) {
		has := map[string]bool{}
		for _, v := range other.Array() {
			has[canonical(v)] = true
		}
		for _, v := range list.Array() {
			if !has[canonical(v)] {
				record(describe(v))
			}
		}
	}
	onlyIn(was, now, c.lost)
	onlyIn(now, was, c.gained)
}

func (c *comparison) members(path, keyword string, old, current map[string]gjson.Result) {
	for _, name := range keysOfBoth(old, current) {
		kind, at, detail := Parameter, below(path, name), ""
		if keyword != "properties" {
			kind, at, detail = Constraint, path, keyword+" "+name
		}
		switch was, now := old[name], current[name]; {
		case !now.Exists():
			c.lost(at, kind, detail)
		case !was.Exists():
			c.gained(at, kind, detail)
		default:
			c.schemas(at, keyword, was, now)
		}
	}
}

func (c *comparison) items(path, keyword string, old, current []gjson.Result) {
	size := max(len(old), len(current))
	old, current = append(old, make([]gjson.Result, size-len(old))...), append(current, make([]gjson.Result, size-len(current))...)
	for i := range size {
		c.schemas(path, keyword, old[i], current[i])
	}
}

// branches pairs the branches of a union: first those that look alike, then those of one type.
func (c *comparison) branches(path, keyword string, old, current []node) {
	for _, key := range []func(*document, node) string{
		(*document).signature,
		func(_ *document, n node) string { return n["type"].Raw },
	} {
		waiting, paired := map[string][]int{}, map[int]bool{}
		for i, n := range current {
			k := key(&c.new, n)
			waiting[k] = append(waiting[k], i)
		}
		old = slices.DeleteFunc(old, func(n node) bool {
			k := key(&c.old, n)
			if len(waiting[k]) == 0 {
				return false
			}
			i := waiting[k][0]
			waiting[k], paired[i] = waiting[k][1:], true
			c.once(path, n, current[i])
			return true
		})
		var left []node
		for i, n := range current {
			if !paired[i] {
				left = append(left, n)
			}
		}
		current = left
	}
	for _, n := range old {
		describeBranch(path, keyword, n, c.lost)
	}
	for _, n := range current {
		describeBranch(path, keyword, n, c.gained)
	}
}

// once compares two branches unless they are being compared already: a union may have itself as a branch.
func (c *comparison) once(path string, old, current node) {
	unions := func(n node) string { return n["anyOf"].Raw + n["oneOf"].Raw + n["allOf"].Raw }
	if unions(old) != "" || unions(current) != "" {
		pair := [2]string{old.identity(), current.identity()}
		if c.visited[pair] {
			return
		}
		c.visited[pair] = true
	}
	c.nodes(path, old, current)
}

func (n node) identity() string {
	var all strings.Builder
	for _, keyword := range keysOfBoth(n, nil) {
		all.WriteString(keyword + "\x00" + n[keyword].Raw + "\x00")
	}
	return all.String()
}

func describeBranch(path, keyword string, n node, record func(string, Kind, string)) {
	switch {
	case n["enum"].IsArray():
		for _, value := range n["enum"].Array() {
			record(path, Value, canonical(value))
		}
	case n["properties"].IsObject():
		record(path, Type, "object with "+strings.Join(keysOfBoth(n["properties"].Map(), nil), ", "))
	case n["type"].Exists():
		record(path, Type, n["type"].String())
	default:
		record(path, Constraint, "a branch of "+keyword)
	}
}
