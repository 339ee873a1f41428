package qwen

import (
	"cmp"
	"path"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"mcptrim/config/transcript"
	"mcptrim/internal/host"
)

// Transcripts lists conversations and their subagents.
func (Adapter) Transcripts(h host.Host) ([]transcript.Source, error) {
	base := layout(h).UserDir
	if runtimeDir := h.Getenv("QWEN_RUNTIME_DIR"); runtimeDir != "" {
		base = h.Abs(runtimeDir)
	}
	return transcript.Files(filepath.Join(base, "projects"), "*.jsonl")
}

// SplitWireName cuts mcp__SERVER__TOOL, unless the server's name may have been rewritten: no list would match the guess.
func (Adapter) SplitWireName(wire string) (server, tool string, ok bool) {
	server, tool, ok = transcript.Split(wire, prefix, separator)
	hashed, _ := path.Match("*_[01]??????", tool)
	return server, tool, ok && (!hashed || !strings.Contains(server, "_"))
}

// ReadTranscript reads one file. Its telemetry rows repeat the usage, subagents' included, and are left out.
func (Adapter) ReadTranscript(source transcript.Source, b *transcript.Builder) error {
	agent := ""
	return b.Records(source.Path, func(row gjson.Result) bool {
		b.Place(row.Get("sessionId").Str, row.Get("cwd").Str)
		if row.Get("isSidechain").Bool() {
			agent = filepath.Base(source.Path)
		}
		switch kind := row.Get("type").Str; {
		case kind == "assistant":
			readChatReply(row, agent, b)
		case kind == "tool_result":
			for _, response := range row.Get("message.parts.#.functionResponse").Array() {
				b.SetResult(transcript.Hash(response.Get("id").Str), transcript.Measure(response.Get("[response,parts]")))
			}
		case kind == "user":
			b.Prompted()
		case row.Get("subtype").Str == "chat_compression":
			b.Compacted(agent)
		default:
			return false
		}
		return true
	})
}

func readChatReply(row gjson.Result, agent string, b *transcript.Builder) {
	id, usage := cmp.Or(row.Get("uuid").Str, row.Raw), row.Get("usageMetadata")
	event := transcript.Event{ID: transcript.Hash(id), Time: transcript.Time(row.Get("timestamp").Str)}
	input, cached := transcript.Int(usage, "promptTokenCount"), transcript.Int(usage, "cachedContentTokenCount")
	index := b.AddRequest(transcript.Request{
		Event: event, Model: row.Get("model").Str, Agent: agent, Plain: input - cached, CacheRead: cached,
		// Providers differ on whether reasoning is inside the candidates' count; it is always inside the total.
		Output: max(transcript.Int(usage, "candidatesTokenCount"), transcript.Int(usage, "totalTokenCount")-input),
	})
	for _, call := range row.Get("message.parts.#.functionCall").Array() {
		callID, name, arguments := call.Get("id").Str, call.Get("name").Str, call.Get("args")
		if deferred := arguments.Get("name").Str; name == "tool_call" && deferred != "" {
			name, arguments = deferred, arguments.Get("arguments")
		}
		event.ID = transcript.Hash(id, callID)
		b.AddCall(transcript.Hash(callID), transcript.Call{Event: event, Name: transcript.Name{Tool: name}, Request: index}, []byte(arguments.Raw))
	}
}
