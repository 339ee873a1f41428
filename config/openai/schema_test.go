package openai

import (
	"fmt"
	"strings"
	"testing"

	"mcptrim/config"
)

func TestSchemaWeighsWhatIsLeftOfIt(t *testing.T) {
	long := strings.Repeat("x", budgetBytes)
	for _, c := range []struct{ name, listed, sent string }{
		{"unknown keywords go", `{"type":"string","title":"T","default":"x","pattern":"^a"}`, `{"type":"string"}`},
		{"a parameter may be named like one", `{"properties":{"title":{"type":"string"}}}`, `{"type":"object","properties":{"title":{"type":"string"}}}`},
		{"const becomes enum", `{"const":"a"}`, `{"type":"string","enum":["a"]}`},
		{"containers are completed", `{"anyOf":[{"type":"object"},{"type":"array"}]}`, `{"anyOf":[{"type":"object","properties":{}},{"type":"array","items":{"type":"string"}}]}`},
		{"a schema with no type is emptied", `{"description":"Anything."}`, `{}`},
		{"unused definitions go", `{"$ref":"#/$defs/a","$defs":{"a":{"$ref":"#/$defs/b"},"b":{"$ref":"#/$defs/a"},"c":{"type":"string"}}}`,
			`{"$ref":"#/$defs/a","$defs":{"a":{"$ref":"#/$defs/b"},"b":{"$ref":"#/$defs/a"}}}`},
		{"over budget, descriptions go", `{"type":"array","description":"` + long + `","items":{"type":"string","description":"d"}}`, `{"type":"array","items":{"type":"string"}}`},
		{"then definitions", `{"type":"array","items":{"$ref":"#/$defs/a"},"$defs":{"a":{"const":"` + long + `"}}}`, `{"type":"array","items":{}}`},
		{"then deep structure", `{"items":{"items":{"items":{"items":{"const":"` + long + `"}}}}}`, `{"type":"array","items":{"type":"array","items":{"type":"array","items":{}}}}`},
	} {
		if got := Parse(c.listed).Compact().Bytes(); got != len(c.sent) {
			t.Errorf("%s: got %d bytes, want those of %s", c.name, got, c.sent)
		}
	}
}

func TestClosedSchemaAllowsNoOtherParameter(t *testing.T) {
	const sent = `{"type":"object","properties":{"a":{"type":"array","items":{"type":"string"}}},"additionalProperties":false}`
	if got := Parse(`{"properties":{"a":{"type":"array","minItems":1}},"additionalProperties":{"type":"string"}}`).Closed().Bytes(); got != len(sent) {
		t.Errorf("got %d bytes, want those of %s", got, sent)
	}
}

func TestDeclarationWeighsItsTypeScript(t *testing.T) {
	for listed, sent := range map[string]string{
		`{"type":"object"}`: `{ [key: string]: unknown; }`,
		`{"properties":{"a":{"type":["integer","null"]},"b-c":{"enum":["x","y"]}},"required":["a"]}`: `{ a: number | null; "b-c"?: "x" | "y"; }`,
		`{"properties":{"a":{"type":"array","description":"One.\nTwo."}}}`:                           "{\n  // One.\n  // Two.\n  a?: Array<string>;\n}",
		`{"properties":{"a":{"$ref":"#/$defs/d"}},"$defs":{"d":{"items":{"$ref":"#/$defs/d"}}}}`:     `{ a?: Array<unknown>; }`,
	} {
		if got := Parse(listed).TypeScriptBytes(); got != config.TextBytes(sent) {
			t.Errorf("%s: got %d bytes, want those of %s", listed, got, sent)
		}
	}
}

func TestDefinitionsThatDoubleAtEachStepStayBounded(t *testing.T) {
	var definitions []string
	for i := range 100 {
		definitions = append(definitions, fmt.Sprintf(`"d%d":{"anyOf":[{"$ref":"#/$defs/d%d"},{"$ref":"#/$defs/d%[2]d"}]}`, i, i+1))
	}
	if got := Parse(`{"$ref":"#/$defs/d0","$defs":{` + strings.Join(definitions, ",") + `}}`).TypeScriptBytes(); got != maxInlinedBytes {
		t.Errorf("got %d bytes, want %d", got, maxInlinedBytes)
	}
}
