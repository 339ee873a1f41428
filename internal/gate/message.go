package gate

import (
	"bytes"
	"fmt"
	"slices"
	"unsafe"

	"github.com/tidwall/gjson"

	"mcptrim/mcpprobe"
)

// The methods that the gate looks at.
const (
	methodInitialize = "initialize"
	methodDiscover   = "server/discover"
	methodList       = "tools/list"
	methodCall       = "tools/call"
)

// JSON-RPC's error codes.
const (
	codeNoMethod  = -32601
	codeBadParams = -32602 // also the protocol's code for an unknown tool
	codeInternal  = -32603
)

// value is a piece of JSON text inside a line, or nil for one that is absent. It is read leniently, because what
// one parser rejects (NaN, say) another accepts, and such a message must not slip past.
type value []byte

// parse copies nothing, so its strings last only as long as the line does.
func (v value) parse() gjson.Result { return gjson.Parse(unsafe.String(unsafe.SliceData(v), len(v))) }

func (v value) is(opening byte) bool { return len(v) > 0 && v[0] == opening }

// text returns a string's content with its escapes decoded, and "" for anything else.
func (v value) text() string { return gjson.ParseBytes(v).Str }

func (v value) part(found gjson.Result) value { return v[found.Index : found.Index+len(found.Raw)] }

// get returns an object's member. Of a repeated key it takes the last, as JavaScript and Python do.
func (v value) get(key string) (member value) {
	if v.is('{') {
		for name, found := range v.parse().ForEach {
			if name.Str == key {
				member = v.part(found)
			}
		}
	}
	return member
}

func (v value) items() (items []value) {
	for _, found := range v.parse().ForEach {
		items = append(items, v.part(found))
	}
	return items
}

// offset returns where a part of v starts. Both end in the same array, so their capacities tell.
func (v value) offset(part value) int { return cap(v) - cap(part) }

// replace returns a copy of v with one of its parts exchanged.
func (v value) replace(part value, with []byte) value {
	start := v.offset(part)
	return slices.Concat(v[:start], with, v[start+len(part):])
}

// withItems returns the list v with its items exchanged one for one, a nil leaving one out, and any further ones added.
// The spacing stays, and a list in which nothing changes keeps its bytes.
func (v value) withItems(old, changed []value) value {
	start, end := 1, 1
	if len(old) > 0 {
		start, end = v.offset(old[0]), v.offset(old[len(old)-1])+len(old[len(old)-1])
	}
	out := append(make([]byte, 0, len(v)), v[:start]...)
	for i, item := range changed {
		switch {
		case item == nil:
			continue
		case len(out) == start:
		case i < len(old):
			out = append(out, v[v.offset(old[i-1])+len(old[i-1]):v.offset(old[i])]...)
		default:
			out = append(out, ',')
		}
		out = append(out, item...)
	}
	return append(out, v[end:]...)
}

// payload returns the object or batch that a line holds, or nil for any other line.
func payload(line []byte) value {
	if v := value(bytes.Trim(line, "\ufeff \t\r\n")); v.is('{') || v.is('[') {
		return v
	}
	return nil
}

// rewriteMessages replaces each message of a line with what change returns for it. A nil takes the message out.
func rewriteMessages(line []byte, change func(message) value) []byte {
	body := payload(line)
	var out value
	switch {
	case body == nil:
		return line
	case body.is('{'):
		out = change(readMessage(body))
	default:
		old := body.items()
		changed := make([]value, len(old))
		for i, item := range old {
			changed[i] = change(readMessage(item))
		}
		if slices.EqualFunc(old, changed, slices.Equal) {
			return line
		}
		if slices.ContainsFunc(changed, func(v value) bool { return v != nil }) {
			out = body.withItems(old, changed)
		}
	}
	switch {
	case out == nil:
		return nil
	case bytes.Equal(out, body):
		return line
	}
	return value(line).replace(body, out)
}

// message is one JSON-RPC request, notification or response.
type message struct {
	whole, id, params, result value
	method                    string
	failed                    bool
}

func readMessage(v value) message {
	m := message{whole: v}
	if !v.is('{') {
		return m
	}
	for name, found := range v.parse().ForEach {
		switch name.Str {
		case "id":
			m.id = v.part(found)
		case "method":
			m.method = v.part(found).text()
		case "params":
			m.params = v.part(found)
		case "result":
			m.result = v.part(found)
		case "error":
			m.failed = true
		}
	}
	return m
}

func (m message) isRequest() bool { return m.method != "" && m.id != nil }

func (m message) isResponse() bool { return m.method == "" && (m.result != nil || m.failed) }

// stateless reports a request in the protocol that opens with server/discover, whose results have more required fields.
func (m message) stateless() bool {
	return m.method == methodDiscover || m.params.get("_meta").get("io.modelcontextprotocol/protocolVersion") != nil
}

// answer returns the response whose result has the given members.
func (m message) answer(members string) []byte {
	if m.stateless() {
		members = `"resultType":"complete"` + prefixed(",", members)
	}
	return fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%s,"result":{%s}}`, m.id, members)
}

func (m message) refuse(code int, why string) []byte {
	return fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%s,"error":{"code":%d,"message":%s}}`, m.id, code, mcpprobe.Quote(why))
}

// replyLine frames the gate's own answers to a line: a batch gets a batch.
func replyLine(line []byte, answers [][]byte) []byte {
	if len(answers) == 0 {
		return nil
	}
	if payload(line).is('[') {
		return fmt.Appendf(nil, "[%s]\n", bytes.Join(answers, []byte(",")))
	}
	return append(answers[0], '\n')
}

func prefixed(separator, s string) string {
	if s == "" {
		return ""
	}
	return separator + s
}
