package mcpprobe

import (
	"encoding/json"
	"fmt"
	"runtime"
	"sync"

	"github.com/tidwall/gjson"

	"mcptrim/internal/text"
	"mcptrim/mcpprobe/family"
)

// NewCatalog weighs and groups tool definitions. Of two with one name it keeps the first, and it leaves out one with
// no name; Warnings says so.
func NewCatalog(instructions string, definitions []json.RawMessage) (*Catalog, error) {
	return newCatalog("", instructions, definitions)
}

func newCatalog(server, instructions string, definitions []json.RawMessage) (*Catalog, error) {
	if len(definitions) > MaxTools {
		return nil, errTooMany()
	}
	catalog := &Catalog{ServerName: server, Instructions: instructions, Tools: make([]Tool, 0, len(definitions))}
	var nameless int
	var repeated, odd []string
	seen := make(map[string]bool, len(definitions))
	for i, definition := range definitions {
		if err := checkJSON(definition); err != nil {
			return nil, fmt.Errorf("tool %d: %w", i+1, err)
		}
		switch tool := readTool(stringifyValid(definition)); {
		case tool.Name == "":
			nameless++
		case seen[tool.Name]:
			repeated = append(repeated, tool.Name)
		default:
			seen[tool.Name] = true
			catalog.Tools = append(catalog.Tools, tool)
			if !usualSchema(tool.InputSchema) {
				odd = append(odd, tool.Name)
			}
		}
	}
	if nameless > 0 {
		catalog.warnf("left out %s with no name", text.Plural(nameless, "tool"))
	}
	if len(repeated) > 0 {
		catalog.warnf("listed more than once, and counted once: %s", text.Some(repeated, 3))
	}
	if len(odd) > 0 {
		catalog.warnf("missing or unusual input schema, over which some CLIs drop the whole server: %s", text.Some(odd, 3))
	}

	var work sync.WaitGroup
	work.Go(catalog.group)
	catalog.countTokens()
	work.Wait()
	return catalog, nil
}

func (c *Catalog) warnf(format string, args ...any) {
	c.Warnings = append(c.Warnings, fmt.Sprintf(format, args...))
}

// readTool fills in what a definition in JSON.stringify form says of itself.
func readTool(definition []byte) Tool {
	tool := Tool{Definition: definition}
	gjson.ParseBytes(definition).ForEach(func(key, value gjson.Result) bool {
		switch key.Str {
		case "name":
			tool.Name = value.Str
		case "description":
			tool.Description = value.Str
		case "inputSchema":
			end := value.Index + len(value.Raw)
			tool.InputSchema = definition[value.Index:end:end]
		case "annotations":
			tool.ReadOnly = value.Get("readOnlyHint").Type == gjson.True
			// The protocol gives this hint a meaning only for a tool that writes.
			tool.Destructive = !tool.ReadOnly && value.Get("destructiveHint").Type == gjson.True
		}
		return true
	})
	return tool
}

// usualSchema reports whether a schema is an object whose properties are objects.
func usualSchema(schema []byte) bool {
	root := gjson.ParseBytes(schema)
	usual := root.Get("type").Str == "object"
	root.Get("properties").ForEach(func(_, property gjson.Result) bool {
		usual = usual && property.IsObject()
		return usual
	})
	return usual
}

func (c *Catalog) group() {
	definitions := make([]json.RawMessage, len(c.Tools))
	for i := range c.Tools {
		definitions[i] = c.Tools[i].Definition
	}
	for i, name := range family.Group(c.ServerName, definitions) {
		c.Tools[i].Family = name
	}
}

func (c *Catalog) countTokens() {
	// Each worker learns the common words anew, so a small catalog is cheapest with one.
	const toolsPerWorker = 500
	workers := min(runtime.GOMAXPROCS(0), 1+len(c.Tools)/toolsPerWorker)
	var work sync.WaitGroup
	for worker := range workers {
		work.Go(func() {
			counter := tokenCounter{}
			for i := worker; i < len(c.Tools); i += workers {
				tool := &c.Tools[i]
				tool.Tokens = counter.count(tool.Name) + counter.count(tool.Description) + counter.count(string(tool.InputSchema))
			}
		})
	}
	c.InstructionTokens = CountTokens(c.Instructions)
	work.Wait()
}
