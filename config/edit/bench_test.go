package edit

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
)

// largeConfig is about the given size, in the shape of a .claude.json, with its text in
// history entries of the given length.
func largeConfig(b *testing.B, megabytes, projects, textLength int) []byte {
	type historyEntry struct {
		Display string   `json:"display"`
		Pasted  struct{} `json:"pastedContents"`
	}
	history := make([]historyEntry, megabytes<<20/projects/(textLength+90))
	for i := range history {
		history[i].Display = strings.Repeat("some words ", textLength/11) + "\n\"é\""
	}
	all := map[string]any{}
	for i := range projects {
		all[fmt.Sprint("/home/me/code/", i)] = map[string]any{"history": history, "disabledMcpServers": []string{"a"}, "lastCost": 0.25}
	}
	src, err := json.MarshalIndent(map[string]any{"mcpServers": map[string]any{"db": map[string]string{"command": "x"}}, "projects": all}, "", "  ")
	if err != nil {
		b.Fatal(err)
	}
	return src
}

// BenchmarkLargeJSON should take about ten times as long for ten times the size.
func BenchmarkLargeJSON(b *testing.B) {
	list := Key{"projects", "/home/me/code/100", "disabledMcpServers"}
	for _, shape := range [][3]int{{2, 200, 50}, {20, 200, 50}, {20, 200, 2000}, {2, 1000, 200}, {20, 10_000, 200}} {
		src := largeConfig(b, shape[0], shape[1], shape[2])
		name := fmt.Sprintf("%dMB/%dprojects/%dtext", shape[0], shape[1], shape[2])
		b.Run("read/"+name, func(b *testing.B) {
			b.SetBytes(int64(len(src)))
			for b.Loop() {
				if len(mustParse(b, JSON, src).Get(list...).Strings()) != 1 {
					b.Fatal("the list is missing")
				}
			}
		})
		b.Run("edit/"+name, func(b *testing.B) {
			d := mustParse(b, JSON, src)
			for b.Loop() {
				if _, err := d.Insert(list, -1, Of("b")); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

// BenchmarkManyEntries adds and removes entries in one call each. Ten times
// the entries should take about ten times as long.
func BenchmarkManyEntries(b *testing.B) {
	for _, file := range []struct {
		name   string
		format Format
		src    string
	}{
		{"JSON", JSON, "{\n  \"l\": [\n    1\n  ],\n  \"o\": {\n    \"a\": 1\n  }\n}\n"},
		{"minified", JSON, `{"l":[1],"o":{"a":1}}`},
		{"TOML", TOML, "l = [1]\n[o]\na = 1\n"},
		{"block", FrontMatter, "---\nl:\n  - 1\no:\n  a: 1\n---\n"},
		{"commas", FrontMatter, "---\nd: a: b\nl: a, b\no: {a: 1}\n---\n"},
	} {
		for _, size := range []int{5000, 50_000} {
			values, fields, names, indexes := make([]Value, size), make([]Field, size), make([]string, size), make([]int, size)
			for i := range size {
				names[i], indexes[i] = fmt.Sprint("tool_", i), i/2*2
				values[i], fields[i] = Of(names[i]), Field{names[i], Of([]int{i})}
			}
			b.Run(fmt.Sprint(file.name, "/", size), func(b *testing.B) {
				for b.Loop() {
					d := mustParse(b, file.format, file.src)
					d = must(b)(d.Insert(Key{"l"}, -1, values...))
					d = must(b)(d.Remove(Key{"l"}, indexes...))
					d = must(b)(d.Set(Key{"o"}, fields...))
					for i := range fields {
						fields[i].Value = Of([]int{i, len(d.src)})
					}
					d = must(b)(d.Set(Key{"o"}, fields...))
					must(b)(d.Delete(Key{"o"}, names...))
				}
			})
		}
	}
}
