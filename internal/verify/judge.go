package verify

import (
	"fmt"
	"slices"
	"strings"

	"mcptrim/config"
	"mcptrim/internal/text"
)

// slackBytes is a difference in weight that is never a mismatch, however small the total.
const slackBytes = 64

// Expectation is what should be in one CLI's request.
type Expectation struct {
	Servers []Server
	// WireName is the CLI's name for a tool.
	WireName func(server, tool string) string
}

// Server is what should be sent of one server.
type Server struct {
	Name         string
	Instructions string // as the CLI receives them
	Tools        []Tool
	// Later stands for the tools that mcptrim has not seen.
	Later Tool
	// OverheadBytes is the weight shown for the server beside that of its tools.
	OverheadBytes int
	// Unchecked says why its tools may be missing, and its weight unknown. Those that are off must still be absent.
	Unchecked string
	// Excuse is asked about a tool that is on and missing. It returns a reason that lies with the server, or "".
	Excuse func(tool string) string
}

// Tool is one tool as the policy wants it and as mcptrim shows it.
type Tool struct {
	Name, Description string
	Wanted, Shown     bool
	// Gap says why the CLI cannot be made to do as wanted, if that is known.
	Gap string
	// Bytes is the weight shown for every request.
	Bytes int
	// Added is set for the gate's manual tool, whose weight is part of the server's overhead.
	Added bool
}

// Finding is one thing to say about some tools of a server, about a server, or about the whole request.
type Finding struct {
	Server string   `json:"server,omitempty"`
	Tools  []string `json:"tools,omitempty"`
	Says   string   `json:"says"`
}

// Outcome is how a request compares.
type Outcome struct {
	// Present and Absent count the tools that are rightly so.
	Present int `json:"present"`
	Absent  int `json:"absent"`
	// ShownBytes and SentBytes weigh the tools and instructions of the servers that could be compared.
	ShownBytes int `json:"shownBytes"`
	SentBytes  int `json:"sentBytes"`

	Mismatches []Finding `json:"mismatches"`
	Gaps       []Finding `json:"gaps"`
	// Notes say what could not be checked.
	Notes []Finding `json:"notes"`
}

// Judge compares a run with what is expected of it.
func Judge(expected Expectation, capture Capture) Outcome {
	o, reading := Outcome{Mismatches: []Finding{}, Gaps: []Finding{}, Notes: []Finding{}}, capture.Reading
	matched := match(expected, reading.Tools)
	var furthest struct {
		server string
		by     int
	}
	for i := range expected.Servers {
		server := &expected.Servers[i]
		if why := capture.Launch.Unchecked[server.Name]; why != "" {
			server.Unchecked = why
		}
		if !o.judgeTools(server, matched) || reading.Unweighed != "" {
			continue
		}
		shown, sent := weigh(server, matched, reading)
		o.ShownBytes, o.SentBytes = o.ShownBytes+shown, o.SentBytes+sent
		if by := distance(shown, sent); by > furthest.by {
			furthest.server, furthest.by = server.Name, by
		}
	}
	if percent := capture.Launch.TolerancePercent; distance(o.ShownBytes, o.SentBytes) > max(slackBytes, o.SentBytes*percent/100) {
		add(&o.Mismatches, "", "", fmt.Sprintf("%d bytes were sent and %d are shown, more than %d%% apart; %s differs most",
			o.SentBytes, o.ShownBytes, percent, furthest.server))
	}
	if reading.Unweighed != "" {
		add(&o.Notes, "", "", "weight not compared: "+reading.Unweighed)
	}
	for _, name := range matched.strangers {
		add(&o.Notes, "", name, "sent from a server that mcptrim does not find here")
	}
	if capture.ForeignKey {
		add(&o.Mismatches, "", "", "it gave the stand-in a key from your own settings; the stand-in kept and forwarded nothing")
	}
	return o
}

func distance(a, b int) int { return max(a-b, b-a) }

