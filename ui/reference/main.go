// Reference writes the man page and the shell completions of a release from the tree of commands, into the folder given.
// Its test keeps docs/commands.md current. It is a program of its own so that mcptrim does not link a Markdown converter.
package main

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"mcptrim/internal/earlyterm"
	"mcptrim/ui/cli"
)

func main() {
	earlyterm.Restore()
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: go run ./ui/reference DIR")
		os.Exit(2)
	}
	if err := writeAll(os.Args[1]); err != nil {
		fmt.Fprintln(os.Stderr, "reference:", err)
		os.Exit(1)
	}
}

func writeAll(dir string) error {
	root := cli.Tree()
	for name, write := range map[string]func(io.Writer) error{
		"completions/mcptrim.bash": func(w io.Writer) error { return root.GenBashCompletionV2(w, true) },
		"completions/_mcptrim":     root.GenZshCompletion,
		"completions/mcptrim.fish": func(w io.Writer) error { return root.GenFishCompletion(w, true) },
		"man/mcptrim.1.gz": func(w io.Writer) error {
			packed := gzip.NewWriter(w)
			_, err := packed.Write(manPage(root))
			return errors.Join(err, packed.Close())
		},
	} {
		var content bytes.Buffer
		path := filepath.Join(dir, name)
		if err := errors.Join(write(&content), os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, content.Bytes(), 0o644)); err != nil {
			return err
		}
	}
	return nil
}
