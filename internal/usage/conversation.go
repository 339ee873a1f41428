package usage

import (
	"cmp"
	"slices"
	"time"

	"mcptrim/config/transcript"
)

// Place is where a log was recorded, as far as it can be told today.
type Place struct {
	Project string // "" if the CLI recorded no folder
	Names   *Names
}

// Conversation is a main thread and its subagents.
type Conversation struct {
	CLI     string    `json:"cli"`
	ID      string    `json:"id"`
	Project string    `json:"project"`
	Last    time.Time `json:"last"`
	// Requests and InputTokens are those inside the period.
	Requests    int `json:"requests"`
	InputTokens int `json:"inputTokens"`

	Logs  []*Log `json:"-"`
	Names *Names `json:"-"`
	since int64
}

// Conversations gathers the logs that have a request or a call since a time, newest first. The zero time means all.
func (h *History) Conversations(since time.Time, locate func(*Log) Place) []*Conversation {
	byID := map[[2]string]*Conversation{}
	var all []*Conversation
	for _, log := range h.Logs {
		key := [2]string{log.CLI, log.Conversation}
		if byID[key] == nil {
			byID[key] = &Conversation{CLI: log.CLI, ID: log.Conversation, since: since.UnixMilli()}
			all = append(all, byID[key])
		}
		byID[key].Logs = append(byID[key].Logs, log)
	}
	all = slices.DeleteFunc(all, func(c *Conversation) bool { return !c.measure() })
	for _, c := range all {
		slices.SortStableFunc(c.Logs, func(a, b *Log) int { return cmp.Compare(rank(a), rank(b)) })
		place := locate(c.Logs[0])
		c.Project, c.Names = place.Project, place.Names
	}
	slices.SortFunc(all, func(a, b *Conversation) int { return cmp.Or(b.Last.Compare(a.Last), cmp.Compare(a.ID, b.ID)) })
	return all
}

// rank puts the main thread first, because a subagent may work in another folder.
func rank(log *Log) int {
	if len(log.Requests) > 0 && log.Requests[0].Agent == "" {
		return 0
	}
	return 1
}

// measure fills in the totals, and reports whether anything happened inside the period.
func (c *Conversation) measure() bool {
	last := int64(-1)
	for r := range c.EachRequest {
		c.Requests++
		c.InputTokens += r.Input()
		last = max(last, r.Time)
	}
	for call := range c.EachCall {
		last = max(last, call.Time)
	}
	c.Last = time.UnixMilli(last).UTC()
	return last >= 0
}

// EachRequest yields the requests that count, inside the period.
func (c *Conversation) EachRequest(yield func(*transcript.Request) bool) {
	for _, log := range c.Logs {
		for i := range log.Requests {
			if r := &log.Requests[i]; r.Counts() && r.Time >= c.since && !yield(r) {
				return
			}
		}
	}
}

// EachCall yields the calls that count, inside the period.
func (c *Conversation) EachCall(yield func(*transcript.Call) bool) {
	for _, log := range c.Logs {
		for i := range log.Calls {
			if call := &log.Calls[i]; !call.Copy && call.Time >= c.since && !yield(call) {
				return
			}
		}
	}
}

// Offered returns the bytes of each MCP tool that the main thread was sent. It is empty if the CLI does not record them.
func (c *Conversation) Offered() map[Tool]int {
	offered := map[Tool]int{}
	for _, offer := range c.Logs[0].Offers {
		offered[c.Names.Resolve(transcript.Name{Tool: offer.Wire})] = offer.Bytes
	}
	return offered
}

// InProject returns the conversations of one project.
func InProject(conversations []*Conversation, project string) []*Conversation {
	return slices.DeleteFunc(slices.Clone(conversations), func(c *Conversation) bool { return c.Project != project })
}

// OfCLI returns the conversations of one CLI.
func OfCLI(conversations []*Conversation, cli string) []*Conversation {
	return slices.DeleteFunc(slices.Clone(conversations), func(c *Conversation) bool { return c.CLI != cli })
}
