package cli

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"mcptrim/internal/app"
	"mcptrim/internal/text"
)

type listOptions struct {
	cli, agent     string
	refresh, tools bool
	servers        []string
}

func (s *session) listCommand() *cobra.Command {
	var options listOptions
	cmd := &cobra.Command{
		Use:     "list [SERVER...]",
		Aliases: []string{"ls"},
		Short:   "Show the servers, families and tools here, with weight and state",
		Long: `Show the servers that your CLIs would start in this folder, and what each CLI sends for them.

The state is read from the CLIs' own files: ● on, ◐ partly on, ○ off, ! sent though a rule says off. Bytes and tokens are
as the server lists its tools; tokens are an estimate. Name servers, or pass --tools, to see single tools.`,
		Example: `  mcptrim list
  mcptrim list gitlab --cli claude
  mcptrim list --json | jq '.servers[].name'`,
		ValidArgsFunction: s.completeServers,
		RunE: func(cmd *cobra.Command, args []string) error {
			options.servers = args
			return s.list(cmd, options)
		},
	}
	s.cliFlag(cmd, &options.cli)
	s.agentFlag(cmd, &options.agent)
	cmd.Flags().BoolVarP(&options.refresh, "refresh", "r", false, "ask every server again, however fresh its cached tools are")
	cmd.Flags().BoolVarP(&options.tools, "tools", "t", false, "show every tool")
	s.jsonFlag(cmd)
	return cmd
}

func (s *session) list(cmd *cobra.Command, options listOptions) error {
	w, err := s.load(cmd, options.refresh)
	if err != nil {
		return err
	}
	listing, err := w.List(options.cli, options.agent, options.servers...)
	if err != nil {
		return err
	}
	// Where the state folder cannot be written, growth only goes unmarked.
	_ = w.MarkReviewed()()
	if s.json {
		err = s.printJSON(listing)
	} else {
		options.tools = options.tools || len(options.servers) > 0
		s.printListing(listing, options)
	}
	for _, problem := range listing.Problems {
		s.warnf("warning: %s", text.Line(problem))
	}
	return err
}

func (s *session) printListing(listing *app.Listing, options listOptions) {
	if len(listing.Servers) == 0 {
		s.printf("No MCP servers are set up for %s.\nAdd one to your coding agent, or look around with `mcptrim demo`.\n",
			text.Line(s.app.Host.Tilde(listing.Dir)))
	} else {
		s.printServers(listing, options)
		s.printf("\n")
		s.printTotals(listing)
	}
	if len(listing.Instructions) > 0 {
		rows := [][]string{{"instruction file", "bytes", "tokens", "read by"}}
		for _, file := range listing.Instructions {
			rows = append(rows, []string{s.app.Host.Tilde(file.Path), text.Bytes(file.Bytes), text.Count(file.Tokens), strings.Join(file.CLIs, ", ")})
		}
		s.printf("\n")
		s.printTable("lrrl", rows)
	}
	var notes []string
	for _, server := range listing.Servers {
		if server.Status != app.OK && !server.Server.Undefined() {
			notes = append(notes, fmt.Sprintf("%s: %s\n  %s",
				text.Line(server.Name), strings.ReplaceAll(server.Cause, "\n", "\n  "), text.Line(server.Server.Advice())))
		}
		if server.Grown != nil {
			notes = append(notes, text.Line(fmt.Sprintf("%s has %s since it was last reviewed, %s; see `mcptrim diff %s`",
				server.Name, server.Grown, s.app.Ago(server.Grown.Since), text.Shell(server.Name))))
		}
		for _, warning := range server.Warnings {
			notes = append(notes, text.Line(server.Name+": "+warning))
		}
	}
	for _, line := range listing.Drift {
		notes = append(notes, text.Line(line))
	}
	if len(notes) > 0 {
		s.printf("\n%s\n", strings.Join(notes, "\n"))
	}
}

func (s *session) printServers(listing *app.Listing, options listOptions) {
	const barWidth, nameWidth = 10, 48
	servers := slices.Clone(listing.Servers)
	tokens := func(server app.ListedServer) int {
		if server.Tokens == nil {
			return -1
		}
		return *server.Tokens
	}
	slices.SortStableFunc(servers, func(a, b app.ListedServer) int { return tokens(b) - tokens(a) })
	heaviest := tokens(servers[0])

	// With one CLI, what it really sends is worth a column.
	single := len(listing.CLIs) == 1
	rows := [][]string{{"  name", "tools", "bytes", "tokens", "", "sent", ""}}
	for _, server := range servers {
		weighed := server.Bytes != nil
		add := func(depth int, name, count string, t app.Tally, note string) {
			label := strings.Repeat("  ", depth) + t.Mark() + " " + truncate(text.Line(name), nameWidth)
			figures := []string{"unknown", "unknown", "", ""}
			if weighed {
				figures = []string{text.Bytes(t.Bytes), text.Count(t.Tokens), text.Bar(t.Tokens, heaviest, barWidth),
					text.Count(t.EveryRequest.Tokens)}
			}
			rows = append(rows, slices.Concat([]string{label, count}, figures, []string{note}))
		}
		total, count := server.Total(), "?"
		if weighed {
			count = total.Count()
		}
		add(0, server.Name, count, total, s.serverNote(listing, &server))
		for _, family := range server.Server.Families {
			depth := 1
			if len(server.Server.Families) > 1 {
				part := server.Tally(family.Tools...)
				add(depth, family.Name, part.Count(), part, "")
				depth++
			}
			for _, i := range family.Tools {
				if options.tools || !weighed {
					add(depth, server.Tools[i].Name, "", server.Tally(i), "")
				}
			}
		}
	}
	align := "lrrrlrl"
	if !single {
		align = "lrrrll"
		for i := range rows {
			rows[i] = slices.Delete(rows[i], 5, 6)
		}
	}
	s.printTable(align, rows)
}

func (s *session) serverNote(listing *app.Listing, server *app.ListedServer) string {
	var notes []string
	if server.Server.Undefined() {
		notes = append(notes, "no file defines it")
	} else if server.Status != app.OK {
		notes = append(notes, string(server.Status))
	}
	if server.Grown != nil {
		notes = append(notes, "▲ grown")
	}
	if server.Slim != "" {
		notes = append(notes, "served "+string(server.Slim))
	}
	if len(server.CLIs) < len(listing.CLIs) {
		notes = append(notes, "in "+strings.Join(server.CLIs, ", "))
	}
	if server.ProbedAt != nil {
		notes = append(notes, "listed "+s.app.Ago(*server.ProbedAt))
	}
	return strings.Join(notes, "; ")
}

func (s *session) printTotals(listing *app.Listing) {
	rows := [][]string{{"sent by", "tools", "every request", "of the window", "on demand", ""}}
	var notes []string
	for _, cli := range listing.CLIs {
		row := []string{cli.Title, strconv.Itoa(cli.ToolsOn), text.Count(cli.EveryRequest.Tokens) + " tokens",
			fmt.Sprintf("%.0f%%", 100*float64(cli.EveryRequest.Tokens)/float64(cli.WindowTokens)), text.Count(cli.OnDemand.Tokens), ""}
		if cli.Unweighed > 0 {
			row[5] = "and " + text.Plural(cli.Unweighed, "server") + " of unknown weight"
		}
		rows, notes = append(rows, row), append(notes, cli.Notes...)
	}
	s.printTable("lrrrrl", rows)
	for _, note := range notes {
		s.printf("%s.\n", text.Line(strings.TrimSuffix(note, ".")))
	}
}