// judgeTools reports whether the server's tools are as shown, so that its weight can be compared.
func (o *Outcome) judgeTools(server *Server, matched matches) (asShown bool) {
	before := len(o.Mismatches)
	if server.Unchecked != "" {
		add(&o.Notes, server.Name, "", "not checked: "+server.Unchecked)
	}
	for i := range server.Tools {
		tool := &server.Tools[i]
		sent := matched.arrivals[tool] != nil
		if sent || !tool.Wanted && !tool.Shown {
			o.judgeTool(server, tool, sent)
		} else if server.Unchecked == "" {
			o.judgeMissing(server, tool, matched.twinOf(server, tool))
		}
	}
	for _, name := range matched.unlisted[server] {
		later := server.Later
		if later.Name = name; !later.Wanted {
			o.judgeTool(server, &later, true)
		} else if server.Unchecked == "" {
			add(&o.Notes, server.Name, name, "sent, though the server did not list it to mcptrim")
		}
	}
	return len(o.Mismatches) == before && server.Unchecked == "" && len(matched.unlisted[server]) == 0
}

// judgeMissing looks for a cause that is no fault of the CLI's files before it calls a missing tool a mismatch.
func (o *Outcome) judgeMissing(server *Server, tool *Tool, twin string) {
	if tool.Shown && twin != "" {
		add(&o.Gaps, server.Name, tool.Name, "not sent, because it gets the same name as "+twin)
		return
	}
	if tool.Shown && server.Excuse != nil {
		if why := server.Excuse(tool.Name); why != "" {
			add(&o.Notes, server.Name, tool.Name, "not sent: "+why)
			return
		}
	}
	o.judgeTool(server, tool, false)
}

func (o *Outcome) judgeTool(server *Server, tool *Tool, sent bool) {
	state := map[bool]string{true: "on", false: "off"}
	fate := map[bool]string{true: "sent", false: "not sent"}[sent]
	switch {
	case sent != tool.Shown:
		add(&o.Mismatches, server.Name, tool.Name, fmt.Sprintf("%s, though mcptrim shows it as %s", fate, state[tool.Shown]))
	case sent != tool.Wanted && tool.Gap != "":
		add(&o.Gaps, server.Name, tool.Name, fmt.Sprintf("%s, though the policy has it %s: %s", fate, state[tool.Wanted], tool.Gap))
	case sent != tool.Wanted:
		add(&o.Mismatches, server.Name, tool.Name,
			fmt.Sprintf("%s, though the policy has it %s; `mcptrim apply` brings the files in line", fate, state[tool.Wanted]))
	case sent:
		o.Present++
	default:
		o.Absent++
	}
}

// weigh adds up the tools that arrived, and the server's overhead where the request shows it.
func weigh(server *Server, matched matches, reading *config.Reading) (shown, sent int) {
	if reading.Overhead != nil {
		shown, sent = server.OverheadBytes, reading.Overhead(server.Name, server.Instructions)
	}
	for i := range server.Tools {
		tool := &server.Tools[i]
		if arrival := matched.arrivals[tool]; arrival != nil && (!tool.Added || reading.Overhead != nil) {
			shown, sent = shown+tool.Bytes, sent+arrival.Bytes
		}
	}
	return shown, sent
}

// add gathers the tools of a server about which the same is said.
func add(findings *[]Finding, server, tool, says string) {
	i := slices.IndexFunc(*findings, func(f Finding) bool { return f.Server == server && f.Says == says })
	if i < 0 {
		i, *findings = len(*findings), append(*findings, Finding{Server: server, Says: says})
	}
	if tool != "" {
		(*findings)[i].Tools = append((*findings)[i].Tools, tool)
	}
}

// Line writes the finding with at most so many of its tools named.
func (f Finding) Line(most int) string {
	if subject := strings.TrimSpace(f.Server + " " + text.Some(f.Tools, most)); subject != "" {
		return subject + ": " + f.Says
	}
	return f.Says
}
