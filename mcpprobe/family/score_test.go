package family

import (
	"encoding/json"
	"flag"
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/tidwall/gjson"
)

var labelled = flag.String("labelled", "", `pattern of files to score, each {"tools": [...], "gold": {TOOL: GROUP}}`)

// bCubed scores a grouping against the true one: for each item, the share of its group that belongs with it, and the
// share of those that belong with it that are in its group.
func bCubed(got, want []string) (precision, recall, f1 float64) {
	both := map[[2]string]int{}
	for i := range got {
		both[[2]string{got[i], want[i]}]++
	}
	gotSizes, wantSizes := sizes(got), sizes(want)
	for i := range got {
		shared := float64(both[[2]string{got[i], want[i]}]) / float64(len(got))
		precision += shared / float64(gotSizes[got[i]])
		recall += shared / float64(wantSizes[want[i]])
	}
	return precision, recall, 2 * precision * recall / (precision + recall)
}

func TestLumpingCostsPrecisionAndNotRecall(t *testing.T) {
	precision, recall, f1 := bCubed([]string{"a", "a", "a", "a"}, []string{"x", "x", "y", "y"})
	if precision != 0.5 || recall != 1 || math.Abs(f1-2.0/3) > 1e-9 {
		t.Errorf("got %v, %v, %v", precision, recall, f1)
	}
}

func TestScoreLabelledCatalogs(t *testing.T) {
	if *labelled == "" {
		t.Skip("no -labelled files to score")
	}
	files, err := filepath.Glob(*labelled)
	if len(files) == 0 {
		t.Fatalf("no file matches %s (%v)", *labelled, err)
	}
	for _, file := range files {
		var catalog struct {
			Tools []json.RawMessage
			Gold  map[string]string
		}
		data, err := os.ReadFile(file)
		if err == nil {
			err = json.Unmarshal(data, &catalog)
		}
		if err != nil {
			t.Fatalf("%s: %v", file, err)
		}
		var got, want []string
		for i, name := range Group("", catalog.Tools) {
			if group, ok := catalog.Gold[gjson.GetBytes(catalog.Tools[i], "name").Str]; ok {
				got, want = append(got, name), append(want, group)
			}
		}
		precision, recall, f1 := bCubed(got, want)
		t.Logf("%s: %d tools, precision %.2f, recall %.2f, F1 %.2f", filepath.Base(file), len(got), precision, recall, f1)
	}
}
