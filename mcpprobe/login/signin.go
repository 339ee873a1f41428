package login

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"

	"mcptrim/mcpprobe"
)

const (
	// visitWait is how long the user has in the browser.
	visitWait    = 10 * time.Minute
	requestWait  = 30 * time.Second
	callbackPath = "/callback"
)

// Flow is the user's side of a sign-in.
type Flow struct {
	// Visit is given the address at which the user approves. It must not wait for that.
	Visit func(address string)
	// Pasted carries the address that the browser ended at, for when it runs on another machine. It may be nil.
	Pasted <-chan string
	// Rejected, if set, is told why a pasted line was of no use. The wait goes on.
	Rejected func(error)

	// ClientID and ClientSecret name a client registered beforehand, for servers that register none on request.
	ClientID, ClientSecret string
	// Port is the loopback port that the browser is sent back to; 0 picks a free one.
	Port int
	// NoKeyring keeps the login in its file.
	NoKeyring bool
}

// SignIn answers a server's challenge and saves the login. It reports whether the keyring holds it.
func (s Store) SignIn(ctx context.Context, serverURL string, challenge *mcpprobe.Challenge, flow Flow) (usesKeyring bool, err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, visitWait, fmt.Errorf("nobody signed in within %v", visitWait))
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, resourceOf(serverURL, challenge), nil)
	if err != nil {
		return false, err
	}
	listener, err := net.Listen("tcp", net.JoinHostPort("127.0.0.1", strconv.Itoa(flow.Port)))
	if err != nil {
		return false, fmt.Errorf("listen for the browser: %w", err)
	}
	defer listener.Close()

	var granted grant
	config := flow.clientConfig("http://" + listener.Addr().String() + callbackPath)
	config.AuthorizationCodeFetcher = func(ctx context.Context, args *auth.AuthorizationArgs) (*auth.AuthorizationResult, error) {
		address, err := url.Parse(args.URL)
		// The address goes to whatever opens links, which would also open a file or start a program.
		if err != nil || address.Scheme != "https" && address.Scheme != "http" {
			return nil, errors.New("the server's sign-in page is not a web address")
		}
		granted.Resource = address.Query().Get("resource")
		return flow.awaitCode(ctx, listener, address)
	}
	config.NewTokenSource = func(_ context.Context, client *oauth2.Config, token *oauth2.Token) (oauth2.TokenSource, error) {
		granted.Token, granted.ClientID, granted.ClientSecret = token, client.ClientID, client.ClientSecret
		granted.TokenURL, granted.AuthStyle = client.Endpoint.TokenURL, client.Endpoint.AuthStyle
		return oauth2.StaticTokenSource(token), nil
	}
	handler, err := auth.NewAuthorizationCodeHandler(config)
	if err != nil {
		return false, err
	}
	refusal := &http.Response{StatusCode: http.StatusUnauthorized, Header: http.Header{"Www-Authenticate": challenge.Headers}, Body: http.NoBody}
	if err := handler.Authorize(ctx, request, refusal); err != nil {
		// The SDK has no error value for this.
		if flow.ClientID == "" && strings.Contains(err.Error(), "regist") {
			err = fmt.Errorf("%w; if the server has given you a client, pass --client-id, or else put its key in a header of the entry", err)
		}
		return false, err
	}
	return s.save(ctx, serverURL, granted, !flow.NoKeyring)
}

// resourceOf returns the address that tokens are asked for. It ends up in the browser, so it leaves out the user and,
// unless the server's own metadata address has one, the query.
func resourceOf(serverURL string, challenge *mcpprobe.Challenge) string {
	resource, err := url.Parse(serverURL)
	if err != nil {
		return serverURL
	}
	query := resource.RawQuery
	resource.User, resource.RawQuery, resource.Fragment = nil, "", ""
	challenges, _ := oauthex.ParseWWWAuthenticate(challenge.Headers)
	for _, c := range challenges {
		if strings.Contains(c.Params["resource_metadata"], "?") {
			resource.RawQuery = query
		}
	}
	return resource.String()
}

func (f Flow) clientConfig(redirect string) *auth.AuthorizationCodeHandlerConfig {
	config := &auth.AuthorizationCodeHandlerConfig{
		RedirectURL: redirect, RequestRefreshToken: true, AcceptUnadvertisedIss: true, Client: &http.Client{Timeout: requestWait},
	}
	if f.ClientID == "" {
		config.DynamicClientRegistrationConfig = &auth.DynamicClientRegistrationConfig{Metadata: &oauthex.ClientRegistrationMetadata{
			ClientName: "mcptrim", RedirectURIs: []string{redirect}, TokenEndpointAuthMethod: "none",
			GrantTypes: []string{"authorization_code", "refresh_token"}, ResponseTypes: []string{"code"},
		}}
		return config
	}
	config.PreregisteredClient = &oauthex.ClientCredentials{ClientID: f.ClientID}
	if f.ClientSecret != "" {
		config.PreregisteredClient.ClientSecretAuth = &oauthex.ClientSecretAuth{ClientSecret: f.ClientSecret}
	}
	return config
}

// awaitCode sends the user to address, and waits for the browser to come back or for its address to be pasted.
func (f Flow) awaitCode(ctx context.Context, listener net.Listener, address *url.URL) (*auth.AuthorizationResult, error) {
	state := address.Query().Get("state")
	returned := make(chan url.Values, 1)
	server := &http.Server{ReadHeaderTimeout: requestWait, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// Any page in the browser can call this port, so only the right state ends the wait.
		if r.URL.Path != callbackPath || r.URL.Query().Get("state") != state {
			http.Error(w, "This is not the sign-in that mcptrim is waiting for.", http.StatusBadRequest)
			return
		}
		fmt.Fprintln(w, "You can close this tab and go back to mcptrim.")
		select {
		case returned <- r.URL.Query():
		default:
		}
	})}
	go func() { _ = server.Serve(listener) }()
	defer func() {
		// The page is sent before the port closes.
		ctx, cancel := context.WithTimeout(ctx, 200*time.Millisecond)
		defer cancel()
		_ = server.Shutdown(ctx)
	}()

	f.Visit(address.String())
	for {
		select {
		case query := <-returned:
			return resultOf(query)
		case line, open := <-f.Pasted:
			_, rawQuery, _ := strings.Cut(strings.Trim(line, " \t\r\n\"'<>"), "?")
			rawQuery, _, _ = strings.Cut(rawQuery, "#")
			switch query, _ := url.ParseQuery(rawQuery); {
			case !open:
				f.Pasted = nil
			case query.Get("state") == state && (query.Has("code") || query.Has("error")):
				return resultOf(query)
			case f.Rejected != nil && strings.TrimSpace(line) != "":
				f.Rejected(fmt.Errorf("that is not the end of this sign-in; paste the whole address that starts with http://%s", listener.Addr()))
			}
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}

func resultOf(query url.Values) (*auth.AuthorizationResult, error) {
	if !query.Has("code") {
		return nil, fmt.Errorf("the sign-in was refused: %s", strings.TrimSpace(query.Get("error")+" "+query.Get("error_description")))
	}
	return &auth.AuthorizationResult{Code: query.Get("code"), State: query.Get("state"), Iss: query.Get("iss")}, nil
}
