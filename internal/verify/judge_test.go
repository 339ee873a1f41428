package verify

import (
	"fmt"
	"strings"
	"testing"

	"mcptrim/config"
)

func on(name string) Tool { return Tool{Name: name, Wanted: true, Shown: true} }

func wireName(server, tool string) string { return config.Mangle("mcp__"+server+"__"+tool, '_') }

func arrived(names ...string) []config.Arrival {
	arrivals := []config.Arrival{{Name: "Bash", Bytes: 9000}}
	for _, name := range names {
		arrivals = append(arrivals, config.Arrival{Name: "mcp__" + name})
	}
	return arrivals
}

func summary(o Outcome) string {
	lines := []string{fmt.Sprintf("%d present, %d absent", o.Present, o.Absent)}
	for i, findings := range [][]Finding{o.Mismatches, o.Gaps, o.Notes} {
		for _, finding := range findings {
			lines = append(lines, []string{"mismatch ", "gap ", "note "}[i]+finding.Line(9))
		}
	}
	return strings.Join(lines, "\n")
}

func judged(reading config.Reading, servers ...Server) Outcome {
	return Judge(Expectation{Servers: servers, WireName: wireName}, Capture{Launch: &config.Launch{TolerancePercent: 1}, Reading: &reading})
}

func TestJudge(t *testing.T) {
	twins := func() []Tool {
		return []Tool{{Name: "a.b", Description: "The dotted one."}, {Name: "a_b", Description: "The plain one.", Wanted: true, Shown: true}}
	}
	for name, c := range map[string]struct {
		servers []Server
		sent    []config.Arrival
		want    string
	}{
		"all as wanted": {[]Server{{Name: "s", Tools: []Tool{on("a"), {Name: "b"}}}}, arrived("s__a"), "1 present, 1 absent"},
		"off and sent": {[]Server{{Name: "s", Tools: []Tool{{Name: "a"}, {Name: "b"}}}}, arrived("s__a", "s__b"),
			"0 present, 0 absent\nmismatch s a, b: sent, though mcptrim shows it as off"},
		"a gap excuses nothing that is shown as off": {[]Server{{Name: "s", Tools: []Tool{{Name: "a", Gap: "no list"}}}}, arrived("s__a"),
			"0 present, 0 absent\nmismatch s a: sent, though mcptrim shows it as off"},
		"gaps, either way": {[]Server{{Name: "s", Tools: []Tool{{Name: "a", Shown: true, Gap: "no list"}, {Name: "b", Wanted: true, Gap: "no way back"}}}}, arrived("s__a"),
			"0 present, 0 absent\ngap s a: sent, though the policy has it off: no list\ngap s b: not sent, though the policy has it on: no way back"},
		"an off left behind in the files": {[]Server{{Name: "s", Tools: []Tool{{Name: "a", Wanted: true}}}}, arrived(),
			"0 present, 0 absent\nmismatch s a: not sent, though the policy has it on; `mcptrim apply` brings the files in line"},
		"a server that was not listed must still lack what is off": {[]Server{{Name: "s", Unchecked: "no answer", Tools: []Tool{on("a"), {Name: "b"}}}}, arrived("s__b"),
			"0 present, 0 absent\nmismatch s b: sent, though mcptrim shows it as off\nnote s: not checked: no answer"},
		"a later tool goes to the longest prefix": {[]Server{{Name: "git", Later: on("")}, {Name: "git__hub"}}, arrived("git__new", "git__hub__new", "other__x"),
			"0 present, 0 absent\nmismatch git__hub new: sent, though mcptrim shows it as off\n" +
				"note git new: sent, though the server did not list it to mcptrim\nnote mcp__other__x: sent from a server that mcptrim does not find here"},
		"twins with no description": {[]Server{{Name: "s", Tools: twins()}}, arrived("s__a_b"), "1 present, 1 absent"},
		"the wrong twin": {[]Server{{Name: "s", Tools: twins()}}, []config.Arrival{{Name: "mcp__s__a_b", Description: "The dotted one."}},
			"0 present, 0 absent\nmismatch s a.b: sent, though mcptrim shows it as off\nmismatch s a_b: not sent, though mcptrim shows it as on"},
		"twins that the CLI merges": {[]Server{{Name: "s", Tools: []Tool{on("a.b"), on("a_b")}}}, arrived("s__a_b"),
			"1 present, 0 absent\ngap s a_b: not sent, because it gets the same name as a.b"},
		"twins that the CLI renames": {[]Server{{Name: "s", Tools: []Tool{on("a.b"), on("a_b"), {Name: "a_bc"}}}},
			[]config.Arrival{{Name: "mcp__s__a_b_1f", Stem: "mcp__s__a_b"}, {Name: "mcp__s__a_b_2e", Stem: "mcp__s__a_b"}}, "2 present, 1 absent"},
	} {
		if got := summary(judged(config.Reading{Tools: c.sent}, c.servers...)); got != c.want {
			t.Errorf("%s:\n%s\nwant:\n%s", name, got, c.want)
		}
	}
}

func TestWeightMayDifferByTheToleranceOnly(t *testing.T) {
	for _, c := range []struct {
		shown, sent int
		holds       bool
	}{{10_099, 10_000, true}, {10_102, 10_000, false}, {9_890, 10_000, false}, {150, 100, true}, {0, 100, false}} {
		tool := on("a")
		tool.Bytes = c.shown
		reading := config.Reading{Tools: append(arrived(), config.Arrival{Name: "mcp__s__a", Bytes: c.sent}), Overhead: func(string, string) int { return 30 }}
		o := judged(reading, Server{Name: "s", Tools: []Tool{tool}, OverheadBytes: 30})
		if o.ShownBytes != c.shown+30 || o.SentBytes != c.sent+30 || len(o.Mismatches) == 0 != c.holds {
			t.Errorf("%+v: got %+v", c, o)
		}
	}
}

func TestInstructionsOfAServerShownAsOffAreAMismatch(t *testing.T) {
	o := judged(config.Reading{Overhead: func(_, instructions string) int { return len(instructions) }}, Server{Name: "s", Instructions: strings.Repeat("x", 500)})
	if len(o.Mismatches) != 1 {
		t.Errorf("got %+v", o)
	}
}
