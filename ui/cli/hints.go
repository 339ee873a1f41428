package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"mcptrim/internal/app"
	"mcptrim/internal/text"
)

// addHints makes the whole tree answer a wrong word or flag with the nearest right one.
func addHints(root *cobra.Command) {
	root.SetFlagErrorFunc(hintFlag)
	for name, meant := range map[string][]string{
		"list": {"status", "show", "servers", "tools"}, "off": {"disable", "deny", "block"}, "on": {"enable", "allow"},
		"unset": {"remove", "rm"}, "why": {"explain"}, "apply": {"sync", "plan"}, "undo": {"revert"}, "trust": {"approve"},
		"login": {"auth"}, "probe": {"weigh"}, "verify": {"check", "doctor"}, "usage": {"stats"},
	} {
		cmd, _, _ := root.Find([]string{name})
		cmd.SuggestFor = meant
	}
}

// checkBuiltins mends cobra's own two commands, which answer an unknown word with help and exit code 0.
func checkBuiltins(root *cobra.Command) {
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	help, _, _ := root.Find([]string{"help"})
	help.Args = func(_ *cobra.Command, args []string) error {
		_, _, err := root.Find(args)
		return err
	}
	completion, _, _ := root.Find([]string{"completion"})
	completion.Args = cobra.ArbitraryArgs
	completion.RunE = func(*cobra.Command, []string) error {
		return &app.UsageError{Message: "name a shell: bash, zsh, fish or powershell"}
	}
}

func hintFlag(cmd *cobra.Command, err error) error {
	missing, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok || missing.GetSpecifiedShortnames() != "" {
		return err
	}
	var names []string
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		if !flag.Hidden {
			names = append(names, flag.Name)
		}
	})
	if near := text.Nearest(missing.GetSpecifiedName(), names); len(near) > 0 {
		return fmt.Errorf("%w; did you mean --%s?", err, strings.Join(near, " or --"))
	}
	return err
}

// hintSubcommand is for a command whose first word is a name or a subcommand: a name that matches nothing may be a slip for one.
func hintSubcommand(cmd *cobra.Command, word string, err error) error {
	if unknown, ok := errors.AsType[*app.UnknownError](err); !ok || unknown.Name != word {
		return err
	}
	var names []string
	for _, sub := range cmd.Commands() {
		names = append(names, sub.Name())
	}
	if near := text.Nearest(word, names); len(near) > 0 {
		return &app.UsageError{Message: fmt.Sprintf("%v\nDid you mean `%s %s`?", err, cmd.CommandPath(), near[0])}
	}
	return err
}

// takes checks the number of a command's words, and shows its form when that is wrong. A negative most is no limit.
func takes(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		form := cmd.Parent().CommandPath() + " " + cmd.Use
		switch {
		case len(args) < least:
			return fmt.Errorf("a word is missing; the form is `%s`", form)
		case most >= 0 && len(args) > most:
			// The word is not repeated, since it may be a secret that lost its flag.
			return fmt.Errorf("too many words; the form is `%s`", form)
		}
		return nil
	}
}

// cacheWord moves the lifetime of `--cache 1h` from the words to the flag, which takes a value only after "=".
func cacheWord(cmd *cobra.Command, args []string) []string {
	i := slices.IndexFunc(args, func(word string) bool { return word == "5m" || word == "1h" })
	if i < 0 || !cmd.Flags().Changed("cache") {
		return args
	}
	_ = cmd.Flags().Set("cache", args[i]) // any text is a string
	return slices.Delete(args, i, i+1)
}
