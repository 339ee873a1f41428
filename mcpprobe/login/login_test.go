package login

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/zalando/go-keyring"

	"mcptrim/internal/mockserver"
	"mcptrim/mcpprobe"
)

// These tests share the keyring's one mock, so none runs in parallel.

type fixture struct {
	*testing.T
	store Store
	url   string
}

func protect(t *testing.T, oauth *mockserver.OAuth, handler http.Handler) fixture {
	keyring.MockInit()
	if handler == nil {
		handler = (&mockserver.Server{Tools: mockserver.Tools("a")}).HTTP(false)
	}
	server := httptest.NewServer(oauth.Protect(handler))
	t.Cleanup(server.Close)
	return fixture{t, Store{Dir: t.TempDir() + "/logins"}, server.URL + "/mcp"}
}

func (f fixture) probe() error {
	_, err := mcpprobe.Probe(f.Context(), mcpprobe.Target{Transport: mcpprobe.HTTP, URL: f.url}, mcpprobe.Options{Tokens: f.store})
	return err
}

func (f fixture) signIn(flow Flow) (bool, error) {
	challenge, ok := errors.AsType[*mcpprobe.Challenge](f.probe())
	if !ok {
		f.Fatal("the server did not ask for a sign-in")
	}
	if flow.Visit == nil {
		flow.Visit = func(address string) { f.browse(address) }
	}
	return f.store.SignIn(f.Context(), f.url, challenge, flow)
}

func (f fixture) mustSignIn(flow Flow) bool {
	f.Helper()
	usesKeyring, err := f.signIn(flow)
	if err == nil {
		err = f.probe()
	}
	if err != nil {
		f.Fatal(err)
	}
	return usesKeyring
}

func (f fixture) browse(address string) int {
	response, err := http.Get(address)
	if err != nil {
		f.Fatal(err)
	}
	defer response.Body.Close()
	return response.StatusCode
}

func (f fixture) file() string {
	data, _ := os.ReadFile(f.store.Path(f.url))
	return string(data)
}

func TestTokenGoesInTheKeyringAndLogoutRemovesIt(t *testing.T) {
	f := protect(t, &mockserver.OAuth{}, nil)
	if !f.mustSignIn(Flow{}) || strings.Contains(f.file(), "access-") {
		t.Fatalf("the token is not in the keyring alone: %s", f.file())
	}
	if err := f.store.Forget(t.Context(), f.url); err != nil {
		t.Fatal(err)
	}
	left, _ := os.ReadDir(f.store.Dir)
	if _, err := keyring.Get(keyringService, f.store.account(f.url)); err == nil || len(left) > 0 || !errors.Is(f.probe(), mcpprobe.ErrNeedsLogin) {
		t.Errorf("the login outlived logout: keyring %v, files %v", err, left)
	}
}

func TestWithoutAKeyringTheTokenGoesInAPrivateFile(t *testing.T) {
	f := protect(t, &mockserver.OAuth{}, nil)
	keyring.MockInitWithError(errors.New("no secret service"))
	if f.mustSignIn(Flow{}) || !strings.Contains(f.file(), "access-") {
		t.Fatalf("the token is not in the file: %s", f.file())
	}
	for _, path := range []string{f.store.Dir, f.store.Path(f.url)} {
		if info, _ := os.Stat(path); runtime.GOOS != "windows" && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has mode %v", path, info.Mode())
		}
	}
}

func TestPastedAddressSignsInAfterAWrongOne(t *testing.T) {
	f := protect(t, &mockserver.OAuth{}, nil)
	pasted, rejected := make(chan string, 3), 0
	f.mustSignIn(Flow{Pasted: pasted, Rejected: func(error) { rejected++ }, Visit: func(address string) {
		request, _ := http.NewRequest(http.MethodGet, address, nil)
		response, err := http.DefaultTransport.RoundTrip(request)
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()
		pasted <- address
		pasted <- "http://127.0.0.1/callback?code=old&state=old"
		pasted <- " " + response.Header.Get("Location") + "\r\n"
	}})
	if rejected != 2 {
		t.Errorf("%d lines were rejected, want 2", rejected)
	}
}

func TestCallbackWithAnotherStateDoesNotEndTheWait(t *testing.T) {
	f := protect(t, &mockserver.OAuth{}, nil)
	f.mustSignIn(Flow{Visit: func(address string) {
		parsed, _ := url.Parse(address)
		if status := f.browse(parsed.Query().Get("redirect_uri") + "?code=x&state=other"); status != http.StatusBadRequest {
			t.Errorf("status %d", status)
		}
		f.browse(address)
	}})
}

func TestExpiredTokenIsRenewedOnceForProbesSideBySide(t *testing.T) {
	oauth := &mockserver.OAuth{Lifetime: 1}
	f := protect(t, oauth, nil)
	if _, err := f.signIn(Flow{NoKeyring: true}); err != nil {
		t.Fatal(err)
	}
	oauth.Lifetime = 0
	var probes sync.WaitGroup
	for range 4 {
		probes.Go(func() {
			if err := f.probe(); err != nil {
				t.Error(err)
			}
		})
	}
	probes.Wait()
	if oauth.Renewals() != 1 {
		t.Errorf("%d renewals, want 1", oauth.Renewals())
	}
}

func TestRefusedTokenIsRenewedUntilTheLoginIsRevoked(t *testing.T) {
	oauth := &mockserver.OAuth{}
	f := protect(t, oauth, (&mockserver.Server{}).SSE())
	f.mustSignIn(Flow{})
	for range 2 {
		oauth.Revoke(false)
		if err := f.probe(); err != nil {
			t.Fatal(err)
		}
	}
	oauth.Revoke(true)
	if err := f.probe(); !errors.Is(err, mcpprobe.ErrNeedsLogin) {
		t.Errorf("got %v", err)
	}
}

func TestRefusalInTheBrowserIsReportedAndSavesNothing(t *testing.T) {
	f := protect(t, &mockserver.OAuth{Deny: true}, nil)
	if _, err := f.signIn(Flow{}); err == nil || !strings.Contains(err.Error(), "access_denied") || f.store.Has(f.url) {
		t.Errorf("got %v", err)
	}
}

func TestServerWithoutRegistrationTakesAClientID(t *testing.T) {
	f := protect(t, &mockserver.OAuth{ClientID: "known"}, nil)
	if _, err := f.signIn(Flow{}); err == nil || !strings.Contains(err.Error(), "--client-id") {
		t.Errorf("got %v", err)
	}
	f.mustSignIn(Flow{ClientID: "known"})
}

func TestQueryOfTheServerStaysOutOfTheBrowser(t *testing.T) {
	f := protect(t, &mockserver.OAuth{}, nil)
	f.url += "?tenant=MARKER"
	f.mustSignIn(Flow{Visit: func(address string) {
		if strings.Contains(address, "MARKER") {
			t.Errorf("leaked in %s", address)
		}
		f.browse(address)
	}})
}

func TestDamagedLoginAsksForANewOne(t *testing.T) {
	f := protect(t, &mockserver.OAuth{}, nil)
	f.mustSignIn(Flow{NoKeyring: true})
	if err := os.WriteFile(f.store.Path(f.url), []byte(`{"token":{"acc`), 0o600); err != nil {
		t.Fatal(err)
	}
	f.mustSignIn(Flow{})
}

func TestCancelEndsTheWait(t *testing.T) {
	f := protect(t, &mockserver.OAuth{}, nil)
	challenge, _ := errors.AsType[*mcpprobe.Challenge](f.probe())
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if _, err := f.store.SignIn(ctx, f.url, challenge, Flow{Visit: func(string) { cancel() }}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
