package mockserver

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
)

// OAuth is an authorization server in front of an MCP handler. It checks what a real one does: the registered redirect,
// PKCE, the resource, and that each code and refresh token is used once. Its user approves at once.
type OAuth struct {
	Lifetime int    // of an access token, in seconds; 0 means an hour
	Deny     bool   // the user refuses
	ClientID string // a client known beforehand, in place of registration

	mu        sync.Mutex
	redirects map[string][]string   // by client
	codes     map[string]url.Values // the request that each code answers
	access    map[string]bool
	refresh   map[string]bool
	renewals  int
}

// Protect serves the MCP handler at /mcp to those with a token, and the OAuth endpoints around it.
func (o *OAuth) Protect(server http.Handler) http.Handler {
	o.redirects, o.codes, o.access, o.refresh = map[string][]string{}, map[string]url.Values{}, map[string]bool{}, map[string]bool{}
	mux := http.NewServeMux()
	mux.HandleFunc("/mcp", func(w http.ResponseWriter, r *http.Request) {
		o.mu.Lock()
		valid := o.access[strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")]
		o.mu.Unlock()
		if valid {
			server.ServeHTTP(w, r)
			return
		}
		w.Header().Set("WWW-Authenticate", fmt.Sprintf(`Bearer resource_metadata="http://%s/resource.json"`, r.Host))
		w.WriteHeader(http.StatusUnauthorized)
	})
	mux.HandleFunc("GET /resource.json", func(w http.ResponseWriter, r *http.Request) {
		reply(w, http.StatusOK, `{"resource":"http://%[1]s/mcp","authorization_servers":["http://%[1]s/auth"]}`, r.Host)
	})
	mux.HandleFunc("GET /.well-known/oauth-authorization-server/auth", func(w http.ResponseWriter, r *http.Request) {
		registration := fmt.Sprintf(`"registration_endpoint":"http://%s/auth/register",`, r.Host)
		if o.ClientID != "" {
			registration = ""
		}
		reply(w, http.StatusOK, `{"issuer":"%[1]s","authorization_endpoint":"%[1]s/authorize","token_endpoint":"%[1]s/token",%[2]s`+
			`"response_types_supported":["code"],"code_challenge_methods_supported":["S256"]}`, "http://"+r.Host+"/auth", registration)
	})
	mux.HandleFunc("POST /auth/register", o.register)
	mux.HandleFunc("GET /auth/authorize", o.authorize)
	mux.HandleFunc("POST /auth/token", o.token)
	return mux
}

// Revoke makes every access token invalid, and with refresh every refresh token too.
func (o *OAuth) Revoke(refresh bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	clear(o.access)
	if refresh {
		clear(o.refresh)
	}
}

// Renewals counts the refresh tokens that were used.
func (o *OAuth) Renewals() int {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.renewals
}

func reply(w http.ResponseWriter, status int, format string, args ...any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	fmt.Fprintf(w, format, args...)
}

func (o *OAuth) register(w http.ResponseWriter, r *http.Request) {
	o.mu.Lock()
	defer o.mu.Unlock()
	var client struct {
		Redirects []string `json:"redirect_uris"`
	}
	if json.NewDecoder(r.Body).Decode(&client) != nil || len(client.Redirects) == 0 {
		reply(w, http.StatusBadRequest, `{"error":"invalid_client_metadata"}`)
		return
	}
	id := rand.Text()
	o.redirects[id] = client.Redirects
	reply(w, http.StatusCreated, `{"client_id":%q,"token_endpoint_auth_method":"none","redirect_uris":[%q]}`, id, client.Redirects[0])
}

func (o *OAuth) authorize(w http.ResponseWriter, r *http.Request) {
	o.mu.Lock()
	defer o.mu.Unlock()
	query := r.URL.Query()
	client, redirect := query.Get("client_id"), query.Get("redirect_uri")
	if known := client == o.ClientID || slices.Contains(o.redirects[client], redirect); !known || query.Get("code_challenge_method") != "S256" {
		reply(w, http.StatusBadRequest, `{"error":"invalid_request"}`)
		return
	}
	answer := url.Values{"state": {query.Get("state")}}
	if o.Deny {
		answer.Set("error", "access_denied")
	} else {
		answer.Set("code", rand.Text())
		o.codes[answer.Get("code")] = query
	}
	http.Redirect(w, r, redirect+"?"+answer.Encode(), http.StatusFound)
}

func (o *OAuth) token(w http.ResponseWriter, r *http.Request) {
	o.mu.Lock()
	defer o.mu.Unlock()
	valid := false
	switch r.FormValue("grant_type") {
	case "authorization_code":
		asked, proof := o.codes[r.FormValue("code")], sha256.Sum256([]byte(r.FormValue("code_verifier")))
		valid = asked.Get("code_challenge") == base64.RawURLEncoding.EncodeToString(proof[:]) &&
			asked.Get("redirect_uri") == r.FormValue("redirect_uri")
		delete(o.codes, r.FormValue("code"))
	case "refresh_token":
		valid = o.refresh[r.FormValue("refresh_token")]
		delete(o.refresh, r.FormValue("refresh_token"))
		o.renewals++
	}
	if !valid || r.FormValue("resource") != "http://"+r.Host+"/mcp" {
		reply(w, http.StatusBadRequest, `{"error":"invalid_grant"}`)
		return
	}
	access, refresh := "access-"+rand.Text(), "refresh-"+rand.Text()
	o.access[access], o.refresh[refresh] = true, true
	reply(w, http.StatusOK, `{"token_type":"Bearer","access_token":%q,"refresh_token":%q,"expires_in":%d}`, access, refresh, cmp.Or(o.Lifetime, 3600))
}
