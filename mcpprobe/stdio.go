package mcpprobe

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mcptrim/internal/proc"
	"mcptrim/internal/secret"
)

// lastWordsWait lets the exit of a server and the end of its output catch up with each other.
const lastWordsWait = 700 * time.Millisecond

// process is a link to a server on stdio. It is its own connection, because the SDK's ends at the first line that is
// not JSON-RPC, and real servers print banners and logs there.
type process struct {
	child   *proc.Child
	lines   *bufio.Scanner
	said    Tail // stderr, and what on stdout is not JSON-RPC
	secrets *secret.Values
	fail    context.CancelCauseFunc
	writing sync.Mutex
}

var errEnded = errors.New("closed its output before it answered")

func start(target Target, secrets *secret.Values, fail context.CancelCauseFunc) (*process, error) {
	p := &process{secrets: secrets, fail: fail}
	var err error
	p.child, err = proc.Start(proc.Spec{Command: target.Command, Args: target.Args, Env: target.Environ(), Dir: target.Dir, Stderr: &p.said})
	if err != nil {
		return nil, err
	}
	p.lines = bufio.NewScanner(p.child.Stdout)
	p.lines.Buffer(make([]byte, 64<<10), MaxBytes)
	p.lines.Split(scanLongLines())
	go func() {
		// A grandchild may keep the output open after the server is gone.
		<-p.child.Done()
		time.AfterFunc(lastWordsWait, func() { fail(errEnded) })
	}()
	return p, nil
}

// scanLongLines is bufio.ScanLines without its search from the start of the line after every read.
func scanLongLines() bufio.SplitFunc {
	searched := 0
	return func(data []byte, atEOF bool) (int, []byte, error) {
		if !atEOF && bytes.IndexByte(data[searched:], '\n') < 0 {
			searched = len(data)
			return 0, nil, nil
		}
		searched = 0
		return bufio.ScanLines(data, atEOF)
	}
}

func (p *process) Connect(ctx context.Context) (mcp.Connection, error) {
	// A write to a server that does not read would otherwise outlast the deadline.
	context.AfterFunc(ctx, func() { p.Close() })
	return p, nil
}

func (p *process) SessionID() string { return "" }

// Close starts to end the server; hangUp waits for that.
func (p *process) Close() error {
	go p.child.End()
	return nil
}

func (p *process) hangUp() { p.child.End() }

func (p *process) Read(context.Context) (jsonrpc.Message, error) {
	for p.lines.Scan() {
		line := bytes.TrimSpace(bytes.TrimPrefix(p.lines.Bytes(), []byte("\uFEFF")))
		if bytes.HasPrefix(line, []byte("{")) && bytes.Contains(line, []byte(`"jsonrpc"`)) {
			message, err := jsonrpc.DecodeMessage(line)
			if err == nil {
				return message, nil
			}
			if tooDeep(line) {
				p.fail(errTooDeep())
			}
		}
		if len(line) > 0 {
			_, _ = p.said.Write(line)
			_, _ = p.said.Write([]byte("\n"))
		}
	}
	if errors.Is(p.lines.Err(), bufio.ErrTooLong) {
		p.fail(errTooLarge())
	}
	p.fail(errEnded)
	return nil, io.EOF
}

func (p *process) Write(_ context.Context, message jsonrpc.Message) error {
	data, err := jsonrpc.EncodeMessage(message)
	if err != nil {
		return err
	}
	p.writing.Lock()
	defer p.writing.Unlock()
	if _, err = p.child.Stdin.Write(append(data, '\n')); err != nil {
		p.fail(errEnded)
	}
	return err
}

func (p *process) explain(err error) error {
	if _, limit := errors.AsType[limitError](err); limit || errors.Is(err, context.Canceled) {
		return err
	}
	if errors.Is(err, errEnded) {
		if status := p.child.Status(); status.Exited() {
			err = fmt.Errorf("exited with status %d before it answered", status.ExitCode())
		} else {
			err = fmt.Errorf("ended before it answered (%v)", status)
		}
	}
	if said := p.said.LastLines(p.secrets); said != "" {
		return fmt.Errorf("%w; it last printed:\n%s", err, said)
	}
	return err
}

// Tail keeps the end of what is written to it. It is safe for concurrent use.
type Tail struct {
	mu   sync.Mutex
	data []byte
	cut  bool
}

const (
	tailBytes = 32 << 10

	shownLines     = 6
	shownLineRunes = 300
)

func (t *Tail) Write(data []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.data = append(t.data, data[max(0, len(data)-2*tailBytes-1):]...)
	if len(t.data) > 2*tailBytes {
		t.data, t.cut = append(t.data[:0], t.data[len(t.data)-tailBytes:]...), true
	}
	return len(data), nil
}

// LastLines returns a few lines, indented. It masks before it shortens, since half a secret would no longer be recognised.
func (t *Tail) LastLines(secrets *secret.Values) string {
	t.mu.Lock()
	defer t.mu.Unlock()
	said := secrets.Mask(ansi.Strip(string(t.data)))
	if t.cut {
		said = said[len(said)/2:]
	}
	var lines []string
	for line := range strings.Lines(strings.ToValidUTF8(said, "")) {
		// The frames of a stack trace would push out the line that gives the cause.
		if line = strings.TrimSpace(line); line == "" || strings.HasPrefix(line, "at ") {
			continue
		}
		if runes := []rune(line); len(runes) > shownLineRunes {
			line = string(runes[:shownLineRunes/2]) + "…" + string(runes[len(runes)-shownLineRunes/2:])
		}
		lines = append(lines, "  "+line)
	}
	return strings.Join(lines[max(0, len(lines)-shownLines):], "\n")
}
