package export

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"mcptrim/config"
	"mcptrim/internal/schema"
)

// inputSchema returns the schema as the API takes it: an object, with no choice of schemas at its top.
func inputSchema(raw json.RawMessage) (json.RawMessage, error) {
	root := gjson.ParseBytes(raw)
	if !root.IsObject() {
		root = gjson.Parse("{}")
	}
	// Setting a key of a valid object cannot fail.
	out, _ := sjson.Set(root.Raw, "type", "object")
	for _, keyword := range []string{"allOf", "anyOf", "oneOf"} {
		for _, branch := range root.Get(keyword).Array() {
			branch = follow(root, branch)
			branch.Get("properties").ForEach(func(name, property gjson.Result) bool {
				if !gjson.Get(out, "properties."+gjson.Escape(name.Str)).Exists() {
					out, _ = sjson.SetRaw(out, "properties.:"+gjson.Escape(name.Str), property.Raw)
				}
				return true
			})
		}
		out, _ = sjson.Delete(out, keyword)
	}
	for _, name := range gjson.Get(out, "properties|@keys").Array() {
		if name.Type == gjson.String && !validProperty(name.Str) {
			return nil, fmt.Errorf("it has a parameter named %q", name.Str)
		}
	}
	return json.RawMessage(out), nil
}

func validProperty(name string) bool {
	return name != "" && len(name) <= maxNameBytes && config.Mangle(name, '.') == name
}

// follow returns the schema that a reference within root points to, or the schema itself if it is none.
func follow(root, s gjson.Result) gjson.Result {
	pointer, ok := strings.CutPrefix(s.Get(`\$ref`).Str, "#")
	if !ok {
		return s
	}
	for _, part := range strings.Split(pointer, "/")[1:] {
		root = root.Get(gjson.Escape(strings.NewReplacer("~1", "/", "~0", "~").Replace(part)))
	}
	return root
}

// refersToItself reports whether following references can come back to one that is being followed.
func refersToItself(root gjson.Result) bool {
	open := map[string]bool{} // true while a reference is being followed, false once it is known to end
	var circular func(s gjson.Result) bool
	circular = func(s gjson.Result) (found bool) {
		schema.Parse(cmp.Or(s.Raw, "{}")).Walk(func(_ schema.Place, node *schema.Schema) bool {
			ref := node.Get("$ref")
			if following, seen := open[ref.Str]; seen {
				found = found || following
			} else if strings.HasPrefix(ref.Str, "#") {
				open[ref.Str] = true
				found = found || circular(follow(root, gjson.Parse(`{"$ref":`+ref.Raw+`}`)))
				open[ref.Str] = false
			}
			return !found
		})
		return found
	}
	return circular(root)
}

// The limits of a result's shape, past which a part reads as "any". References could otherwise multiply without end.
const (
	maxShapeDepth = 8
	maxShapeParts = 400
)

// shapeOf writes an output schema as a short type, such as {id: number, tags?: string[]}.
func shapeOf(root gjson.Result) string {
	w := shapeWriter{root: root}
	return w.shape(root, 0)
}

type shapeWriter struct {
	root  gjson.Result
	parts int
}

func (w *shapeWriter) shape(s gjson.Result, depth int) string {
	if w.parts++; depth > maxShapeDepth || w.parts > maxShapeParts {
		return "any"
	}
	s = follow(w.root, s)
	var choices []string
	for _, value := range append(s.Get("enum").Array(), s.Get("[const]").Array()...) {
		choices = append(choices, value.Raw)
	}
	if len(choices) == 0 {
		for _, branch := range append(s.Get("anyOf").Array(), s.Get("oneOf").Array()...) {
			choices = append(choices, w.shape(branch, depth+1))
		}
	}
	if len(choices) == 0 {
		for _, kind := range s.Get("type").Array() {
			choices = append(choices, w.ofType(kind.Str, s, depth))
		}
	}
	if len(choices) == 0 && s.Get("properties").Exists() {
		return w.ofType("object", s, depth)
	}
	if len(choices) == 0 {
		for _, part := range s.Get("allOf").Array() {
			choices = append(choices, w.shape(part, depth+1))
		}
		return cmp.Or(strings.Join(choices, " & "), "any")
	}
	return strings.Join(choices, " | ")
}

func (w *shapeWriter) ofType(kind string, s gjson.Result, depth int) string {
	switch {
	case kind == "array":
		item := w.shape(s.Get("items"), depth+1)
		if strings.Contains(item, " | ") {
			return "Array<" + item + ">"
		}
		return item + "[]"
	case kind != "object" || !s.Get("properties").IsObject():
		return kind
	}
	required := map[string]bool{}
	for _, name := range s.Get("required").Array() {
		required[name.Str] = true
	}
	var fields []string
	s.Get("properties").ForEach(func(name, property gjson.Result) bool {
		label := name.Str
		if !validProperty(label) {
			label = name.Raw
		}
		if !required[name.Str] {
			label += "?"
		}
		fields = append(fields, label+": "+w.shape(property, depth+1))
		return true
	})
	return "{" + strings.Join(fields, ", ") + "}"
}
