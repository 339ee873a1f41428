package gate

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"sync"

	"mcptrim/mcpprobe"
)

// bufferBytes is how much of a line is read before the gate decides whether it needs the rest.
const bufferBytes = 64 << 10

var errTooLong = fmt.Errorf("a message that the gate has to read is longer than the limit of %d MiB", mcpprobe.MaxBytes>>20)

// lineWriter lets both directions write to the client without cutting into each other's lines.
type lineWriter struct {
	mu sync.Mutex
	to io.Writer
}

// write sends a line, or its start and then its rest, piece by piece, from the reader.
func (w *lineWriter) write(start []byte, rest *bufio.Reader) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	for piece, more := start, rest != nil; ; {
		if len(piece) > 0 {
			if _, err := w.to.Write(piece); err != nil {
				return err
			}
		}
		if !more {
			return nil
		}
		var err error
		piece, err = rest.ReadSlice('\n')
		more = errors.Is(err, bufio.ErrBufferFull)
	}
}

// copyLines copies in to out, with each line replaced by what rewrite returns for it. A line that outgrows the buffer
// is streamed, not held, if its start is enough for harmless to say that rewrite would leave it alone.
func copyLines(out *lineWriter, in io.Reader, harmless func(start []byte) bool, rewrite func(line []byte) []byte) error {
	reader := bufio.NewReaderSize(in, bufferBytes)
	for {
		line, err := reader.ReadSlice('\n')
		if errors.Is(err, bufio.ErrBufferFull) {
			if harmless(line) {
				if err := out.write(line, reader); err != nil {
					return err
				}
				continue
			}
			line, err = readRest(line, reader)
		}
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		if failed := out.write(rewrite(line), nil); failed != nil || err != nil {
			return failed
		}
	}
}

func readRest(start []byte, reader *bufio.Reader) ([]byte, error) {
	pieces, size := [][]byte{bytes.Clone(start)}, len(start)
	for {
		piece, err := reader.ReadSlice('\n')
		if size += len(piece); size > mcpprobe.MaxBytes {
			return nil, errTooLong
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return bytes.Join(append(pieces, piece), nil), err
		}
		pieces = append(pieces, bytes.Clone(piece))
	}
}
