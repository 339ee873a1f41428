// Package demo holds the sample world of `mcptrim demo`: invented MCP servers that really run, and a throwaway home
// in which three CLIs are set up to start them.
package demo

import (
	"context"
	"embed"
	"fmt"
	"io"
	"io/fs"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"go.yaml.in/yaml/v3"
)

//go:embed servers/*.yaml
var serverFiles embed.FS

// sample is one file of servers/. A tool is a signature such as "get_issue(repo page?)" with its description, where a
// question mark makes a parameter optional; the section that it stands in gives its annotations.
type sample struct {
	Instructions            string
	Parameters              map[string]schema
	Reads, Writes, Destroys map[string]string
}

type schema struct {
	Type        string            `json:"type"`
	Description string            `json:"description,omitempty"`
	Enum        []string          `json:"enum,omitempty"`
	Items       *schema           `json:"items,omitempty"`
	Properties  map[string]schema `json:"properties,omitzero"`
	Required    []string          `json:"required,omitempty"`
}

// Names lists the sample servers in alphabetical order.
func Names() []string {
	files, _ := fs.ReadDir(serverFiles, "servers") // the folder is embedded, so it is there
	names := make([]string, len(files))
	for i, file := range files {
		names[i] = strings.TrimSuffix(file.Name(), ".yaml")
	}
	return names
}

// Serve runs the named sample server over stdio framing until in ends or ctx is done. Calling a tool changes nothing.
func Serve(ctx context.Context, name string, in io.Reader, out io.Writer) error {
	data, err := serverFiles.ReadFile("servers/" + name + ".yaml")
	if err != nil {
		return fmt.Errorf("there is no sample server %q: choose one of %s", name, strings.Join(Names(), ", "))
	}
	var s sample
	if err := yaml.Unmarshal(data, &s); err != nil {
		return fmt.Errorf("read the sample server %s: %w", name, err)
	}
	server := mcp.NewServer(&mcp.Implementation{Name: name, Version: "1.0.0"}, &mcp.ServerOptions{Instructions: s.Instructions})
	add := func(tools map[string]string, annotations mcp.ToolAnnotations) {
		for signature, description := range tools {
			tool, parameters, _ := strings.Cut(strings.TrimSuffix(signature, ")"), "(")
			server.AddTool(&mcp.Tool{Name: tool, Description: description, InputSchema: s.input(parameters), Annotations: &annotations}, answer)
		}
	}
	add(s.Reads, mcp.ToolAnnotations{ReadOnlyHint: true})
	add(s.Writes, mcp.ToolAnnotations{DestructiveHint: new(false)})
	add(s.Destroys, mcp.ToolAnnotations{DestructiveHint: new(true)})
	return server.Run(ctx, &mcp.IOTransport{Reader: io.NopCloser(in), Writer: keptOpen{out}})
}

// input builds a tool's input schema. A parameter is a string unless it says otherwise, and an array holds strings.
func (s sample) input(parameters string) schema {
	input := schema{Type: "object", Properties: map[string]schema{}}
	for parameter := range strings.FieldsSeq(parameters) {
		name, optional := strings.CutSuffix(parameter, "?")
		property := s.Parameters[name]
		switch property.Type {
		case "":
			property.Type = "string"
		case "array":
			property.Items = &schema{Type: "string"}
		}
		input.Properties[name] = property
		if !optional {
			input.Required = append(input.Required, name)
		}
	}
	return input
}

func answer(_ context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	text := request.Params.Name + " belongs to a sample server of mcptrim's demo. Nothing was read or changed."
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}}, nil
}

// keptOpen leaves closing the writer to its owner.
type keptOpen struct{ io.Writer }

func (keptOpen) Close() error { return nil }
