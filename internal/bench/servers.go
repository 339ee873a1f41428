package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"slices"

	"github.com/tidwall/gjson"
	"golang.org/x/sync/errgroup"
)

// floorWord makes this program the least that lists some servers' tools.
const floorWord = "floor"

func readServers(path string) (map[string]entry, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var file serverFile
	if err := json.Unmarshal(data, &file); err != nil || len(file.Servers) == 0 {
		return nil, errors.Join(fmt.Errorf("%s has no mcpServers", path), err)
	}
	return file.Servers, nil
}

func (b *bench) realServers(path string) error {
	if path == "" || !b.section("Real servers, in six CLIs", "work", "mcptrim", "beside", "ratio") {
		return nil
	}
	servers, err := readServers(path)
	if err != nil {
		return err
	}
	h := b.newHome("real")
	h.configure(servers, nil)
	// mcporter would otherwise keep some servers running in a daemon, and so not start them all.
	h.variables = []string{"MCPORTER_DISABLE_KEEPALIVE=*"}
	// Without imports, mcporter starts each server once, and not again from each CLI's file.
	file := h.writeJSON("servers.json", struct {
		serverFile
		Imports []string `json:"imports"`
	}{serverFile{Servers: servers}, []string{}})
	mcporter, err := peer(h, "mcporter", "list", "--config", file)
	if err = errors.Join(err, h.err); err != nil {
		return err
	}
	cold := b.mcptrim(h, "list")
	cold.before = h.clearCache
	// The servers' own caches are filled before anything is timed.
	if _, err := b.once(cold); err != nil {
		return err
	}
	slow, err := b.measure(min(b.runs, 7), cold, job{home: h, argv: []string{b.self, floorWord, file}}, mcporter)
	if err != nil {
		return err
	}
	server := slices.Max(slices.Collect(maps.Keys(servers)))
	quick, err := b.measure(3*b.runs, b.mcptrim(h, "list"), b.mcptrim(h, "off", server, "--yes"), b.mcptrim(h, "undo", "--yes"))
	if err != nil {
		return err
	}
	row("cold `list`", slow[0].String(), "`mcporter list` "+slow[2].String(), slow[0].times(slow[2])+" as fast")
	row("cold `list`", slow[0].String(), "the servers' own start-up "+slow[1].String(), slow[1].times(slow[0])+" the floor")
	row("warm `list`", quick[0].String(), "`mcporter list` "+slow[2].String(), quick[0].times(slow[2])+" as fast")
	row("`off` and apply, warm", quick[1].String(), "", "")
	row("`undo`", quick[2].String(), "", "")
	return nil
}

// floor starts all servers side by side and reads the first page of each one's tools, with no further work.
func floor(path string) error {
	servers, err := readServers(path)
	var group errgroup.Group
	for name, server := range servers {
		group.Go(func() error {
			if err := listOnce(server); err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
			return nil
		})
	}
	return errors.Join(err, group.Wait())
}

func listOnce(server entry) error {
	cmd := exec.Command(server.Command, server.Args...)
	cmd.Env = os.Environ()
	for name, value := range server.Env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr, cmd.Start()); err != nil {
		return err
	}
	defer func() { _, _, _ = in.Close(), cmd.Process.Kill(), cmd.Wait() }()
	lines := bufio.NewReader(out)
	for _, request := range []string{
		`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"floor","version":"1"}}}`,
		`{"jsonrpc":"2.0","method":"notifications/initialized"}` + "\n" + `{"jsonrpc":"2.0","id":2,"method":"tools/list"}`,
	} {
		_, err := io.WriteString(in, request+"\n")
		for line := []byte{}; err == nil && !gjson.GetBytes(line, "result").Exists(); {
			line, err = lines.ReadBytes('\n')
		}
		if err != nil {
			return err
		}
	}
	return nil
}
