package mcpprobe

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"
)

// How long to listen for list_changed after a listing. Weighing the listing uses the same time.
const (
	settleUnannounced = 10 * time.Millisecond
	settleAnnounced   = 100 * time.Millisecond
	// settleEmpty is for a server that has announced changes and lists nothing yet: it is probably still loading.
	settleEmpty = 2 * time.Second
)

const (
	// maxListings ends the probe of a server that reports a change after every listing.
	maxListings = 4
	// maxIdlePages ends a listing whose cursors go on while its tools do not.
	maxIdlePages = 20
	// emptyCursorWait is how long a cursor of "" gets to prove that it is one.
	emptyCursorWait = 3 * time.Second
)

// exchange is the conversation with one server.
type exchange struct {
	tap     *tap
	session *mcp.ClientSession
}

func newExchange(transport mcp.Transport, fail context.CancelCauseFunc) *exchange {
	return &exchange{tap: &tap{transport: transport, fail: fail, asked: map[jsonrpc.ID]string{}, changed: make(chan struct{}, 1)}}
}

// open announces roots and elicitation as the CLIs do, since some servers list more tools to such a client.
// It has no roots to give, and declines every question.
func (e *exchange) open(ctx context.Context, version string, plain bool) (err error) {
	options := &mcp.ClientOptions{
		Capabilities: &mcp.ClientCapabilities{
			RootsV2:     &mcp.RootCapabilities{ListChanged: true}, //nolint:staticcheck // deprecated, but the CLIs announce it
			Elicitation: &mcp.ElicitationCapabilities{Form: &mcp.FormElicitationCapabilities{}, URL: &mcp.URLElicitationCapabilities{}},
		},
		ElicitationHandler: func(context.Context, *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
			return &mcp.ElicitResult{Action: "decline"}, nil
		},
	}
	if plain {
		options = &mcp.ClientOptions{Capabilities: &mcp.ClientCapabilities{}}
	}
	client := mcp.NewClient(&mcp.Implementation{Name: "mcptrim", Version: "1"}, options)
	if e.session, err = client.Connect(ctx, e.tap, &mcp.ClientSessionOptions{ProtocolVersion: version}); err != nil {
		return cmp.Or(e.tap.refusal(), err)
	}
	return nil
}

// catalog lists the tools, again for as long as the server says that they changed. Where its word has no stream to come
// on, as over streamable HTTP or after server/discover, a server that announces changes is asked a second time instead.
func (e *exchange) catalog(ctx context.Context, hearsChanges bool) (*Catalog, error) {
	greeting := e.tap.greeting()
	name := greeting.Get("serverInfo.name").Str
	if name == "" {
		name = greeting.Get(`_meta.io\.modelcontextprotocol/serverInfo.name`).Str
	}
	var catalog *Catalog
	for round := 1; ; round++ {
		definitions, warning, err := e.list(ctx)
		switch {
		case err != nil && catalog != nil:
			catalog.warnf("a second listing failed, so the list may lack tools that the server adds later")
			return catalog, nil
		case err != nil:
			return nil, fmt.Errorf("list tools: %w", err)
		}
		settle := settleUnannounced
		if greeting.Get("capabilities.tools.listChanged").Bool() {
			if settle = settleAnnounced; len(definitions) == 0 {
				settle = settleEmpty
			}
		}
		settled := time.After(settle)
		if catalog, err = newCatalog(name, greeting.Get("instructions").Str, definitions); err != nil {
			return nil, err
		}
		catalog.HasResources = greeting.Get("capabilities.resources").IsObject()
		if warning != "" {
			catalog.warnf("%s", warning)
		}
		lookAgain := round == 1 && (settle == settleEmpty || settle == settleAnnounced && !hearsChanges)
		if changed := e.awaitChange(ctx, settled); !changed && !lookAgain || round == maxListings {
			return catalog, nil
		}
	}
}

func (e *exchange) awaitChange(ctx context.Context, settled <-chan time.Time) bool {
	select {
	case <-e.tap.changed:
		return true
	case <-settled:
	case <-ctx.Done():
	}
	return e.tap.takeChange()
}

// list reads every page of tools/list.
func (e *exchange) list(ctx context.Context) (definitions []json.RawMessage, warning string, err error) {
	e.tap.takeChange()
	var cursor *string
	cursors, names := map[string]bool{}, map[string]bool{}
	for pages, idlePages, totalBytes := 1, 0, 0; ; pages++ {
		page, err := e.page(ctx, cursor)
		refusal, _ := errors.AsType[*jsonrpc.Error](err)
		switch {
		case err != nil && cursor != nil && *cursor == "" && ctx.Err() == nil:
			return definitions, "", nil
		case refusal != nil && refusal.Code == jsonrpc.CodeMethodNotFound && cursor == nil:
			return nil, "", nil
		case err != nil:
			return nil, "", err
		}
		if totalBytes += len(page.Raw); totalBytes > MaxBytes {
			return nil, "", errTooLarge()
		}
		tools := page.Get("tools")
		if !tools.IsArray() && tools.Type != gjson.Null || !page.IsObject() {
			return nil, "", errors.New("the answer holds no list of tools")
		}
		before := len(names)
		tools.ForEach(func(_, tool gjson.Result) bool {
			// A repeat within the first page is left for the catalog to report.
			if name := tool.Get("name").Str; tools.IsArray() && (pages == 1 || !names[name]) {
				names[name] = true
				definitions = append(definitions, json.RawMessage(tool.Raw))
			}
			return len(definitions) <= MaxTools
		})
		if idlePages++; len(names) > before {
			idlePages = 0
		}
		switch next := page.Get("nextCursor"); {
		case len(definitions) > MaxTools:
			return nil, "", errTooMany()
		case next.Type != gjson.String, next.Str == "" && cursors[""]:
			return definitions, "", nil
		case cursors[next.Str], idlePages == maxIdlePages:
			return definitions, "the server's pages repeat, so the list may be incomplete", nil
		case pages == MaxPages:
			return definitions, fmt.Sprintf("stopped at the limit of %d pages, so the list may be incomplete", MaxPages), nil
		default:
			cursors[next.Str], cursor = true, &next.Str
		}
	}
}

// page returns the result of one tools/list as the server wrote it.
func (e *exchange) page(ctx context.Context, cursor *string) (gjson.Result, error) {
	if cursor != nil && *cursor == "" {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, emptyCursorWait)
		defer cancel()
	}
	e.tap.turnTo(cursor)
	_, err := e.session.ListTools(ctx, nil)
	// If the server ends right after its answer, the SDK may report the end instead.
	if page := e.tap.page(); page.Exists() || err == nil {
		return page, nil
	}
	return gjson.Result{}, cmp.Or(e.tap.refusal(), err)
}
