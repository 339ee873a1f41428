package app

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"mcptrim/config"
	"mcptrim/internal/proc"
	"mcptrim/internal/secret"
	"mcptrim/internal/text"
	"mcptrim/internal/verify"
)

// VerifyRequest says which CLIs to run, and as which agent.
type VerifyRequest struct {
	CLI, Agent string // "" for every installed CLI, and for the main agent
	// Wait is how long a CLI waits for its servers; 0 means verify.DefaultWait.
	Wait time.Duration
}

// Verification is a check that is ready to run. It shares nothing with any Workspace, so it can run on any goroutine.
type Verification struct {
	// Hooks are the places where the repository defines code that the CLIs may run. Ask before running if there are any.
	Hooks []string

	request VerifyRequest
	w       *Workspace
	clis    []*CLI
	missing []string
}

// VerifyReport is what the CLIs sent.
type VerifyReport struct {
	// OK is set when every CLI ran and none had a mismatch.
	OK    bool           `json:"ok"`
	Agent string         `json:"agent,omitempty"`
	CLIs  []VerifyResult `json:"clis"`
	// NotInstalled are the CLIs that have servers here and no program on the PATH.
	NotInstalled []string `json:"notInstalled,omitempty"`
}

// VerifyResult is one CLI's part of a report.
type VerifyResult struct {
	CLI     string `json:"cli"`
	Title   string `json:"title"`
	Version string `json:"version"`
	OK      bool   `json:"ok"`
	// Error says why there was no request to compare.
	Error string `json:"error,omitempty"`
	verify.Outcome
}

// Label names the CLI and its version.
func (r *VerifyResult) Label() string { return strings.TrimSpace(r.Title + " " + r.Version) }

// PrepareVerify finds the CLIs to run, and starts nothing. It refuses while a server of the repository is unapproved,
// since some CLIs start those unasked when they run without a terminal.
func (a *App) PrepareVerify(ctx context.Context, request VerifyRequest) (*Verification, error) {
	w, err := a.Load(ctx)
	if err != nil {
		return nil, err
	}
	chosen, err := w.Chosen(request.CLI, request.Agent)
	if err != nil {
		return nil, err
	}
	var unapproved []string
	for _, server := range w.Servers {
		if slices.ContainsFunc(server.Entries, func(entry Entry) bool { return !w.approvals.Allows(w.Place, entry.Entry) }) {
			unapproved = append(unapproved, server.Name)
		}
	}
	if len(unapproved) > 0 {
		return nil, fmt.Errorf("a CLI could start %s, which the repository defines and you have not approved; look at it with `mcptrim trust`",
			text.Some(slices.Compact(unapproved), 5))
	}
	v := &Verification{request: request, w: w}
	for _, cli := range chosen {
		if !cli.Installed {
			v.missing = append(v.missing, cli.Name)
			continue
		}
		v.clis = append(v.clis, cli)
		for _, hook := range cli.reader.Hooks() {
			v.Hooks = append(v.Hooks, hook.Cite(a.Host))
		}
	}
	v.Hooks = distinct(v.Hooks)
	switch {
	case len(chosen) == 0:
		return nil, errors.New("there is nothing to verify: no CLI has a server here")
	case len(v.clis) == 0:
		return nil, fmt.Errorf("there is nothing to verify: %s is not on the PATH", strings.Join(v.missing, " or "))
	}
	return v, nil
}

// Run lists the servers' tools afresh, and then starts each CLI in turn. progress, which may be nil, is told each step.
func (v *Verification) Run(ctx context.Context, progress func(step string)) (*VerifyReport, error) {
	if progress == nil {
		progress = func(string) {}
	}
	// The CLIs read the files as they are now, not as they were when the user was asked.
	now, err := v.w.app.PrepareVerify(ctx, v.request)
	if err != nil {
		return nil, err
	} else if !slices.Equal(now.Hooks, v.Hooks) {
		return nil, errors.New("the repository's hooks have changed since you were asked; verify again")
	}
	w := now.w
	started := slices.DeleteFunc(slices.Clone(w.Servers), func(s *Server) bool { return !slices.ContainsFunc(now.clis, s.In) })
	if err := w.Refresh(ctx, started, func(waiting []string) { progress("Listing the tools of " + text.Some(waiting, 3)) }); err != nil {
		return nil, err
	}
	expected, err := w.newExpecter(ctx, v.request.Agent)
	if err != nil {
		return nil, err
	}
	report := &VerifyReport{OK: true, Agent: v.request.Agent, NotInstalled: now.missing}
	for _, cli := range now.clis {
		progress("Running " + cli.Title)
		result := VerifyResult{CLI: cli.Name, Title: cli.Title}
		capture, err := now.capture(ctx, cli)
		if result.Version = capture.Version; err != nil {
			result.Error = err.Error()
		} else {
			result.Outcome = verify.Judge(expected.of(cli), capture)
		}
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		result.OK = err == nil && len(result.Mismatches) == 0
		report.CLIs, report.OK = append(report.CLIs, result), report.OK && result.OK
	}
	return report, nil
}

func (v *Verification) capture(ctx context.Context, cli *CLI) (verify.Capture, error) {
	h := v.w.app.Host
	// Looked up from the home, a relative folder on the PATH cannot lead into the repository.
	program, err := proc.LookPath(cli.Name, h.Home, h.Env)
	if err != nil {
		return verify.Capture{}, err
	}
	return verify.Run(ctx, verify.Target{
		Host: h, Program: program, Verifier: cli.reader, Agent: v.request.Agent, Wait: v.request.Wait,
		Secrets: secretsOf(h.Env, cli.reader.Setup().Servers),
	})
}

// secretsOf gathers all that a CLI could repeat of its environment and its servers' entries.
func secretsOf(environ []string, entries []*config.Entry) *secret.Values {
	secrets := &secret.Values{}
	secrets.AddEnviron(environ)
	for _, entry := range entries {
		secrets.Join(entry.Target.Secrets())
	}
	return secrets
}
