package mcpprobe

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mcptrim/internal/mockserver"
)

func serve(t *testing.T, transport Transport, handler http.Handler) Target {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return Target{Transport: transport, URL: server.URL + "/mcp"}
}

func status(code int) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(code) }
}

func TestEveryRemoteTransportListsEveryPage(t *testing.T) {
	t.Parallel()
	server := &mockserver.Server{Tools: mockserver.Tools("a", "b", "c"), PageSize: 2}
	asking := &mockserver.Server{Tools: server.Tools, Ask: "roots/list"}
	for name, target := range map[string]Target{
		"JSON":                    serve(t, HTTP, server.HTTP(false)),
		"stream that stays open":  serve(t, HTTP, server.HTTP(true)),
		"request within a stream": serve(t, HTTP, asking.HTTP(true)),
		"only discover":           serve(t, HTTP, (&mockserver.Server{Tools: server.Tools, OnlyDiscover: true}).HTTP(false)),
		"legacy":                  serve(t, SSE, server.SSE()),
		"legacy after a 405":      serve(t, HTTP, server.SSE()),
		"streamable after a 405":  serve(t, SSE, server.HTTP(false)),
	} {
		t.Run(name, func(t *testing.T) {
			if got := names(mustProbe(t, target)); got != "a b c" {
				t.Errorf("got %q", got)
			}
		})
	}
}

func TestToolsAddedLaterAreSeenOverEveryRemoteTransport(t *testing.T) {
	t.Parallel()
	server := &mockserver.Server{Tools: mockserver.Tools("a"), Later: mockserver.Tools("b")}
	for _, target := range []Target{serve(t, HTTP, server.HTTP(false)), serve(t, HTTP, server.HTTP(true)), serve(t, SSE, server.SSE())} {
		if got := names(mustProbe(t, target)); got != "a b" {
			t.Errorf("%s: got %q", target.Transport, got)
		}
	}
}

// onlyDiscover turns away every request that lacks the headers of the version that opens with server/discover.
func onlyDiscover(handler http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Mcp-Protocol-Version") != discoverVersion || r.Header.Get("Mcp-Method") == "" {
			w.WriteHeader(http.StatusBadRequest)
			return
		}
		handler.ServeHTTP(w, r)
	}
}

func TestServersBuiltOnTheSDKAreListed(t *testing.T) {
	t.Parallel()
	server := mcp.NewServer(&mcp.Implementation{Name: "real"}, &mcp.ServerOptions{PageSize: 1})
	for _, name := range []string{"a", "b"} {
		server.AddTool(&mcp.Tool{Name: name, InputSchema: json.RawMessage(`{"type":"object"}`)},
			func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) { return nil, nil })
	}
	get := func(*http.Request) *mcp.Server { return server }
	stateless := mcp.NewStreamableHTTPHandler(get, &mcp.StreamableHTTPOptions{Stateless: true})
	for _, handler := range []http.Handler{mcp.NewStreamableHTTPHandler(get, nil), stateless, onlyDiscover(stateless), mcp.NewSSEHandler(get, nil)} {
		if got := names(mustProbe(t, serve(t, HTTP, handler))); got != "a b" {
			t.Errorf("%T: got %q", handler, got)
		}
	}
}

func TestFiveMegabytesInOneEventAreRead(t *testing.T) {
	t.Parallel()
	server := &mockserver.Server{Tools: []json.RawMessage{mockserver.Described("big", strings.Repeat("word ", 1<<20))}}
	for _, target := range []Target{serve(t, SSE, server.SSE()), serve(t, HTTP, server.HTTP(true))} {
		if got := mustProbe(t, target).Bytes(); got != len(server.Tools[0]) {
			t.Errorf("got %d bytes", got)
		}
	}
}

func TestEndlessBodyIsRefused(t *testing.T) {
	t.Parallel()
	_ = mustFail(t, serve(t, HTTP, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		for chunk := make([]byte, 1<<20); ; {
			if _, err := w.Write(chunk); err != nil {
				return
			}
		}
	})), "limit of 64 MiB")
}

func TestUnauthorizedMeansSignIn(t *testing.T) {
	t.Parallel()
	for _, transport := range []Transport{HTTP, SSE} {
		if err := mustFail(t, serve(t, transport, status(http.StatusUnauthorized))); !errors.Is(err, ErrNeedsLogin) {
			t.Errorf("%s: got %v", transport, err)
		}
	}
	for _, code := range []int{http.StatusForbidden, http.StatusNotFound, http.StatusBadGateway} {
		if err := mustFail(t, serve(t, HTTP, status(code)), fmt.Sprint("HTTP ", code)); errors.Is(err, ErrNeedsLogin) {
			t.Errorf("%d was taken for a sign-in", code)
		}
	}
}

func TestDeadlineCoversTheBodyOfAListing(t *testing.T) {
	t.Parallel()
	server := &mockserver.Server{Hang: "tools/list"}
	for _, target := range []Target{serve(t, HTTP, server.HTTP(false)), serve(t, HTTP, server.HTTP(true)), serve(t, SSE, server.SSE())} {
		target.Timeout = 200 * time.Millisecond
		_ = mustFail(t, target, "no answer within 200ms")
	}
}

func TestHeadersFollowARedirectOnlyWithinTheServer(t *testing.T) {
	t.Parallel()
	handler := (&mockserver.Server{Tools: mockserver.Tools("a")}).HTTP(false)
	elsewhere := serve(t, HTTP, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.Contains(fmt.Sprint(r.Header), "MARKER") {
			t.Errorf("another host got %v", r.Header)
		}
		handler.ServeHTTP(w, r)
	}))
	target := serve(t, HTTP, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Header.Get("X-Api-Key") != "MARKER":
			w.WriteHeader(http.StatusUnauthorized)
		case r.URL.Path == "/mcp":
			http.Redirect(w, r, "/moved?key=MARKER", http.StatusTemporaryRedirect)
		default:
			http.Redirect(w, r, elsewhere.URL, http.StatusTemporaryRedirect)
		}
	}))
	target.Headers = map[string]string{"x-api-key": "MARKER", "Authorization": "Bearer MARKER"}
	if got := names(mustProbe(t, target)); got != "a" {
		t.Errorf("got %q", got)
	}
}

func TestRemoteErrorsHoldNoSecret(t *testing.T) {
	t.Parallel()
	closed := httptest.NewServer(status(http.StatusOK))
	closed.Close()
	echo := serve(t, HTTP, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.WriteHeader(http.StatusBadRequest)
		fmt.Fprintf(w, `{"jsonrpc":"2.0","id":1,"error":{"code":-1,"message":"rejected %s %s"}}`, r.URL, r.Header.Get("X-Team"))
	}))
	for address, want := range map[string]string{closed.URL: "cannot reach", echo.URL: "rejected", "htp://u:MARKER@x": "not an http"} {
		target := Target{Transport: HTTP, URL: address + "/MARKER1?q=MARKER%202", Headers: map[string]string{"X-Team": "MARKER3"}}
		if err := mustFail(t, target, want); strings.Contains(err.Error(), "MARKER") {
			t.Errorf("leaked: %v", err)
		}
	}
}

func TestWebPageIsNotAServer(t *testing.T) {
	t.Parallel()
	_ = mustFail(t, serve(t, HTTP, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<html>") })), "text/html")
}
