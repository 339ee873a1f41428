// Package mockserver is an MCP server for tests. It lists what it is told to, over stdio, streamable HTTP or
// legacy SSE, and misbehaves on request in the ways that real servers do.
package mockserver

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"
)

// Cursor is a way to get paging wrong.
type Cursor string

// The faults of paging.
const (
	CursorEmpty   Cursor = "empty"   // the second page's cursor is ""
	CursorSloppy  Cursor = "sloppy"  // the last page ends with "", and following it is an error
	CursorRepeat  Cursor = "repeat"  // every page is the first, with the same cursor
	CursorEndless Cursor = "endless" // every page has a new tool and a new cursor
)

// Server says what to list and how to misbehave. The zero value is a sound server with no tools.
type Server struct {
	Name         string
	Instructions string
	Tools        []json.RawMessage // sent byte for byte, less line ends
	Resources    bool              // announce resources
	ResultBytes  int               // size of a call's result; 0 answers "called NAME"

	PageSize     int
	Cursor       Cursor
	Later        []json.RawMessage // added after the first listing, with a notification
	ForCapable   []json.RawMessage // listed only to a client that announces roots and elicitation
	NoTools      bool              // answer tools/list with "method not found"
	Ask          string            // a request to send before the first listing, under that listing's id
	Hang         string            // a method that is never answered
	Refuse       string            // a method that is answered with an error
	Delay        time.Duration     // before the answer to initialize
	OnlyDiscover bool              // speak only the protocol that opens with server/discover
}

// Tool returns a small definition with the given name.
func Tool(name string) json.RawMessage {
	return Described(name, "Mock tool "+name+".")
}

// Described returns a small definition with the given name and description.
func Described(name, description string) json.RawMessage {
	const schema = `{"type":"object","properties":{"id":{"type":"string"}}}`
	return fmt.Appendf(nil, `{"name":%s,"description":%s,"inputSchema":%s}`, quote(name), quote(description), schema)
}

// Tools returns Tool for each name.
func Tools(names ...string) []json.RawMessage {
	var tools []json.RawMessage
	for _, name := range names {
		tools = append(tools, Tool(name))
	}
	return tools
}

func quote(s string) []byte { return gjson.AppendJSONString(nil, s) }

// session is one client's conversation with a Server.
type session struct {
	*Server
	mu      sync.Mutex
	tools   []json.RawMessage
	asked   bool
	changed bool
	held    func() // the listing that waits for the answer to Ask
}

func (s *Server) newSession() *session {
	return &session{Server: s, tools: slices.Clone(s.Tools)}
}

// handle answers one message through send.
func (s *session) handle(message []byte, send func(string)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	request := gjson.ParseBytes(message)
	id, method := request.Get("id").Raw, request.Get("method").Str
	answer := func(result string) { send(`{"jsonrpc":"2.0","id":` + id + `,"result":` + result + `}`) }
	refuse := func(code int, why string) {
		send(fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,"error":{"code":%d,"message":%s}}`, id, code, quote(why)))
	}
	switch {
	case method == "" && s.held != nil:
		s.held()
		s.held = nil
	case id == "" || method == "" || method == s.Hang:
	case method == s.Refuse:
		refuse(-32603, "refused on purpose")
	case method == "initialize" && !s.OnlyDiscover:
		time.Sleep(s.Delay)
		if offers := request.Get("params.capabilities"); offers.Get("roots").Exists() && offers.Get("elicitation").Exists() {
			s.tools = append(s.tools, s.ForCapable...)
		}
		answer(`{"protocolVersion":"2025-06-18","serverInfo":` + s.info() + `,` + s.offer() + `}`)
	case method == "server/discover" && s.OnlyDiscover:
		answer(`{"supportedVersions":["2026-07-28"],"_meta":{"io.modelcontextprotocol/serverInfo":` + s.info() + `},` + s.offer() + `}`)
	case method == "tools/list" && !s.NoTools:
		list := func() {
			page, ok := s.page(request.Get("params.cursor"))
			if !ok {
				refuse(-32602, "invalid cursor")
				return
			}
			answer(page)
			if len(s.Later) > 0 && !s.changed {
				s.tools, s.changed = append(s.tools, s.Later...), true
				send(`{"jsonrpc":"2.0","method":"notifications/tools/list_changed"}`)
			}
		}
		if s.Ask == "" || s.asked {
			list()
			return
		}
		s.asked, s.held = true, list
		send(fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,"method":%s,"params":{}}`, id, quote(s.Ask)))
	case method == "tools/call":
		result := cmp.Or(strings.Repeat("x", s.ResultBytes), "called "+request.Get("params.name").Str)
		answer(fmt.Sprintf(`{"content":[{"type":"text","text":%s}]}`, quote(result)))
	case method == "resources/list" && s.Resources:
		answer(`{"resources":[]}`)
	case method == "ping":
		answer(`{}`)
	default:
		refuse(-32601, "Method not found")
	}
}

func (s *Server) info() string {
	return fmt.Sprintf(`{"name":%s,"version":"1"}`, quote(cmp.Or(s.Name, "mock")))
}

func (s *Server) offer() string {
	var capabilities []string
	if !s.NoTools {
		capabilities = append(capabilities, fmt.Sprintf(`"tools":{"listChanged":%t}`, len(s.Later) > 0))
	}
	if s.Resources {
		capabilities = append(capabilities, `"resources":{}`)
	}
	offer := `"capabilities":{` + strings.Join(capabilities, ",") + `}`
	if s.Instructions != "" {
		offer += `,"instructions":` + string(quote(s.Instructions))
	}
	return offer
}

// page returns the result for a cursor, which is the index of the page's first tool.
func (s *session) page(cursor gjson.Result) (string, bool) {
	size := cmp.Or(s.PageSize, len(s.tools))
	start, _ := strconv.Atoi(cursor.Str)
	switch {
	case s.Cursor == CursorEndless:
		return pageOf(Tools("tool_"+strconv.Itoa(start)), strconv.Itoa(start+1), true), true
	case s.Cursor == CursorRepeat:
		return pageOf(s.tools, "again", true), true
	case cursor.Exists() && cursor.Str == "":
		if s.Cursor != CursorEmpty {
			return "", false
		}
		start = size
	}
	start = min(start, len(s.tools))
	end := min(start+size, len(s.tools))
	if s.Cursor == CursorEmpty && start == 0 || s.Cursor == CursorSloppy && end == len(s.tools) {
		return pageOf(s.tools[start:end], "", true), true
	}
	return pageOf(s.tools[start:end], strconv.Itoa(end), end < len(s.tools)), true
}

func pageOf(tools []json.RawMessage, cursor string, more bool) string {
	page := []byte(`{"tools":[`)
	for i, tool := range tools {
		if i > 0 {
			page = append(page, ',')
		}
		page = append(page, tool...)
	}
	page = append(page, ']')
	if more {
		page = append(append(page, `,"nextCursor":`...), quote(cursor)...)
	}
	return strings.NewReplacer("\r", "", "\n", "").Replace(string(page)) + "}"
}
