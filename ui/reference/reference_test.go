package main

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"mcptrim/ui/cli"
)

var update = flag.Bool("update", false, "rewrite docs/commands.md")

func TestCommandReferenceIsCurrent(t *testing.T) {
	const path = "../../docs/commands.md"
	want := docsPage(cli.Tree())
	if *update {
		if err := os.WriteFile(path, want, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	got, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if diff := udiff.Unified(path, "the help", strings.ReplaceAll(string(got), "\r\n", "\n"), string(want)); diff != "" {
		t.Errorf("run: go test ./ui/reference -update\n%s", diff)
	}
}

func TestEveryCommandHasAnExampleAndFlagsAgree(t *testing.T) {
	forms, letters := map[string]string{}, map[string]string{}
	for _, cmd := range commands(cli.Tree()) {
		if !strings.Contains(cmd.Example, cmd.CommandPath()) {
			t.Errorf("%s has no example", cmd.CommandPath())
		}
		// verify writes nothing, and asks only about hooks.
		if (cmd.Flag("yes") == nil) != (cmd.Flag("dry-run") == nil) && cmd.Name() != "verify" {
			t.Errorf("%s has only one of --yes and --dry-run", cmd.CommandPath())
		}
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			_, completes := cmd.GetFlagCompletionFunc(flag.Name)
			form := fmt.Sprintf("-%s %s, completes: %t", flag.Shorthand, flag.Value.Type(), completes)
			// Only plans write the gate's words.
			if flag.Hidden || cmd.Name() == "gate" {
				return
			}
			if first := cmp.Or(forms[flag.Name], form); first != form {
				t.Errorf("%s --%s is %s; elsewhere %s", cmd.CommandPath(), flag.Name, form, first)
			}
			if first := cmp.Or(letters[flag.Shorthand], flag.Name); flag.Shorthand != "" && first != flag.Name {
				t.Errorf("%s -%s is --%s; elsewhere --%s", cmd.CommandPath(), flag.Shorthand, flag.Name, first)
			}
			forms[flag.Name], letters[flag.Shorthand] = form, flag.Name
		})
	}
}

func TestHelpStaysTextAndHiddenPartsStayOut(t *testing.T) {
	run := func(*cobra.Command, []string) {}
	root, group := &cobra.Command{Use: "tool"}, &cobra.Command{Use: "set", Short: "Sets"}
	leaf := &cobra.Command{Use: "save NAME", Long: "Saves mcp__a__*.\n\n  a  laid out\n  b  by hand", Example: "  tool set save x", Run: run}
	leaf.Flags().StringP("file", "f", "a.json", "write to `PATH`")
	leaf.Flags().Bool("unlisted", false, "")
	leaf.Flag("unlisted").Hidden = true
	group.AddCommand(leaf, &cobra.Command{Use: "unlisted", Hidden: true, Run: run})
	root.AddCommand(group)

	got := string(docsPage(root))
	want := "## tool set save\n\n```text\ntool set save NAME [flags]\n```\n\nSaves mcp\\_\\_a\\_\\_\\*.\n\n```text\n  a  laid out\n  b  by hand\n```\n\n" +
		"- `-f, --file PATH`: write to PATH (default a.json)\n\n```sh\ntool set save x\n```\n"
	if !strings.HasSuffix(got, want) || strings.Contains(got, "unlisted") {
		t.Errorf("got:\n%s", got)
	}
	if got := string(manPage(root)); !strings.Contains(got, "Saves mcp__a__*") {
		t.Errorf("got:\n%s", got)
	}
}

func TestReleaseGetsEveryFileThatItsConfigNames(t *testing.T) {
	dir := t.TempDir()
	config, err := os.ReadFile("../../.goreleaser.yaml")
	if err == nil {
		err = writeAll(dir)
	}
	if err != nil {
		t.Fatal(err)
	}
	read := func(name string) []byte {
		data, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil || !bytes.Contains(config, []byte("build/"+name)) {
			t.Fatalf("%s is not both written and packaged: %v", name, err)
		}
		return data
	}
	for _, name := range []string{"mcptrim.bash", "_mcptrim", "mcptrim.fish"} {
		if !bytes.Contains(read("completions/"+name), []byte(cobra.ShellCompRequestCmd)) {
			t.Errorf("%s does not ask mcptrim for its words", name)
		}
	}
	packed, err := gzip.NewReader(bytes.NewReader(read("man/mcptrim.1.gz")))
	if err != nil {
		t.Fatal(err)
	}
	man, _ := io.ReadAll(packed)
	for _, cmd := range commands(cli.Tree()) {
		if !bytes.Contains(man, []byte(".SS "+cmd.CommandPath()+"\n")) {
			t.Errorf("the man page lacks %s", cmd.CommandPath())
		}
	}
}
