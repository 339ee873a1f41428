package copilot

import (
	"cmp"
	"path/filepath"

	"github.com/tidwall/gjson"

	"mcptrim/config/transcript"
	"mcptrim/internal/host"
)

// Transcripts lists one file for each conversation; its subagents are in the same file.
func (Adapter) Transcripts(h host.Host) ([]transcript.Source, error) {
	return transcript.Files(filepath.Join(userDir(h), "session-state"), "events.jsonl")
}

// SplitWireName never guesses: the records name the server of every MCP call.
func (Adapter) SplitWireName(string) (server, tool string, ok bool) { return "", "", false }

// ReadTranscript reads one conversation.
func (Adapter) ReadTranscript(source transcript.Source, b *transcript.Builder) error {
	b.Place(filepath.Base(filepath.Dir(source.Path)), "")
	latest := map[string]int{} // each agent's last request
	return b.Records(source.Path, func(row gjson.Result) bool {
		data, agent := row.Get("data"), row.Get("agentId").Str
		event := transcript.Event{ID: transcript.Hash(cmp.Or(row.Get("id").Str, row.Raw)), Time: transcript.Time(row.Get("timestamp").Str)}
		switch row.Get("type").Str {
		case "session.start":
			b.Place("", data.Get("context.cwd").Str)
		case "user.message":
			b.Prompted()
		case "session.compaction_complete":
			if data.Get("success").Type != gjson.False {
				b.Compacted(agent)
			}
		case "session.usage_record":
			usage := data.Get("usage")
			read, write := transcript.Int(usage, "cacheReadTokens"), transcript.Int(usage, "cacheWriteTokens")
			latest[agent] = b.AddRequest(transcript.Request{
				Event: event, Model: usage.Get("model").Str, Agent: agent,
				Plain: transcript.Int(usage, "inputTokens") - read - write, CacheRead: read, CacheWrite: write,
				Output: transcript.Int(usage, "outputTokens"),
			})
		case "tool.execution_start":
			name := transcript.Name{Server: data.Get("mcpServerName").Str, Tool: cmp.Or(data.Get("mcpToolName").Str, data.Get("toolName").Str)}
			call := transcript.Call{Event: event, Name: name, Request: latest[agent]}
			b.AddCall(transcript.Hash(data.Get("toolCallId").Str), call, []byte(data.Get("arguments").Raw))
		case "tool.execution_complete":
			b.SetResult(transcript.Hash(data.Get("toolCallId").Str), transcript.Measure(data.Get("[result.content,error.message]")))
		default:
			return false
		}
		return true
	})
}
