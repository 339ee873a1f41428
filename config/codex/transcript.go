package codex

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"mcptrim/config/transcript"
	"mcptrim/internal/host"
)

// Transcripts lists one file for each thread, archived ones included.
func (Adapter) Transcripts(h host.Host) ([]transcript.Source, error) {
	home := userDir(h)
	current, err := transcript.Files(filepath.Join(home, "sessions"), "*.jsonl")
	archived, archiveErr := transcript.Files(filepath.Join(home, "archived_sessions"), "*.jsonl")
	return append(current, archived...), errors.Join(err, archiveErr)
}

// SplitWireName cuts mcp__SERVER__TOOL.
func (Adapter) SplitWireName(wire string) (server, tool string, ok bool) {
	return transcript.Split(wire, "mcp__", "__")
}

// ReadTranscript reads one thread.
func (Adapter) ReadTranscript(source transcript.Source, b *transcript.Builder) error {
	r := rollout{b: b, thread: filepath.Base(source.Path)}
	err := b.Records(source.Path, r.read)
	b.Place(strings.TrimSuffix(r.thread, ".jsonl"), "")
	return err
}

// rollout is what earlier rows of a thread's file said.
type rollout struct {
	b                     *transcript.Builder
	opened                bool
	thread, parent, agent string
	turn, model           string
	time                  int64

	hasRecords bool               // newer versions write a record for each request, and repeat it as a running total
	total      transcript.Request // the last running total
	script     uint64             // the script that is running, or 0
	scripted   []int              // its MCP calls so far
}

func (r *rollout) read(row gjson.Result) bool {
	payload := row.Get("payload")
	r.time = transcript.Time(row.Get("timestamp").Str)
	switch row.Get("type").Str {
	case "session_meta":
		r.open(payload)
	case "turn_context":
		r.turn, r.model = payload.Get("turn_id").Str, payload.Get("model").Str
		r.b.Prompted()
	case "compacted":
		r.b.Compacted(r.agent)
	case "token_usage_record":
		r.hasRecords = true
		r.model = cmp.Or(payload.Get("model").Str, r.model)
		request := usageOf(payload.Get("usage"))
		request.Event = r.event(cmp.Or(payload.Get("response_id").Str, payload.Raw) + payload.Get("turn_id").Str)
		request.Copy = request.Copy || r.parent != "" && cmp.Or(payload.Get("thread_id").Str, r.thread) != r.thread
		r.addRequest(request)
	case "response_item":
		return r.readItem(payload)
	case "event_msg":
		return r.readEvent(payload)
	default:
		return false
	}
	return true
}

// open reads the thread's own header. Any later one came with a copy of its parent's rows.
func (r *rollout) open(meta gjson.Result) {
	if r.opened {
		r.parent = cmp.Or(r.parent, meta.Get("id").Str)
	} else {
		r.opened, r.thread = true, cmp.Or(meta.Get("id").Str, r.thread)
		spawner := cmp.Or(meta.Get("parent_thread_id").Str, meta.Get("source.subagent.thread_spawn.parent_thread_id").Str)
		r.parent = cmp.Or(meta.Get("forked_from_id").Str, spawner)
		conversation := r.thread
		if spawner != "" {
			r.agent, conversation = r.thread, spawner
			if root := meta.Get("session_id").Str; root != "" && root != r.thread {
				conversation = root
			}
		}
		r.b.Place(conversation, meta.Get("cwd").Str)
	}
	if r.parent == r.thread {
		r.parent = ""
	}
}

// event identifies a row by its content, because a fork may give its copies new timestamps.
func (r *rollout) event(key string) transcript.Event {
	event := transcript.Event{ID: transcript.Hash(r.thread, key), Time: r.time}
	if r.parent != "" {
		event.Origin = transcript.Hash(r.parent, key)
		// This tells a copy even after the parent's file is gone: its turn began before this thread did.
		event.Copy = sortsByTime(r.turn) && sortsByTime(r.thread) && r.turn[:13] < r.thread[:13]
	}
	return event
}

// sortsByTime reports whether id is a version 7 UUID, whose first 13 characters are a time.
func sortsByTime(id string) bool { return len(id) == 36 && id[14] == '7' }

