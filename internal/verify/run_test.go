//go:build unix

package verify

import (
	"context"
	"errors"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"mcptrim/config"
	"mcptrim/internal/host"
	"mcptrim/internal/secret"
)

type aimFunc func(config.Trial) (*config.Launch, error)

func (aimFunc) Hooks() []config.Ref                              { return nil }
func (f aimFunc) Aim(trial config.Trial) (*config.Launch, error) { return f(trial) }

func TestCancelledRunLeavesNothingBehind(t *testing.T) {
	dir := t.TempDir()
	program, litter := filepath.Join(dir, "cli"), filepath.Join(dir, "litter")
	if err := os.WriteFile(program, []byte("#!/bin/sh\n[ \"$1\" = --version ] && echo 'a warning about node 20.1.0' && echo 1.2.3 && exit\necho >litter; exec sleep 60\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	go func() {
		for absent(litter) && ctx.Err() == nil {
			time.Sleep(5 * time.Millisecond)
		}
		cancel()
	}()
	var scratch string
	capture, err := Run(ctx, Target{
		Host: host.At(dir, dir, "PATH="+os.Getenv("PATH")), Program: program, Secrets: &secret.Values{},
		Verifier: aimFunc(func(trial config.Trial) (*config.Launch, error) {
			scratch = trial.Scratch
			return &config.Launch{Litter: []string{litter}}, nil
		}),
	})
	if !errors.Is(err, context.Canceled) || capture.Version != "1.2.3" || !absent(litter) || !absent(scratch) {
		t.Errorf("got %+v and %v; litter gone: %t, scratch gone: %t", capture, err, absent(litter), absent(scratch))
	}
}

func TestStandInIsReachedWithoutAProxy(t *testing.T) {
	env := host.Host{Env: environment(host.Host{Env: []string{"no_proxy=corp.example", "KEY=mine", "KEEP=1"}}, map[string]string{"KEY": ""})}
	if _, set := env.LookupEnv("KEY"); set || env.Getenv("KEEP") != "1" || env.Getenv("NO_PROXY") != "corp.example,127.0.0.1" {
		t.Errorf("got %q", env.Env)
	}
}

func TestStandInAnswersInEachAPI(t *testing.T) {
	// Where each API's answer has the input of a call.
	for path, input := range map[string]string{
		"/v1/messages?beta=true":                         "delta.partial_json",
		"/v1/responses":                                  "item.arguments",
		"/v1/chat/completions":                           "choices.0.delta.tool_calls.0.function.arguments",
		"/v1beta/models/m:streamGenerateContent?alt=sse": "candidates.0.content.parts.0.functionCall.args",
	} {
		api, err := listen(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		defer api.close()
		call := config.CallWith("start", map[string]string{"task": "say \"OK\"\n"})
		api.serve(config.ReadTurn(call, func(r *config.Request) *config.Reading { return &config.Reading{Tools: r.Tools} }))
		post := func(prompt, tool, key string) (events []gjson.Result) {
			request, _ := http.NewRequest(http.MethodPost, api.url()+path, strings.NewReader(`{"stream":true,"input":"`+prompt+`","tools":[{"name":"`+tool+`"}]}`))
			request.Header.Set("Authorization", "Bearer "+key)
			response, err := http.DefaultClient.Do(request)
			if err != nil {
				t.Fatal(err)
			}
			defer response.Body.Close()
			body, _ := io.ReadAll(response.Body)
			for line := range strings.Lines(string(body)) {
				if data, ok := strings.CutPrefix(line, "data: {"); ok && !gjson.Valid("{"+data) {
					t.Errorf("%s: no JSON: %s", path, line)
				} else if ok {
					events = append(events, gjson.Parse("{"+data))
				}
			}
			return events
		}

		called := false
		for _, event := range post(config.TrialPrompt, "start", config.StandInKey) {
			called = called || event.Get(input).String() == call.Input
		}
		api.mu.Lock()
		if !called || api.reading != nil || api.foreignKey {
			t.Errorf("%s: after the first request: called %t, reading %v, foreign key %t", path, called, api.reading, api.foreignKey)
		}
		api.mu.Unlock()
		post(config.TrialPrompt+config.AgentPrompt, "mains", config.StandInKey)
		post(config.AgentPrompt, "agents", "my-own-key")
		<-api.done
		if api.reading.Tools[0].Name != "agents" || !api.foreignKey {
			t.Errorf("%s: read %v, foreign key %t", path, api.reading.Tools, api.foreignKey)
		}
	}
}
