//go:build unix

package mcpprobe

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"
)

func shell(script string, args ...string) Target {
	return Target{Transport: Stdio, Command: "sh", Args: append([]string{"-c", script}, args...)}
}

func TestLastAnswerCountsWhenTheServerEndsRightAfterIt(t *testing.T) {
	t.Parallel()
	const greet = `read _; echo '{"jsonrpc":"2.0","id":1,"result":{}}'; read _; read _; `
	for range 20 {
		if got := names(mustProbe(t, shell(greet+`echo '{"jsonrpc":"2.0","id":2,"result":{"tools":[{"name":"a"}]}}'`))); got != "a" {
			t.Fatalf("got %q", got)
		}
		_ = mustFail(t, shell(`read _; printf '{"jsonrpc":"2.0","id":1,"error":{"code":1,"message":"no %s"}}\n' key`), "no key")
	}
}

func TestFirstListingStandsWhenTheSecondFails(t *testing.T) {
	t.Parallel()
	catalog := mustProbe(t, shell(`read _; echo '{"jsonrpc":"2.0","id":1,"result":{}}'; read _; read _
		echo '{"jsonrpc":"2.0","method":"notifications/tools/list_changed"}'
		echo '{"jsonrpc":"2.0","id":2,"result":{"tools":[{"name":"a","inputSchema":{"type":"object"}}]}}'`))
	if names(catalog) != "a" || len(catalog.Warnings) != 1 {
		t.Errorf("got tools %q and warnings %q", names(catalog), catalog.Warnings)
	}
}

func TestServerBehindALauncherIsGoneAfterAnAnswerOrAnInterrupt(t *testing.T) {
	t.Parallel()
	for _, hang := range []string{"none", "tools/list"} {
		// Every process of the server holds this pipe, so it reads to its end once the last is gone.
		pipe := filepath.Join(t.TempDir(), "held")
		if err := syscall.Mkfifo(pipe, 0o600); err != nil {
			t.Fatal(err)
		}
		server := mock("--stubborn", "--hang="+hang, "a")
		target := shell(`trap '' TERM; exec 3>"$0"; "$@"; sleep 60`, append([]string{pipe, server.Command}, server.Args...)...)
		target.Inherited = server.Inherited
		ctx, interrupt := context.WithCancel(t.Context())
		gone := make(chan error, 1)
		go func() {
			held, err := os.Open(pipe)
			if err == nil {
				defer held.Close()
				if hang != "none" {
					interrupt()
				}
				_, err = io.ReadAll(held)
			}
			gone <- err
		}()
		if _, err := Probe(ctx, target, Options{}); !errors.Is(err, ctx.Err()) {
			t.Errorf("got %v, want %v", err, ctx.Err())
		}
		interrupt()
		select {
		case err := <-gone:
			if err != nil {
				t.Error(err)
			}
		case <-time.After(30 * time.Second):
			t.Errorf("hanging on %s, a process is left", hang)
		}
	}
}
