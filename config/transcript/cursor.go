package transcript

import (
	"bytes"
	"encoding/binary"
	"iter"
	"math/bits"

	"github.com/tidwall/gjson"
)

// Cursor reads JSON in one pass, without copying. Transcripts are mostly long strings that only need measuring,
// and it steps over those several times faster than a general parser. It checks nesting, not every token.
type Cursor struct {
	data   []byte
	at     int
	failed bool
}

// NewCursor starts at the first value of data.
func NewCursor(data []byte) *Cursor { return &Cursor{data: data} }

// Failed reports whether what has been read was cut off or out of shape.
func (c *Cursor) Failed() bool { return c.failed }

func (c *Cursor) fail() { c.failed, c.at = true, len(c.data) }

// Peek returns the first byte of the next value, or 0 at the end.
func (c *Cursor) Peek() byte {
	for ; c.at < len(c.data); c.at++ {
		if b := c.data[c.at]; b > ' ' {
			return b
		}
	}
	return 0
}

func (c *Cursor) take(b byte) bool {
	if c.Peek() != b {
		return false
	}
	c.at++
	return true
}

// Members yields the keys of an object, each with the cursor at its value. A value that is left unread is skipped,
// and so is anything but an object.
func (c *Cursor) Members() iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for more := c.enter('{', '}'); more; {
			key := c.key()
			start := c.at
			more = yield(key) && c.advance(start, '}')
		}
	}
}

// Items is Members for a list.
func (c *Cursor) Items() func(yield func() bool) {
	return func(yield func() bool) {
		for more := c.enter('[', ']'); more; {
			c.Peek()
			start := c.at
			more = yield() && c.advance(start, ']')
		}
	}
}

func (c *Cursor) enter(opening, closing byte) bool {
	if !c.take(opening) {
		c.Raw()
		return false
	}
	return !c.take(closing)
}

func (c *Cursor) key() []byte {
	key := c.Bytes()
	if !c.take(':') {
		c.fail()
	}
	c.Peek()
	return key
}

// advance moves past the value that began at start, and reports whether another follows.
func (c *Cursor) advance(start int, closing byte) bool {
	if c.at == start {
		c.Raw()
	}
	if c.take(',') {
		return true
	}
	if !c.take(closing) {
		c.fail()
	}
	return false
}

// Raw reads the next value and returns it as it is written.
func (c *Cursor) Raw() []byte {
	first := c.Peek()
	start := c.at
	switch first {
	case '"':
		c.skipString()
	case '{', '[':
		c.skipNested()
	default:
		for c.at < len(c.data) && c.data[c.at] > ' ' && c.data[c.at] != ',' && c.data[c.at] != '}' && c.data[c.at] != ']' {
			c.at++
		}
	}
	return c.data[start:c.at]
}

func (c *Cursor) skipNested() {
	for depth := 0; c.at < len(c.data); {
		switch c.data[c.at] {
		case '"':
			c.skipString()
			continue
		case '{', '[':
			depth++
		case '}', ']':
			depth--
		}
		if c.at++; depth == 0 {
			return
		}
	}
	c.fail()
}

// Bytes reads a string and returns it with its escapes still in place. Any other value gives nil.
func (c *Cursor) Bytes() []byte {
	if c.Peek() != '"' {
		c.Raw()
		return nil
	}
	start := c.at
	if c.skipString(); c.failed {
		return nil
	}
	return c.data[start+1 : c.at-1]
}

// Unescape decodes what Bytes returned.
func Unescape(escaped []byte) string {
	if bytes.IndexByte(escaped, '\\') < 0 {
		return string(escaped)
	}
	return gjson.Parse(`"` + string(escaped) + `"`).Str
}

// Int reads the whole part of a number. Any other value, and a number that no count reaches, gives 0.
func (c *Cursor) Int() int {
	const most = 1 << 40
	n := 0
	for _, digit := range c.Raw() {
		if digit < '0' || digit > '9' {
			break
		}
		if n = n*10 + int(digit-'0'); n > most {
			return 0
		}
	}
	return n
}

// skipString moves from an opening quote to just past the closing one.
func (c *Cursor) skipString() {
	for c.at++; ; {
		stop := nextStop(c.data[c.at:])
		if stop < 0 {
			c.fail()
			return
		}
		if c.at += stop + 1; c.data[c.at-1] == '"' {
			return
		}
	}
}

// nextStop finds the first quote that follows no backslash, or backslash that follows one, sixteen bytes at a time.
// It passes over other escapes, of which source code and JSON results are full.
func nextStop(data []byte) int {
	const tops = 0x8080808080808080
	var earlier uint64
	at := 0
	for ; at <= len(data)-16; at += 16 {
		block := (*[16]byte)(data[at : at+16])
		a, b := binary.LittleEndian.Uint64(block[:]), binary.LittleEndian.Uint64(block[8:])
		slashesA, slashesB := marks(a, '\\'), marks(b, '\\')
		escapedA, escapedB := slashesA<<8|earlier>>56, slashesB<<8|slashesA>>56
		a, b = marks(a, '"')&^escapedA|slashesA&escapedA, marks(b, '"')&^escapedB|slashesB&escapedB
		if (a|b)&tops != 0 {
			if a&tops != 0 {
				return at + bits.TrailingZeros64(a&tops)/8
			}
			return at + 8 + bits.TrailingZeros64(b&tops)/8
		}
		earlier = slashesB
	}
	for ; at < len(data); at++ {
		if escaped := at > 0 && data[at-1] == '\\'; data[at] == '"' && !escaped || data[at] == '\\' && escaped {
			return at
		}
	}
	return -1
}

// marks sets the top bit of each byte of word that equals b. It may also mark a # after a quote or a ] after a
// backslash, which skipString steps over.
func marks(word uint64, b byte) uint64 {
	const ones = 0x0101010101010101
	x := word ^ ones*uint64(b)
	return (x - ones) &^ x
}
