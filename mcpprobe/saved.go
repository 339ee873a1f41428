package mcpprobe

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/tidwall/gjson"
	"github.com/tidwall/jsonc"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Report is a catalog as `probe --json` prints it, and as ParseCatalog reads it back.
type Report struct {
	Server            string       `json:"server,omitempty"`
	Bytes             int          `json:"bytes"`
	Tokens            int          `json:"tokens"`
	Instructions      string       `json:"instructions"`
	InstructionTokens int          `json:"instructionTokens"`
	Warnings          []string     `json:"warnings,omitempty"`
	Tools             []ToolReport `json:"tools"`
}

// ToolReport is one tool of a Report.
type ToolReport struct {
	Name       string          `json:"name"`
	Family     string          `json:"family"`
	Bytes      int             `json:"bytes"`
	Tokens     int             `json:"tokens"`
	Definition json.RawMessage `json:"definition"`
}

// Report returns the catalog in the shape that is printed and saved.
func (c *Catalog) Report() Report {
	report := Report{
		Server: c.ServerName, Bytes: c.Bytes(), Tokens: c.Tokens(), Warnings: c.Warnings,
		Instructions: c.Instructions, InstructionTokens: c.InstructionTokens, Tools: make([]ToolReport, len(c.Tools)),
	}
	for i, tool := range c.Tools {
		report.Tools[i] = ToolReport{tool.Name, tool.Family, tool.Bytes(), tool.Tokens, tool.Definition}
	}
	return report
}

// ParseCatalog weighs the tools in a file: a saved Report, {"tools": [...]} of plain definitions, a whole answer to
// tools/list, or a bare array.
func ParseCatalog(data []byte) (*Catalog, error) {
	// PowerShell saves redirected output as UTF-16, with a byte order mark.
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil, err
	}
	if !utf8.Valid(data) {
		return nil, errors.New("the text is not UTF-8; save it as UTF-8")
	}
	if data = jsonc.ToJSON(data); tooDeep(data) {
		return nil, errTooDeep()
	}
	if !gjson.ValidBytes(data) {
		return nil, syntaxError(data)
	}
	root := gjson.ParseBytes(data)
	tools := root
	for _, path := range []string{"tools", "result.tools"} {
		if !tools.IsArray() {
			tools = root.Get(path)
		}
	}
	if !tools.IsArray() {
		return nil, errors.New("there is no \"tools\" list; save one with `mcptrim probe --json`")
	}
	var definitions []json.RawMessage
	tools.ForEach(func(_, tool gjson.Result) bool {
		if saved := tool.Get("definition"); saved.IsObject() && !tool.Get("inputSchema").Exists() {
			tool = saved
		}
		definitions = append(definitions, json.RawMessage(tool.Raw))
		return len(definitions) <= MaxTools
	})
	catalog, err := newCatalog(root.Get("server").Str, root.Get("instructions").Str, definitions)
	if err == nil && len(catalog.Tools) == 0 && len(definitions) > 0 {
		return nil, errors.New("nothing in the list has a name, so these are not MCP tool definitions")
	}
	return catalog, err
}

// syntaxError says where JSON goes wrong, which gjson does not.
func syntaxError(data []byte) error {
	err := json.Unmarshal(data, new(json.RawMessage))
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("line %d is not valid JSON: %w", 1+bytes.Count(data[:max(0, syntax.Offset-1)], []byte("\n")), err)
	}
	return cmp.Or(err, errors.New("not valid JSON"))
}
