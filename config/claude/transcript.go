package claude

import (
	"bytes"
	"path/filepath"
	"strings"

	"mcptrim/config/transcript"
	"mcptrim/internal/host"
)

// Transcripts lists conversations and, in the folders below them, their subagents.
func (Adapter) Transcripts(h host.Host) ([]transcript.Source, error) {
	return transcript.Files(filepath.Join(userDir(h), "projects"), "*.jsonl")
}

// SplitWireName cuts mcp__SERVER__TOOL. An account connector gets the name that server rules take.
func (Adapter) SplitWireName(wire string) (server, tool string, ok bool) {
	server, tool, ok = transcript.Split(wire, toolPrefix, separator)
	if connector, found := strings.CutPrefix(server, "claude_ai_"); found {
		server = connectorPrefix + strings.ReplaceAll(connector, "_", " ")
	}
	return server, tool, ok
}

// ReadTranscript reads one file. These are the largest transcripts that people have, so it uses a cursor.
func (Adapter) ReadTranscript(source transcript.Source, b *transcript.Builder) error {
	var row transcriptRow
	err := b.Lines(source.Path, func(line []byte) {
		row = transcriptRow{blocks: row.blocks[:0]}
		c := transcript.NewCursor(line)
		row.read(c, b)
		if c.Failed() {
			b.Damaged++
			return
		}
		row.record(b)
	})
	b.Place(strings.TrimSuffix(filepath.Base(source.Path), ".jsonl"), "")
	return err
}

// transcriptRow holds the parts of one line that matter, as slices of it.
type transcriptRow struct {
	kind, subtype, uuid, requestRef, timestamp, session, cwd, agent []byte
	sidechain                                                       bool

	hasMessage, prompt bool
	messageID, model   []byte
	usage              transcript.Request
	blocks             []contentBlock
}

type contentBlock struct {
	kind, id, name, input []byte
	result                transcript.Content
}

func (r *transcriptRow) read(c *transcript.Cursor, b *transcript.Builder) {
	for key := range c.Members() {
		switch string(key) {
		case "type":
			r.kind = c.Bytes()
		case "subtype":
			r.subtype = c.Bytes()
		case "uuid":
			r.uuid = c.Bytes()
		case "requestRef":
			r.requestRef = c.Bytes()
		case "timestamp":
			r.timestamp = c.Bytes()
		case "sessionId":
			r.session = c.Bytes()
		case "cwd":
			r.cwd = c.Bytes()
		case "agentId":
			r.agent = c.Bytes()
		case "isSidechain":
			r.sidechain = c.Peek() == 't'
		case "message":
			r.readMessage(c)
		case "shape":
			readOffers(c, b, "tools")
		case "attachment":
			readOffers(c, b, "addedNames")
		}
		switch string(r.kind) {
		case "", "assistant", "system", "attachment", "api-request-shape":
		case "user":
			// What follows the message is mostly a second copy of the result.
			if r.hasMessage && b.Dir != "" {
				return
			}
		default:
			return
		}
	}
}

func (r *transcriptRow) readMessage(c *transcript.Cursor) {
	r.hasMessage = true
	for key := range c.Members() {
		switch string(key) {
		case "id":
			r.messageID = c.Bytes()
		case "model":
			r.model = c.Bytes()
		case "usage":
			r.readUsage(c)
		case "content":
			r.prompt = c.Peek() == '"'
			for range c.Items() {
				r.blocks = append(r.blocks, readBlock(c))
			}
		}
	}
}

func (r *transcriptRow) readUsage(c *transcript.Cursor) {
	for key := range c.Members() {
		switch string(key) {
		case "input_tokens":
			r.usage.Plain = c.Int()
		case "cache_read_input_tokens":
			r.usage.CacheRead = c.Int()
		case "cache_creation_input_tokens":
			r.usage.CacheWrite = c.Int()
		case "output_tokens":
			r.usage.Output = c.Int()
		case "cache_creation":
			for lifetime := range c.Members() {
				if string(lifetime) == "ephemeral_1h_input_tokens" {
					r.usage.CacheWriteHour = c.Int()
				}
			}
		}
	}
}

func readBlock(c *transcript.Cursor) (block contentBlock) {
	for key := range c.Members() {
		switch string(key) {
		case "type":
			block.kind = c.Bytes()
		case "id", "tool_use_id":
			block.id = c.Bytes()
		case "name":
			block.name = c.Bytes()
		case "input":
			block.input = c.Raw()
		case "content":
			block.result = c.Content()
		}
	}
	return block
}

// readOffers notes the MCP tools in one list of an object: definitions that were sent, or the names of deferred ones.
func readOffers(c *transcript.Cursor, b *transcript.Builder, list string) {
	for key := range c.Members() {
		if string(key) != list {
			continue
		}
		for range c.Items() {
			item := c.Raw()
			name := transcript.NewCursor(item).Bytes()
			definition := transcript.NewCursor(item)
			for field := range definition.Members() {
				if string(field) == "name" {
					name = definition.Bytes()
					break
				}
			}
			if bytes.HasPrefix(name, []byte(toolPrefix)) {
				b.AddOffer(string(name), len(item))
			}
		}
	}
}

func (r *transcriptRow) record(b *transcript.Builder) {
	if b.Dir == "" {
		b.Place(transcript.Unescape(r.session), transcript.Unescape(r.cwd))
	}
	switch {
	case string(r.kind) == "assistant":
		r.recordReply(b)
	case string(r.kind) == "user":
		r.recordResults(b)
	case string(r.subtype) == "compact_boundary":
		b.Compacted(r.agentName())
	default:
		b.Ignored++
	}
}

func (r *transcriptRow) agentName() string {
	if r.sidechain && len(r.agent) == 0 {
		return "subagent"
	}
	return string(r.agent)
}

// recordReply takes one of a reply's rows. Each has one content block and repeats the usage.
func (r *transcriptRow) recordReply(b *transcript.Builder) {
	if len(r.messageID) == 0 {
		r.messageID = r.uuid
	}
	request := r.usage
	// A gateway may number its replies from 1 in every conversation. A fork copies the reference along with the id.
	request.Event = transcript.Event{ID: transcript.Hash(r.messageID, r.requestRef), Time: transcript.Time(string(r.timestamp))}
	request.Model, request.Agent = string(r.model), r.agentName()
	index := b.AddRequest(request)
	for _, block := range r.blocks {
		if string(block.kind) == "tool_use" {
			key := transcript.Hash(block.id)
			b.AddCall(key, transcript.Call{
				Event:   transcript.Event{ID: request.ID + key, Time: request.Time},
				Name:    transcript.Name{Tool: transcript.Unescape(block.name)},
				Request: index,
			}, block.input)
		}
	}
}

func (r *transcriptRow) recordResults(b *transcript.Builder) {
	if r.prompt || len(r.blocks) > 0 && string(r.blocks[0].kind) != "tool_result" {
		b.Prompted()
	}
	for _, block := range r.blocks {
		if string(block.kind) == "tool_result" {
			b.SetResult(transcript.Hash(block.id), block.result)
		}
	}
}
