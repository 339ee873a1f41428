package e2e

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"mcptrim/internal/host"
)

func init() { commands["converse"] = converse }

// converse is the script word `converse COUNT DAYS_AGO FOLDER [TOOL[=RESULT_TOKENS]|compact]...`. It records
// conversations of Claude Code, with a request for each call and one for the answer. The first request has 20,000
// tokens, and each later one reads the one before it from the cache.
func converse(ts *testscript.TestScript, _ bool, args []string) {
	number := func(word string) int {
		n, err := strconv.Atoi(word)
		ts.Check(err)
		return n
	}
	const startTokens = 20_000
	folder := filepath.Join(ts.Getenv("HOME"), ".claude", "projects", "any")
	ts.Check(os.MkdirAll(folder, 0o755))
	for range number(args[0]) {
		id, rows, cached, fresh := rand.Text(), "", 0, startTokens
		common := fmt.Sprintf(`"sessionId":%q,"cwd":%q,"timestamp":%q`, id, host.RealPath(ts.MkAbs(args[2])),
			time.Now().AddDate(0, 0, -number(args[1])).Format(time.RFC3339Nano))
		reply := func(block string) {
			rows += fmt.Sprintf(`{"type":"assistant",%s,"message":{"id":%q,"model":"claude-sonnet-5","content":[%s],`+
				`"usage":{"cache_read_input_tokens":%d,"cache_creation_input_tokens":%d}}}`+"\n", common, rand.Text(), block, cached, fresh)
			cached += fresh
		}
		for _, word := range args[3:] {
			if word == "compact" {
				rows, cached, fresh = rows+`{"type":"system","subtype":"compact_boundary"}`+"\n", 0, startTokens
				continue
			}
			tool, size, _ := strings.Cut(word, "=")
			call := rand.Text()
			reply(fmt.Sprintf(`{"type":"tool_use","id":%q,"name":%q,"input":{}}`, call, tool))
			fresh = number("0" + size)
			rows += fmt.Sprintf(`{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":%q,"content":%q}]}}`+"\n",
				call, strings.Repeat("word", fresh))
		}
		reply(`{"type":"text","text":"Done."}`)
		ts.Check(os.WriteFile(filepath.Join(folder, id+".jsonl"), []byte(rows), 0o600))
	}
}
