package transcript

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
	"pgregory.net/rapid"
)

func TestCursorFindsTheEndOfAnyString(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		values := rapid.SliceOf(rapid.StringOf(rapid.SampledFrom([]rune(`"\\\a#}],:é`+"\n")))).Draw(t, "values")
		encoded, _ := json.MarshalIndent(struct {
			Skipped, Values []string
			Last            int
		}{values, values, 7}, "", rapid.SampledFrom([]string{"", "\t"}).Draw(t, "indent"))
		var got []string
		last := 0
		c := NewCursor(encoded)
		for key := range c.Members() {
			switch string(key) {
			case "Values":
				for range c.Items() {
					got = append(got, Unescape(c.Bytes()))
				}
			case "Last":
				last = c.Int()
			}
		}
		if c.Failed() || last != 7 || !slices.Equal(got, values) {
			t.Fatalf("read %q and %d from %s", got, last, encoded)
		}
	})
}

func TestCursorFailsOnEveryCutOfARecord(t *testing.T) {
	const record = `{"a":[1,{"b":"x\"}"},null],"c":{"d":"\\"},"e":"}"}`
	for end := 1; end < len(record); end++ {
		c := NewCursor([]byte(record[:end]))
		if c.Content(); !c.Failed() {
			t.Errorf("took %s for whole", record[:end])
		}
	}
}

func FuzzCursor(f *testing.F) {
	f.Add([]byte(`{"a":[1,{"type":"image","b":"x\"}"},null],"c":"\\"}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		c := NewCursor(data)
		if content := c.Content(); json.Valid(data) && (c.Failed() || !json.Valid(content.JSON)) {
			t.Fatalf("misread %q", data)
		}
	})
}

func TestContentIsSizedAsTheModelSeesIt(t *testing.T) {
	for content, want := range map[string]int{
		`"12345678"`:         2,
		`"\"\n\"\n\"\n\"\n"`: 2,
		`null`:               0,
		`[{"type":"text","text":"12345678"},{"text":"1234","type":"text"}]`:           3,
		`[{"source":{"data":"` + strings.Repeat("A", 900_000) + `"},"type":"image"}]`: mediaTokens,
		strings.Repeat("[", 100_000) + strings.Repeat("]", 100_000):                   (200_000 - 2*maxDepth) / BytesPerToken,
	} {
		if got := Measure(gjson.Parse(content)).Tokens; got != want {
			t.Errorf("%.60s has %d tokens, want %d", content, got, want)
		}
	}
}

func TestRecordsGoesOnPastWhatItCannotUse(t *testing.T) {
	long := `{"n":2,"text":"` + strings.Repeat("x", 20<<20) + `"}`
	tooLong := `{"n":9,"text":"` + strings.Repeat("x", MaxLineBytes) + `"}`
	path := filepath.Join(t.TempDir(), "a.jsonl")
	lines := []string{"\ufeff" + `{"n":1}` + "\r", long, "", "not json", `{"type":"new"}`, tooLong, `{"n":9,"a":"{"n":9}`, `{"n":3}`, `{"n":9,"half":{}`}
	if err := os.WriteFile(path, []byte(strings.Join(lines, "\n")), 0o600); err != nil {
		t.Fatal(err)
	}
	var b Builder
	var got []int
	err := b.Records(path, func(record gjson.Result) bool {
		got = append(got, Int(record, "n"))
		return record.Get("n").Exists()
	})
	if err != nil || !slices.Equal(got, []int{1, 2, 0, 3}) || b.Damaged != 4 || b.Ignored != 1 {
		t.Fatalf("read %v, %d damaged, %d ignored, error %v", got, b.Damaged, b.Ignored, err)
	}
}

func TestFilesFollowsLinksOnce(t *testing.T) {
	root := t.TempDir()
	if err := os.MkdirAll(filepath.Join(root, "old", "deep"), 0o755); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"a.jsonl", "a.meta.json"} {
		if err := os.WriteFile(filepath.Join(root, "old", "deep", name), nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for link, target := range map[string]string{"new": "old", "old/loop": "..", "gone.jsonl": "nothing"} {
		if err := os.Symlink(target, filepath.Join(root, link)); err != nil {
			t.Skip(err)
		}
	}
	if sources, err := Files(root, "*.jsonl"); err != nil || len(sources) != 1 {
		t.Fatalf("found %v, error %v", sources, err)
	}
}
