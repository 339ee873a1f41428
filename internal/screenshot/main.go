// Screenshot draws the app, as it runs on the demo, into an SVG file. Run it from the top of the repository:
//
//	go run ./internal/screenshot
package main

import (
	"context"
	"flag"
	"fmt"
	"os"

	"mcptrim/internal/app"
	"mcptrim/internal/demo"
	"mcptrim/ui"
)

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "screenshot:", err)
		os.Exit(1)
	}
}

func run() error {
	ctx := context.Background()
	// The demo starts its servers as this program.
	if len(os.Args) == 4 && os.Args[1] == "demo" {
		return demo.Serve(ctx, os.Args[3], os.Stdin, os.Stdout)
	}
	out := flag.String("out", "docs/screenshot.svg", "the file to write")
	keys := flag.String("keys", "c c right down down down space down space down space down down space down down space g down down right down",
		"the keys to press first, separated by spaces")
	width, height := flag.Int("width", 136, "columns"), flag.Int("height", 31, "rows")
	light := flag.Bool("light", false, "draw a light terminal")
	flag.Parse()

	sample, remove, err := app.Demo()
	if err != nil {
		return err
	}
	defer remove()
	return os.WriteFile(*out, draw(ui.Play(ctx, sample, *width, *height, *keys), *width, *height, *light), 0o644)
}
