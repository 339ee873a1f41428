package usage

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"

	"mcptrim/config/transcript"
	"mcptrim/internal/atomicfile"
)

// cacheHeader changes whenever the layout does, or what a reader makes of the same records.
const cacheHeader = "mcptrim history 4\n"

// loadCache returns the logs of the last scan. A cache that is missing, damaged or of another version is empty.
func loadCache(path, cli string) map[transcript.Source]*Log {
	data, _ := atomicfile.Read(path)
	data, ok := bytes.CutPrefix(data, []byte(cacheHeader))
	if !ok || len(data) < crc32.Size || binary.LittleEndian.Uint32(data) != crc32.ChecksumIEEE(data[crc32.Size:]) {
		return nil
	}
	c := codec{reading: true, data: data[crc32.Size:]}
	logs := map[transcript.Source]*Log{}
	for len(c.data) > 0 {
		log := &Log{CLI: cli}
		c.log(log)
		logs[log.Source] = log
	}
	return logs
}

func saveCache(path string, logs []*Log) error {
	c := codec{numbers: map[string]int{}}
	for _, log := range logs {
		c.log(log)
	}
	head := binary.LittleEndian.AppendUint32([]byte(cacheHeader), crc32.ChecksumIEEE(c.data))
	return atomicfile.Write(path, append(head, c.data...), 0o600)
}

// codec reads or writes the cache through one list of fields, so that the two cannot disagree and nothing but the
// listed counts, sizes and names is stored. With encoding/gob, decoding alone would outlast the rest of a warm scan.
type codec struct {
	reading bool
	data    []byte
	// A name is written out once, and by its number after that.
	names   []string
	numbers map[string]int
}

func (c *codec) log(l *Log) {
	for _, name := range []*string{&l.Source.Path, &l.Source.Key, &l.Source.Dir, &l.Conversation, &l.Dir} {
		c.name(name)
	}
	number(c, &l.Source.Size, &l.Source.Modified)
	number(c, &l.Damaged, &l.Ignored)
	list(c, &l.Requests, func(r *transcript.Request) {
		c.event(&r.Event)
		c.name(&r.Model)
		c.name(&r.Agent)
		number(c, &r.Plain, &r.CacheRead, &r.CacheWrite, &r.CacheWriteHour, &r.Output)
		c.flags(&r.Copy, &r.AfterPrompt, &r.AfterCompaction)
	})
	list(c, &l.Calls, func(call *transcript.Call) {
		c.event(&call.Event)
		c.name(&call.Server)
		c.name(&call.Tool)
		number(c, &call.Request, &call.ResultTokens)
		c.flags(&call.Copy, &call.Scripted)
	})
	list(c, &l.Offers, func(offer *transcript.Offer) {
		c.name(&offer.Wire)
		number(c, &offer.Bytes)
	})
}

func (c *codec) event(e *transcript.Event) {
	// A hash fills its eight bytes, which a variable length would only slow down.
	if !c.reading {
		c.data = binary.LittleEndian.AppendUint64(c.data, e.ID)
	} else if len(c.data) >= 8 {
		e.ID, c.data = binary.LittleEndian.Uint64(c.data), c.data[8:]
	}
	number(c, &e.Origin)
	number(c, &e.Time)
}

func number[T int | int64 | uint64](c *codec, values ...*T) {
	for _, value := range values {
		if !c.reading {
			c.data = binary.AppendUvarint(c.data, uint64(*value))
		} else if read, size := binary.Uvarint(c.data); size > 0 {
			*value, c.data = T(read), c.data[size:]
		} else {
			c.data = nil
		}
	}
}

func (c *codec) flags(values ...*bool) {
	bits := 0
	for i, value := range values {
		if *value {
			bits |= 1 << i
		}
	}
	number(c, &bits)
	for i, value := range values {
		*value = bits&(1<<i) != 0
	}
}

// length codes a count of things that take at least a byte each.
func (c *codec) length(n int) int {
	if number(c, &n); c.reading {
		return max(0, min(n, len(c.data)))
	}
	return n
}

func list[T any](c *codec, items *[]T, code func(*T)) {
	if n := c.length(len(*items)); c.reading && n > 0 {
		*items = make([]T, n)
	}
	for i := range *items {
		code(&(*items)[i])
	}
}

// name codes an empty name as 0, a new one as 1 and its text, and a known one by its number.
func (c *codec) name(name *string) {
	const empty, spelt, firstNumber = 0, 1, 2
	code := empty
	if *name != "" {
		code = max(spelt, c.numbers[*name])
	}
	switch number(c, &code); {
	case code == spelt && c.reading:
		n := c.length(0)
		*name, c.data = string(c.data[:n]), c.data[n:]
		c.names = append(c.names, *name)
	case code == spelt:
		c.length(len(*name))
		c.data = append(c.data, *name...)
		c.numbers[*name] = firstNumber + len(c.numbers)
	case code >= firstNumber && code-firstNumber < len(c.names):
		*name = c.names[code-firstNumber]
	}
}
