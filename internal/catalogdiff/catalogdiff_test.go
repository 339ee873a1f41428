package catalogdiff

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"mcptrim/mcpprobe"
)

func TestToolsAreSortedIntoAddedRemovedGrownAndShrunk(t *testing.T) {
	tool := func(name string, size int) mcpprobe.Tool {
		return mcpprobe.Tool{Name: name, Definition: make([]byte, size)}
	}
	r := Compare([]mcpprobe.Tool{tool("same", 5), tool("gone", 1), tool("up", 2), tool("far", 2), tool("down", 9)},
		[]mcpprobe.Tool{tool("down", 4), tool("new", 3), tool("up", 3), tool("far", 8), tool("same", 5)})
	if got := fmt.Sprint(*r); got != "{19 23 [{new 0 3}] [{gone 1 0}] [{far 2 8} {up 2 3}] [{down 9 4}] [] []}" {
		t.Errorf("got %s", got)
	}
}

func TestSchemasAreComparedByWhatTheyAccept(t *testing.T) {
	for _, c := range []struct{ name, old, new, want string }{
		{"prose and order", `{"description":"a","enum":[1,{"a":1,"b":2}],"type":["a","b"]}`, `{"type":["b","a"],"enum":[{"b":2,"a":1},1]}`, ""},
		{"a parameter called description", `{"properties":{"description":{}}}`, `{"properties":{}}`, "-parameter p.description"},
		{"in a list", `{"items":{"properties":{"s":{"enum":["x","y"]}},"required":["s"]}}`, `{"items":{"properties":{"s":{"const":"x"}}}}`,
			`-allowed value "y" of p[].s; -required field p[].s`},
		{"moved into a definition", `{"enum":["x"]}`, `{"$ref":"#/$defs/x"}`, ""},
		{"changed behind a reference", `{"enum":["x","y"]}`, `{"$ref":"#/$defs/x"}`, `-allowed value "y" of p`},
		{"a reference to nothing", `{"$ref":"#/$defs/x"}`, `{"$ref":"#/$defs/none"}`, `-allowed value "x" of p; +constraint $ref "#/$defs/none" of p`},
		{"a union of itself", `{"$ref":"#/$defs/loop"}`, `{"$ref":"#/$defs/loop","title":"t"}`, ""},
		{"reordered branches", `{"oneOf":[{"const":1},{"const":2},{"const":3}]}`, `{"oneOf":[{"const":3},{"const":1}]}`, "-allowed value 2 of p"},
		{"made nullable", `{"type":"string","default":"a"}`, `{"anyOf":[{"type":"null"},{"type":"string"}],"default":"a"}`, "+type null of p"},
		{"opened up", `{"additionalProperties":false,"not":{}}`, `{}`, "-constraint additionalProperties false of p; -constraint not {} of p"},
		{"a tuple", `{"prefixItems":[{"type":"a"},{"type":"b"}]}`, `{"prefixItems":[{"type":"a"}]}`, "-type b of p[]"},
	} {
		tool := func(p string) []mcpprobe.Tool {
			return []mcpprobe.Tool{{InputSchema: json.RawMessage(`{"properties":{"p":` + p +
				`},"$defs":{"x":{"enum":["x"]},"loop":{"anyOf":[{"$ref":"#/$defs/loop"},{"items":{"$ref":"#"}}]}}}`)}}
		}
		r := Compare(tool(c.old), tool(c.new))
		var got []string
		for _, change := range r.Lost {
			got = append(got, "-"+change.String())
		}
		for _, change := range r.Gained {
			got = append(got, "+"+change.String())
		}
		if strings.Join(got, "; ") != c.want {
			t.Errorf("%s: got %q", c.name, got)
		}
	}
}

func TestADroppedDialectCountsOnlyWhereItMatters(t *testing.T) {
	for body, want := range map[string]int{`"items":[{}]}`: 1, `"items":{}}`: 0} {
		r := Compare([]mcpprobe.Tool{{InputSchema: json.RawMessage(`{"$schema":"draft-07",` + body)}}, []mcpprobe.Tool{{InputSchema: json.RawMessage(`{` + body)}})
		if len(r.Lost) != want {
			t.Errorf("%s: got %v", body, r.Lost)
		}
	}
}
