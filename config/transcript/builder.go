package transcript

import (
	"strings"
	"time"
)

// Builder collects a Log from records that may repeat and arrive in pieces. The zero value is ready to use.
type Builder struct {
	Log
	// KeepText keeps each call's arguments and result, for a look at one conversation.
	KeepText bool

	requests, calls map[uint64]int
	offers          map[string]int
	names           map[string]string
	prompted        bool
	compacted       map[string]bool
}

// Take returns the log, and empties the builder for another source. Keeping its room spares a scan most of its garbage.
func (b *Builder) Take() Log {
	log := b.Log
	log.Requests, log.Calls, log.Offers = append([]Request(nil), b.Requests...), append([]Call(nil), b.Calls...), append([]Offer(nil), b.Offers...)
	clear(b.requests)
	clear(b.calls)
	clear(b.Calls)
	*b = Builder{Log: Log{Requests: b.Requests[:0], Calls: b.Calls[:0]}, requests: b.requests, calls: b.calls, names: b.names}
	return log
}

// Hash makes an ID from the parts that identify a record. It is 64-bit FNV-1a, so it holds from run to run.
func Hash[T string | []byte](parts ...T) uint64 {
	const offset, prime = 14695981039346656037, 1099511628211
	sum := uint64(offset)
	for _, part := range parts {
		for i := range len(part) {
			sum = (sum ^ uint64(part[i])) * prime
		}
		sum *= prime
	}
	return sum
}

// Time reads an RFC 3339 timestamp as Unix milliseconds, or 0.
func Time(stamp string) int64 {
	parsed, err := time.Parse(time.RFC3339, stamp)
	if err != nil {
		return 0
	}
	return parsed.UnixMilli()
}

// own copies a name once, so that it does not keep the whole record in memory.
func (b *Builder) own(name string) string {
	if name == "" {
		return ""
	}
	kept, ok := b.names[name]
	if !ok {
		kept = strings.Clone(name)
		put(&b.names, kept, kept)
	}
	return kept
}

func put[K comparable, V any](m *map[K]V, key K, value V) {
	if *m == nil {
		*m = map[K]V{}
	}
	(*m)[key] = value
}

// Place names the conversation and its launch folder. The first value of each stands.
func (b *Builder) Place(conversation, dir string) {
	if b.Conversation == "" {
		b.Conversation = b.own(conversation)
	}
	if b.Dir == "" {
		b.Dir = b.own(dir)
	}
}

// Prompted notes that the user spoke before the next request.
func (b *Builder) Prompted() { b.prompted = true }

// Compacted notes that an agent's context was replaced by a summary before its next request.
func (b *Builder) Compacted(agent string) { put(&b.compacted, agent, true) }

// AddRequest records a request and returns its index. A repeat of an ID updates the figures, which grow as a reply streams.
func (b *Builder) AddRequest(r Request) int {
	i, repeat := b.requests[r.ID]
	if !repeat {
		i = len(b.Requests)
		put(&b.requests, r.ID, i)
		b.Requests = append(b.Requests, Request{Event: r.Event, Agent: b.own(r.Agent), AfterPrompt: b.prompted,
			AfterCompaction: b.compacted[r.Agent]})
		b.prompted = false
		delete(b.compacted, r.Agent)
	}
	kept := &b.Requests[i]
	if r.Input() > 0 {
		kept.Plain, kept.CacheRead, kept.CacheWrite = max(r.Plain, 0), max(r.CacheRead, 0), max(r.CacheWrite, 0)
		kept.CacheWriteHour = max(0, min(r.CacheWriteHour, r.CacheWrite))
	}
	kept.Output = max(kept.Output, r.Output)
	if kept.Model == "" {
		kept.Model = b.own(r.Model)
	}
	return i
}

// AddCall records a call once. The key is what its result will name, and a gateway may use it again after a resume.
func (b *Builder) AddCall(key uint64, call Call, arguments []byte) {
	if earlier := b.Call(key); earlier != nil && earlier.ID == call.ID {
		return
	}
	put(&b.calls, key, len(b.Calls))
	call.Name = Name{Server: b.own(call.Server), Tool: b.own(call.Tool)}
	if b.KeepText {
		call.Text = &Text{Arguments: string(arguments)}
	}
	b.Calls = append(b.Calls, call)
}

// Call returns the call with a key, or nil. The pointer holds until the next AddCall.
func (b *Builder) Call(key uint64) *Call {
	if i, ok := b.calls[key]; ok {
		return &b.Calls[i]
	}
	return nil
}

// SetResult records what a call returned.
func (b *Builder) SetResult(key uint64, result Content) {
	call := b.Call(key)
	if call == nil {
		return
	}
	call.ResultTokens = result.Tokens
	if b.KeepText {
		call.Text.Result = string(result.JSON)
	}
}

// AddOffer records that a tool was sent. Its largest form stands.
func (b *Builder) AddOffer(wire string, sizeBytes int) {
	if i, repeat := b.offers[wire]; repeat {
		b.Offers[i].Bytes = max(b.Offers[i].Bytes, sizeBytes)
		return
	}
	put(&b.offers, wire, len(b.Offers))
	b.Offers = append(b.Offers, Offer{Wire: wire, Bytes: sizeBytes})
}
