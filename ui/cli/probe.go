package cli

import (
	"strconv"

	"github.com/spf13/cobra"

	"mcptrim/internal/text"
	"mcptrim/mcpprobe"
)

func (s *session) probeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "probe SERVER | URL | FILE | -- COMMAND...",
		Short: "Weigh the tools of any one server",
		Long: `Start or dial one server, list its tools, and show its families, its ten heaviest tools and the total.

Bytes are the size of each definition as listed. Tokens estimate the parts that a model reads: name,
description and input schema. Nothing is written. Save the output of --json to use it later as a FILE.`,
		Example: `  mcptrim probe -- npx -y @modelcontextprotocol/server-memory
  mcptrim probe https://mcp.example.com/mcp --header "Authorization: Bearer $KEY"
  mcptrim probe --json -- node build/index.js > tools.json`,
		ValidArgsFunction: s.completeSources,
		RunE: func(cmd *cobra.Command, args []string) error {
			source, err := sourceOf(cmd, args)
			if err != nil {
				return err
			}
			catalog, err := s.readSource(cmd, source)
			if err != nil {
				return err
			}
			if s.json {
				return s.printJSON(catalog.Report())
			}
			s.printProbe(catalog)
			return nil
		},
	}
	s.jsonFlag(cmd)
	sourceFlags(cmd)
	return cmd
}

func (s *session) printProbe(catalog *mcpprobe.Catalog) {
	const heaviest, barWidth, nameWidth = 10, 12, 44
	families := catalog.FamilyWeights()
	if len(families) > 1 {
		rows := [][]string{{"family", "tools", "bytes", "tokens"}}
		for _, family := range families {
			rows = append(rows, []string{
				truncate(text.Line(family.Name), nameWidth), strconv.Itoa(family.Tools), text.Bytes(family.Bytes), text.Count(family.Tokens),
				text.Bar(family.Tokens, families[0].Tokens, barWidth),
			})
		}
		s.printTable("lrrrl", rows)
		s.printf("\n")
	}
	if tools := catalog.Heaviest(heaviest); len(tools) > 0 {
		rows := [][]string{{"heaviest tools", "family", "bytes", "tokens"}}
		for _, tool := range tools {
			rows = append(rows, []string{
				truncate(text.Line(tool.Name), nameWidth), truncate(text.Line(tool.Family), nameWidth),
				text.Bytes(tool.Bytes()), text.Count(tool.Tokens),
				text.Bar(tool.Tokens, tools[0].Tokens, barWidth),
			})
		}
		s.printTable("llrrl", rows)
		s.printf("\n")
	}
	s.printf("Total: %s, %s, about %s tokens.\n", text.Plural(len(catalog.Tools), "tool"), text.Bytes(catalog.Bytes()), text.Count(catalog.Tokens()))
	if catalog.Instructions != "" {
		s.printf("The server's instructions add %s, about %s tokens.\n", text.Bytes(len(catalog.Instructions)), text.Count(catalog.InstructionTokens))
	}
}
