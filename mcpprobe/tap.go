package mcpprobe

import (
	"context"
	"encoding/json"
	"errors"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"
)

// tap sits between the SDK and a connection, and keeps results as the server wrote them: the SDK's own types drop unknown
// fields and tools that they find invalid. The SDK gets a stub instead, so a listing is decoded only once.
type tap struct {
	mcp.Connection
	transport mcp.Transport
	fail      context.CancelCauseFunc
	changed   chan struct{} // holds a value once the server has said that its tools changed

	mu                     sync.Mutex
	asked                  map[jsonrpc.ID]string // the method of each open request
	cursor                 *string
	lastGreeting, lastPage json.RawMessage
	lastRefusal            error // the answer to the latest request, if it was an error
}

// versioned is a transport that has to repeat the agreed protocol version. The SDK tells its own transports through an
// unexported method, which a wrapper hides.
type versioned interface{ setVersion(version string) }

func (t *tap) Connect(ctx context.Context) (_ mcp.Connection, err error) {
	t.Connection, err = t.transport.Connect(ctx)
	return t, err
}

func (t *tap) Write(ctx context.Context, message jsonrpc.Message) error {
	if request, ok := message.(*jsonrpc.Request); ok && request.IsCall() {
		t.mu.Lock()
		t.asked[request.ID], t.lastRefusal = request.Method, nil
		// The cursor is set here because the SDK would leave out an empty one.
		if request.Method == "tools/list" && t.cursor != nil {
			request.Params, _ = sjson.SetRawBytes(request.Params, "cursor", Quote(*t.cursor))
		}
		t.mu.Unlock()
	}
	return t.Connection.Write(ctx, message)
}

func (t *tap) Read(ctx context.Context) (jsonrpc.Message, error) {
	message, err := t.Connection.Read(ctx)
	switch message := message.(type) {
	case *jsonrpc.Request:
		if message.Method == "notifications/tools/list_changed" {
			select {
			case t.changed <- struct{}{}:
			default:
			}
		}
	case *jsonrpc.Response:
		if tooDeep(message.Result) {
			t.fail(errTooDeep())
			return nil, errTooDeep()
		}
		t.keep(message)
	}
	return message, err
}

func (t *tap) keep(response *jsonrpc.Response) {
	t.mu.Lock()
	defer t.mu.Unlock()
	method := t.asked[response.ID]
	delete(t.asked, response.ID)
	if response.Error != nil {
		if refusal, ok := errors.AsType[*jsonrpc.Error](response.Error); ok {
			t.lastRefusal = refusal
		}
		return
	}
	switch method {
	case "initialize":
		if transport, ok := t.transport.(versioned); ok {
			transport.setVersion(gjson.GetBytes(response.Result, "protocolVersion").Str)
		}
		// Listing is the same in every version that has initialize, also in those that the SDK does not know.
		t.lastGreeting, response.Result = response.Result, json.RawMessage(`{"protocolVersion":"`+initializeVersion+`"}`)
	case "server/discover":
		t.lastGreeting = response.Result
	case "tools/list":
		t.lastPage, response.Result = response.Result, json.RawMessage(`{"tools":[]}`)
	}
}

// turnTo sets the page that the next tools/list asks for.
func (t *tap) turnTo(cursor *string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.cursor, t.lastPage = cursor, nil
}

func (t *tap) refusal() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.lastRefusal
}

func (t *tap) greeting() gjson.Result {
	t.mu.Lock()
	defer t.mu.Unlock()
	return gjson.ParseBytes(t.lastGreeting)
}

func (t *tap) page() gjson.Result {
	t.mu.Lock()
	defer t.mu.Unlock()
	return gjson.ParseBytes(t.lastPage)
}

// takeChange reports whether the server has said that its tools changed since the last call.
func (t *tap) takeChange() bool {
	select {
	case <-t.changed:
		return true
	default:
		return false
	}
}
