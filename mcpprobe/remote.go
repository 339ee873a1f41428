package mcpprobe

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mcptrim/internal/secret"
)

// goodbyeWait bounds the request that ends a session, which is only a courtesy.
const goodbyeWait = 500 * time.Millisecond

// statusError is an HTTP status other than success.
type statusError int

func (e statusError) Error() string {
	return strings.TrimSpace(fmt.Sprintf("the server answered HTTP %d %s", int(e), http.StatusText(int(e))))
}

// remote is a link to a server over streamable HTTP or legacy SSE, and the http.RoundTripper of its requests.
type remote struct {
	*prober
	transport Transport
	address   *url.URL
	base      http.RoundTripper
	ctx       context.Context // of the attempt; the SDK detaches some requests from it
	fail      context.CancelCauseFunc
	conn      mcp.Connection

	mu      sync.Mutex
	version string
	token   string
	used    []string // every token that was sent
	status  int      // of the last request, if it failed
}

// parseURL checks the address of a remote server.
func parseURL(raw string) (*url.URL, error) {
	address, err := url.Parse(raw)
	if err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
		return nil, fmt.Errorf("%s is not an http or https address", secret.URL(raw))
	}
	return address, nil
}

func (p *prober) dial(ctx context.Context, transport Transport, fail context.CancelCauseFunc) (*remote, error) {
	address, err := parseURL(p.target.URL)
	if err != nil {
		return nil, err
	}
	r := &remote{prober: p, transport: transport, address: address, base: headerTransport{address, p.target.Headers}, ctx: ctx, fail: fail}
	_, err = r.renewToken("")
	return r, err
}

// renewToken reports whether there is a token to try other than the refused one.
func (r *remote) renewToken(refused string) (bool, error) {
	if r.tokens == nil {
		return false, nil
	}
	token, err := r.tokens.Token(r.ctx, r.target.URL, refused)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.token, r.used = token, append(r.used, token)
	return token != "", err
}

func (r *remote) Connect(ctx context.Context) (_ mcp.Connection, err error) {
	client := &http.Client{Transport: r}
	if r.transport == SSE {
		r.conn, err = (&mcp.SSEClientTransport{Endpoint: r.target.URL, HTTPClient: client, MaxEventSize: 2 * MaxBytes}).Connect(ctx)
		return legacyConnection{r.conn}, err
	}
	r.conn, err = (&mcp.StreamableClientTransport{
		Endpoint: r.target.URL, HTTPClient: client, MaxEventSize: 2 * MaxBytes, MaxRetries: 2, DisableStandaloneSSE: true,
	}).Connect(ctx)
	return r.conn, err
}

func (r *remote) hangUp() {
	if r.conn != nil {
		defer time.AfterFunc(goodbyeWait, func() { r.fail(nil) }).Stop()
		r.conn.Close()
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, token := range r.used {
		r.secrets.Add("token", token)
	}
}

func (r *remote) setVersion(version string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.version = version
}

func (r *remote) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithCancel(request.Context())
	context.AfterFunc(r.ctx, cancel)
	response, token, err := r.send(request.Clone(ctx))
	if err == nil && response.StatusCode == http.StatusUnauthorized && token != "" {
		renewed, renewErr := r.renewToken(token)
		if renewErr != nil {
			r.fail(renewErr)
		} else if renewed {
			response.Body.Close()
			again := request.Clone(ctx)
			if request.GetBody != nil {
				again.Body, _ = request.GetBody()
			}
			response, _, err = r.send(again)
		}
	}
	if err != nil {
		return nil, err
	}
	if response.StatusCode >= http.StatusBadRequest && request.Method != http.MethodDelete {
		r.mu.Lock()
		r.status = response.StatusCode
		r.mu.Unlock()
		challenges := response.Header.Values("WWW-Authenticate")
		if response.StatusCode == http.StatusUnauthorized || response.StatusCode == http.StatusForbidden && len(challenges) > 0 {
			r.fail(&Challenge{challenges})
		}
	}
	response.Body = &limitedBody{ReadCloser: response.Body, fail: r.fail}
	return response, nil
}

func (r *remote) send(request *http.Request) (response *http.Response, token string, err error) {
	r.mu.Lock()
	if r.version != "" {
		request.Header.Set("Mcp-Protocol-Version", r.version)
	}
	if r.token != "" && sameOrigin(r.address, request.URL) {
		token = r.token
		request.Header.Set("Authorization", "Bearer "+token)
	}
	r.mu.Unlock()
	response, err = r.base.RoundTrip(request)
	return response, token, err
}

func (r *remote) explain(err error) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	refusal, _ := errors.AsType[*jsonrpc.Error](err)
	failed, _ := errors.AsType[*url.Error](err)
	switch {
	case r.ctx.Err() != nil:
		return err
	case failed != nil:
		// Its own message would spell out the whole address.
		return fmt.Errorf("cannot reach %s: %w", r.address.Host, failed.Err)
	case r.status != 0 && refusal != nil && r.status < http.StatusTooManyRequests:
		return fmt.Errorf("%w: %w", statusError(r.status), refusal)
	case r.status != 0:
		return statusError(r.status)
	}
	return err
}

// headerTransport adds an entry's headers to the requests for its own server, and to no others:
// Go would carry a custom header along a redirect to any host.
type headerTransport struct {
	server  *url.URL
	headers map[string]string
}

func (t headerTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	// After a redirect it holds the earlier address, query included.
	request.Header.Del("Referer")
	if !sameOrigin(t.server, request.URL) {
		if request.Response != nil {
			request.Header.Del("Authorization")
		}
		return http.DefaultTransport.RoundTrip(request)
	}
	for name, value := range t.headers {
		if request.Header.Get(name) == "" {
			request.Header.Set(name, value)
		}
	}
	return http.DefaultTransport.RoundTrip(request)
}

// sameOrigin also lets a server move its own address from http to https.
func sameOrigin(server, other *url.URL) bool {
	return strings.EqualFold(server.Host, other.Host) && (server.Scheme == other.Scheme || other.Scheme == "https")
}

// limitedBody ends the probe once a body passes MaxBytes. The SDK reads JSON bodies without a limit.
type limitedBody struct {
	io.ReadCloser
	fail      context.CancelCauseFunc
	readBytes int
}

func (b *limitedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	if b.readBytes += n; b.readBytes > MaxBytes {
		b.fail(errTooLarge())
		return 0, errTooLarge()
	}
	return n, err
}

// legacyConnection skips the events of a legacy stream that are not JSON-RPC, such as keep-alives.
type legacyConnection struct{ mcp.Connection }

func (c legacyConnection) Read(ctx context.Context) (jsonrpc.Message, error) {
	for {
		if message, err := c.Connection.Read(ctx); err == nil || errors.Is(err, io.EOF) || ctx.Err() != nil {
			return message, err
		}
	}
}
