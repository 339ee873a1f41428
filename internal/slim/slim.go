// Package slim makes tool definitions lighter by moving their prose into one manual for each family.
// It is deterministic, uses no model and never loads the tokenizer.
package slim

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"mcptrim/internal/schema"
	"mcptrim/internal/sentence"
	"mcptrim/mcpprobe"
	"mcptrim/scopes"
)

// The levels, from the lightest touch to the heaviest.
const (
	Lossless = string(scopes.Lossless) // drops only what says nothing, so its definitions need no manual
	Brief    = string(scopes.Brief)    // keeps three sentences for a tool and one for a parameter
	Terse    = string(scopes.Terse)    // keeps a tool's first sentence, and no prose for a parameter
)

// Levels lists the levels in order.
func Levels() []string { return []string{Lossless, Brief, Terse} }

// CheckLevel refuses a word that is not a level.
func CheckLevel(level string) error {
	if !slices.Contains(Levels(), level) {
		return fmt.Errorf("%q is not a level: use lossless, brief or terse", level)
	}
	return nil
}

// The sentences that a tool and a parameter keep at Brief.
const (
	ToolSentences      = 3
	ParameterSentences = 1
)

// A reference is harder to read than the part it stands for, so Terse shares repeats only where the gain is large.
const (
	shareAboveBytes  = 4000
	shareSavingBytes = 400
)

// Tools returns one slimmed definition for each tool, in order, and one Markdown manual for each family, by its name.
// Key order and unknown fields are kept.
func Tools(level string, tools []mcpprobe.Tool) (definitions []json.RawMessage, manuals map[string]string, err error) {
	if err := CheckLevel(level); err != nil {
		return nil, nil, err
	}
	definitions = make([]json.RawMessage, len(tools))
	families := map[string]*manual{}
	for i := range tools {
		tool := &tools[i]
		if families[tool.Family] == nil {
			families[tool.Family] = &manual{}
		}
		var moved page
		definitions[i], moved = slimTool(level, tool)
		families[tool.Family].add(tool.Name, moved)
	}
	manuals = make(map[string]string, len(families))
	for family, m := range families {
		manuals[family] = m.markdown(family)
	}
	return definitions, manuals, nil
}

func slimTool(level string, tool *mcpprobe.Tool) (json.RawMessage, page) {
	var moved page
	out := append(make([]byte, 0, len(tool.Definition)), '{')
	for key, value := range gjson.ParseBytes(tool.Definition).ForEach {
		raw := value.Raw
		switch {
		case key.Str == "description" && value.Type == gjson.String:
			moved.description = strings.TrimSpace(value.Str)
			if kept := keep(level, value.Str, ToolSentences, 1); kept != value.Str {
				raw = string(mcpprobe.Quote(kept))
			}
		case key.Str == "inputSchema" && value.IsObject():
			raw = slimSchema(level, tool.Name, raw, &moved)
		}
		if len(out) > 1 {
			out = append(out, ',')
		}
		out = append(append(append(out, key.Raw...), ':'), raw...)
	}
	return append(out, '}'), moved
}

// keep returns what a level leaves of a text, given the sentences that Brief and Terse allow it.
func keep(level, text string, brief, terse int) string {
	switch level {
	case Brief:
		return sentence.First(text, brief)
	case Terse:
		return sentence.First(text, terse)
	}
	return strings.TrimSpace(text)
}

func slimSchema(level, toolName, raw string, moved *page) string {
	root := schema.Parse(raw)
	for _, def := range root.DropUnusedDefs() {
		def.Schema.Walk(func(at schema.Place, s *schema.Schema) bool {
			moved.unused = append(moved.unused, cutProse(Terse, strings.TrimSuffix(def.Name+"."+at.Path, "."), s)...)
			return true
		})
	}
	if !root.DialectMatters() {
		root.Delete("$schema")
	}
	root.Walk(func(at schema.Place, s *schema.Schema) bool {
		if title := s.Get("title").Str; title != "" && (repeats(title, at.Name) || s == root && repeats(title, toolName)) {
			s.Delete("title")
		}
		moved.parameters = append(moved.parameters, cutProse(level, at.Path, s)...)
		return true
	})
	slimmed := root.String()
	if level == Terse && len(slimmed) > shareAboveBytes {
		root.ShareRepeats(shareSavingBytes)
		return root.String()
	}
	return slimmed
}

// repeats reports a title that a generator made from a name: "Repo Path" for repo_path, "fetchArguments" for fetch.
func repeats(title, name string) bool {
	words := sentence.Words(name)
	return len(words) > 0 && slices.Equal(sentence.Words(strings.TrimSuffix(title, "Arguments")), words)
}

// cutProse shortens one schema's own prose, and returns in full each text that it cut.
func cutProse(level, path string, s *schema.Schema) []note {
	var cut []note
	for _, keyword := range []string{"title", "description", "$comment"} {
		if value := s.Get(keyword); value.Type == gjson.String {
			kept := keep(level, value.Str, ParameterSentences, 0)
			if whole := strings.TrimSpace(value.Str); kept != whole {
				cut = append(cut, note{path, whole})
			}
			s.Reword(keyword, kept)
		}
	}
	if examples := s.Get("examples"); level == Terse && examples.IsArray() {
		cut = append(cut, note{path, "Examples: " + examples.Raw})
		s.Delete("examples")
	}
	return cut
}
