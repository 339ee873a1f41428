package gemini

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"mcptrim/config/transcript"
	"mcptrim/internal/atomicfile"
	"mcptrim/internal/host"
)

// Transcripts lists conversations and their subagents. The records name no folder, so that comes from projects.json.
func (Adapter) Transcripts(h host.Host) ([]transcript.Source, error) {
	home := layout(h).UserDir
	files, err := transcript.Files(filepath.Join(home, "tmp"), "*.jsonl")
	// Without this file the conversations still count, for no project.
	registry, _ := atomicfile.Read(filepath.Join(home, "projects.json"))
	dirs := map[string]string{}
	for dir, slug := range gjson.GetBytes(registry, "projects").Map() {
		dirs[slug.Str] = dir
	}
	var sources []transcript.Source
	for _, file := range files {
		if slugDir, _, ok := chatPlace(file.Path); ok {
			file.Dir = dirs[filepath.Base(slugDir)]
			sources = append(sources, file)
		}
	}
	return sources, err
}

// chatPlace takes apart SLUG/chats/FILE, and a subagent's SLUG/chats/PARENT/FILE.
func chatPlace(path string) (slugDir, parent string, ok bool) {
	dir := filepath.Dir(path)
	if filepath.Base(dir) != "chats" {
		dir, parent = filepath.Dir(dir), filepath.Base(dir)
	}
	return filepath.Dir(dir), parent, filepath.Base(dir) == "chats"
}

// SplitWireName cuts mcp_SERVER_TOOL.
func (Adapter) SplitWireName(wire string) (server, tool string, ok bool) {
	return transcript.Split(wire, "mcp_", "_")
}

// ReadTranscript reads one file. A message is written again each time it changes.
func (Adapter) ReadTranscript(source transcript.Source, b *transcript.Builder) error {
	agent := ""
	if _, parent, _ := chatPlace(source.Path); parent != "" {
		agent = filepath.Base(source.Path)
		b.Place(parent, "")
	}
	oldest := "" // the first reply that is still in the context
	isOldest := func(id gjson.Result) bool { return id.Str == oldest }
	return b.Records(source.Path, func(row gjson.Result) bool {
		switch kind := row.Get("type").Str; {
		case kind == "gemini":
			oldest = cmp.Or(oldest, row.Get("id").Str)
			readChatReply(row, agent, b)
		case slices.ContainsFunc(row.Get("$patch.removeIds").Array(), isOldest):
			// A compaction has no record of its own: it shows as the start of the history being taken out.
			oldest = ""
			b.Compacted(agent)
		case kind == "user":
			if !row.Get("content.0.functionResponse").Exists() {
				b.Prompted()
			}
		case row.Get("sessionId").Exists():
			b.Place(row.Get("sessionId").Str, "")
		default:
			return false
		}
		return true
	})
}

func readChatReply(row gjson.Result, agent string, b *transcript.Builder) {
	id, tokens := row.Get("id").Str, row.Get("tokens")
	event := transcript.Event{ID: transcript.Hash(id), Time: transcript.Time(row.Get("timestamp").Str)}
	cached := transcript.Int(tokens, "cached")
	index := b.AddRequest(transcript.Request{
		Event: event, Model: row.Get("model").Str, Agent: agent,
		Plain: transcript.Int(tokens, "input") - cached, CacheRead: cached,
		Output: transcript.Int(tokens, "output") + transcript.Int(tokens, "thoughts"),
	})
	for i, call := range row.Get("toolCalls").Array() {
		event.ID = transcript.Hash(id) + uint64(i)
		b.AddCall(event.ID, transcript.Call{Event: event, Name: calledName(call), Request: index}, []byte(call.Get("args").Raw))
		b.SetResult(event.ID, transcript.Measure(call.Get("[result.#.functionResponse.response,result.#.{inlineData}]")))
	}
}

// calledName takes the raw names from a label of the form "TOOL (SERVER MCP Server)".
func calledName(call gjson.Result) transcript.Name {
	if label, ok := strings.CutSuffix(call.Get("displayName").Str, " MCP Server)"); ok {
		if tool, server, ok := strings.Cut(label, " ("); ok {
			return transcript.Name{Server: server, Tool: tool}
		}
	}
	return transcript.Name{Tool: call.Get("name").Str}
}
