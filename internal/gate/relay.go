package gate

import (
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/tidwall/gjson"
)

// relay holds what the two directions of one connection share.
type relay struct {
	rules    Rules
	toClient *lineWriter
	// listed is called after each page of tools.
	listed func()

	mu      sync.Mutex
	awaited []awaited
	slimmer *slimmer // nil unless a rule slims the server
}

// awaited is a request whose answer the gate must see. One that is cancelled stays: its answer may be on the way.
type awaited struct {
	id        gjson.Result
	method    string
	firstPage bool
}

func newRelay(rules Rules, client Client, listed func()) *relay {
	r := &relay{rules: rules, listed: listed, toClient: &lineWriter{to: client.Out}}
	if slims(rules.level()) {
		r.slimmer = &slimmer{rules: rules}
	}
	return r
}

func (r *relay) fromClient(in io.Reader, server io.Writer) error {
	return copyLines(&lineWriter{to: server}, in, r.passesToServer, func(line []byte) []byte {
		var answers [][]byte
		rest := rewriteMessages(line, func(m message) value {
			answer := r.intercept(m)
			if answer == nil {
				return m.whole
			}
			if m.isRequest() {
				answers = append(answers, answer)
			}
			return nil
		})
		if len(answers) > 0 {
			// A client that has stopped reading is noticed in the other direction.
			_ = r.toClient.write(replyLine(line, answers), nil)
		}
		return rest
	})
}

// passesToServer reports whether the start of a long line shows a response, or a call of a tool that is on.
func (r *relay) passesToServer(start []byte) bool {
	body := payload(start)
	m := readMessage(body)
	if m.method != methodCall {
		return m.isResponse()
	}
	name := m.params.get("name")
	if name == nil || body.offset(name)+len(name) == len(body) {
		return false
	}
	return r.intercept(m) == nil
}

// intercept returns the gate's own answer to a message from the client, or nil to pass the message on.
func (r *relay) intercept(m message) []byte {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch m.method {
	case methodCall:
		tool := m.params.get("name").text()
		if r.slimmer != nil && r.slimmer.isManualTool(tool) {
			return m.answer(r.slimmer.manual(m.params.get("arguments")))
		}
		if r.rules.toolOff(tool) {
			return m.refuse(codeBadParams, fmt.Sprintf("The tool %q of %s is switched off here by mcptrim.", tool, r.rules.Server))
		}
	case methodList, methodInitialize, methodDiscover:
		if m.isRequest() && (m.method == methodList || r.slimmer != nil) {
			r.awaited = append(r.awaited, awaited{gjson.ParseBytes(m.id), m.method, !m.params.get("cursor").is('"')})
		}
	}
	return nil
}

func (r *relay) fromServer(in io.Reader) error {
	return copyLines(r.toClient, in, r.passesToClient, func(line []byte) []byte {
		r.mu.Lock()
		defer r.mu.Unlock()
		if len(r.awaited) == 0 {
			return line
		}
		return rewriteMessages(line, r.review)
	})
}

// passesToClient reports whether a long line cannot be an awaited answer.
func (r *relay) passesToClient(start []byte) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	body := payload(start)
	m := readMessage(body)
	return len(r.awaited) == 0 || body == nil || m.method != "" || m.result.get("content") != nil && m.result.get("tools") == nil
}

// review returns what the client gets for a message from the server.
func (r *relay) review(m message) value {
	if !m.isResponse() {
		return m.whole
	}
	id, tools := m.id.parse(), m.result.get("tools")
	i := slices.IndexFunc(r.awaited, func(a awaited) bool { return a.id.Type == id.Type && a.id.Str == id.Str && a.id.Num == id.Num })
	if i < 0 && tools != nil {
		// Clients written in JavaScript take "7" as the answer to 7.
		i = slices.IndexFunc(r.awaited, func(a awaited) bool { return a.id.String() == id.String() })
	}
	if i < 0 {
		return m.whole
	}
	request := r.awaited[i]
	r.awaited = slices.Delete(r.awaited, i, i+1)
	switch {
	case request.method != methodList && m.result.is('{'):
		return m.whole.replace(m.result, r.slimmer.greeting(m.result))
	case request.method == methodList && tools.is('['):
		return m.whole.replace(tools, r.page(tools, request.firstPage, m.result.get("nextCursor").text() == ""))
	}
	return m.whole
}

// page returns one page of tools as the client gets it. A page that is left empty keeps its cursor, as the protocol allows.
func (r *relay) page(tools value, first, last bool) value {
	defer r.listed()
	listed := tools.items()
	served := make([]value, len(listed))
	for i, definition := range listed {
		if !r.rules.toolOff(definition.get("name").text()) {
			served[i] = definition
		}
	}
	if r.slimmer != nil {
		served = r.slimmer.page(listed, served, first, last)
	}
	for i, definition := range served {
		if definition.is('{') {
			served[i] = r.rules.withLoading(definition.get("name").text(), definition)
		}
	}
	return tools.withItems(listed, served)
}