// usageOf reads token figures. Cached tokens are inside the input, and reasoning is inside the output.
func usageOf(usage gjson.Result) transcript.Request {
	read, write := transcript.Int(usage, "cached_input_tokens"), transcript.Int(usage, "cache_write_input_tokens")
	return transcript.Request{
		Plain: transcript.Int(usage, "input_tokens") - read - write, CacheRead: read, CacheWrite: write,
		Output: transcript.Int(usage, "output_tokens"),
	}
}

func (r *rollout) addRequest(request transcript.Request) {
	request.Model, request.Agent = r.model, r.agent
	r.b.AddRequest(request)
}

func (r *rollout) readEvent(event gjson.Result) bool {
	switch event.Get("type").Str {
	case "token_count":
		r.readTotal(event.Get("info"))
	case "item_completed":
		item := event.Get("item")
		if item.Get("type").Str != "McpToolCall" {
			return false
		}
		r.readMCPCall(item.Get("id").Str, item, item.Get("result.content"))
	case "mcp_tool_call_end":
		r.readMCPCall(event.Get("call_id").Str, event.Get("invocation"), event.Get("result.Ok.content"))
	default:
		return false
	}
	return true
}

// readTotal takes a request from a running total, unless the total has not moved.
func (r *rollout) readTotal(info gjson.Result) {
	before, total := r.total, usageOf(info.Get("total_token_usage"))
	if r.hasRecords || total == before || total.Input() == 0 {
		return
	}
	r.total = total
	request := usageOf(info.Get("last_token_usage"))
	switch {
	case request.Input() > 0:
	case total.Input() < before.Input():
		request = total
	default:
		request = transcript.Request{
			Plain: total.Plain - before.Plain, CacheRead: total.CacheRead - before.CacheRead,
			CacheWrite: total.CacheWrite - before.CacheWrite, Output: total.Output - before.Output,
		}
	}
	request.Event = r.event(fmt.Sprint(total.Plain, total.CacheRead, total.CacheWrite, total.Output))
	r.addRequest(request)
}

func (r *rollout) readItem(item gjson.Result) bool {
	id := item.Get("call_id").Str
	key := transcript.Hash(id)
	switch kind := item.Get("type").Str; kind {
	case "function_call", "custom_tool_call":
		name := item.Get("name").Str
		if namespace := item.Get("namespace").Str; strings.HasPrefix(namespace, "mcp__") {
			name = strings.TrimSuffix(namespace, "__") + "__" + name
		}
		// A reply's items come before its usage.
		call := transcript.Call{Event: r.event(id + r.turn), Name: transcript.Name{Tool: name}, Request: len(r.b.Requests)}
		r.b.AddCall(key, call, []byte(item.Get("arguments").Str))
		if kind == "custom_tool_call" {
			r.script = key
		}
	case "function_call_output", "custom_tool_call_output":
		r.b.SetResult(key, transcript.Measure(item.Get("output")))
		if key == r.script {
			r.shareScriptOutput()
		}
	default:
		return false
	}
	return true
}

// readMCPCall gives a direct call its raw names, or adds a call that a script made.
func (r *rollout) readMCPCall(id string, invocation, result gjson.Result) {
	key := transcript.Hash(id)
	name := transcript.Name{Server: strings.Clone(invocation.Get("server").Str), Tool: strings.Clone(invocation.Get("tool").Str)}
	if direct := r.b.Call(key); direct != nil {
		direct.Name = name
		return
	}
	call := transcript.Call{Event: r.event(id + r.turn), Name: name, Request: len(r.b.Requests) - 1}
	if script := r.b.Call(r.script); script != nil {
		call.Request, call.Scripted = script.Request, true
		r.scripted = append(r.scripted, len(r.b.Calls))
	}
	r.b.AddCall(key, call, []byte(invocation.Get("arguments").Raw))
	r.b.SetResult(key, transcript.Measure(result))
}

// shareScriptOutput charges a script's calls for what it printed, in proportion: the model sees nothing else of them.
func (r *rollout) shareScriptOutput() {
	script, returned := r.b.Call(r.script), 0
	for _, i := range r.scripted {
		returned += r.b.Calls[i].ResultTokens
	}
	shown := min(script.ResultTokens, returned)
	for _, i := range r.scripted {
		call := &r.b.Calls[i]
		call.ResultTokens = call.ResultTokens * shown / max(returned, 1)
		script.ResultTokens -= call.ResultTokens
	}
	r.script, r.scripted = 0, nil
}
