package transcript

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"os"
	"sync"

	"github.com/tidwall/gjson"
)

// MaxLineBytes is the longest record that is read. A longer one counts as damaged.
const MaxLineBytes = 64 << 20

// readers are small enough to stay in the processor's cache while their lines are parsed.
var readers = sync.Pool{New: func() any { return bufio.NewReaderSize(nil, 128<<10) }}

// Lines calls visit with each record of a JSONL file. The bytes hold only during the call.
func (b *Builder) Lines(path string, visit func(line []byte)) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	reader := readers.Get().(*bufio.Reader)
	defer readers.Put(reader)
	reader.Reset(file)

	var long []byte
	for err == nil {
		var line []byte
		line, err = reader.ReadSlice('\n')
		if errors.Is(err, bufio.ErrBufferFull) {
			long = append(long[:0], line...)
			for errors.Is(err, bufio.ErrBufferFull) {
				if line, err = reader.ReadSlice('\n'); len(long) <= MaxLineBytes {
					long = append(long, line...)
				}
			}
			line = long
		}
		record := bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff")))
		switch {
		case len(record) == 0:
		// Only the last line can be in the middle of being written, so only that one is checked in full.
		case len(line) > MaxLineBytes, record[0] != '{', record[len(record)-1] != '}', err != nil && !wellFormed(record):
			b.Damaged++
		default:
			visit(record)
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// Records is Lines for a reader that looks fields up by name. visit reports whether it had a use for the record.
func (b *Builder) Records(path string, visit func(record gjson.Result) bool) error {
	return b.Lines(path, func(line []byte) {
		switch {
		case !wellFormed(line):
			b.Damaged++
		case !visit(gjson.ParseBytes(line)):
			b.Ignored++
		}
	})
}

func wellFormed(record []byte) bool {
	c := NewCursor(record)
	return len(c.Raw()) == len(record) && !c.Failed()
}

// Int reads a count at a path.
func Int(value gjson.Result, path string) int { return int(value.Get(path).Int()) }
