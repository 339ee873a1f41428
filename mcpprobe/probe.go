package mcpprobe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mcptrim/internal/secret"
)

// ErrNeedsLogin is a remote server's refusal of a client that has not signed in.
var ErrNeedsLogin = errors.New("needs sign-in")

// Challenge is an ErrNeedsLogin with the server's WWW-Authenticate headers, from which a sign-in starts.
type Challenge struct{ Headers []string }

func (*Challenge) Error() string { return ErrNeedsLogin.Error() }
func (*Challenge) Unwrap() error { return ErrNeedsLogin }

// Tokens supplies the access tokens of earlier sign-ins.
type Tokens interface {
	// Token returns a token for a server's URL other than the refused one, renewing it if need be, or "" if there is none.
	Token(ctx context.Context, url, refused string) (string, error)
}

// Options adjust a probe. The zero value is ready to use.
type Options struct {
	Timeout time.Duration    // takes the place of the target's own deadline and the default
	Tokens  Tokens           // nil means that nobody has signed in
	Now     func() time.Time // dates the catalog; nil means time.Now
	// Plain announces neither roots nor elicitation, which shows what a server lists to every client.
	Plain bool
}

// The protocol versions to open with. A probe starts with the one that uses initialize, because an older server may
// exit or go silent on the server/discover of the other.
const (
	initializeVersion = "2025-11-25"
	discoverVersion   = "2026-07-28"
)

// link is one started or dialled server.
type link interface {
	mcp.Transport
	// explain adds what the transport knows to the error that ended an exchange.
	explain(err error) error
	// hangUp returns once nothing of the link is left.
	hangUp()
}

// prober is one call of Probe.
type prober struct {
	target  Target
	tokens  Tokens
	secrets *secret.Values
	plain   bool
}

// Probe starts or dials a server and lists its tools. Neither the catalog nor the error holds a secret of the target,
// and no process is left when it returns. It never opens a browser.
func Probe(ctx context.Context, target Target, options Options) (*Catalog, error) {
	timeout := cmp.Or(options.Timeout, target.Timeout, StartTimeout)
	if target.Remote() {
		timeout = cmp.Or(options.Timeout, target.Timeout, DialTimeout)
	}
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, timeoutError(timeout))
	defer cancel()
	// The vocabulary loads while the server starts.
	go o200k()

	p := &prober{target: target, tokens: options.Tokens, secrets: target.Secrets(), plain: options.Plain}
	catalog, err := p.overAnyTransport(ctx)
	if err != nil {
		return nil, &maskedError{p.secrets.Mask(err.Error()), err}
	}
	catalog.redact(p.secrets)
	catalog.ProbedAt = time.Now()
	if options.Now != nil {
		catalog.ProbedAt = options.Now()
	}
	return catalog, nil
}

type timeoutError time.Duration

func (e timeoutError) Error() string { return fmt.Sprintf("no answer within %v", time.Duration(e)) }
func (e timeoutError) Unwrap() error { return context.DeadlineExceeded }

// openError is a failure before the server agreed to talk, which another version or transport may get past.
type openError struct{ error }

func (e openError) Unwrap() error { return e.error }

func (p *prober) overAnyTransport(ctx context.Context) (*Catalog, error) {
	transport := Stdio
	if p.target.Remote() {
		transport = cmp.Or(p.target.Transport, HTTP)
	}
	began := time.Now()
	catalog, err := p.attempt(ctx, transport, initializeVersion)
	if _, opening := errors.AsType[openError](err); !opening || errors.Is(err, ErrNeedsLogin) {
		return catalog, err
	}
	// A server that is simply broken may not answer a second try at all, and its first error should not wait for that.
	ctx, cancel := context.WithTimeout(ctx, 3*time.Second+3*time.Since(began))
	defer cancel()
	_, refused := errors.AsType[*jsonrpc.Error](err)
	status, _ := errors.AsType[statusError](err)
	for _, retry := range []struct {
		worthIt   bool
		transport Transport
		version   string
	}{
		{refused || status == 400, transport, discoverVersion},
		{transport == HTTP && status >= 400 && status < 500, SSE, initializeVersion},
		{transport == SSE && status >= 400 && status < 500, HTTP, initializeVersion},
	} {
		if !retry.worthIt {
			continue
		}
		catalog, retryErr := p.attempt(ctx, retry.transport, retry.version)
		if _, opening := errors.AsType[openError](retryErr); !opening || errors.Is(retryErr, ErrNeedsLogin) {
			return catalog, retryErr
		}
	}
	return nil, err
}

// attempt is one conversation, with a fresh process or connection.
func (p *prober) attempt(ctx context.Context, transport Transport, version string) (*Catalog, error) {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	var server link
	var err error
	if transport == Stdio {
		server, err = start(p.target, p.secrets, fail)
	} else {
		server, err = p.dial(ctx, transport, fail)
	}
	if err != nil {
		return nil, err
	}
	defer server.hangUp()
	exchange := newExchange(server, fail)
	explain := func(err error) error {
		// The SDK reports only that its context ended, and the cause is what the user needs.
		// A refusal says more than the end of the server that follows it.
		if exchange.tap.refusal() == nil {
			err = cmp.Or(context.Cause(ctx), err)
		}
		return server.explain(err)
	}
	if err := exchange.open(ctx, version, p.plain); err != nil {
		return nil, openError{explain(err)}
	}
	catalog, err := exchange.catalog(ctx, transport != HTTP && version != discoverVersion)
	if err != nil {
		return nil, explain(err)
	}
	return catalog, nil
}
