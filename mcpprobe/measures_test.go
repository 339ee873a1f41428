package mcpprobe_test

import (
	"path/filepath"
	"testing"

	"mcptrim/mcpprobe"
)

func TestMeasuresAreKeptOnlyForTheSameToolAndStamp(t *testing.T) {
	path, question := filepath.Join(t.TempDir(), "measures"), mcpprobe.Question{What: "size", Server: "db"}
	listed := func(stamp string) (*mcpprobe.Tool, *mcpprobe.Measures) {
		tools := []mcpprobe.Tool{{Name: "first"}, {Name: "second", InputSchema: []byte(`{"type":"object"}`)}}
		measures := mcpprobe.Remember(tools)
		measures.Load(path, stamp)
		return &tools[1], measures
	}
	expect := func(what string, tool *mcpprobe.Tool, question mcpprobe.Question, want int) {
		t.Helper()
		if got := tool.Measured(question, func() int { return 7 }); got != want {
			t.Errorf("%s: got %d, want %d", what, got, want)
		}
	}
	tool, measures := listed("one")
	tool.Measured(question, func() int { return 0 })
	if err := measures.Save(path, "one"); err != nil {
		t.Fatal(err)
	}

	tool, _ = listed("one")
	regrouped, slimmed := *tool, *tool
	regrouped.Family, slimmed.InputSchema = "mine", []byte(`{}`)
	expect("in the next run", tool, question, 0)
	expect("a copy", &regrouped, question, 0)
	expect("a rewritten copy", &slimmed, question, 7)
	expect("under another server's name", tool, mcpprobe.Question{What: "size", Server: "other"}, 7)
	tool, _ = listed("two")
	expect("under another stamp", tool, question, 7)
}
