package app

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/sjson"

	"mcptrim/config"
	"mcptrim/internal/lint"
	"mcptrim/mcpprobe"
)

// Lint checks a catalog by every rule but the skipped ones. CLIs put the server's name before each tool's.
func (a *App) Lint(catalog *mcpprobe.Catalog, name string, skip []lint.Rule) *lint.Report {
	name = cmp.Or(name, "server")
	skipped := func(f lint.Finding) bool { return slices.Contains(skip, f.Rule) }
	return lint.NewReport(name, catalog, slices.DeleteFunc(lint.Check(catalog, a.rejections(name)), skipped))
}

// rejections returns a function that says, for each of a server's tools in turn, why CLIs would not take it as it is.
func (a *App) rejections(server string) func(*mcpprobe.Tool) []string {
	type wireName struct{ cli, name string }
	first := map[wireName]string{}
	return func(tool *mcpprobe.Tool) (reasons []string) {
		// A tool that its author keeps from the model through _meta is left out on purpose.
		plain := *tool
		plain.Definition, _ = sjson.DeleteBytes(tool.Definition, "_meta")
		say := func(cli config.Traits, reason string) {
			if !strings.Contains(reason, cli.Title) {
				reason += " (" + cli.Title + ")"
			}
			reasons = append(reasons, reason)
		}
		for _, adapter := range a.Adapters {
			cli := adapter.Traits()
			if reason := adapter.Rejects(server, &plain); reason != "" {
				say(cli, reason)
			}
			key := wireName{cli.Name, adapter.WireName(server, tool.Name)}
			if other, taken := first[key]; taken {
				say(cli, fmt.Sprintf("its name becomes %s, as that of %s does", key.name, other))
			} else {
				first[key] = tool.Name
			}
		}
		return reasons
	}
}
