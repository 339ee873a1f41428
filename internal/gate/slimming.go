package gate

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"mcptrim/internal/slim"
	"mcptrim/mcpprobe"
	"mcptrim/mcpprobe/family"
	"mcptrim/scopes"
)

// manualAdvice goes before the server's own instructions, because CLIs cut long ones short. It cannot give the tool's
// name, which is settled only once the server has listed its own.
const manualAdvice = "This server's tool descriptions are shortened. Before your first call to a tool, read its manual with the server's manual tool."

// Served returns the definitions and instructions that the gate gives a CLI, from the tools of a server that are on, with
// their families as the user sees them. The definitions are in the tools' order, and the manual tool, if any, is last.
// A state that is no level of slimming changes nothing.
func Served(level scopes.State, tools []mcpprobe.Tool, instructions string) ([]json.RawMessage, string) {
	definitions := slimmed(level, tools)
	if !level.HasManuals() {
		return definitions, instructions
	}
	if len(tools) > 0 {
		definitions = append(definitions, manualDefinition(freeName(tools), tools))
	}
	return definitions, advised(instructions)
}

func slims(level scopes.State) bool { return slim.CheckLevel(string(level)) == nil }

func advised(instructions string) string { return manualAdvice + prefixed("\n\n", instructions) }

func slimmed(level scopes.State, tools []mcpprobe.Tool) []json.RawMessage {
	definitions, _, err := slim.Tools(string(level), tools)
	if err != nil {
		for i := range tools {
			definitions = append(definitions, tools[i].Definition)
		}
	}
	return definitions
}

// freeName numbers the manual tool if the server has a tool of its name, or of one that a CLI would rewrite to it.
func freeName(tools []mcpprobe.Tool) string {
	taken := make(map[string]bool, len(tools))
	for i := range tools {
		taken[strings.Map(func(r rune) rune {
			if 'a' <= r && r <= 'z' || '0' <= r && r <= '9' {
				return r
			}
			return '_'
		}, strings.ToLower(tools[i].Name))] = true
	}
	name := scopes.ManualTool
	for n := 2; taken[name]; n++ {
		name = fmt.Sprintf("%s_%d", scopes.ManualTool, n)
	}
	return name
}

func manualDefinition(name string, tools []mcpprobe.Tool) json.RawMessage {
	families := map[string]bool{}
	for i := range tools {
		families[tools[i].Family] = true
	}
	const description = "Returns the full manual for a family of this server's tools. Read it before your first call to one of them."
	parameter := "The name of any tool, or one of: " + strings.Join(slices.Sorted(maps.Keys(families)), ", ")
	return fmt.Appendf(nil, `{"name":%q,"description":%q,"inputSchema":{"type":"object","properties":{"family":{"type":"string","description":%s}},`+
		`"required":["family"]},"annotations":{"readOnlyHint":true}}`, name, description, mcpprobe.Quote(parameter))
}

// slimmer slims a server's pages as they pass, and answers the manual tool.
type slimmer struct {
	rules      Rules
	serverName string // the name that the server gives itself

	listing []mcpprobe.Tool // the pages so far, tools that are off included: they take part in the grouping
	seen    map[string]bool
	closed  bool // this listing has had its manual tool

	manualName string
	documented []mcpprobe.Tool
}

// greeting returns the result of initialize or server/discover as the client gets it.
func (s *slimmer) greeting(result value) value {
	info := result.get("serverInfo")
	if info == nil {
		info = result.get("_meta").get("io.modelcontextprotocol/serverInfo")
	}
	s.serverName = info.get("name").text()
	if !s.rules.level().HasManuals() {
		return result
	}
	own := result.get("instructions")
	instructions := mcpprobe.Quote(advised(own.text()))
	if own != nil {
		return result.replace(own, instructions)
	}
	if len(result.items()) > 0 {
		instructions = append(instructions, ',')
	}
	return slices.Concat([]byte(`{"instructions":`), instructions, result[1:])
}

// page slims those of a page's tools that are served. The manual tool names the families, so it ends the last page.
func (s *slimmer) page(listed, served []value, first, last bool) []value {
	if first || s.seen == nil {
		s.listing, s.seen, s.closed = nil, map[string]bool{}, false
	}
	for i, raw := range listed {
		tool := mcpprobe.Tool{Name: raw.get("name").text(), Definition: mcpprobe.Stringify(raw)}
		// Stringify hands back the same bytes for what is not JSON, or is nested too deep to be read safely.
		if tool.Name == "" || &tool.Definition[0] == &raw[0] {
			continue // what the client makes of it is the client's affair
		}
		if served[i] != nil {
			served[i] = value(slimmed(s.rules.level(), []mcpprobe.Tool{tool})[0])
		}
		if s.rules.level().HasManuals() && !s.seen[tool.Name] {
			s.listing, s.seen[tool.Name] = append(s.listing, tool), true
		}
	}
	if !last {
		return served
	}
	s.group()
	if !s.closed && len(s.documented) > 0 {
		s.manualName, s.closed = freeName(s.listing), true
		served = append(served, value(manualDefinition(s.manualName, s.documented)))
	}
	return served
}

func (s *slimmer) group() {
	definitions := make([]json.RawMessage, len(s.listing))
	for i := range s.listing {
		definitions[i] = s.listing[i].Definition
	}
	s.documented = nil
	for i, found := range family.Group(s.serverName, definitions) {
		if tool := s.listing[i]; !s.rules.toolOff(tool.Name) {
			tool.Family = s.rules.Grouping.Family(tool.Name, found)
			s.documented = append(s.documented, tool)
		}
	}
}

func (s *slimmer) isManualTool(name string) bool { return name != "" && name == s.manualName }

// manual returns the members of the manual tool's result.
func (s *slimmer) manual(arguments value) string {
	asked := arguments.get("family").text()
	name, found := s.familyOf(asked)
	if !found {
		return fmt.Sprintf(`"content":[{"type":"text","text":%s}],"isError":true`,
			mcpprobe.Quote(fmt.Sprintf("There is no family or tool %q. Give the name of one of this server's tools as \"family\".", asked)))
	}
	members := slices.DeleteFunc(slices.Clone(s.documented), func(tool mcpprobe.Tool) bool { return tool.Family != name })
	_, manuals, _ := slim.Tools(string(s.rules.level()), members)
	return fmt.Sprintf(`"content":[{"type":"text","text":%s}]`, mcpprobe.Quote(manuals[name]))
}

// familyOf takes a family's name or a tool's. The model knows a tool under the CLI's prefix, so the longest name that
// ends what it asked for also counts.
func (s *slimmer) familyOf(asked string) (name string, found bool) {
	longest := 0
	for _, tool := range s.documented {
		if strings.EqualFold(tool.Family, asked) {
			return tool.Family, true
		}
		if len(tool.Name) > longest && strings.HasSuffix(asked, tool.Name) {
			name, longest = tool.Family, len(tool.Name)
		}
	}
	return name, longest > 0
}
