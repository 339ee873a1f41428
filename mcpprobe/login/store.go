// Package login signs in to remote servers with the MCP OAuth flow, and keeps and renews the tokens. It reads no token
// but its own.
package login

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	"github.com/zalando/go-keyring"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"mcptrim/internal/atomicfile"
)

const (
	keyringService = "mcptrim"
	// keyringWait leaves time to unlock a keyring, and ends the wait for one that cannot show its prompt.
	keyringWait = 20 * time.Second
	// inKeyring is all that a login's file holds when the keyring has the rest.
	inKeyring = `{"keyring":true}`
)

// Store keeps one login for each server URL. Every login has a private file in Dir, so that a server without one
// costs no call to the keyring.
type Store struct{ Dir string }

// grant is what renewing a token takes.
type grant struct {
	Token        *oauth2.Token    `json:"token"`
	ClientID     string           `json:"clientId"`
	ClientSecret string           `json:"clientSecret,omitempty"`
	TokenURL     string           `json:"tokenUrl"`
	AuthStyle    oauth2.AuthStyle `json:"authStyle"`
	Resource     string           `json:"resource"`
}

// account names a login in the keyring and on disk. It includes Dir, so that two homes share nothing.
func (s Store) account(serverURL string) string {
	sum := sha256.Sum256([]byte(s.Dir + "\n" + serverURL))
	return hex.EncodeToString(sum[:16])
}

// Path returns the file of a server's login.
func (s Store) Path(serverURL string) string {
	return filepath.Join(s.Dir, s.account(serverURL)+".json")
}

// Has reports whether there is a login for a server.
func (s Store) Has(serverURL string) bool {
	_, err := os.Stat(s.Path(serverURL))
	return err == nil
}

// Token returns an access token other than the refused one, renewed if need be, or "" if only a new sign-in can give one.
func (s Store) Token(ctx context.Context, serverURL, refused string) (string, error) {
	if !s.Has(serverURL) {
		return "", nil
	}
	// A refresh token may be good for one use, and a second use may revoke the login.
	lock := flock.New(s.Path(serverURL) + ".lock")
	if _, err := lock.TryLockContext(ctx, 20*time.Millisecond); err != nil {
		return "", fmt.Errorf("lock the saved login: %w", err)
	}
	defer lock.Close()
	saved, usesKeyring := s.load(ctx, serverURL)
	switch {
	case saved.Token == nil:
		return "", nil
	case saved.Token.Valid() && saved.Token.AccessToken != refused:
		return saved.Token.AccessToken, nil
	case saved.Token.RefreshToken == "":
		return "", nil
	}
	token, err := saved.renew(ctx)
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		if status := refusal.Response.StatusCode; status >= http.StatusTooManyRequests {
			return "", fmt.Errorf("renew the login: the sign-in server answered HTTP %d", status)
		}
		return "", nil
	}
	if err != nil {
		return "", fmt.Errorf("renew the login: %w", err)
	}
	saved.Token = token
	_, err = s.save(context.WithoutCancel(ctx), serverURL, saved, usesKeyring)
	return token.AccessToken, err
}

// renew goes through clientcredentials because oauth2's own refresh cannot send the resource, which MCP requires.
func (g grant) renew(ctx context.Context) (*oauth2.Token, error) {
	config := clientcredentials.Config{
		ClientID: g.ClientID, ClientSecret: g.ClientSecret, TokenURL: g.TokenURL, AuthStyle: g.AuthStyle,
		EndpointParams: url.Values{"grant_type": {"refresh_token"}, "refresh_token": {g.Token.RefreshToken}, "resource": {g.Resource}},
	}
	token, err := config.Token(ctx)
	if err == nil {
		token.RefreshToken = cmp.Or(token.RefreshToken, g.Token.RefreshToken)
	}
	return token, err
}

// load returns a grant with no token if the login cannot be read: signing in again is the cure for every cause.
func (s Store) load(ctx context.Context, serverURL string) (saved grant, usesKeyring bool) {
	data, _ := atomicfile.Read(s.Path(serverURL))
	if usesKeyring = string(data) == inKeyring; usesKeyring {
		stored, _ := askKeyring(ctx, func() (string, error) { return keyring.Get(keyringService, s.account(serverURL)) })
		data = []byte(stored)
	}
	if json.Unmarshal(data, &saved) != nil {
		return grant{}, usesKeyring
	}
	return saved, usesKeyring
}

// save reports whether the keyring took the grant. There may be none, or the grant may be too big for it.
func (s Store) save(ctx context.Context, serverURL string, g grant, tryKeyring bool) (usesKeyring bool, err error) {
	data, err := json.Marshal(g)
	if err != nil {
		return false, err
	}
	if tryKeyring {
		stored := string(data)
		_, err := askKeyring(ctx, func() (string, error) { return "", keyring.Set(keyringService, s.account(serverURL), stored) })
		usesKeyring = err == nil
	}
	if usesKeyring {
		data = []byte(inKeyring)
	} else {
		// An older login would otherwise stay there with nothing pointing to it.
		_ = s.forgetInKeyring(ctx, serverURL)
	}
	return usesKeyring, atomicfile.Write(s.Path(serverURL), data, 0o600)
}

// Forget removes a server's login, if there is one.
func (s Store) Forget(ctx context.Context, serverURL string) error {
	if err := s.forgetInKeyring(ctx, serverURL); err != nil {
		return fmt.Errorf("remove the login from the keyring: %w; unlock the keyring and try again", err)
	}
	for _, path := range []string{s.Path(serverURL), s.Path(serverURL) + ".lock"} {
		if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

func (s Store) forgetInKeyring(ctx context.Context, serverURL string) error {
	if data, _ := atomicfile.Read(s.Path(serverURL)); string(data) != inKeyring {
		return nil
	}
	_, err := askKeyring(ctx, func() (string, error) { return "", keyring.Delete(keyringService, s.account(serverURL)) })
	if errors.Is(err, keyring.ErrNotFound) {
		return nil
	}
	return err
}

// askKeyring bounds a call that takes no context.
func askKeyring(ctx context.Context, call func() (string, error)) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, keyringWait)
	defer cancel()
	var value string
	done := make(chan error, 1)
	go func() {
		var err error
		value, err = call()
		done <- err
	}()
	select {
	case err := <-done:
		return value, err
	case <-ctx.Done():
		return "", ctx.Err()
	}
}
