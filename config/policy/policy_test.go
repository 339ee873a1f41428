package policy_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"mcptrim/config"
	"mcptrim/config/policy"
	"mcptrim/internal/atomicfile"
	"mcptrim/internal/host"
)

func load(t *testing.T, text string) (*policy.Policy, host.Host, error) {
	t.Helper()
	home := t.TempDir()
	h := host.At(home, home)
	if err := atomicfile.Write(policy.PersonalPath(h), []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	p, err := policy.Load(config.NewFiles(h), policy.PersonalPath(h))
	return p, h, err
}

func readDoc(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("..", "..", "docs", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func documentedExample(t *testing.T) string {
	_, example, _ := strings.Cut(readDoc(t, "rules.md"), "```json\n")
	example, _, _ = strings.Cut(example, "```")
	return example
}

func TestTheSchemaAndTheReaderAgree(t *testing.T) {
	var schema jsonschema.Schema
	if err := json.Unmarshal([]byte(readDoc(t, "schemas/policy.schema.json")), &schema); err != nil {
		t.Fatal(err)
	}
	resolved, err := schema.Resolve(nil)
	if err != nil {
		t.Fatal(err)
	}
	for text, fault := range map[string]string{
		documentedExample(t): "",
		`{"version": 1, "presets": {"lean": [{"state": "terse", "server": "db"}]}}`: "",
		`{"rules": []}`:               `it needs "version": 1`,
		`{"version": 2}`:              "from a newer mcptrim",
		`{"version": 1, "rule": []}`:  "no such key",
		`{"version": 1, "rules": {}}`: "rules go in a list",
		`{"version": 1, "rules": [{"state": "of", "server": "db"}]}`:                              `state is "of"`,
		`{"version": 1, "rules": [{"state": "off", "server": "db", "tools": ["a"]}]}`:             `unknown field "tools"`,
		`{"version": 1, "rules": [{"state": "off", "server": "db", "tool": "a", "family": "b"}]}`: "both a family and a tool",
		`{"version": 1, "rules": [{"state": "off", "server": "db", "scope": "user"}]}`:            `unknown scope "user"`,
		`{"version": 1, "families": {"db": {"groups": {"a": "b"}}}}`:                              "unexpected string",
	} {
		var value any
		if err := json.Unmarshal([]byte(text), &value); err != nil {
			t.Fatal(err)
		}
		if err := resolved.Validate(value); (err == nil) != (fault == "") {
			t.Errorf("%s: the schema says %v", text, err)
		}
		if _, _, err := load(t, text); (err == nil) != (fault == "") || err != nil && (!strings.Contains(err.Error(), fault) || !strings.Contains(err.Error(), "policy.json")) {
			t.Errorf("%s: got %v, want %q", text, err, fault)
		}
	}
}

func TestAddingAndRemovingARuleKeepsTheFileAsItWasSaved(t *testing.T) {
	saved := "\ufeff// mine\r\n" + strings.NewReplacer("\n", "\r\n", "  ", "\t").Replace(documentedExample(t))
	p, h, err := load(t, saved)
	if err != nil {
		t.Fatal(err)
	}
	rules := p.Personal.Rules
	extra := rules[1]
	extra.Server = "café"
	doc, err := p.Personal.WithRules(h, append(rules[:len(rules):len(rules)], extra))
	if err != nil || !strings.Contains(string(doc.Bytes()), `"café"`) || strings.Contains(string(doc.Bytes()), h.Home) {
		t.Fatalf("%v:\n%s", err, doc.Bytes())
	}
	if err := os.WriteFile(policy.PersonalPath(h), doc.Bytes(), 0o644); err != nil {
		t.Fatal(err)
	}
	if p, err = policy.Load(config.NewFiles(h), policy.PersonalPath(h)); err != nil {
		t.Fatal(err)
	}
	if doc, err = p.Personal.WithRules(h, rules); err != nil || string(doc.Bytes()) != saved {
		t.Errorf("%v:\n%q", err, doc.Bytes())
	}
}

func TestGroupingPrefersANameToAPatternToARename(t *testing.T) {
	grouping := policy.Grouping{Rename: map[string]string{"tables": "schema"}, Groups: map[string][]string{"danger": {"drop_*"}, "safe": {"drop_cache"}}}
	for tool, want := range map[string]string{"drop_cache": "safe", "drop_table": "danger", "list_tables": "schema"} {
		if got := grouping.Family(tool, "tables"); got != want {
			t.Errorf("%s is in %s, want %s", tool, got, want)
		}
	}
}
