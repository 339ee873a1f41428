package demo

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"path"
	"regexp"
	"strings"
	"time"

	"golang.org/x/tools/txtar"
)

const (
	conversations = 24
	// conversationGap spreads them over four weeks, inside the 30 days for which Claude Code keeps transcripts.
	conversationGap = 28 * time.Hour
	// The token counts are invented: a fixed start, and then a token for every four bytes.
	startTokens   = 19000
	replyTokens   = 90
	bytesPerToken = 4
	// upFront starts the names of the tools whose server has alwaysLoad. Other MCP tools are loaded before their first call.
	upFront = "mcp__browser__"
)

// row is one line of a Claude Code transcript.
type row struct {
	Type         string    `json:"type"`
	AgentSetting string    `json:"agentSetting,omitempty"`
	UUID         string    `json:"uuid,omitempty"`
	ParentUUID   string    `json:"parentUuid,omitempty"`
	SessionID    string    `json:"sessionId"`
	Cwd          string    `json:"cwd,omitempty"`
	Timestamp    time.Time `json:"timestamp,omitzero"`
	Message      message   `json:"message,omitzero"`
}

type message struct {
	ID      string  `json:"id,omitempty"`
	Role    string  `json:"role"`
	Model   string  `json:"model,omitempty"`
	Content []block `json:"content"`
	Usage   usage   `json:"usage,omitzero"`
}

type block struct {
	Type      string          `json:"type"`
	Text      string          `json:"text,omitempty"`
	ID        string          `json:"id,omitempty"`
	Name      string          `json:"name,omitempty"`
	Input     json.RawMessage `json:"input,omitempty"`
	ToolUseID string          `json:"tool_use_id,omitempty"`
	ToolName  string          `json:"tool_name,omitempty"`
	Content   []block         `json:"content,omitempty"`
}

type usage struct {
	Input      int `json:"input_tokens"`
	CacheWrite int `json:"cache_creation_input_tokens"`
	CacheRead  int `json:"cache_read_input_tokens"`
	Output     int `json:"output_tokens"`
}

// transcripts invents the conversations held in dir before now. They differ from one run to the next only in time.
func transcripts(dir string, now time.Time) []txtar.File {
	folder := path.Join(".claude", "projects", regexp.MustCompile(`[^a-zA-Z0-9]`).ReplaceAllString(dir, "-"))
	random, all := rand.New(rand.NewPCG(1, 1)), tasks()
	files := make([]txtar.File, conversations)
	for i := range files {
		c := conversation{dir: dir, random: random, freshTokens: startTokens}
		c.id = c.uuid()
		c.clock = now.Add(-time.Hour - time.Duration(i)*conversationGap).UTC().Truncate(time.Second)
		c.play(all[i%len(all)])
		files[i] = txtar.File{Name: path.Join(folder, c.id+".jsonl"), Data: c.lines.Bytes()}
	}
	return files
}

type conversation struct {
	id, dir, lastRow          string
	random                    *rand.Rand
	clock                     time.Time
	cachedTokens, freshTokens int
	lines                     bytes.Buffer
}

func (c *conversation) play(t task) {
	if t.agent != "" {
		c.write(row{Type: "agent-setting", AgentSetting: t.agent})
	}
	c.say(message{Role: "user", Content: []block{{Type: "text", Text: t.prompt}}})
	loaded := map[string]bool{}
	for _, call := range t.calls {
		if strings.HasPrefix(call.tool, "mcp__") && !strings.HasPrefix(call.tool, upFront) && !loaded[call.tool] {
			loaded[call.tool] = true
			c.use("ToolSearch", `{"query":"select:`+call.tool+`"}`, block{Type: "tool_reference", ToolName: call.tool})
		}
		lines := (call.lines+1)/2 + c.random.IntN(call.lines)
		c.use(call.tool, call.input, block{Type: "text", Text: strings.Repeat(call.line+"\n", lines)})
	}
	c.reply(block{Type: "text", Text: "Done."})
}

func (c *conversation) use(tool, input string, result block) {
	id := "toolu_" + c.uuid()
	c.reply(block{Type: "tool_use", ID: id, Name: tool, Input: json.RawMessage(input)})
	c.say(message{Role: "user", Content: []block{{Type: "tool_result", ToolUseID: id, Content: []block{result}}}})
	c.freshTokens += len(result.Text) / bytesPerToken
}

func (c *conversation) reply(content block) {
	c.say(message{
		ID: "msg_" + c.uuid(), Role: "assistant", Model: "claude-sonnet-5", Content: []block{content},
		Usage: usage{CacheWrite: c.freshTokens, CacheRead: c.cachedTokens, Output: replyTokens},
	})
	c.cachedTokens, c.freshTokens = c.cachedTokens+c.freshTokens, replyTokens
}

func (c *conversation) say(m message) {
	c.clock = c.clock.Add(time.Duration(2+c.random.IntN(30)) * time.Second)
	id := c.uuid()
	c.write(row{Type: m.Role, UUID: id, ParentUUID: c.lastRow, Cwd: c.dir, Timestamp: c.clock, Message: m})
	c.lastRow = id
}

func (c *conversation) write(r row) {
	r.SessionID = c.id
	_ = json.NewEncoder(&c.lines).Encode(r) // fails only on a task's input that is not JSON, which the tests rule out
}

func (c *conversation) uuid() string {
	r := c.random
	return fmt.Sprintf("%08x-%04x-4%03x-8%03x-%012x", r.Uint32(), r.IntN(1<<16), r.IntN(1<<12), r.IntN(1<<12), r.Int64N(1<<48))
}
