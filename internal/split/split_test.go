package split

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func options(keep ...string) Options {
	return Options{Name: "GUIDE.md", Folder: "parts", Back: "..", Keep: keep, Exists: func(p string) bool { return p == "package.json" }}
}

// run returns each file's text by name, and the index under "".
func run(t rapid.TB, source string, o Options) map[string]string {
	t.Helper()
	result, err := Split([]byte(source), o)
	if err != nil {
		t.Fatal(err)
	}
	files := map[string]string{"": string(result.Index)}
	for _, f := range result.Files {
		files[f.Name] = string(f.Text)
	}
	return files
}

func holds(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%s", part, text)
		}
	}
}

const guide = "---\nkind: guide\n---\n# Shop\n\nOpening.\n\n## Build\n\n```sh\n## not a heading\n```\n\n### Linux\n\nMake.\n\n" +
	"Testing\n-------\n\nRun it.\n\n## 🚨 Rules\n\nBe kind.\n"

func TestSectionsMoveAndTheOpeningAndKeptOnesStay(t *testing.T) {
	files := run(t, guide, options("rules"))
	want := map[string]string{
		"": "---\nkind: guide\n---\n# Shop\n\nOpening.\n\n## Read when needed\n\n<!-- mcptrim split, keeps: #rules -->\n\n" + introduction("") + "\n\n" +
			"- [Build](parts/01-build.md): read when the task touches this topic. It covers Linux.\n" +
			"- [Testing](parts/02-testing.md): read when the task touches this topic.\n\n## 🚨 Rules\n\nBe kind.\n",
		"01-build.md":   "## Build\n\n```sh\n## not a heading\n```\n\n### Linux\n\nMake.\n\n",
		"02-testing.md": "Testing\n-------\n\nRun it.\n\n",
	}
	if fmt.Sprint(files) != fmt.Sprint(want) {
		t.Errorf("got %q", files)
	}
}

func TestWindowsFilesSplitAlike(t *testing.T) {
	windows := func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") }
	got := run(t, "\ufeff"+windows(guide), options("rules"))
	for name, text := range run(t, guide, options("rules")) {
		if name == "" {
			text = "\ufeff" + text
		}
		if got[name] != windows(text) {
			t.Errorf("%s: got %q", name, got[name])
		}
	}
}

func TestSecondSplitMovesOnlyNewSections(t *testing.T) {
	first := run(t, guide, options("rules"))[""]
	if again := run(t, first, options()); len(again) != 1 || again[""] != first {
		t.Errorf("got %q", again)
	}
	o := options()
	o.Taken = []string{"03-DEPLOY.md"}
	second := run(t, first+"\n## Deploy\n\nShip.\n", o)
	holds(t, second[""], "this topic.\n- [Deploy](parts/03-deploy-2.md)", "Be kind.")
	if len(second) != 2 || strings.Count(second[""], "Read when needed") != 1 {
		t.Errorf("got %q", second)
	}
}

func TestLinksLeadWhereTheyDid(t *testing.T) {
	files := run(t, "# T\n\nSee [one](#setup), [two](#setup-1), [spec] and [top](#t).\n\n"+
		"## A\n\n### Setup\n\n[d](docs/a_(1).md \"Title\") ![i](<./my pic.png>) <img src=\"x.png\"> [w](https://example.com/a) [r](/root.md)\n"+
		"`[code](docs/a_(1).md)` [here](#setup) [there](GUIDE.md#setup-1) [up](#t) [x](#spot) [the spec][Spec] note[^1]\n\n"+
		"<a id=\"spot\"></a>\n## B\n\n### Setup\n\n[self](#setup-1)\n\n[spec]: docs/spec.md 'Spec'\n[unused]: u.md\n\n[^1]: word\n", options())
	holds(t, files[""], "[one](parts/01-a.md#setup), [two](parts/02-b.md#setup), [spec] and [top](#t)", "\n\n[spec]: docs/spec.md 'Spec'\n")
	holds(t, files["01-a.md"], `[d](../docs/a_(1).md "Title") ![i](<../my pic.png>) <img src="../x.png"> [w](https://example.com/a) [r](/root.md)`,
		"`[code](docs/a_(1).md)` [here](#setup) [there](02-b.md#setup) [up](../GUIDE.md#t) [x](02-b.md#spot)",
		"\n\n[spec]: ../docs/spec.md 'Spec'\n[^1]: word\n")
	holds(t, files["02-b.md"], "<a id=\"spot\"></a>\n## B", "[self](#setup)", "[unused]: ../u.md")
}

