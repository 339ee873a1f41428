package main

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/cpuguy83/go-md2man/v2/md2man"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

const exitCodes = "The exit code is 0 when the work is done, 1 when it failed or a check did not hold, and 2 for wrong usage."

// asText keeps help, which is written for a terminal, from being read as Markdown.
var asText = strings.NewReplacer(`\`, `\\`, "*", `\*`, "_", `\_`, "<", `\<`, "[", `\[`, "|", `\|`, "~", `\~`)

// page is Markdown, which serves as it is for the docs and is converted for man.
type page struct {
	bytes.Buffer
	// common has the lines of the flags that are described once, and only named under each command.
	common map[string]bool
}

func (p *page) block(format string, args ...any) {
	if p.Len() > 0 {
		p.WriteByte('\n')
	}
	fmt.Fprintf(p, format+"\n", args...)
}

func (p *page) code(language, text string) { p.block("```%s\n%s\n```", language, text) }

// describe writes what --help says of one command.
func (p *page) describe(cmd *cobra.Command) {
	for paragraph := range strings.SplitSeq(cmp.Or(cmd.Long, cmd.Short+"."), "\n\n") {
		// Indented lines are laid out by hand.
		if strings.Contains("\n"+paragraph, "\n ") {
			p.code("text", paragraph)
		} else {
			p.block("%s", asText.Replace(paragraph))
		}
	}
	var flags, common []string
	for _, flag := range shownFlags(cmd) {
		if line := flagLine(flag); p.common[line] {
			common = append(common, "`--"+flag.Name+"`")
		} else {
			flags = append(flags, line)
		}
	}
	if len(common) > 0 {
		flags = append(flags, "- Common flags: "+strings.Join(common, ", "))
	}
	if len(flags) > 0 {
		p.block("%s", strings.Join(flags, "\n"))
	}
	if cmd.Example != "" {
		p.code("sh", strings.ReplaceAll("\n"+cmd.Example, "\n  ", "\n")[1:])
	}
}

func shownFlags(cmd *cobra.Command) (flags []*pflag.Flag) {
	cmd.NonInheritedFlags().VisitAll(func(flag *pflag.Flag) {
		if !flag.Hidden {
			flags = append(flags, flag)
		}
	})
	return flags
}

// describeCommon lists the flags that several commands describe in the same words.
func (p *page) describeCommon(root *cobra.Command, heading string) {
	const several = 3
	var lines []string
	uses := map[string]int{}
	p.common = map[string]bool{}
	named := map[string]bool{}
	for _, cmd := range commands(root) {
		for _, flag := range shownFlags(cmd) {
			line := flagLine(flag)
			// A name can stand for only one description.
			if uses[line]++; uses[line] == several && !named[flag.Name] {
				p.common[line], named[flag.Name], lines = true, true, append(lines, line)
			}
		}
	}
	if len(lines) > 0 {
		p.block("%s\n\n%s", heading, strings.Join(lines, "\n"))
	}
}

func flagLine(flag *pflag.Flag) string {
	value, usage := pflag.UnquoteUsage(flag)
	spelling := "--" + flag.Name
	if flag.Shorthand != "" {
		spelling = "-" + flag.Shorthand + ", " + spelling
	}
	switch {
	case value != "" && flag.NoOptDefVal != "":
		spelling += "[=" + value + "]"
	case value != "":
		spelling += " " + value
	}
	if !slices.Contains([]string{"", "0", "0s", "false", "[]"}, flag.DefValue) {
		usage += " (default " + flag.DefValue + ")"
	}
	return "- `" + spelling + "`: " + asText.Replace(usage)
}

// commands lists the commands below one, depth first, in the order of the help's groups.
func commands(parent *cobra.Command) (all []*cobra.Command) {
	place := func(cmd *cobra.Command) int {
		return slices.IndexFunc(parent.Groups(), func(group *cobra.Group) bool { return group.ID == cmd.GroupID })
	}
	for _, cmd := range slices.SortedStableFunc(slices.Values(parent.Commands()), func(a, b *cobra.Command) int { return place(a) - place(b) }) {
		if cmd.IsAvailableCommand() {
			all = append(append(all, cmd), commands(cmd)...)
		}
	}
	return all
}

func (p *page) describeAll(root *cobra.Command, heading string) {
	for _, cmd := range commands(root) {
		p.block("%s %s", heading, cmd.CommandPath())
		p.code("text", cmd.UseLine())
		p.describe(cmd)
	}
}

func docsPage(root *cobra.Command) []byte {
	var p page
	p.block("# Commands")
	p.block("<!-- Made from the commands' help: go test ./ui/reference -update -->")
	p.describe(root)
	p.block(exitCodes)
	p.block("| Command | Job |\n|---|---|")
	for _, cmd := range commands(root) {
		path := cmd.CommandPath()
		name, anchor := strings.TrimPrefix(path, root.Name()+" "), strings.ReplaceAll(path, " ", "-")
		fmt.Fprintf(&p, "| [%s](#%s) | %s |\n", name, anchor, asText.Replace(cmd.Short))
	}
	p.describeCommon(root, "## Common flags")
	p.describeAll(root, "##")
	return p.Bytes()
}

func manPage(root *cobra.Command) []byte {
	var p page
	p.block(`%% MCPTRIM 1 "" mcptrim "User Commands"`)
	p.block("# NAME\n%s - %s", root.Name(), root.Short)
	p.block("# SYNOPSIS\n**%s** \\[*COMMAND*] \\[*FLAG*...]", root.Name())
	p.block("# DESCRIPTION")
	p.describe(root)
	p.describeCommon(root, "# COMMON FLAGS")
	p.block("# COMMANDS")
	p.describeAll(root, "###")
	p.block("# EXIT STATUS\n" + exitCodes)
	return md2man.Render(p.Bytes())
}
