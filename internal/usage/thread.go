package usage

import "mcptrim/config/transcript"

// Thread is one agent's requests in order, which share a context. It includes those that a fork copied.
type Thread struct {
	Agent    string
	Requests []transcript.Request
	Calls    []transcript.Call // each with an index into Requests
}

// MainThread returns the conversation without its subagents, or its first subagent if only those were kept.
func (c *Conversation) MainThread() Thread {
	log := c.Logs[0]
	var t Thread
	if len(log.Requests) > 0 {
		t.Agent = log.Requests[0].Agent
	}
	index := make([]int, len(log.Requests))
	var prompted, compacted bool
	for i, r := range log.Requests {
		if index[i] = -1; r.Agent != t.Agent {
			continue
		}
		// A reply that never reached the model hands its marks on to the next.
		prompted, compacted = prompted || r.AfterPrompt, compacted || r.AfterCompaction
		if r.Input() > 0 {
			r.AfterPrompt, r.AfterCompaction = prompted, compacted
			prompted, compacted = false, false
			t.Requests = append(t.Requests, r)
		}
		index[i] = len(t.Requests) - 1
	}
	for _, call := range log.Calls {
		if len(index) == 0 {
			break
		}
		if call.Request = index[max(0, min(call.Request, len(index)-1))]; call.Request >= 0 {
			t.Calls = append(t.Calls, call)
		}
	}
	return t
}

// Carriers gives, for each request, how many later ones carried its results: all up to the next compaction.
func (t Thread) Carriers() []int {
	carriers := make([]int, len(t.Requests))
	for i := len(t.Requests) - 2; i >= 0; i-- {
		if !t.Requests[i+1].AfterCompaction {
			carriers[i] = carriers[i+1] + 1
		}
	}
	return carriers
}
