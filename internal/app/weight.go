package app

import (
	"mcptrim/config"
	"mcptrim/mcpprobe"
)

// Weight is an amount of a request. Its bytes are exact for the CLI, and its tokens an estimate.
type Weight struct {
	Bytes  int `json:"bytes"`
	Tokens int `json:"tokens"`
}

// Plus adds two weights.
func (w Weight) Plus(other Weight) Weight {
	return Weight{w.Bytes + other.Bytes, w.Tokens + other.Tokens}
}

// Minus subtracts a weight.
func (w Weight) Minus(other Weight) Weight {
	return Weight{w.Bytes - other.Bytes, w.Tokens - other.Tokens}
}

// Sent is what something adds to every request, and what it adds once the model asks for it.
type Sent struct {
	EveryRequest Weight `json:"everyRequest"`
	OnDemand     Weight `json:"onDemand"`
}

// Plus adds two amounts.
func (s Sent) Plus(other Sent) Sent {
	return Sent{s.EveryRequest.Plus(other.EveryRequest), s.OnDemand.Plus(other.OnDemand)}
}

func (s Sent) minus(other Sent) Sent {
	return Sent{s.EveryRequest.Minus(other.EveryRequest), s.OnDemand.Minus(other.OnDemand)}
}

const bytesPerToken = 4

func proseWeight(bytes int) Weight { return Weight{bytes, (bytes + bytesPerToken/2) / bytesPerToken} }

// toolWeight estimates the tokens in what is sent of a tool from the rate at which its own text makes tokens.
func toolWeight(tool *mcpprobe.Tool, bytes int) Weight {
	if tool.Tokens == 0 {
		return proseWeight(bytes)
	}
	read := readBytes(tool)
	return Weight{bytes, (bytes*tool.Tokens + read/2) / read}
}

// readBytes is the size of the text that Tool.Tokens counts.
func readBytes(tool *mcpprobe.Tool) int {
	return len(tool.Name) + len(tool.Description) + len(tool.InputSchema)
}

func heavier(a, b Sent) Sent {
	if b.EveryRequest.Bytes > a.EveryRequest.Bytes || b.EveryRequest.Bytes == a.EveryRequest.Bytes && b.OnDemand.Bytes > a.OnDemand.Bytes {
		return b
	}
	return a
}

func (s Sent) inBytes() *config.Sent {
	return &config.Sent{EveryRequest: s.EveryRequest.Bytes, OnDemand: s.OnDemand.Bytes}
}
