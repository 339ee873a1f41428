package cost

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"mcptrim/config/transcript"
	"mcptrim/internal/text"
	"mcptrim/internal/usage"
)

// What a script is assumed to take.
const (
	scriptRequests = 3   // to write it, to mend or extend it, and to read what it printed
	scriptTokens   = 500 // its own text
	printedShare   = 10  // it prints one part in this many of the results
	minRunCalls    = 3
	// minValueBytes keeps values such as 1 or "id" from counting as taken from a result.
	minValueBytes = 3
	// maxRunCalls bounds the search, which compares each call with every earlier result of its run.
	maxRunCalls = 200
)

// Script estimates what one script would save over a run of calls. It leaves out code-execution time.
type Script struct {
	Step          int      `json:"step,omitempty"` // the request at which the run began, from 1
	Calls         int      `json:"calls"`
	Tools         []string `json:"tools,omitempty"`
	ResultTokens  int      `json:"resultTokens"`
	SavedTokens   int      `json:"savedTokens"`
	SavedRequests int      `json:"savedRequests"`
	// Saved is in dollars, on top of what the cache saves. It is nil for an unknown model.
	Saved *float64 `json:"saved"`
}

// scriptLeaves is what stays in the context in place of the results.
func scriptLeaves(resultTokens int) int { return scriptTokens + resultTokens/printedShare }

func (s *Script) advice(finding string) string {
	money := ""
	if s.Saved != nil && *s.Saved > 0 {
		money = " and " + Dollars(*s.Saved) + " beyond the cache"
	}
	return fmt.Sprintf("%s: a script would save about %s input tokens%s. This is an estimate, without code-execution time, which is billed apart.",
		finding, text.Count(s.SavedTokens), money)
}

// scripts estimates each run of independent MCP calls, the largest saving first.
func (p *Prices) scripts(thread usage.Thread, names *usage.Names) []Script {
	scripts := []Script{}
	carriers := thread.Carriers()
	for _, run := range runs(thread, names) {
		if script := p.script(thread, run, carriers[run[len(run)-1].Request]); script.SavedTokens > 0 {
			for _, call := range run {
				if tool := names.Resolve(call.Name).String(); !slices.Contains(script.Tools, tool) {
					script.Tools = append(script.Tools, tool)
				}
			}
			scripts = append(scripts, script)
		}
	}
	slices.SortStableFunc(scripts, func(a, b Script) int { return b.SavedTokens - a.SavedTokens })
	return scripts
}

// script compares the requests from a run's first up to the last that carried its results with those of a script.
func (p *Prices) script(thread usage.Thread, run []transcript.Call, carriers int) Script {
	first, last := run[0].Request, run[len(run)-1].Request
	s := Script{Step: first + 1, Calls: len(run)}
	for _, call := range run {
		s.ResultTokens += call.ResultTokens
	}
	left := scriptLeaves(s.ResultTokens)
	save := func(r *transcript.Request, tokens int, usd func(*Price) float64) {
		s.SavedTokens += tokens
		if price := p.Find(r.Model, r.Input()); price != nil {
			s.Saved = plus(s.Saved, usd(price))
		}
	}
	// The requests inside the run go, and the script needs one of its own between the first and the last.
	for i := first + 1; i <= last; i++ {
		r := &thread.Requests[i]
		save(r, r.Input(), func(price *Price) float64 { return price.input(r) })
	}
	own, extra := &thread.Requests[first], (scriptRequests-2)*(thread.Requests[first].Input()+left)
	save(own, -extra, func(price *Price) float64 { return -float64(extra) * price.leading(&thread.Requests[last]) })
	s.SavedRequests = last - first - (scriptRequests - 2)
	for i := last + 1; i <= last+carriers; i++ {
		r := &thread.Requests[i]
		// Results are estimates, and no request can shed more than it grew by.
		shed := min(s.ResultTokens, r.Input()-own.Input()) - left
		save(r, shed, func(price *Price) float64 { return float64(shed) * price.leading(r) })
	}
	return s
}

// runs finds MCP calls in a row, within one turn, of which none takes an argument from another's result.
func runs(thread usage.Thread, names *usage.Names) [][]transcript.Call {
	var found [][]transcript.Call
	var run []transcript.Call
	known := "" // the result before the run, which a script would have had in hand
	end := func() {
		if len(run) >= minRunCalls {
			found = append(found, run)
		}
		if len(run) > 0 {
			known = run[len(run)-1].Text.Result
		}
		run = nil
	}
	for _, call := range thread.Calls {
		if call.Text == nil {
			return nil
		}
		if call.Scripted || call.Copy || names.Resolve(call.Name).Server == "" {
			end()
			known = call.Text.Result
			continue
		}
		if len(run) > 0 && (len(run) == maxRunCalls || interrupted(thread, run[len(run)-1], call) || dependsOn(call, run, known)) {
			end()
		}
		run = append(run, call)
	}
	end()
	return found
}

func interrupted(thread usage.Thread, before, call transcript.Call) bool {
	if call.Request == before.Request {
		return false
	}
	r := &thread.Requests[call.Request]
	return call.Request != before.Request+1 || r.AfterPrompt || r.AfterCompaction
}

// dependsOn reports whether a value in the call's arguments first appeared in a result of the run.
func dependsOn(call transcript.Call, run []transcript.Call, known string) bool {
	// The values stay as written, to match results that are JSON too.
	for _, value := range leaves(call.Text.Arguments) {
		if len(value) < minValueBytes || strings.Contains(known, value) {
			continue
		}
		for _, earlier := range run {
			if earlier.Request == call.Request || strings.Contains(earlier.Text.Arguments, value) {
				break
			}
			if strings.Contains(earlier.Text.Result, value) {
				return true
			}
		}
	}
	return false
}

// leaves returns the strings and numbers in JSON, at any depth, without its keys.
func leaves(encoded string) (found []string) {
	for rest := []byte(encoded); ; {
		start := bytes.IndexAny(rest, `"0123456789`)
		if start < 0 {
			return found
		}
		token := transcript.NewCursor(rest[start:]).Raw()
		if rest = bytes.TrimSpace(rest[start+len(token):]); !bytes.HasPrefix(rest, []byte(":")) {
			found = append(found, string(bytes.Trim(token, `"`)))
		}
	}
}
