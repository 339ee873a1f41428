// Package verify runs a real CLI for one prompt against a stand-in for the model API, and compares what it sends with
// the policy and with what mcptrim shows.
package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"mcptrim/config"
	"mcptrim/internal/host"
	"mcptrim/internal/proc"
	"mcptrim/internal/secret"
	"mcptrim/mcpprobe"
)

const (
	// DefaultWait is how long a CLI is told to wait for its servers.
	DefaultWait = time.Minute
	// startLimit is the time that a CLI has besides that.
	startLimit = time.Minute
	// exitLimit is the time that a CLI has to stop its servers in its own way, once it has been answered.
	exitLimit = 3 * time.Second
)

// Target is a CLI to run.
type Target struct {
	Host     host.Host
	Program  string
	Verifier config.Verifier
	Agent    string
	Wait     time.Duration // 0 means DefaultWait
	// Secrets are hidden in what the CLI prints.
	Secrets *secret.Values
}

// Capture is what a run showed.
type Capture struct {
	Version string
	// Launch and Reading are nil if the run failed.
	Launch  *config.Launch
	Reading *config.Reading
	// ForeignKey is set when the CLI offered the stand-in a key of the user's.
	ForeignKey bool
}

// Run starts the CLI in the launch folder. When it returns, no process is left and the user's files are as they were.
func Run(ctx context.Context, target Target) (capture Capture, err error) {
	api, err := listen(ctx)
	if err != nil {
		return capture, fmt.Errorf("serve the stand-in model API: %w", err)
	}
	defer api.close()
	scratch, err := os.MkdirTemp("", "mcptrim-verify-")
	if err != nil {
		return capture, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()

	trial := config.Trial{URL: api.url(), Scratch: host.RealPath(scratch), Agent: target.Agent, Wait: cmp.Or(target.Wait, DefaultWait)}
	launch, err := target.Verifier.Aim(trial)
	if err != nil {
		return capture, fmt.Errorf("not started: %w", err)
	}
	if err := furnish(launch); err != nil {
		return capture, fmt.Errorf("copy its settings: %w", err)
	}
	tidy := watch(launch)
	defer func() { err = errors.Join(err, tidy()) }()
	api.serve(launch.Read)

	ctx, cancel := context.WithTimeoutCause(ctx, trial.Wait+startLimit, fmt.Errorf("it asked no model within %v", trial.Wait+startLimit))
	defer cancel()
	spec := proc.Spec{Command: target.Program, Dir: target.Host.Dir, Env: environment(target.Host, launch.Env)}
	capture.Version = version(ctx, spec, target.Secrets)
	said, err := run(ctx, spec, launch.Args, api.done)

	api.mu.Lock()
	defer api.mu.Unlock()
	if api.reading != nil {
		capture.Launch, capture.Reading, capture.ForeignKey = launch, api.reading, api.foreignKey
		return capture, nil
	}
	if err == nil && api.turns == 0 {
		err = errors.New("it ended without asking a model")
	} else if err == nil {
		err = errors.New("it ended without the request that shows its tools")
	}
	if lines := said.LastLines(target.Secrets); lines != "" {
		err = fmt.Errorf("%w; it printed:\n%s", err, lines)
	}
	return capture, err
}

// run returns the end of what a program prints before it exits, or shortly after done.
func run(ctx context.Context, spec proc.Spec, args []string, done <-chan struct{}) (*mcpprobe.Tail, error) {
	said := &mcpprobe.Tail{}
	if ctx.Err() != nil {
		return said, context.Cause(ctx)
	}
	spec.Args, spec.Stdout, spec.Stderr = args, said, said
	child, err := proc.Start(spec)
	if err != nil {
		return said, err
	}
	defer child.End()
	// Several CLIs add their input to the prompt, and wait for its end.
	child.Stdin.Close()
	var patience <-chan time.Time
	for {
		select {
		case <-done:
			done, patience = nil, time.After(exitLimit)
		case <-patience:
			return said, nil
		case <-child.Done():
			return said, nil
		case <-ctx.Done():
			return said, context.Cause(ctx)
		}
	}
}

// version asks the program, and returns "" if it does not say.
func version(ctx context.Context, spec proc.Spec, secrets *secret.Values) string {
	said, _ := run(ctx, spec, []string{"--version"}, nil)
	// A warning may come first, and name a version of something else.
	lines := strings.Split(said.LastLines(secrets), "\n")
	slices.SortStableFunc(lines, func(a, b string) int { return len(a) - len(b) })
	return regexp.MustCompile(`\d+\.\d+\.\d+([-+][\w.]*\w)?`).FindString(strings.Join(lines, "\n"))
}

// environment lays a launch's variables over the user's. A proxy would not find the stand-in, and some CLIs believe
// PWD sooner than their working folder.
func environment(h host.Host, own map[string]string) []string {
	bypass := config.NoProxy(h.Getenv("NO_PROXY"), h.Getenv("no_proxy"))
	over := map[string]string{"NO_PROXY": bypass, "no_proxy": bypass, "PWD": h.Dir}
	maps.Copy(over, own)
	env := slices.DeleteFunc(slices.Clone(h.Env), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		_, replaced := over[name]
		return replaced
	})
	for name, value := range over {
		if value != "" {
			env = append(env, name+"="+value)
		}
	}
	return env
}
