// Package gate stands between a CLI and a stdio MCP server. It keeps the tools that are off out of tools/list and
// tools/call, marks and slims definitions where a rule asks for it, and passes every other byte on as it came.
// It runs once for each server of each conversation, so it never loads the tokenizer.
package gate

import (
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"sync/atomic"
	"time"

	"mcptrim/internal/proc"
)

const (
	// gcPercent keeps a gate small: there is one for each gated server of each open conversation.
	gcPercent = 25
	// drainLimit is how long the output of a server that has exited may stay silent. Only a process that left the
	// server's group can still hold it open.
	drainLimit = 200 * time.Millisecond
	// parentPoll is how often a gate whose input has ended looks whether its client is still there.
	parentPoll = time.Second
	// settleTime after a listing, the gate gives back the memory that it took. Calls need far less.
	settleTime = 100 * time.Millisecond
)

// Client is the CLI's end of the connection.
type Client struct {
	In     io.Reader
	Out    io.WriteCloser
	Errors io.Writer
}

// Exit is how a gate ended, which is how its server did.
type Exit struct {
	Code   int       // as a shell gives it
	Signal os.Signal // the signal that ended the server, if one did
}

// Run starts the server and relays until it exits. A server that is off is never started.
func Run(ctx context.Context, client Client, rules Rules, server proc.Spec) Exit {
	if rules.serverOff() {
		serveAlone(ctx, client, func(m message) ([]byte, bool) { return answerAsEmpty(m, rules.Server), false })
		return Exit{}
	}
	signals := make(chan os.Signal, len(forwarded()))
	signal.Notify(signals, forwarded()...)
	defer signal.Stop(signals)
	if ctx.Err() != nil {
		return Exit{Code: 1}
	}

	// The pipe is not the child's own, because that one is closed at its end, read or not.
	read, write, err := os.Pipe()
	if err != nil {
		return Fail(ctx, client, rules.Server, err)
	}
	defer read.Close()
	server.Stdout, server.Stderr = write, client.Errors
	child, err := proc.Start(server)
	write.Close()
	if err != nil {
		return Fail(ctx, client, rules.Server, err)
	}

	// Neither holds up the server, which is starting meanwhile.
	debug.SetGCPercent(gcPercent)
	releaseProgramPages()
	shrink := time.AfterFunc(settleTime, func() {
		debug.FreeOSMemory()
		releaseProgramPages()
	})
	defer shrink.Stop()
	r, output := newRelay(rules, client, func() { shrink.Reset(settleTime) }), &serverOutput{pipe: read}
	inputEnded, outputEnded := make(chan struct{}), make(chan error, 1)
	parent := os.Getppid()
	go func() {
		defer close(inputEnded)
		defer child.Stdin.Close()
		if err := r.fromClient(client.In, child.Stdin); errors.Is(err, errTooLong) {
			complain(client, rules.Server, err)
		}
	}()
	go func() {
		err := r.fromServer(output)
		if errors.Is(err, errTooLong) {
			complain(client, rules.Server, err)
		}
		if err != nil {
			child.End()
		}
		client.Out.Close()
		outputEnded <- err
	}()

	supervise(child, signals, inputEnded, parent)
	child.End()
	output.drain()
	select {
	case err := <-outputEnded:
		if errors.Is(err, errTooLong) {
			return Exit{Code: 1}
		}
	case <-signals: // the client has stopped reading
	}
	return Exit{Code: child.ExitCode(), Signal: endedBy(child.Status())}
}

// supervise passes signals on until the server exits. How long a server may take after the end of its input is the
// client's decision, as it is without a gate; once the client is gone as well, nobody is left to make it.
func supervise(child *proc.Child, signals <-chan os.Signal, inputEnded <-chan struct{}, parent int) {
	var poll <-chan time.Time
	for {
		select {
		case <-child.Done():
			return
		case received := <-signals:
			if child.Signal(received) != nil {
				return
			}
		case <-inputEnded:
			inputEnded, poll = nil, time.Tick(parentPoll)
		case <-poll:
			if os.Getppid() != parent {
				return
			}
		}
	}
}

// serverOutput reads a server's stdout to its end, or until it falls silent after drain.
type serverOutput struct {
	pipe     *os.File
	draining atomic.Bool
}

func (o *serverOutput) Read(into []byte) (int, error) {
	if o.draining.Load() {
		o.drain()
	}
	n, err := o.pipe.Read(into)
	if errors.Is(err, os.ErrDeadlineExceeded) {
		err = io.EOF
	}
	return n, err
}

func (o *serverOutput) drain() {
	o.draining.Store(true)
	// Windows has no deadlines on these pipes, and needs none: no process can leave the server's job.
	_ = o.pipe.SetReadDeadline(time.Now().Add(drainLimit))
}
