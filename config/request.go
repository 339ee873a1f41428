package config

import (
	"cmp"
	"html"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"mcptrim/config/edit"
	"mcptrim/mcpprobe"
)

// Request is one request to a model API: Messages, Responses, Chat Completions or Gemini's.
type Request struct {
	// Tools are its definitions. One inside a namespace has that as its Group.
	Tools []Arrival
	// Groups has the bytes that each namespace takes beside its tools.
	Groups map[string]int
	// Texts are all other strings, in order.
	Texts []string
}

// Arrival is a tool that reaches the model.
type Arrival struct {
	Name, Group string
	// Stem is set if the CLI may have changed the end of the name to tell two tools apart. It is the part before.
	Stem        string
	Description string // as far as the request gives it
	// Bytes is what it adds to every request.
	Bytes int
	// Deferred is set for a definition that travels without entering the context. It has no Bytes.
	Deferred bool
}

// ParseRequest reads a request's body.
func ParseRequest(body []byte) *Request {
	r := &Request{Groups: map[string]int{}}
	r.walk(gjson.ParseBytes(body))
	return r
}

// walk finds tools at any depth, since the Responses API also takes them as items of the input.
func (r *Request) walk(value gjson.Result) {
	switch value.Type {
	case gjson.String:
		r.Texts = append(r.Texts, value.Str)
	case gjson.JSON:
		for key, part := range value.ForEach {
			if key.Str == "tools" && part.IsArray() {
				r.addTools(part, "")
			} else {
				r.walk(part)
			}
		}
	}
}

func (r *Request) addTools(list gjson.Result, group string) {
	for _, tool := range list.Array() {
		if declarations := tool.Get("functionDeclarations"); declarations.Exists() {
			r.addTools(declarations, group)
			continue
		}
		name := cmp.Or(tool.Get("name").Str, tool.Get("function.name").Str)
		if members := tool.Get("tools"); members.IsArray() {
			r.Groups[name] = len(tool.Raw) - len(members.Raw) + len("[]")
			r.addTools(members, name)
			continue
		}
		arrival := Arrival{Name: name, Group: group, Deferred: tool.Get("defer_loading").Bool()}
		arrival.Description = cmp.Or(tool.Get("description").Str, tool.Get("function.description").Str)
		if !arrival.Deferred {
			arrival.Bytes = len(mcpprobe.Stringify([]byte(tool.Raw))) + len(",")
		}
		r.Tools = append(r.Tools, arrival)
	}
}

// Tool returns the definition of a name, or nil.
func (r *Request) Tool(name string) *Arrival {
	if i := slices.IndexFunc(r.Tools, func(tool Arrival) bool { return tool.Name == name }); i >= 0 {
		return &r.Tools[i]
	}
	return nil
}

// After returns what follows a marker in the last text that has it. Last, because instruction files come first and
// may quote anything.
func (r *Request) After(marker string) (rest string, found bool) {
	for _, text := range slices.Backward(r.Texts) {
		if i := strings.LastIndex(text, marker); i >= 0 {
			return text[i+len(marker):], true
		}
	}
	return "", false
}

// Says reports whether any text holds the marker.
func (r *Request) Says(marker string) bool {
	_, found := r.After(marker)
	return found
}

// Enclosed returns the bytes from an opening to a closing, both included, or 0.
func (r *Request) Enclosed(opening, closing string) int {
	rest, opened := r.After(opening)
	if inside, _, closed := strings.Cut(rest, closing); opened && closed {
		return TextBytes(opening + inside + closing)
	}
	return 0
}

// Headed returns the bytes of a heading and of as much of a text as follows it, or 0 if none of the text does.
// It goes by lines and how each starts, since a CLI may escape or trim what is in them.
func (r *Request) Headed(heading, text string) int {
	rest, _ := r.After(heading)
	rest = strings.TrimSpace(rest)
	lines, end := strings.Split(strings.TrimSpace(text), "\n"), 0
	for line := range strings.Lines(rest) {
		sent := strings.TrimSpace(html.UnescapeString(line))
		if len(lines) == 0 || sent != strings.TrimSpace(lines[0]) && CommonStart(sent, strings.TrimSpace(lines[0])) == "" {
			break
		}
		lines, end = lines[1:], end+len(line)
	}
	if sent := strings.TrimSuffix(rest[:end], "\n"); sent != "" {
		return TextBytes(heading + sent)
	}
	return 0
}

// CommonStart returns the start that two strings share.
func CommonStart(a, b string) string {
	n := 0
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return strings.ToValidUTF8(a[:n], "")
}

// ReadTurn returns a Launch.Read for the first request that carries the prompt. With a call, it is
// for the request of the subagent that the call starts.
func ReadTurn(start *Call, read func(*Request) *Reading) func(*Request) (*Reading, *Call) {
	started := false
	return func(r *Request) (*Reading, *Call) {
		main := r.Says(TrialPrompt)
		switch {
		case start == nil && main, started && !main && r.Says(AgentPrompt):
			return read(r), nil
		case start != nil && main && !started && r.Tool(start.Tool) != nil:
			started = true
			return nil, start
		}
		return nil, nil
	}
}

// CallWith returns a call whose input is a value's JSON.
func CallWith(tool string, input any) *Call { return &Call{Tool: tool, Input: edit.Of(input).JSON} }

// Subagent is the input of the tool with which Claude Code, and CLIs modelled on it, start a subagent.
type Subagent struct {
	Type        string `json:"subagent_type"`
	Description string `json:"description"`
	Prompt      string `json:"prompt"`
	Background  bool   `json:"run_in_background"`
}

// StartSubagent returns the call of such a tool for an agent, or nil for the main one.
func StartSubagent(tool, agent string) *Call {
	if agent == "" {
		return nil
	}
	return CallWith(tool, Subagent{Type: agent, Description: "Check the tools", Prompt: AgentPrompt})
}
