package diff

import (
	"fmt"
	"strings"
	"testing"

	"mcptrim/config/edit"
)

func render(before, after string, mask *Mask) string {
	var out strings.Builder
	for _, line := range Lines([]byte(before), []byte(after), mask) {
		fmt.Fprintln(&out, line)
	}
	return out.String()
}

func TestLinesAreNumberedAsInTheWholeFile(t *testing.T) {
	var before strings.Builder
	for n := 1; n <= 3000; n++ {
		fmt.Fprintf(&before, "line %d\r\n", n)
	}
	after := strings.Replace(before.String(), "line 2000\r\n", "line 2000\r\nnew \x1b[2J\r\n", 1)
	want := "@@ -1999,4 +1999,5 @@\n line 1999\n line 2000\n+new \\x1b[2J\n line 2001\n line 2002\n"
	if got := render(before.String(), after, nil); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestOnlyTheChangedPartOfALongLineIsShown(t *testing.T) {
	padding := strings.Repeat("é", 5000)
	got := render(padding+"old"+padding, padding+"new"+padding, nil)
	if len(got) > 400 || !strings.Contains(got, "éoldé") || !strings.Contains(got, "énewé") || strings.Contains(got, `\x`) {
		t.Errorf("got %d bytes:\n%.600s", len(got), got)
	}
}

func TestMaskKeepsTheShapeAndHidesTheValues(t *testing.T) {
	for format, lines := range map[edit.Format]map[string]string{
		edit.JSON: {
			`  "env": {"KEY": "hush", "PIN": 123456, "ON": true},`:    `  "env": {"KEY": "***", "PIN": ***, "ON": true},`,
			`  "deny": ["drop_table", "a\"b", "Bash(curl -H hush)"]`:  `  "deny": ["drop_table", "a\"b", "***"]`,
			`"command": "npx", "url": "https://h/x?key=hush" // hush`: `"command": "npx", "url": "***" // …`,
			`"command": "server --token hush"`:                        `"command": "***"`,
			`"name": "hush4ever", "type": "http"`:                     `"name": "***", "type": "http"`,
			`hush: the old key */`:                                    `***: ***`,
			`[hush]`:                                                  `[***]`,
		},
		edit.TOML: {
			`[mcp_servers."my db".env] # hush`: `[mcp_servers."my db".env] # …`,
			`args = ['--key', 'hush']`:         `args = ['***', '***']`,
			`export KEY=hush and hush`:         `***=***`,
			`hush==`:                           `***==`,
		},
		edit.FrontMatter: {
			`tools: drop_table, hush`: `tools: drop_table, ***`,
			`  - drop_table`:          `  - drop_table`,
			`  - hush:password`:       `  - ***:***`,
			`  - server:`:             `  - server:`,
		},
	} {
		mask := NewMask(format)
		mask.ShowJSON(`["drop_table", {"serverName": "a\"b"}]`)
		for line, want := range lines {
			if got := mask.apply(line); got != want {
				t.Errorf("%s\n got %s\nwant %s", line, got, want)
			}
		}
	}
}