func TestSectionsThatImportStay(t *testing.T) {
	files := run(t, "## A\n\nSee @package.json.\n\n## B\n\n@docs/more.md\n\n## Using @types/node\n\nMail a@b.md, or write `@docs/more.md`.\n", options())
	holds(t, files[""], "See @package.json.", "\n@docs/more.md\n", "- [Using `@types/node`](parts/01-using-types-node.md)")
}

func TestLineNamesWhatOnlyItsSectionCovers(t *testing.T) {
	files := run(t, "## A\n\n- **Flaky tests:** retry.\n- **Fixtures** live **here**.\n\n"+
		"## B\n\nRun `make` on `a.go`, `b.go` and `b.go`, not `@x.md`.\n\n"+
		"## Something rather long that goes on and on without end\n\nRun `make`.\n", options())
	holds(t, files[""], "It mentions Flaky tests, Fixtures.\n", "It mentions `b.go`, `a.go`.\n", "(parts/03-something-rather-long-that-goes-on-and.md): read when the task touches this topic.\n")
}

func TestLevelFollowsTheDocument(t *testing.T) {
	for source, want := range map[string]string{
		"# T\n\n### A\n\na\n\n### B\n\nb\n":                     "01-a.md 02-b.md",
		"Intro\n\n# A\n\na\n\n# B\n\n## C\n\nc\n":               "01-a.md 02-c.md",
		"# T\n\n> ## quoted\n\n## ../../x\n\na\n\n## !!\n\nb\n": "01-x.md 02.md",
	} {
		files := run(t, source, options())
		for name := range strings.FieldsSeq(want) {
			if len(files) != 3 || files[name] == "" {
				t.Errorf("no %s in %q", name, files)
			}
		}
	}
}

func TestRefusalsNameTheCause(t *testing.T) {
	for source, want := range map[string]string{
		"Only text.\n":                     "no headings",
		"## A\r\ra\r":                      "CR alone",
		"#\x00 \x00A\x00":                  "UTF-8",
		strings.Repeat("words\n", 200_000): "over the limit",
		guide:                              `no section "Biuld" to keep: its sections are "Build"`,
	} {
		if _, err := Split([]byte(source), options("Biuld")); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestEveryLineEndsUpInOnePlaceAndSplittingAgainChangesNothing(t *testing.T) {
	block := rapid.SampledFrom([]string{"# H%d\n", "## H%d\n", "### H%d\n", "H%d\n===\n", "text %d\n", "```\n## c%d\n```\n", "- ## n%d\n", "@f%d.md\n", "\n"})
	rapid.Check(t, func(t *rapid.T) {
		var blocks []string
		for i, b := range rapid.SliceOfN(block, 0, 15).Draw(t, "blocks") {
			blocks = append(blocks, strings.ReplaceAll(b, "%d", fmt.Sprint(100+i)))
		}
		blocks = append(blocks, "\n## Last\n\nend")
		files := run(t, strings.Join(blocks, ""), options())
		for _, b := range blocks {
			count := 0
			for _, text := range files {
				count += strings.Count(text+"\n", strings.TrimPrefix(b, "\n"))
			}
			if b != "\n" && count != 1 {
				t.Fatalf("%q stands %d times in %q", b, count, files)
			}
		}
		if again := run(t, files[""], options()); len(again) != 1 {
			t.Fatalf("split again: %q", again)
		}
	})
}

func BenchmarkSplit(b *testing.B) {
	var source strings.Builder
	for i := range 3000 {
		fmt.Fprintf(&source, "## Part %d\n\n%s\n\n", i, strings.Repeat("Some `code` and a [link](docs/a.md). ", 8))
	}
	b.SetBytes(int64(source.Len()))
	for b.Loop() {
		run(b, source.String(), options())
	}
}
