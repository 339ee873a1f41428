package transcript

import (
	"bytes"

	"github.com/tidwall/gjson"
)

const (
	// BytesPerToken turns a size into an estimate. Tokenising every result would take longer than the whole scan.
	BytesPerToken = 4
	// mediaTokens stands for a picture or a document, whose encoded size says nothing about its tokens.
	mediaTokens = 1600
	// maxDepth is far deeper than any CLI wraps a result.
	maxDepth = 32
)

// Content is what a tool returned.
type Content struct {
	JSON   []byte
	Tokens int
}

// Measure sizes a result that has already been looked up.
func Measure(value gjson.Result) Content { return NewCursor([]byte(value.Raw)).Content() }

// Content reads and sizes a result: a string, or blocks of text and media in any CLI's wrapping.
func (c *Cursor) Content() Content {
	c.Peek()
	start := c.at
	size := c.contentBytes(0)
	return Content{JSON: c.data[start:c.at], Tokens: (size + BytesPerToken - 1) / BytesPerToken}
}

func (c *Cursor) contentBytes(depth int) (size int) {
	switch first := c.Peek(); {
	case first == '"':
		text := c.Bytes()
		// An escape stands for one byte; the rare longer ones are not worth a slower count.
		return len(text) - bytes.Count(text, []byte{'\\'})
	case first == '[' && depth < maxDepth:
		for range c.Items() {
			size += c.contentBytes(depth + 1)
		}
		return size
	case first == '{' && depth < maxDepth:
		return c.blockBytes(depth)
	case first == 'n':
		c.Raw()
		return 0
	}
	return len(c.Raw())
}

func (c *Cursor) blockBytes(depth int) (size int) {
	media := false
	for key := range c.Members() {
		switch string(key) {
		case "type":
			switch string(c.Bytes()) {
			case "image", "input_image", "audio", "document":
				media = true
			}
		case "inlineData":
			media = true
		default:
			size += c.contentBytes(depth + 1)
		}
	}
	if media {
		return mediaTokens * BytesPerToken
	}
	return size
}
