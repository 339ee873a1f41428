package app

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"mcptrim/internal/proc"
	"mcptrim/mcpprobe"
	"mcptrim/mcpprobe/login"
)

// LoginPrompt is how a sign-in reaches the user. Only Visit must be set.
type LoginPrompt struct {
	login.Flow
	// NoBrowser leaves it to the user to open the address.
	NoBrowser bool
	// DryRun only finds out whether the server asks for a sign-in.
	DryRun bool
}

// LoginResult is the outcome of a sign-in that worked.
type LoginResult struct {
	// Needed is false if the server lists its tools to anybody, so that there was nothing to sign in to.
	Needed bool
	// File holds the token, or is "" if the keyring does.
	File string
	// Catalog is nil after a dry run on a server that asks for a sign-in.
	Catalog *mcpprobe.Catalog
}

func (a *App) logins() login.Store {
	return login.Store{Dir: filepath.Join(a.Host.DataDir(), "logins")}
}

// Login signs in to a remote server, given by name or URL, and lists its tools with the new token.
func (a *App) Login(ctx context.Context, server string, prompt LoginPrompt) (*LoginResult, error) {
	target, err := a.remoteTarget(server)
	if err != nil {
		return nil, err
	}
	result, err := a.signIn(ctx, target, prompt)
	if err != nil {
		return nil, fmt.Errorf("sign in to %s: %w", Source{Word: server}, err)
	}
	return result, nil
}

func (a *App) signIn(ctx context.Context, target mcpprobe.Target, prompt LoginPrompt) (*LoginResult, error) {
	catalog, err := mcpprobe.Probe(ctx, target, mcpprobe.Options{Now: a.Host.Now})
	challenge, needed := errors.AsType[*mcpprobe.Challenge](err)
	if !needed {
		return &LoginResult{Catalog: catalog}, err
	}
	if prompt.DryRun {
		return &LoginResult{Needed: true}, nil
	}
	flow := prompt.Flow
	if flow.ClientSecret == "" {
		flow.ClientSecret = a.Host.Getenv("MCPTRIM_CLIENT_SECRET")
	}
	if !prompt.NoBrowser {
		flow.Visit = func(address string) {
			prompt.Visit(address)
			proc.OpenBrowser(a.Host, address)
		}
	}
	usesKeyring, err := a.logins().SignIn(ctx, target.URL, challenge, flow)
	if err != nil {
		return nil, errors.New(target.Secrets().Mask(err.Error()))
	}
	result := &LoginResult{Needed: true}
	if !usesKeyring {
		result.File = a.logins().Path(target.URL)
	}
	if result.Catalog, err = mcpprobe.Probe(ctx, target, a.ProbeOptions()); err != nil {
		return nil, fmt.Errorf("the token is saved, but listing tools with it failed: %w", err)
	}
	return result, nil
}

// Logout forgets the login of a remote server, and reports whether there was one.
func (a *App) Logout(ctx context.Context, server string, dryRun bool) (bool, error) {
	target, err := a.remoteTarget(server)
	if err != nil || !a.logins().Has(target.URL) {
		return false, err
	}
	if dryRun {
		return true, nil
	}
	return true, a.logins().Forget(ctx, target.URL)
}

func (a *App) remoteTarget(server string) (mcpprobe.Target, error) {
	target, err := a.sourceTarget(Source{Word: server})
	if err == nil && !target.Remote() {
		err = &UsageError{Message: server + " runs on this machine, and only a remote server has a sign-in"}
	}
	return target, err
}
