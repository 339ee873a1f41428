// Package export writes MCP tools as a tools array for Anthropic's Messages API.
package export

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"mcptrim/config"
	"mcptrim/internal/text"
	"mcptrim/mcpprobe"
)

const (
	codeExecution = "code_execution_20260120"
	maxNameBytes  = 64
)

// Source is a tool to export.
type Source struct {
	Server string
	Tool   *mcpprobe.Tool
}

// Options says what to add to the plain definitions.
type Options struct {
	// Cache is the lifetime of the cache entry, "5m" or "1h", or "" for none.
	Cache          string
	MinCacheTokens int
	// Programmatic makes the tools callable from a script.
	Programmatic bool
	// Model is in the form that cost.ModelName gives.
	Model string
}

// Tool is one element of the array.
type Tool struct {
	Type           string          `json:"type,omitempty"`
	Name           string          `json:"name"`
	Description    string          `json:"description,omitempty"`
	InputSchema    json.RawMessage `json:"input_schema,omitempty"`
	Strict         bool            `json:"strict,omitempty"`
	AllowedCallers []string        `json:"allowed_callers,omitempty"`
	CacheControl   *CacheControl   `json:"cache_control,omitempty"`
}

// CacheControl marks the end of the prefix to cache.
type CacheControl struct {
	Type string `json:"type"`
	TTL  string `json:"ttl,omitempty"`
}

// Route says where a call to an exported name goes.
type Route struct {
	Server string `json:"server"`
	Tool   string `json:"tool"`
}

// Result is the array, and what its user should know.
type Result struct {
	Tools  []Tool
	Routes map[string]Route
	Notes  []string
}

// Check refuses options that the API would.
func (o Options) Check() error {
	switch {
	case !slices.Contains([]string{"", "5m", "1h"}, o.Cache):
		return fmt.Errorf("the cache lasts 5m or 1h, not %q", o.Cache)
	case o.Programmatic && strings.Contains(o.Model, "haiku-4-5"):
		return errors.New("programmatic tool calling is not supported on Haiku 4.5: choose another --model, or leave out --programmatic")
	}
	return nil
}

// Build exports tools sorted by server and name, since any change of order loses the cache.
func Build(sources []Source, o Options) (*Result, error) {
	if err := o.Check(); err != nil {
		return nil, err
	}
	sources = slices.SortedFunc(slices.Values(sources), func(a, b Source) int {
		return cmp.Or(cmp.Compare(a.Server, b.Server), cmp.Compare(a.Tool.Name, b.Tool.Name))
	})
	r := &Result{Tools: []Tool{}, Routes: map[string]Route{}}
	if o.Programmatic {
		r.Tools = append(r.Tools, Tool{Type: codeExecution, Name: "code_execution"})
	}
	var strict, shapeless, recursive []string
	tokens := 0
	for _, source := range sources {
		name := r.name(source)
		input, err := inputSchema(source.Tool.InputSchema)
		if err != nil {
			r.Notes = append(r.Notes, fmt.Sprintf("%s is left out, because the API would refuse the whole request: %v.", name, err))
			continue
		}
		definition := gjson.ParseBytes(source.Tool.Definition)
		tool := Tool{Name: name, Description: source.Tool.Description, InputSchema: input, Strict: definition.Get("strict").Type == gjson.True}
		tokens += source.Tool.Tokens
		switch output := definition.Get("outputSchema"); {
		case !o.Programmatic:
		case tool.Strict:
			strict = append(strict, name)
		case refersToItself(gjson.ParseBytes(input)):
			recursive = append(recursive, name)
		case !output.IsObject():
			tool.AllowedCallers, shapeless = []string{codeExecution}, append(shapeless, name)
		default:
			tool.AllowedCallers = []string{codeExecution}
			tool.Description = strings.TrimSpace(tool.Description + "\n\nReturns JSON: " + shapeOf(output))
		}
		r.Tools, r.Routes[name] = append(r.Tools, tool), Route{source.Server, source.Tool.Name}
	}
	if len(strict) > 0 {
		return nil, fmt.Errorf("a strict tool cannot be called from a script: %s; switch it off, or leave out --programmatic", text.Some(strict, 5))
	}
	r.noteAll("No output schema, so describe the result yourself", shapeless)
	r.noteAll("Called directly, because a script cannot call a tool whose schema refers to itself", recursive)
	r.markCache(o, tokens)
	return r, nil
}

func (r *Result) noteAll(finding string, names []string) {
	if len(names) > 0 {
		r.Notes = append(r.Notes, fmt.Sprintf("%s (%s): %s", finding, text.Plural(len(names), "tool"), strings.Join(names, ", ")))
	}
}

func (r *Result) markCache(o Options, tokens int) {
	if o.Cache == "" || len(r.Tools) == 0 {
		return
	}
	control := &CacheControl{Type: "ephemeral"}
	if o.Cache == "1h" {
		control.TTL = o.Cache
	}
	r.Tools[len(r.Tools)-1].CacheControl = control
	if tokens < o.MinCacheTokens {
		r.Notes = append(r.Notes, fmt.Sprintf("The list is too short to be cached: about %d tokens, under the minimum of %d for %s. "+
			"Put cache_control after the system prompt instead.",
			tokens, o.MinCacheTokens, o.Model))
	}
}

// name joins the names in the characters that the API takes. One that is too long or taken ends in a hash of the originals.
func (r *Result) name(source Source) string {
	name := config.Mangle("mcp__"+source.Server+"__"+source.Tool.Name, '_')
	if _, taken := r.Routes[name]; !taken && len(name) <= maxNameBytes {
		return name
	}
	sum := sha256.Sum256([]byte(source.Server + "\x00" + source.Tool.Name))
	suffix := fmt.Sprintf("_%x", sum[:4])
	return name[:min(len(name), maxNameBytes-len(suffix))] + suffix
}
